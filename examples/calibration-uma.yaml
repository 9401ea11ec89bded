# TR 38.901's calibration of urban macro cells at 6 GHz, beside what 20 companies reported to 3GPP (R1-165974).
# report.html draws their range behind our coupling loss and geometry. Every number is the standard's; none is fitted.
model: power-control
rule: fixed
network:
  layout: {name: hex, rings: 2, sectors: 3, users_per_cell: 10, indoor_share: 0.8}
  propagation: uma            # sites 500 m apart and 25 m high
  antenna: {elements: 10, tilt_deg: 12}
  carrier_ghz: 6
  direction: downlink
  max_power_dbm: 49
  bandwidth_hz: 20000000
  noise_figure_db: 9
start: {power_dbm: 49}        # every sector at full power, so that the SIR is the geometry
trials: 50                    # drops
measure: {calibration: uma, baseline_drops: 0}
