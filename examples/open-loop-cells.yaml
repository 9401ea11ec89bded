# Which P0 and alpha suit 3GPP open-loop control in TR 38.901's urban macro? Run it with 'sirnet sweep'.
# The sum rate pulls one way, and the cell edge (sir_p5_db) and the power pull the other.
model: power-control
rule: {name: 3gpp, p0_dbm: -80, alpha: 0.8, resource_blocks: 5}
network:
  # 57 sectors, with 80% of users indoors. Each user of a sector has its own resource.
  layout: {name: hex, rings: 2, spacing_m: 500, sectors: 3, users_per_cell: 10, indoor_share: 0.8}
  propagation: uma
  bandwidth_hz: 900000        # the noise in five resource blocks of 180 kHz
  noise_figure_db: 5          # a base station's
  carrier_ghz: 2
  target_sir_db: 0            # an open loop ignores it; outage is counted against it
trials: 20                    # drops
measure: {baseline_drops: 0}  # they would be the same at every point
sweep:
  show: sum_rate_bps_hz, sir_p5_db, total_power_w
  criterion: sir_p5_db>-10
  rule.p0_dbm: [-110, -100, -90, -80, -70, -60]
  rule.alpha: [0.4, 0.6, 0.8, 1]
