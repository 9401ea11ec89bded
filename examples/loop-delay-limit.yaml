# Loop delay destabilises power control: 'sirnet limit' finds the largest stable step at each delay, beside the theory.
model: power-control
rule: fm
network:
  gains: [[1, 0.1, 0.2, 0.3], [0.2, 1, 0.1, 0.1], [0.2, 0.1, 1, 0.1], [0.1, 0.1, 0.1, 1]]
  noise_mw: 0.1
  target_sir: [2, 2.5, 1.5, 2]
sweep:
  links.report_delay: [0, 1, 2, 3, 4]
  find: rule.beta=0.1:2
  tolerance: 0.005
