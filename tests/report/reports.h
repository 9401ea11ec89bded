/* Reading a report back. */
#pragma once

#include "support/cases.h"
#include "support/command.h"

/* The values behind one plot of a folder's report.html, which must have it. */
const json_t *sn_plotted(const char *folder, const char *plot);
/* The first series of that label. */
const json_t *sn_plotted_series(const json_t *plot, const char *label);
/* The y, or any other field, of a series's point at that x. */
double sn_plotted_at(const json_t *series, const char *field, double x);
/* What plots/NAME.svg shows when measured against its own tick labels, as columns `group`, `x` and `y`. */
const sn_csv *sn_measure_svg(const char *folder, const char *plot);
/* Every SVG in the folder must be well-formed XML that holds no undefined number, script or outside link. */
void sn_expect_sound_svgs(const char *folder);

#define SN_SEVEN_CELLS                                                                                                 \
    "{model: power-control, slots: 30, network: {propagation: uma, target_sir_db: -10, layout: {name: hex, rings: 1, " \
    "spacing_m: 500, users_per_cell: 6}}}"
