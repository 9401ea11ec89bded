# Complex neurons with a delay of its own on each link.
model: complex-memory
network:
  input: [1, -1, -1, 1, 1, 1]
  tau: [[0.02, 0, 0.07], [0.04, 0, 0.01], [0.03, 0.09, 0.05]]
links: {delay: {uniform: [0, 4]}}
slots: 200
