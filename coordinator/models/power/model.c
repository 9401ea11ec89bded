/* Power control: from the scenario's gains, noise, targets and limits to a plan. */
#include "math/scalar.h"
#include "models/build.h"
#include "models/power/power.h"

#include <math.h>
#include <string.h>

static const sn_key keys[] = {
    {"network.gains", SN_NUMBERS, "the power gain to each receiver (row) from each transmitter", .unit = SN_RATIO},
    {"network.path_loss", SN_NUMBERS, "the gains as losses in dB; inf for no coupling", .unit = SN_LOSS},
    SN_TRANSPOSE_KEY,
    {"network.processing_gain", SN_PER_NODE, "multiplies each link's own gain", "1", .above = true, .unit = SN_RATIO},
    {"network.noise", SN_PER_NODE, "the noise at each receiver, or else bandwidth_hz", .unit = SN_POWER},
    {"network.bandwidth_hz", SN_NUMBER, "gives thermal noise of -174 dBm/Hz plus the noise figure", .above = true},
    {"network.noise_figure_db", SN_NUMBER, "the receivers' noise figure, with bandwidth_hz", "7"},
    {"network.target_sir", SN_PER_NODE, "the SIR that each link wants", .above = true, .unit = SN_RATIO},
    {"network.min_power", SN_PER_NODE, "the least power; no limit unless given", .unit = SN_POWER},
    {"network.max_power", SN_PER_NODE, "the most power; no limit unless given", .above = true, .unit = SN_POWER},
    {"network.power_budget", SN_NUMBER, "a total power, for which to give the largest common SIR too", .above = true,
     .unit = SN_POWER},
    {"start.power", SN_PER_NODE, "the power in slot 0; by default 1 mW, or the nearest limit", .above = true,
     .unit = SN_POWER},
    {"tolerance_db", SN_NUMBER, "how near its goal an SIR counts as settled", "0.01", .above = true},
    {"measure.outage_margin_db", SN_NUMBER, "how far below target an SIR counts as an outage", "1"},
    {0},
};

static bool rule_is(const sn_experiment *experiment, const char *name)
{
    return strcmp(experiment->rule->name, name) == 0;
}

/* Decibels of the wrong sign make every path amplify, and each link's own path the weakest. */
static void refuse_wrong_sign(sn_scenario *scenario, const char *path, const sn_matrix *gains)
{
    const bool losses = strcmp(path, "network.path_loss") == 0;
    double total_db[2] = {0}; /* cross, own */
    double count[2] = {0};
    const bool decibels = losses || sn_has(scenario, "network.gains_db");
    for (size_t i = 0; i < gains->count; i++) {
        const bool own = sn_matrix_row(gains, i) == sn_matrix_column(gains, i);
        if (gains->values[i] >= 1) {
            total_db[own] += sn_to_db(gains->values[i]);
            count[own]++;
        } else if (gains->values[i] > 0) {
            return;
        }
    }
    if (total_db[0] / count[0] > fmax(total_db[1] / count[1], 10) && (decibels || total_db[1] / count[1] > 10)) {
        sn_reject(scenario, path, "%s holds %s; name the key network.%s", sn_spelt(scenario, path),
                  losses ? "negative numbers that look like gains" : "positive numbers that look like path losses",
                  losses ? "gains_db" : "path_loss_db");
    }
}

static void read_gains(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    const bool losses = sn_has(scenario, "network.path_loss_db") && !sn_has(scenario, "network.gains");
    const char *path = losses ? "network.path_loss" : "network.gains";
    const sn_matrix *gains = sn_read_network_matrix(experiment, path);
    if (!gains) {
        return;
    }
    refuse_wrong_sign(scenario, path, gains);
    double *own = sn_input_of(experiment, SN_IN_OWN);
    sn_add_matrix_term(experiment, gains, true, own);
    const double *spreading = sn_per_node(scenario, "network.processing_gain", gains->rows);
    for (size_t link = 0; link < gains->rows && !sn_failed(scenario); link++) {
        if (!(own[link] > 0)) {
            const sn_where where =
                gains->row_of ? (sn_where){gains->file, 0} : sn_matrix_where(gains, link * gains->rows);
            sn_fail_at(&scenario->error, SN_BAD_INPUT, where,
                       "%s[%zu][%zu] is no gain at all, but it is link %zu's own; the diagonal must be above 0", path,
                       link, link, link);
        }
        own[link] *= spreading[link];
    }
}

