# 144 neurons look for a short tour of twelve cities, from 32 starts near the saddle point.
model: tsp
rule: clip                    # try {name: clip, anneal: 7}, or tanh
network:
  cities:                     # or cities: cities.csv, distances: matrix.csv, or file: berlin52.tsp
    [[5, 12], [18, 47], [9, 81], [37, 93], [44, 62], [31, 25],
     [58, 8], [63, 39], [71, 84], [95, 71], [84, 48], [92, 14]]
penalty: {c: 1e-5}            # the free parameter; smaller gives shorter tours
links: {delay: 0}             # the default step shrinks as the delay grows
trials: 32
polish: false                 # true adds 2-opt, reported apart
