/* What theory says of a network with fixed gains, or of one drop's mean gains. */
#include "experiment/build.h"
#include "models/power/trial_network.h"

#include <math.h>

enum { MOST_STAGES = 32, WMMSE_WORK = 20000000, LEAST_WMMSE_ROUNDS = 1000, MOST_WMMSE_ROUNDS = 20000 };

/* One number if the bracket is closed, and else null beside KEY_low and KEY_high. */
static void add_bracket(json_t *exact, const char *key, sn_bracket bracket, double value)
{
    json_object_set_new(exact, key, sn_json_number(sn_is_closed(bracket) ? value : NAN));
    if (!sn_is_closed(bracket)) {
        g_autofree char *low = g_strconcat(key, "_low", NULL);
        g_autofree char *high = g_strconcat(key, "_high", NULL);
        json_object_set_new(exact, low, sn_json_number(bracket.low));
        json_object_set_new(exact, high, sn_json_number(bracket.high));
    }
}

static void add_by_link(json_t *exact, const char *key, const sn_radio *radio, bool known, const double *values)
{
    json_object_set_new(exact, key, known ? sn_json_numbers(values, radio->links) : json_null());
}

static void add_least_power(const sn_radio *radio, sn_bracket radius, json_t *exact)
{
    const bool capped = isfinite(radio->high_w[0]);
    const bool below_one = radius.high < 1 - 1e-14; /* by more than rounding */
    g_autofree double *power_w = sn_radio_array(radio);
    g_autofree double *sir = sn_radio_array(radio);
    const bool solved = (below_one || capped) && sn_radio_least_power(radio, power_w);
    sn_radio_sirs(radio, power_w, sir);
    json_t *missing = json_array();
    double total_w = 0;
    for (size_t link = 0; link < radio->links; link++) {
        total_w += power_w[link];
        if (solved && power_w[link] >= radio->high_w[link] && sir[link] < radio->target[link] * (1 - 1e-9)) {
            json_array_append_new(missing, json_integer((json_int_t)link));
        }
    }
    const char *verdict = "undecided";
    if (radius.low >= 1) {
        verdict = "infeasible";
    } else if (below_one && (solved || !capped)) {
        verdict = json_array_size(missing) ? "power-limited" : "feasible";
    }
    json_object_set_new(exact, "verdict", json_string(verdict));
    add_bracket(exact, "spectral_radius", radius, radius.high);
    add_by_link(exact, "power_w", radio, solved, power_w);
    add_by_link(exact, "sir", radio, solved, sir);
    json_object_set_new(exact, "total_power_w", sn_json_number(solved ? total_w : NAN));
    json_object_set_new(exact, "missing_links", missing);
    if (!solved && total_w >= SN_HUGE_POWER_W) {
        json_object_set_new(exact, "total_power_above_w", json_real(SN_HUGE_POWER_W));
    }
}

/* The same answers for the raised targets that the rule aims at, which are where its powers go. */
static void add_goal(const sn_radio *radio, sn_bracket radius, double scale, json_t *exact)
{
    g_autofree double *goal = sn_radio_array(radio);
    for (size_t link = 0; link < radio->links; link++) {
        goal[link] = scale * radio->target[link];
    }
    sn_radio raised = *radio;
    raised.target = goal;
    json_t *answers = json_pack("{sf}", "scale", scale);
    add_least_power(&raised, (sn_bracket){scale * radius.low, scale * radius.high}, answers);
    json_object_set_new(exact, "goal", answers);
}

/* With no limit on power, noise leaves the common SIR as a bound that no powers reach. */
static void add_common_sir(const sn_power *power, const sn_radio *radio, json_t *exact)
{
    g_autofree double *power_w = sn_radio_array(radio);
    const sn_bracket sir = sn_radio_common_sir(radio, 0, power_w);
    add_bracket(exact, "max_min_sir", sir, sir.low);
    if (isinf(sir.low)) {
        json_object_set_new(exact, "max_min_sir_unbounded", json_true());
    }
    if (isfinite(radio->high_w[0]) || power->balances) {
        add_by_link(exact, "max_min_power_w", radio, sn_is_closed(sir) && isfinite(sir.low), power_w);
    }
    if (power->budget_w > 0) {
        const sn_bracket within = sn_radio_common_sir(radio, power->budget_w, power_w);
        add_bracket(exact, "budget_sir", within, within.low);
        add_by_link(exact, "budget_power_w", radio, sn_is_closed(within), power_w);
    }
}

static int count_present(const sn_radio *radio)
{
    int links = 0;
    for (size_t link = 0; link < radio->links; link++) {
        links += radio->present[link] > 0;
    }
    return links;
}

static void add_answers(const sn_power *power, const sn_radio *radio, json_t *exact)
{
    if (count_present(radio) > 0) {
        add_common_sir(power, radio, exact);
    }
    if (power->balances) {
        json_object_set_new(exact, "verdict", json_string("balanced"));
        json_object_set(exact, "power_w", json_object_get(exact, "max_min_power_w"));
        return;
    }
    const sn_bracket radius = sn_radio_radius_bounds(radio, 0);
    add_least_power(radio, radius, exact);
    if (power->goal_scale != 1) {
        add_goal(radio, radius, power->goal_scale, exact);
    }
}

