# Random firing, delay, bursts of loss, late reports and quantising.
model: power-control
rule: {name: sigmoid, decay: {slots: 50}}
network:
  path_loss_db: [[60, 75, 80], [78, 62, 74], [81, 77, 59]]
  noise_dbm: -70
  target_sir_db: [3, 4, 2]
  max_power_dbm: 23
schedule: random
links:
  delay: {lognormal: {median: 2}}
  loss: {burst: {enter: 0.1, leave: 0.5}}
  report_delay: {uniform: [0, 2]}
  quantise: {bits: 12}
slots: 150
