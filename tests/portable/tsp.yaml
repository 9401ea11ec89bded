# A tour from near the saddle point.
model: tsp
rule: tanh
network: {cities: [[5, 12], [18, 47], [9, 81], [44, 62], [58, 8]]}
links: {delay: {uniform: [0, 2]}}
slots: 200
