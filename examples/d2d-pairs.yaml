# The device-to-device pairs of Cui, Shen and Yu, "Spatial Deep Learning for Wireless Scheduling".
# Among the baselines, FPLinQ gives 385 Mbit/s, and all links at full power 54% of that.
model: power-control
network:
  layout: {pairs: 50, side_m: 500, distance_m: [2, 65], uniform_in: distance, inside: true}
  propagation: {loss_db: 77.18, reference_m: 72.05, exponent: 2, far_exponent: 4, min_distance_m: 1}
  shadowing: {sd_db: 0}
  processing_gain_db: 2.5 # the antennas of a pair point at each other
  max_power_dbm: 40
  bandwidth_hz: 5000000
  noise_figure_db: 5 # -169 dBm/Hz
  rate: {gap_db: 6}
rule: wmmse
slots: 100
trials: 1000
measure: {from_slot: 100, baseline_drops: 1000}
