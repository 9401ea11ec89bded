# How far do three links fall below target when a fourth joins, with and without active link protection?
# Run it with 'sirnet sweep'.
model: power-control
rule: alp
network:
  gains:
    - [1.0, 0.1, 0.2, 0.3]
    - [0.2, 1.0, 0.1, 0.1]
    - [0.2, 0.1, 1.0, 0.1]
    - [0.1, 0.1, 0.1, 1.0]
  noise_mw: 0.1
  target_sir: [2, 2.5, 1.5, 2]
  events:
    - {slot: 60, join: 3}
start: {power_mw: [1, 1, 1, 0.001]}
sweep:
  show: largest_dip_db, admitted_slot, total_power_w
  rule: [fm, alp]
