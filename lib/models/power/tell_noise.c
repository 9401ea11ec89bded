/* The noise that a network has, in words. */
#include "experiment/build.h"
#include "math/scalar.h"
#include "models/power/power.h"

#include <math.h>

static void append_power(GString *text, double power_w)
{
    g_string_append_printf(text, "%.4g mW", 1e3 * power_w);
    if (power_w > 0) {
        g_string_append_printf(text, " (%.1f dBm)", sn_to_db(power_w) + 30);
    }
}

void sn_tell_noise(const sn_experiment *experiment, GString *text)
{
    const sn_power *power = experiment->data;
    const double *noise_w = experiment->inputs + (size_t)SN_IN_BIAS * experiment->plan.nodes;
    double least_w = INFINITY;
    double most_w = 0;
    for (uint32_t link = 0; link < experiment->plan.nodes; link++) {
        least_w = fmin(least_w, noise_w[link]);
        most_w = fmax(most_w, noise_w[link]);
    }
    g_string_append(text, "Noise: ");
    append_power(text, least_w);
    if (most_w > least_w) {
        g_string_append(text, " to ");
        append_power(text, most_w);
    }
    g_string_append(text, " at each receiver");
    if (power->bandwidth_hz > 0) {
        g_string_append_printf(text, ", over %g MHz", power->bandwidth_hz / 1e6);
    }
    g_string_append(text, ".\n");
    sn_tell_tpc(experiment, text);
}
