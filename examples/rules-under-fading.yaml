# Which rule holds the SIR best on one fading channel as its reports grow later? Run it with 'sirnet sweep'.
# Every point meets the same drops and the same fading, so the differences are the rules' own.
model: power-control
network:
  layout: {name: pairs, pairs: 8, side_m: 1000, distance_m: [10, 50]}
  shadowing: {sd_db: 4}
  bandwidth_hz: 10000000
  fading: {name: rayleigh, doppler_hz: 10}
  target_sir_db: 5
slot_ms: 1
slots: 1000
measure: {from_slot: 200, baseline_drops: 0}
trials: 64
sweep:
  show: rms_error_db, outage
  criterion: rms_error_db<3
  rule:
    - fm
    - log
    - sigmoid
    - onebit
    - alp
    - second-order
    - {label: 3gpp, value: {name: 3gpp, mode: accumulate}}
  links.report_delay: [0, 1, 2, 4, 8]
