# A formula's states, with nodes that first fire in different slots.
model: power-control
rule:
  formula: p * exp(0.1 * (log(r) - last) + 0.3 * log(r))
  state: {last: {start: log(r) * uniform(), next: log(r)}}
network: {gains: [[1, 0.1], [0.2, 1]], noise_mw: 0.1, target_sir: 2}
schedule: random
links: {loss: 0.2}
slots: 40
trials: 9
