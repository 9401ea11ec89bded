# Six mobiles on their own clocks, slow enough to follow by eye: run it with --watch.
model: power-control
rule: {name: fm, beta: 0.5}
network:
  gains:
    - [1.00, 0.10, 0.05, 0.02, 0.05, 0.10]
    - [0.10, 0.80, 0.10, 0.05, 0.02, 0.05]
    - [0.05, 0.10, 1.20, 0.10, 0.05, 0.02]
    - [0.02, 0.05, 0.10, 0.90, 0.10, 0.05]
    - [0.05, 0.02, 0.05, 0.10, 1.10, 0.10]
    - [0.10, 0.05, 0.02, 0.05, 0.10, 0.70]
  noise_mw: 0.1
  target_sir_db: 3
  max_power_dbm: 23
start: {power_dbm: [-20, 10, -5, 20, 0, -10]}
schedule: free
slot_ms: 500                  # each node updates twice a second
slots: 240
stop: never
