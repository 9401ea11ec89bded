# Every setting of this run, defaults included.
model: power-control
rule:
  name: smoothed
  plugin_sha256: 2a68e8560231942d2ca9496f17d2378d1ce3b453c3e99a78bc417e5079a6a03c
  gain: 0.5
  memory: 0.5
  chance: 0.9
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
  per: link
  in_order: false
  send: every-slot
slots: 30
trials: 2
seed: 1
tolerance_db: 0.01
measure:
  outage_margin_db: 1
stop: settled
record:
  trials: 1
