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
    - {label: stale, set: {links.delay: {lognormal: {median: $median_delay, sigma: 0.5}}}}
    - {label: loop, set: {links.report_delay: {lognormal: {median: $median_delay, sigma: 0.5}}}}
  rule: [sigmoid, fm, onebit]
  median_delay: [1, 2, 4, 8, 16]    # slots; each delay is rounded up to a whole one
  criterion: rms_error_db<2         # one-bit control never settles, so judge all three by their error
