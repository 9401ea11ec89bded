# Sigmoid neurons from random starts, one at a time.
model: sir-network
rule: sigmoid
network: {a: 1, weights: [[0, 0.3, -0.2], [0.3, 0, 0.4], [-0.2, 0.4, 0]], bias: [0.1, 0, -0.1]}
start: {uniform: [-1, 1]}
schedule: shuffle
links: {delay: {uniform: [0, 3]}}
slots: 300
