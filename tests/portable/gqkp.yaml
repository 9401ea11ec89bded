# A small knapsack.
model: gqkp
network:
  q: [-6, -5, -8]
  p: [[0, -4, 0], [-4, 0, -6], [0, -6, 0]]
  constraints: [{row: [2, 3, 4], at_most: 7}]
start: {noise: 0.2}
links: {loss: 0.1}
slots: 300