static void read_noise(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    const bool noiseless = rule_is(experiment, "zander") || rule_is(experiment, "grandhi");
    if (sn_has(scenario, "network.bandwidth_hz") && !sn_has(scenario, "network.noise")) {
        const double density_w = sn_from_db(sn_number(scenario, "network.noise_figure_db") - 174 - 30);
        sn_fill_input(experiment, SN_IN_BIAS, density_w * sn_number(scenario, "network.bandwidth_hz"));
    } else if (sn_has(scenario, "network.noise") || !noiseless) {
        sn_read_input(experiment, SN_IN_BIAS, "network.noise");
    }
    for (uint32_t link = 0; link < experiment->plan.nodes && !sn_failed(scenario); link++) {
        const double noise_w = sn_input_of(experiment, SN_IN_BIAS)[link];
        if (noise_w == 0 && !experiment->rule->rescale) {
            sn_reject(scenario, "network.noise",
                      "link %u has no noise, so every power would fall to 0; give some, or use a "
                      "balancing rule (zander, grandhi, maxmin)",
                      link);
        } else if (noise_w > 0 && noiseless) {
            sn_reject(scenario, "network.noise",
                      "%s balances networks without noise; remove the noise, or use rule maxmin",
                      experiment->rule->name);
        } else if (noise_w > 0 && experiment->rule->rescale && !sn_has(scenario, "network.max_power")) {
            sn_reject(scenario, "network",
                      "maxmin scales the powers up to a limit; give network.max_power_w (or _mw, or _dbm)");
        }
    }
}

static void read_powers(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    const double *low_w = sn_input_of(experiment, SN_IN_LOW);
    const double *high_w = sn_input_of(experiment, SN_IN_HIGH);
    double *start_w = sn_input_of(experiment, SN_IN_START);
    sn_fill_input(experiment, SN_IN_HIGH, INFINITY);
    sn_fill_input(experiment, SN_IN_START, 1e-3);
    const struct {
        sn_input input;
        const char *path;
    } optional[] = {{SN_IN_LOW, "network.min_power"}, {SN_IN_HIGH, "network.max_power"}, {SN_IN_START, "start.power"}};
    for (size_t i = 0; i < SN_COUNT(optional); i++) {
        if (sn_has(scenario, optional[i].path)) {
            sn_read_input(experiment, optional[i].input, optional[i].path);
        }
    }
    const bool start_given = sn_has(scenario, "start.power");
    for (uint32_t link = 0; link < experiment->plan.nodes && !sn_failed(scenario); link++) {
        if (low_w[link] > high_w[link]) {
            sn_reject(scenario, "network.min_power",
                      "link %u's least power, %g W, is above its most, %g W; swap them, or check the units", link,
                      low_w[link], high_w[link]);
        } else if (low_w[link] == 0 && rule_is(experiment, "second-order")) {
            sn_reject(scenario, "network.min_power",
                      "second-order overshoots, so it needs a least power above 0; give "
                      "network.min_power_dbm, such as -40");
        }
        if (!start_given) {
            start_w[link] = CLAMP(start_w[link], low_w[link], high_w[link]);
        }
    }
}

