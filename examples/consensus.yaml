# Twelve nodes on a grid agree on one value. Delay pulls that value away from the mean of their starts.
model: linear
network:
  consensus: {grid: [3, 4]}   # or ring: 12, random: {nodes: 1000}, edges: graph.csv
start:
  state: [9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3]
links:
  delay: 4
