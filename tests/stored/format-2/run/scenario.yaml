# Every setting of this run, defaults included.
model: power-control
network:
  path_loss_db: data/0-campus-loss.csv
  target_sir_db: data/1-campus-targets.csv
  bandwidth_hz: 180e3
  max_power_dbm: 23
  transpose: false
  processing_gain: 1
  noise_figure_db: 7
links:
  delay:
    uniform: [0, 2]
  loss: 0.1
  per: link
  in_order: false
  send: every-slot
trials: 3
slots: 20
rule:
  name: fm
  beta: 1
seed: 1
tolerance_db: 0.01
measure:
  outage_margin_db: 1
schedule:
  name: sync
stop: settled
record:
  trials: 1