static void choose_goal(sn_experiment *experiment, sn_power *power)
{
    sn_scenario *scenario = experiment->scenario;
    power->goal_scale = rule_is(experiment, "alp") ? sn_number(scenario, "rule.delta") : 1;
    if (experiment->rule->rescale) {
        power->common_sir = sn_radio_common_sir(&power->radio, 0, sn_new(scenario, double, experiment->plan.nodes));
        if (!isfinite(power->common_sir)) {
            sn_reject(scenario, "network.gains",
                      "the links do not interfere, so there is nothing to balance; give cross gains, or noise");
        }
        sn_fill_input(experiment, SN_IN_TARGET, power->common_sir);
    }
    if (!experiment->rule->rescale || sn_has(scenario, "network.target_sir")) {
        sn_read_input(experiment, SN_IN_TARGET, "network.target_sir");
    }
    if (!sn_failed(scenario) && !experiment->rule->rescale && !sn_has(scenario, "network.max_power")) {
        const double edge = 1 / power->goal_scale;
        experiment->unbounded = sn_radio_radius_bounds(&power->radio, edge).low >= edge;
    }
}

static void name_results(sn_experiment *experiment)
{
    const sn_measure measures[] = {
        [SN_TARGETS_MET] = {"targets_met", true},
        [SN_RMS_ERROR_DB] = {"rms_error_db"},
        [SN_OUTAGE] = {"outage"},
        [SN_TOTAL_POWER_W] = {"total_power_w"},
        [SN_SUM_RATE] = {"sum_rate_bps_hz"},
        [SN_SHARE_AT_MAX] = {"share_at_max_power"},
    };
    const char *columns[] = {"sir", "seen_sir", "power_w", "sir_db", "target_sir_db"};
    memcpy(experiment->measures, measures, sizeof measures);
    memcpy(experiment->trace_columns, columns, sizeof columns);
    experiment->error_name = "largest SIR error (dB)";
    experiment->judge = SN_SIMD_PICK(sn_power_judge);
}

static void build(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_plan *plan = &experiment->plan;
    sn_power *power = experiment->data = sn_new(scenario, sn_power, 1);
    plan->powers = plan->clipped = true;
    experiment->rounds = 1000;
    name_results(experiment);
    read_gains(experiment);
    if (sn_failed(scenario)) {
        return;
    }
    read_noise(experiment);
    read_powers(experiment);
    power->band = sn_from_db(sn_number(scenario, "tolerance_db"));
    power->outage_margin = sn_from_db(sn_number(scenario, "measure.outage_margin_db"));
    power->budget_w = sn_has(scenario, "network.power_budget") ? sn_number(scenario, "network.power_budget") : 0;
    power->radio = (sn_radio){plan->nodes,
                              plan->row_start,
                              plan->senders,
                              plan->terms[0]->weights,
                              sn_input_of(experiment, SN_IN_OWN),
                              sn_input_of(experiment, SN_IN_BIAS),
                              sn_input_of(experiment, SN_IN_TARGET),
                              sn_input_of(experiment, SN_IN_LOW),
                              sn_input_of(experiment, SN_IN_HIGH)};
    if (!sn_failed(scenario)) {
        choose_goal(experiment, power);
    }
}

static void trace_row(G_GNUC_UNUSED const sn_experiment *experiment, const sn_frame *frame, uint32_t node,
                      uint32_t lane, double *values)
{
    const double power_w = sn_frame_at(frame, frame->output, 0, node, lane);
    const double signal_w = sn_frame_at(frame, frame->input, SN_IN_OWN, node, lane) * power_w;
    values[0] = signal_w / sn_frame_at(frame, frame->field, 0, node, lane);
    values[1] = frame->seen ? signal_w / sn_frame_at(frame, frame->seen, 0, node, lane) : NAN;
    values[2] = power_w;
    values[3] = sn_to_db(values[0]);
    values[4] = sn_to_db(sn_frame_at(frame, frame->input, SN_IN_TARGET, node, lane));
}

const sn_model sn_model_power_control = {
    .name = "power-control",
    .summary = "mobiles set their power p from r = target / reported SIR",
    .rule = "fm",
    .criterion = "targets_met",
    .keys = keys,
    .build = build,
    .trace_row = trace_row,
    .exact = sn_power_exact,
    .tell_exact = sn_power_tell_exact,
    .tell_results = sn_power_tell_results,
};
