# A Hebb memory, from probes.
model: sir-network
rule: onebit
network:
  hebb: {prototypes: [[1, 1, -1, -1, 1, -1], [1, -1, 1, -1, 1, 1]]}
start: {uniform: [-1, 1]}
links: {loss: 0.1}
slots: 200
