# Every setting of this run, defaults included.
model: power-control
rule:
  name: fm
  beta: 1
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
  name: random
  probability: [1, 0.975, 1, 0.975]
links:
  delay:
    samples: data/0-twin-delays.csv
  loss: 0.1
  per: link
  in_order: false
  send: every-slot
slot_ms: 2
slots: 40
seed: 1
tolerance_db: 0.01
measure:
  outage_margin_db: 1
stop: settled
trials: 100
record:
  trials: 0
