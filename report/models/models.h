/* Plots of a model's own. Every model gets the default ones first: "sir", "power" or "state", "timeline", "error",
 * "cdf-<column>", and for a study "sweep-<column>". A new set is one file here and one row below. */
#pragma once

#include "report/report.h"

/* ROW(model, function): the function is called for each run, sweep and limit of that model, or of any if it is NULL.
 * It must expect any file or value to be absent, as in an incomplete run. Its plots come first in the page. */
/* clang-format off */
#define SN_MODEL_PLOTS(ROW) \
    ROW("power-control", sn_plot_cellular) \
    ROW("power-control", sn_plot_power_control) \
    ROW("sir-network", sn_plot_sir_network) \
    ROW("complex-memory", sn_plot_complex_memory) \
    ROW("gqkp", sn_plot_gqkp) \
    ROW("tsp", sn_plot_tsp) \
    ROW(NULL, sn_plot_live) \
    /* each row ends in a backslash */
/* clang-format on */

#define SN_DECLARE_PLOTS(model, function) void function(sn_report *report, const sn_saved_run *run);
SN_MODEL_PLOTS(SN_DECLARE_PLOTS)
