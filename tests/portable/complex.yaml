# Complex neurons with a delay of their own, driven by a noisy vector.
model: complex-memory
network:
  input: [1, -1, -1, 1, 1, 1]
  noise: {gaussian: 0.2}
links: {delay: {uniform: [0, 2]}}
slots: 200
