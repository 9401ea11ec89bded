# Up to what speed can one-bit control at 1,500 Hz follow fast fading in a CDMA cell? Run it with 'sirnet sweep'.
model: power-control
rule: {name: onebit, step_db: 1}
network:
  layout: {name: hex, rings: 0, spacing_m: 500, users_per_cell: 10}
  processing_gain: 128
  bandwidth_hz: 3840000
  target_sir_db: 5
  shadowing: {sd_db: 8}
  carrier_ghz: 2
  speed_kmh: 3
  fading: rayleigh
  min_power_dbm: -50
links: {report_delay: 1}      # each command is obeyed a slot late
slot_ms: 0.6666666666666666   # 1,500 commands a second
slots: 3000
measure: {from_slot: 500, baseline_drops: 0}
trials: 64
sweep:
  show: rms_error_db, outage, sir_p5_db
  criterion: rms_error_db<2
  network.speed_kmh: [3, 30, 120]
