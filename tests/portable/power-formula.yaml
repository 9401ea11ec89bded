# A formula's functions.
model: power-control
rule: {formula: "p * r^beta * exp(0.1 * tanh(log(r)))", beta: 0.5}
network: {gains: [[1, 0.1], [0.2, 1]], noise_mw: 0.1, target_sir: 2}
links: {loss: 0.2}
slots: 100
