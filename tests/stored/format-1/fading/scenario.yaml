# Every setting of this run, defaults included.
model: power-control
rule:
  name: 3gpp
  mode: accumulate
  resource_blocks: 1
  tpc_delay: 0
  tpc_bit_error: 0
  p0_dbm: -80
  alpha: 1
network:
  layout:
    name: hex
    rings: 0
    users_per_cell: 3
    spacing_m: 500
    min_distance_m: 35
  propagation:
    name: umi
    site_height_m: 10
    mobile_height_m: 1.5
    sight: random
  speed_kmh: 30
  fading:
    name: rayleigh
  carrier_ghz: 2
  shadowing:
    site_correlation: 0
  direction: uplink
  access: orthogonal
  processing_gain: 1
  mobility:
    step_m: 1
    hysteresis_db: 3
  min_power_dbm: -40
  max_power_dbm: 23
  target_sir_db: 0
  bandwidth_hz: 180000
  noise_figure_db: 7
links:
  report_delay: 1
  delay: 0
  loss: 0
  per: link
  in_order: false
  send: every-slot
slots: 30
trials: 2
seed: 1
slot_ms: 1
tolerance_db: 0.5
measure:
  outage_margin_db: 1
  baseline_drops: 100
schedule:
  name: sync
stop: settled
record:
  trials: 1
