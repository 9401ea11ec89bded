/* Near the optimum fm, log and the sigmoid rule share one linear form: the error in dB moves by a loop gain beta times
 * (F - I) times the error as it was seen. All of this is reported only, so it may use libm and LAPACK. */
#include "models/power/power.h"

#include <complex.h>
#include <math.h>

static double loop_gain(const sn_experiment *experiment)
{
    const double *parameters = experiment->plan.rule->parameters;
    if (experiment->plan.rule->decay_slots > 0) {
        return NAN;
    }
    if (sn_rule_has(experiment, SN_TRAIT_LINEAR)) {
        return parameters[0];
    }
    return sn_rule_has(experiment, SN_TRAIT_SIGMOID) ? parameters[0] * parameters[1] / 2 : NAN;
}

/* fm moves by beta times (needed - p), and a sigmoid by at most that. Clipping only brings two powers closer. */
bool sn_power_slopes(const sn_experiment *experiment, const double *inputs, sn_slopes *slopes)
{
    const size_t links = experiment->plan.nodes;
    const sn_channel *channel = ((const sn_power *)experiment->data)->channel;
    const double beta = loop_gain(experiment);
    slopes->saturates = sn_rule_has(experiment, SN_TRAIT_SIGMOID);
    if (!(slopes->saturates ? beta <= 1 : sn_rule_has(experiment, SN_TRAIT_AFFINE)) || (channel && channel->fading)) {
        return false;
    }
    for (size_t link = 0; link < links; link++) {
        slopes->own[link] = 1 - beta;
        slopes->heard[link] = beta * inputs[SN_IN_TARGET * links + link] / inputs[SN_IN_OWN * links + link];
    }
    g_autoptr(json_t) exact = json_object();
    sn_power_exact(experiment, exact);
    slopes->exact = json_object_get(exact, "loop_gain"); /* which is there unless some power is at a limit */
    slopes->goal = strcmp(sn_json_text(exact, "verdict"), "feasible") == 0 ? "targets_met" : NULL;
    return true;
}

/* With beta up to 1 the slowest mode is the real root of z^d (z - 1 + beta) = beta rho: rho^(1/(d+1)) at beta 1. */
static double stale_rate(double beta, double radius, uint32_t delay)
{
    double low = 1 - beta;
    double high = 1;
    for (int i = 0; i < 60; i++) {
        const double z = (low + high) / 2;
        if (pow(z, delay) * (z - 1 + beta) < beta * radius) {
            low = z;
        } else {
            high = z;
        }
    }
    return high;
}

/* F's eigenvalues, from LAPACK; false if the network is too large for that, or they cannot be trusted. */
static bool find_eigenvalues(const sn_radio *radio, double radius, double *values)
{
    enum { MOST_LINKS = 500 };
    const size_t n = radio->links;
    if (n > MOST_LINKS) {
        return false;
    }
    g_autofree double *f = g_new0(double, n *n);
    for (size_t i = 0; i < n; i++) {
        sn_radio_row(radio, i, f + i * n);
        for (size_t j = 0; j < n; j++) {
            f[i * n + j] *= radio->present[i] * radio->present[j] * radio->target[i] / radio->own[i];
        }
    }
    /* Rounding can move the eigenvalues of a long, lopsided path or ring far. The known radius shows when it has. */
    return fabs(sn_eigenvalues(f, n, values) - radius) < 1e-7;
}

/* The roots of z^D (z - 1) + beta w, w = 1 - lambda, leave the unit circle at this beta. */
static double beta_limit(const sn_radio *radio, double radius, uint32_t delay)
{
    g_autofree double *values = g_new(double, 2 * radio->links);
    if (!find_eigenvalues(radio, radius, values)) {
        return NAN;
    }
    double limit = INFINITY;
    for (size_t i = 0; i < radio->links; i++) {
        const double complex w = 1 - values[i] - I * values[radio->links + i];
        limit = fmin(limit, 2 * sin((G_PI / 2 - fabs(carg(w))) / (2 * delay + 1)) / cabs(w));
    }
    return limit;
}

static bool at_a_limit(const sn_radio *radio, const json_t *power_w)
{
    for (size_t link = 0; link < radio->links; link++) {
        const double optimum_w = json_number_value(json_array_get(power_w, link));
        if (optimum_w <= radio->low_w[link] || optimum_w >= radio->high_w[link]) {
            return true;
        }
    }
    return false;
}

void sn_add_delay_theory(const sn_experiment *experiment, const sn_radio *radio, json_t *exact)
{
    enum { ALWAYS_QUICK_LINKS = 64 };
    const sn_plan *plan = &experiment->plan;
    const sn_law *report = plan->links->report;
    const double beta = loop_gain(experiment);
    const double radius = sn_json_get(exact, "spectral_radius");
    const bool rounded = plan->links->quantise_bits > 0 || plan->links->threshold > 0; /* small errors are never sent */
    if (isnan(beta) || rounded || !(radius < 1) || at_a_limit(radio, json_object_get(exact, "power_w"))) {
        return;
    }
    json_object_set_new(exact, "loop_gain", sn_json_number(beta));
    json_object_set_new(exact, "loop_theory_holds", json_string("near the optimum"));
    if (plan->schedule->kind != SN_SYNC || !sn_plan_shares_view(plan) || (report && sn_law_is_random(report)) ||
        plan->links->report_script) {
        return;
    }
    const bool compensated = report && plan->links->compensate; /* which turns loop delay into stale interference */
    const uint32_t stale = sn_plan_most_delay(plan) + (compensated ? report->most : 0);
    const uint32_t loop = report && !compensated ? report->most : 0;
    if (loop == 0 && beta <= 1) {
        json_object_set_new(exact, "rate_per_slot", sn_json_number(stale_rate(beta, radius, stale)));
    }
    /* Eigenvalues would dwarf a large run, and without delay they matter only above beta 1. */
    if (stale == 0 && (loop > 0 || beta > 1 || radio->links <= ALWAYS_QUICK_LINKS)) {
        json_object_set_new(exact, "beta_limit", sn_json_number(beta_limit(radio, radius, loop)));
    }
}

void sn_describe_delay_theory(const json_t *exact, GString *text)
{
    const double beta = sn_json_get(exact, "loop_gain");
    const double rate = sn_json_get(exact, "rate_per_slot");
    const double limit = sn_json_get(exact, "beta_limit");
    if (!isnan(rate)) {
        g_string_append_printf(text, "In theory, near the optimum the error shrinks by a factor of %.*f a slot.\n",
                               rate > 0.999999 ? 14 : 6, rate);
    }
    if (!isnan(limit)) {
        g_string_append_printf(text,
                               "The loop is stable near the optimum for a gain (beta) below %.*f; this rule's is %g.\n",
                               limit < 0.001 ? 10 : 4, limit, beta);
        if (beta >= limit) {
            g_string_append(text,
                            "So some small errors there never die away, though a start without them can settle.\n");
        } else if (isnan(rate)) { /* with a rate, Yates's proof covers every start */
            g_string_append(text, "That is local: from a start far away, the powers can still diverge or cycle.\n");
        }
    } else if (isnan(rate) && beta <= 1) {
        g_string_append(
            text,
            "With a gain (beta) of 1 or less, late news of the others' powers only slows this rule, so long as every "
            "link delivers something; late reports of a link's own SIR can destabilise it.\n");
    }
}
