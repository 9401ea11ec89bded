# Every setting of this run, defaults included.
model: power-control
rule:
  formula: "p + 0.2 * (target * interference / gain - p)"
  name: formula
network:
  gains:
    - [1.0, 0.1, 0.2, 0.3]
    - [0.2, 1.0, 0.1, 0.1]
    - [0.2, 0.1, 1.0, 0.1]
    - [0.1, 0.1, 0.1, 1.0]
  noise_mw: 0.1
  target_sir: [2, 2.5, 1.5, 2]
  transpose: false
  processing_gain: 1
start:
  power_mw: 1
schedule:
  name: sync
links:
  delay: 0
  loss: 0
  report_delay: 2
  per: link
  in_order: false
  send: every-slot
slots: 20
seed: 1
tolerance_db: 0.01
measure:
  outage_margin_db: 1
stop: settled
trials: 1
record:
  trials: 1