static void add_sum_rates(const sn_radio *radio, json_t *exact)
{
    const size_t rounds = SN_MIN(WMMSE_WORK / sn_radio_work(radio), MOST_WMMSE_ROUNDS);
    if (rounds < LEAST_WMMSE_ROUNDS || !isfinite(radio->high_w[0]) || !(radio->noise_w[0] > 0)) {
        return;
    }
    g_autofree double *power_w = sn_radio_array(radio);
    g_autofree double *sir = sn_radio_array(radio);
    for (int climbs = 0; climbs < 2; climbs++) {
        sn_radio_wmmse(radio, climbs ? rounds : 0, power_w);
        sn_radio_sirs(radio, power_w, sir);
        json_object_set_new(exact, climbs ? "wmmse_sum_rate_bps_hz" : "full_power_sum_rate_bps_hz",
                            sn_json_number(sn_sum_rate(sir, radio->links)));
    }
    json_object_set_new(exact, "wmmse_power_w", sn_json_numbers(power_w, radio->links));
}

/* Kandukuri and Boyd's closed form, which needs a path of its own for each interferer. */
static void add_rayleigh_outage(const sn_experiment *experiment, const sn_radio *radio, json_t *exact)
{
    enum { MOST_LINKS = 2000 };
    const sn_power *power = experiment->data;
    const sn_channel *channel = power->channel;
    const bool constant = sn_rule_has(experiment, SN_TRAIT_CONSTANT);
    const json_t *least_w = json_object_get(exact, "power_w");
    if (!channel || !channel->fading || sn_channel_is_rician(channel) || channel->step_slots ||
        (channel->downlink && !channel->paired) || radio->links > MOST_LINKS || !(json_is_array(least_w) || constant)) {
        return;
    }
    g_autofree double *power_w = sn_radio_array(radio);
    for (size_t link = 0; link < radio->links; link++) {
        power_w[link] =
            constant ? sn_input_of(experiment, SN_IN_START)[link] : json_number_value(json_array_get(least_w, link));
    }
    g_autofree double *outage = sn_radio_array(radio);
    g_autofree double *gains = sn_radio_array(radio);
    double total = 0;
    for (size_t i = 0; i < radio->links; i++) {
        const double scale = radio->target[i] / power->outage_margin / (radio->own[i] * power_w[i]);
        double served = exp(-scale * radio->noise_w[i]);
        sn_radio_row(radio, i, gains);
        for (size_t j = 0; j < radio->links; j++) {
            served /= 1 + scale * gains[j] * power_w[j] * radio->present[j];
        }
        outage[i] = radio->present[i] > 0 ? 1 - served : NAN;
        total += radio->present[i] > 0 ? outage[i] : 0;
    }
    json_object_set_new(exact, "rayleigh_outage", sn_json_numbers(outage, radio->links));
    json_object_set_new(exact, "rayleigh_mean_outage", sn_json_number(total / count_present(radio)));
}

static json_t *stages(const sn_experiment *experiment, const sn_radio *whole, const double *admitted)
{
    const sn_power *power = experiment->data;
    json_t *list = json_array();
    g_autofree double *present = sn_radio_array(whole);
    sn_radio radio = *whole;
    radio.present = present;
    for (size_t next = 0; next <= power->event_count && json_array_size(list) < MOST_STAGES; next++) {
        const int32_t slot = next ? power->events[next - 1].slot : 0;
        if (next == power->event_count || power->events[next].slot > slot) {
            memcpy(present, admitted, radio.links * sizeof *present);
            sn_mark_absent(&experiment->plan, slot, present);
            json_t *stage = json_pack("{si si}", "from_slot", slot, "links", count_present(&radio));
            add_answers(power, &radio, stage);
            json_array_append_new(list, stage);
        }
    }
    return list;
}

void sn_power_exact_of(const sn_experiment *experiment, uint32_t trial, json_t *exact)
{
    const sn_power *power = experiment->data;
    const size_t links = experiment->plan.nodes;
    g_autofree double *inputs = g_new(double, sn_plan_inputs(&experiment->plan) * links);
    sn_experiment_inputs(experiment, trial, inputs);
    g_autoptr(sn_trial_network) network = sn_trial_network_new(experiment, trial, inputs, false);
    add_answers(power, &network->radio, exact);
    add_sum_rates(&network->radio, exact);
    add_rayleigh_outage(experiment, &network->radio, exact);
    if (power->channel) {
        json_object_set_new(exact, "drop", json_integer(trial));
    }
    if (power->removes) {
        json_t *removed = json_array();
        for (size_t link = 0; link < links; link++) {
            if (inputs[SN_IN_PRESENT * links + link] == 0) {
                json_array_append_new(removed, json_integer((json_int_t)link));
            }
        }
        json_object_set_new(exact, "removed_links", removed);
    }
    if (power->event_count) {
        json_object_set_new(exact, "stages", stages(experiment, &network->radio, inputs + SN_IN_PRESENT * links));
    }
    if (!power->balances && !experiment->plan.varying) {
        sn_add_delay_theory(experiment, &network->radio, exact);
    }
}

void sn_power_exact(const sn_experiment *experiment, json_t *exact)
{
    sn_power_exact_of(experiment, 0, exact);
}
