/* What theory says of a network with fixed gains. */
#include "models/power/power.h"
#include "models/power/theory.h"

#include <math.h>

static void add_least_power(const sn_experiment *experiment, double radius, json_t *exact)
{
    const sn_radio *radio = &((const sn_power *)experiment->data)->radio;
    g_autofree double *power_w = g_new(double, radio->links);
    g_autofree double *sir = g_new(double, radio->links);
    const bool solved = (radius < 1 || isfinite(radio->high_w[0])) && sn_radio_least_power(radio, power_w);
    json_t *missing = json_array();
    double total_w = 0;
    for (size_t link = 0; solved && link < radio->links; link++) {
        sir[link] = radio->own[link] * power_w[link] / sn_radio_interference_w(radio, link, power_w);
        total_w += power_w[link];
        if (sir[link] < radio->target[link] * (1 - 1e-9)) {
            json_array_append_new(missing, json_integer((json_int_t)link));
        }
    }
    const char *verdict = radius >= 1 ? "infeasible" : json_array_size(missing) ? "power-limited" : "feasible";
    json_object_update_new(exact, json_pack("{ss so so? so? so so}", "verdict", verdict, "spectral_radius",
                                            sn_json_number(radius), "power_w",
                                            solved ? sn_json_numbers(power_w, radio->links) : NULL, "sir",
                                            solved ? sn_json_numbers(sir, radio->links) : NULL, "total_power_w",
                                            sn_json_number(solved ? total_w : NAN), "missing_links", missing));
}

/* With no limit on power, noise leaves the common SIR as a bound that no powers reach. */
static void add_common_sir(const sn_power *power, json_t *exact)
{
    const sn_radio *radio = &power->radio;
    g_autofree double *power_w = g_new(double, radio->links);
    json_object_set_new(exact, "max_min_sir", sn_json_number(sn_radio_common_sir(radio, 0, power_w)));
    if (isfinite(radio->high_w[0]) || power->common_sir > 0) {
        json_object_set_new(exact, "max_min_power_w", sn_json_numbers(power_w, radio->links));
    }
    if (power->budget_w > 0) {
        json_object_set_new(exact, "budget_sir", sn_json_number(sn_radio_common_sir(radio, power->budget_w, power_w)));
        json_object_set_new(exact, "budget_power_w", sn_json_numbers(power_w, radio->links));
    }
}

void sn_power_exact(const sn_experiment *experiment, json_t *exact)
{
    const sn_power *power = experiment->data;
    add_common_sir(power, exact);
    if (power->common_sir > 0) {
        json_object_set_new(exact, "verdict", json_string("balanced"));
        json_object_set(exact, "power_w", json_object_get(exact, "max_min_power_w"));
        return;
    }
    add_least_power(experiment, sn_radio_radius(&power->radio), exact);
    sn_add_delay_theory(experiment, &power->radio, exact);
}
