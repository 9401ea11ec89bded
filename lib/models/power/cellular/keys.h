/* The keys of layouts, channels and what is measured on them: rows of the power-control model's table. */
#pragma once

#include "scenario/keys.h"

/* clang-format off */
#define SN_CELLULAR_KEYS \
    {"network.layout.name", SN_CHOICE, "where sites and mobiles are", .choices = "hex|pairs|positions"}, \
    {"network.layout.rings", SN_NUMBER, "hex: rings of cells round the first; 2 gives 19 cells", "2", .high = 100, .whole = true}, \
    {"network.layout.spacing_m", SN_NUMBER, "hex: the distance between sites; by default 500, or 200 with umi", .low = 1e-3, .high = 1e7}, \
    {"network.layout.users_per_cell", SN_NUMBER, "hex: mobiles dropped in each cell", "10", .low = 1, .high = 10000, .whole = true}, \
    {"network.layout.min_distance_m", SN_NUMBER, "hex: how far mobiles are dropped from any site; by default 35, or 10 with umi"}, \
    {"network.layout.sectors", SN_NUMBER, "hex, positions: the cells at each site, each with an antenna of its own", .low = 1, .high = 12, .whole = true}, \
    {"network.layout.azimuth_deg", SN_NUMBERS, "where sectors face, anticlockwise from the x axis: the first, a list of all, or a row for each site; by default the first faces 30", .low = -360, .high = 360}, \
    {"network.layout.bearing_deg", SN_NUMBERS, "the same as on a compass: clockwise from north, which is the y axis", .low = -360, .high = 360}, \
    {"network.layout.indoor_share", SN_NUMBER, "the chance that a mobile is in a building, with TR 38.901's floors and walls; by default 0", .high = 1}, \
    {"network.layout.wrap", SN_FLAG, "hex: whether the world wraps round, so that it has no edge; by default it does"}, \
    {"network.layout.cells", SN_NUMBER, "hex, with no wrap: how many cells, in a spiral from the centre, in place of rings", .low = 1, .high = 30000, .whole = true}, \
    {"network.layout.users", SN_NUMBER, "hex: how many mobiles in all, each in a random cell, in place of users_per_cell", .low = 1, .high = SN_MAX_NODES, .whole = true}, \
    {"network.layout.served_by", SN_CHOICE, "hex: the site with the best mean gain, as by default, or that of the mobile's cell", .choices = "best|cell"}, \
    {"network.layout.uniform_in", SN_CHOICE, "pairs: whether every place of a receiver is as likely, as by default, or every distance", .choices = "area|distance"}, \
    {"network.layout.inside", SN_FLAG, "pairs: keep the receivers inside the square too"}, \
    {"network.layout.pairs", SN_NUMBER, "pairs: how many", "20", .low = 1, .high = 100000, .whole = true}, \
    {"network.layout.side_m", SN_NUMBER, "pairs: the side of the square that holds the transmitters", "1000", .low = 1e-3, .high = 1e7}, \
    {"network.layout.distance_m", SN_NUMBERS, "pairs: [least, most] from a transmitter to its receiver", "[10, 50]", .high = 1e7}, \
    {"network.layout.sites", SN_NUMBERS, "positions: a row of x and y in metres for each site", .low = -1e8, .high = 1e8, .content = SN_OF_POSITION}, \
    {"network.layout.mobiles", SN_NUMBERS, "positions: a row of x and y in metres for each mobile", .low = -1e8, .high = 1e8, .content = SN_OF_POSITION}, \
    {"network.layout.transmitters", SN_NUMBERS, "positions of ad hoc pairs: x and y in metres for each transmitter", .low = -1e8, .high = 1e8, .content = SN_OF_POSITION}, \
    {"network.layout.receivers", SN_NUMBERS, "positions of ad hoc pairs: x and y in metres for each receiver", .low = -1e8, .high = 1e8, .content = SN_OF_POSITION}, \
    {"network.antenna.elements", SN_NUMBER, "the elements in a site's vertical column", "10", .low = 1, .high = 1024, .whole = true}, \
    {"network.antenna.tilt_deg", SN_NUMBER, "how far below the horizon the column points; 12 is a zenith angle of 102", "12", .low = -90, .high = 90}, \
    {"network.antenna.gain_dbi", SN_NUMBER, "one element's largest gain", "8", .low = -50, .high = 50}, \
    {"network.antenna.beamwidth_deg", SN_NUMBER, "one element's horizontal width between its 3 dB points", "65", .low = 1, .high = 360}, \
    {"network.antenna.vertical_beamwidth_deg", SN_NUMBER, "one element's vertical width between its 3 dB points", "65", .low = 1, .high = 360}, \
    {"network.axes", SN_ANY, "the axes of the gains: receiver and transmitter, or mobile and site; and for a stack, up to two of slot, drop and carrier"}, \
    {"network.hold_slots", SN_NUMBER, "how long each matrix of a stack by slot lasts", "1", .low = 1, .high = SN_MAX_SLOTS, .whole = true}, \
    {"network.serving", SN_PER_NODE, "each mobile's site; by default the one with the best mean gain", .whole = true}, \
    {"network.direction", SN_CHOICE, "whether mobiles or sites transmit", "uplink", .choices = "uplink|downlink"}, \
    {"network.access", SN_CHOICE, "whether all users interfere, or only those of other cells on one resource", .choices = "cdma|orthogonal"}, \
    {"network.resource", SN_PER_NODE, "orthogonal: each mobile's resource; by default its place in its cell", .high = 9999, .whole = true}, \
    {"network.orthogonality", SN_NUMBER, "cdma: the share of its own cell's interference that a receiver rejects", "0", .high = 1}, \
    {"network.interferers", SN_NUMBER, "keep only so many of each receiver's strongest interferers from other cells", .low = 1, .high = SN_MAX_NODES, .whole = true}, \
    {"network.propagation.name", SN_CHOICE, "the path-loss model; uma and umi are TR 38.901's", "log-distance", .choices = "log-distance|uma|umi"}, \
    {"network.propagation.loss_db", SN_NUMBER, "log-distance: the loss at the reference distance", "128.1", .high = 400}, \
    {"network.propagation.reference_m", SN_NUMBER, "log-distance: the reference distance", "1000", .low = 1e-3, .high = 1e7}, \
    {"network.propagation.exponent", SN_NUMBER, "log-distance: the path-loss exponent", "3.76", .high = 10}, \
    {"network.propagation.far_exponent", SN_NUMBER, "log-distance: the exponent beyond the reference distance, for two slopes", .high = 10}, \
    {"network.propagation.min_distance_m", SN_NUMBER, "log-distance: shorter paths count as this long", "1", .low = 1e-3, .high = 1e7}, \
    {"network.propagation.site_height_m", SN_NUMBER, "the sites' height, for uma, umi and antennas; by default 25, or 10 with umi", .low = 1.5, .high = 150}, \
    {"network.propagation.mobile_height_m", SN_NUMBER, "outdoor mobiles' height, for uma, umi and antennas", "1.5", .low = 1.5, .high = 22.5}, \
    {"network.propagation.sight", SN_CHOICE, "uma, umi: which paths have a line of sight", "random", .choices = "random|always|never"}, \
    {"network.shadowing.sd_db", SN_NUMBER, "the shadowing's standard deviation; by default the path-loss model's", .high = 30}, \
    {"network.shadowing.decorrelation_m", SN_NUMBER, "the distance over which its correlation falls to 1/e; by default the model's", .above = true}, \
    {"network.shadowing.site_correlation", SN_NUMBER, "the correlation between a mobile's shadowing towards two sites", "0", .high = 1}, \
    {"network.carrier_ghz", SN_NUMBER, "the carrier frequency, for uma, umi, walls and the Doppler shift", "2", .low = 1e-3, .high = 1000}, \
    {"network.speed_kmh", SN_NUMBER, "how fast mobiles move; it also sets the Doppler shift", .high = 30000}, \
    {"network.mobility.heading_deg", SN_PER_NODE, "each mobile's heading, from the x axis; by default random", .low = -360, .high = 360}, \
    {"network.mobility.step_m", SN_NUMBER, "mean gains are renewed after at most this distance, or else every slot", "1", .above = true}, \
    {"network.mobility.hysteresis_db", SN_NUMBER, "how much better another site must be for a handover", "3", .high = 300}, \
    {"network.fading.name", SN_CHOICE, "fast fading on every path", "rayleigh", .choices = "none|rayleigh|rician"}, \
    {"network.fading.k_db", SN_NUMBER, "rician: the steady power over the scattered power, on paths in sight", "9", .low = -60, .high = 60}, \
    {"network.fading.spectrum", SN_CHOICE, "how fading changes in time; jakes if a speed or Doppler shift sets its pace, else gauss-markov", .choices = "jakes|gauss-markov"}, \
    {"network.fading.doppler_hz", SN_NUMBER, "the largest Doppler shift; by default from speed_kmh"}, \
    {"network.fading.correlation", SN_NUMBER, "gauss-markov: the correlation from slot to slot; 0 without this, a speed or a Doppler shift", .low = -1, .high = 1}, \
    {"network.events.*.slot", SN_NUMBER, "when links join or leave", .high = SN_MAX_SLOTS, .whole = true}, \
    {"network.events.*.join", SN_ANY, "the links that join; they are absent until their first join"}, \
    {"network.events.*.leave", SN_ANY, "the links that leave"}, \
    {"network.removal", SN_FLAG, "remove links one at a time until the rest can meet their targets", "false"}, \
    {"links.report_noise_db", SN_NUMBER, "the standard deviation of the error in each SIR measurement", .high = 100}, \
    {"rule.mode", SN_CHOICE, "3gpp: no TPC commands, or commands that set or add to the correction", .choices = "open|absolute|accumulate"}, \
    {"rule.commands", SN_NUMBERS, "3gpp: TPC commands (0 to 3) to send in place of the receiver's, one a slot and then none", .high = 3, .whole = true}, \
    {"measure.distributions", SN_FLAG, "gather the CDFs of SIR, power and rate; by default only with a layout, stack or fading"}, \
    {"measure.baseline_drops", SN_NUMBER, "on how many of the first drops to work out the baselines", .high = SN_MAX_TRIALS, .whole = true}, \
    {"measure.site_power_dbm", SN_NUMBER, "each cell's power in the noise's band, for geometry_db; by default a downlink's most power, else 49 dBm in 20 MHz, or 44 with umi", .low = -300, .high = 300}, \
    {"measure.calibration", SN_CHOICE, "set coupling loss and geometry beside 3GPP's calibration results for this scenario at 6 GHz", .choices = "uma|umi"}, \
    {"record.gains", SN_CHOICE, "save gains.npy: every drop's mean gains, or every slot's gains in the first trial", .choices = "drop|slot"}
/* clang-format on */
