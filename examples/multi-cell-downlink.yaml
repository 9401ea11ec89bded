# The downlink of Nasir and Guo, "Deep Actor-Critic Learning for Distributed Power Control", with one update a slot.
# Undamped pricing loses a third of its rate when prices are one slot late, and damping mends it:
#   sirnet sweep multi-cell-downlink.yaml --vary rule.step=1,0.5 --vary links.delay=0,1,2,3
model: power-control
network:
  layout: {cells: 10, wrap: false, spacing_m: 800, users: 20, min_distance_m: 35, served_by: cell}
  direction: downlink
  access: cdma # every link interferes, those of one cell too
  propagation: {loss_db: 128.1, reference_m: 1000, exponent: 3.76}
  shadowing: {sd_db: 10}
  fading: {correlation: 0.643} # 10 Hz of Doppler shift over a slot of 20 ms
  max_power_dbm: 38
  min_power_dbm: -22
  noise_dbm: -114
  rate: {max_sir_db: 30}
rule: pricing
slot_ms: 20
slots: 200
trials: 200
measure: {from_slot: 151}
