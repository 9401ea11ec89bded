# Which P0 and alpha suit 3GPP open-loop control over 19 urban macro cells? Run it with 'sirnet sweep'.
# A small alpha gives the most throughput in all; a large one protects the cell edge (sir_p5_db).
model: power-control
rule: {name: 3gpp, p0_dbm: -80, alpha: 0.8, resource_blocks: 5}
network:
  layout: {name: hex, rings: 2, spacing_m: 500, users_per_cell: 10}   # each user of a cell has its own resource
  propagation: uma
  carrier_ghz: 2
  target_sir_db: 0            # an open loop ignores it; outage is counted against it
trials: 50                    # drops
sweep:
  rule.p0_dbm: [-110, -100, -90, -80, -70, -60]
  rule.alpha: [0.4, 0.6, 0.8, 1]
