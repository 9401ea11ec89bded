# Fading with Jakes's spectrum, on users who move fast enough to be handed over.
model: power-control
rule: {name: log}
network:
  layout: {name: hex, rings: 1, spacing_m: 40, users_per_cell: 1}
  propagation: umi
  speed_kmh: 120
  carrier_ghz: 0.7
  fading: rayleigh
  mobility: {hysteresis_db: 0}
slot_ms: 1
slots: 200
measure: {baseline_drops: 0}
