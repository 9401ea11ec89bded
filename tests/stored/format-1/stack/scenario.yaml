# Every setting of this run, defaults included.
model: power-control
network:
  gains: data/0-stack.mat
  axes: [drop, mobile, site]
  noise_mw: 0.1
  target_sir: 0.5
  direction: uplink
  access: cdma
  orthogonality: 0
  processing_gain: 1
links:
  delay: 1
  loss: 0
  per: link
  in_order: false
  send: every-slot
rule:
  name: fm
  beta: 1
seed: 1
trials: 4
tolerance_db: 0.01
measure:
  outage_margin_db: 1
  baseline_drops: 100
schedule:
  name: sync
slots: 2000
stop: settled
record:
  trials: 1
