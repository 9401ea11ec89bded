# 'sirnet sweep' draws sigmoid, fm and one-bit control against growing random delay, both stale and loop.
model: power-control
network:
  gains: [[1, 0.1, 0.2, 0.3], [0.2, 1, 0.1, 0.1], [0.2, 0.1, 1, 0.1], [0.1, 0.1, 0.1, 1]]
  noise_mw: 0.1
  target_sir: [2, 2.5, 1.5, 2]
  min_power_dbm: -30
  max_power_dbm: 30
slots: 1000
trials: 200
sweep:
  kind:
    - {label: stale, set: {links.delay: {uniform: [0, $longest_delay]}}}
    - {label: loop, set: {links.report_delay: {uniform: [0, $longest_delay]}}}
  rule: [sigmoid, fm, onebit]
  longest_delay: [0, 1, 2, 4, 8, 16]  # slots
  criterion: rms_error_db<1.5         # one-bit control never settles, so judge all three by their error
