# Closed-loop 3GPP control of moving users in 19 urban cells, beside full power, least power, max-min and WMMSE.
model: power-control
rule: {name: 3gpp, mode: accumulate, p0_dbm: -90, alpha: 0.8, resource_blocks: 5}
network:
  layout: {name: hex, rings: 2, spacing_m: 500, users_per_cell: 4}
  propagation: uma
  bandwidth_hz: 900000        # the noise in five resource blocks of 180 kHz
  speed_kmh: 3
  fading: rayleigh
  target_sir_db: 0
schedule: {name: periodic, period: 5}   # one command every five slots
links: {report_delay: 4}
slots: 600
trials: 16
