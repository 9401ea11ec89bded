# Three nodes that converge under every fixed delay and in every random trial, but not under every pattern.
# 'sirnet worst' finds delays of 0 and 1 under which the error grows.
model: linear
network:
  matrix:
    - [0, 0.55, -0.55]
    - [-0.55, 0, 0.55]
    - [0.55, -0.55, 0]
  offset: [1, 2, 4]
links:
  delay: {uniform: [0, 1]}
trials: 1000
