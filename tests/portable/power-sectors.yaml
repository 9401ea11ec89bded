# Sectors, indoor users and Rician fading, on users who move.
model: power-control
rule: {name: 3gpp, mode: accumulate, subcarrier_khz: 30}
network:
  layout: {name: hex, rings: 1, sectors: 3, users_per_cell: 1, indoor_share: 0.5}
  propagation: uma
  speed_kmh: 120
  fading: rician
slots: 100
measure: {baseline_drops: 0}
