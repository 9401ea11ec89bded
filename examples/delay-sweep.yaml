# Stale interference slows power control: 'sirnet sweep' gives 14, 27, 40, 66 and 118 slots to settle.
model: power-control
rule: fm
network:
  gains: [[1, 0.1, 0.2, 0.3], [0.2, 1, 0.1, 0.1], [0.2, 0.1, 1, 0.1], [0.1, 0.1, 0.1, 1]]
  noise_mw: 0.1
  target_sir: [2, 2.5, 1.5, 2]
sweep:
  links.delay: [0, 1, 2, 4, 8]
