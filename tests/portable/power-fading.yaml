# Users dropped in cells, with shadowing and fading.
model: power-control
rule: {name: log}
network:
  layout: {name: hex, rings: 1, spacing_m: 500, users_per_cell: 1}
  propagation: uma
  carrier_ghz: 2
  bandwidth_hz: 180e3
  fading: {name: rayleigh, doppler_hz: 10}
  target_sir_db: 0
slot_ms: 1
slots: 60
measure: {baseline_drops: 0}
