/* Power control: from the scenario's gains, noise, targets and limits to a plan. */
#include "experiment/build.h"
#include "experiment/hash.h"
#include "experiment/links/links.h"
#include "math/scalar.h"
#include "models/power/rates/rates.h"
#include "models/power/trial_network.h"

#include <math.h>

static const sn_quantity quantities[] = {
    {"p", "the mobile's power, in W", SN_OP_STATE},
    {"r", "target over reported SIR", .definition = "needed / p"},
    {"sir", "the reported SIR, as a ratio", SN_OP_SIR},
    {"target", "the target SIR, as a ratio", SN_OP_INPUT, SN_IN_TARGET},
    {"needed", "the power that would meet the target: p r, but defined at p = 0 too", SN_OP_NEEDED},
    SN_REPORT_QUANTITIES,
    {"p_min", "the least power, in W; 0 if there is no limit", SN_OP_INPUT, SN_IN_LOW},
    {"p_max", "the most power, in W; infinite if there is no limit", SN_OP_INPUT, SN_IN_HIGH},
    SN_COMMON_QUANTITIES,
    {0},
};

/* A layout's defaults are the same under every rule, and the user's own gains have none. Only where those lack the
 * noise or target that other rules need does 3gpp fill them in, since a conformance test has no use for either. */
static void choose_defaults(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    const bool laid_out = sn_has(scenario, "network.layout");
    const bool fills_in = laid_out || sn_rule_has(experiment, SN_TRAIT_TPC);
    if (laid_out && !sn_has(scenario, "network.min_power")) {
        sn_default(scenario, "network.min_power_dbm", "%d", SN_HANDSET_MIN_DBM);
    }
    if (laid_out && !sn_has(scenario, "network.max_power")) {
        sn_default(scenario, "network.max_power_dbm", "%d", SN_HANDSET_MAX_DBM);
    }
    if (fills_in && !sn_has(scenario, "network.target_sir")) {
        sn_default(scenario, "network.target_sir_db", "0");
    }
    if (fills_in && !sn_has(scenario, "network.noise")) {
        sn_default(scenario, "network.bandwidth_hz", "10000000");
    }
}

void sn_read_noise(sn_experiment *experiment, sn_power *power)
{
    sn_scenario *scenario = experiment->scenario;
    if (sn_has(scenario, "network.bandwidth_hz") && !sn_has(scenario, "network.noise")) {
        const double density_w = sn_from_db(sn_number(scenario, "network.noise_figure_db") - 174 - 30);
        power->bandwidth_hz = sn_number(scenario, "network.bandwidth_hz");
        sn_fill_input(experiment, SN_IN_BIAS, density_w * power->bandwidth_hz);
    } else if (sn_has(scenario, "network.noise") || !experiment->rule->rescale) {
        sn_read_input(experiment, SN_IN_BIAS, "network.noise");
    }
    for (uint32_t link = 0; link < experiment->plan.nodes && !sn_failed(scenario); link++) {
        const double noise_w = sn_input_of(experiment, SN_IN_BIAS)[link];
        if (noise_w == 0 && !experiment->rule->rescale) {
            sn_reject(scenario, "network.noise",
                      "link %u has no noise, so every power would fall to 0; give some, or use a "
                      "balancing rule (zander, grandhi, maxmin)",
                      link);
        } else if (noise_w > 0 && experiment->rule->rescale && !sn_has(scenario, "network.max_power")) {
            sn_reject(scenario, "network",
                      "with noise, %s scales the powers up to a limit; give network.max_power_w (or _mw, or _dbm)",
                      experiment->rule->name);
        }
    }
}

void sn_read_input_or(sn_experiment *experiment, sn_input input, const char *path, double absent)
{
    if (sn_has(experiment->scenario, path)) {
        sn_read_input(experiment, input, path);
    } else {
        sn_fill_input(experiment, input, absent);
    }
}

static void read_powers(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    const double *low_w = sn_input_of(experiment, SN_IN_LOW);
    const double *high_w = sn_input_of(experiment, SN_IN_HIGH);
    double *start_w = sn_input_of(experiment, SN_IN_START);
    sn_read_input_or(experiment, SN_IN_LOW, "network.min_power", 0);
    sn_read_input_or(experiment, SN_IN_HIGH, "network.max_power", INFINITY);
    sn_read_input_or(experiment, SN_IN_START, "start.power", 1e-3);
    const bool start_given = sn_has(scenario, "start.power");
    for (uint32_t link = 0; link < experiment->plan.nodes && !sn_failed(scenario); link++) {
        if (low_w[link] > high_w[link]) {
            sn_reject(scenario, "network.min_power",
                      "link %u's least power, %g W, is above its most, %g W; swap them, or check the units", link,
                      low_w[link], high_w[link]);
        } else if (low_w[link] == 0 && sn_rule_has(experiment, SN_TRAIT_OVERSHOOTS)) {
            sn_reject(scenario, "network.min_power",
                      "%s overshoots, so it needs a least power above 0; give "
                      "network.min_power_dbm, such as -40",
                      experiment->rule->name);
        }
        if (!start_given) {
            start_w[link] = CLAMP(start_w[link], low_w[link], high_w[link]);
        }
    }
}

void sn_perturb_start(sn_experiment *experiment)
{
    if (!sn_has(experiment->scenario, "start.perturb_db")) {
        experiment->perturbation = "start.perturb_db=0.02";
        return;
    }
    const double most_db = sn_number(experiment->scenario, "start.perturb_db");
    for (uint32_t at = 0; at < sn_state_length(experiment); at++) {
        sn_input_of(experiment, SN_IN_START)[at] *= sn_from_db(most_db * sn_perturbation_of(at));
    }
}

static void choose_goal(sn_experiment *experiment, sn_power *power)
{
    sn_scenario *scenario = experiment->scenario;
    power->goal_scale = sn_rule_has(experiment, SN_TRAIT_RAISED_GOAL) ? sn_number(scenario, "rule.delta") : 1;
    power->balances = experiment->rule->rescale;
    if (!power->balances || sn_has(scenario, "network.target_sir")) {
        sn_read_input(experiment, SN_IN_TARGET, "network.target_sir");
        power->has_targets = true;
    }
    power->removes = power->has_targets && sn_has(scenario, "network.removal") && sn_flag(scenario, "network.removal");
    experiment->plan.absences |= power->removes;
    if (sn_failed(scenario) || !sn_trial_network_fits(experiment)) {
        return;
    }
    g_autofree double *inputs =
        power->channel ? g_new(double, sn_plan_inputs(&experiment->plan) * experiment->plan.nodes) : NULL;
    if (!power->channel) {
        sn_prepare_links(experiment, 0, experiment->inputs);
    } else if (power->balances) {
        sn_experiment_inputs(experiment, 0, inputs);
    }
    if (power->balances && !isfinite((inputs ? inputs : experiment->inputs)[SN_IN_GOAL * experiment->plan.nodes])) {
        sn_reject(scenario, "network.gains",
                  "no link's interference ever comes back to it, so the SIRs have no bound and there is nothing to "
                  "balance; give cross gains both ways, or noise");
    }
    if (!power->channel && !power->balances && !power->capped && !sn_has(scenario, "network.max_power")) {
        const double edge = 1 / power->goal_scale;
        g_autoptr(sn_trial_network) network = sn_trial_network_new(experiment, 0, experiment->inputs, false);
        experiment->unbounded = sn_radio_radius_bounds(&network->radio, edge).low >= edge;
    }
}

static void build(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_plan *plan = &experiment->plan;
    sn_power *power = experiment->data = sn_new(scenario, sn_power, 1);
    plan->log_scale = plan->clipped = true;
    experiment->rounds = 1000;
    power->channel = sn_read_gains(experiment);
    experiment->same_inputs = power->channel ? 0 : UINT32_MAX;
    if (sn_failed(scenario)) {
        return;
    }
    power->channel_hash = power->channel ? sn_message_hash(&power->channel->base, 0).low64 : 0;
    choose_defaults(experiment);
    sn_read_tpc(experiment, power);
    sn_read_noise(experiment, power);
    read_powers(experiment);
    sn_perturb_start(experiment);
    sn_read_events(experiment, power);
    power->band = sn_from_db(sn_number(scenario, "tolerance_db"));
    power->outage_margin = sn_from_db(sn_number(scenario, "measure.outage_margin_db"));
    power->budget_w = sn_number_or(scenario, "network.power_budget", 0);
    if (!sn_failed(scenario)) {
        choose_goal(experiment, power);
    }
    sn_choose_measures(experiment, power);
    sn_read_saving(experiment, power);
    experiment->error_name = "largest SIR error (dB)";
    experiment->judge = SN_WIDE_PICK(sn_power_judge);
}

/* How far the SIRs keep moving under a rule that always takes a whole step. */
static double fixed_step_db(sn_experiment *experiment)
{
    const bool steps = sn_rule_has(experiment, SN_TRAIT_FIXED_STEP);
    return steps && !sn_has(experiment->scenario, "rule.decay") ? sn_number(experiment->scenario, "rule.step_db") : 0;
}

/* A delay for each mobile is a script with no rows. NULL if there is neither. */
static sn_script *read_report_script(sn_experiment *experiment, const sn_matrix *delays, const sn_law *law,
                                     GString *words)
{
    sn_scenario *scenario = experiment->scenario;
    const uint32_t nodes = experiment->plan.nodes;
    const bool has_rows = sn_has(scenario, "links.report_script");
    if (delays && (delays->row_of || delays->count != nodes || SN_MAX(delays->rows, delays->columns) != nodes)) {
        sn_reject(scenario, "links.report_delay",
                  "report_delay has %zu numbers; give one for all, or one for each of the %u mobiles", delays->count,
                  nodes);
    }
    if (sn_failed(scenario) || !(delays || has_rows)) {
        return NULL;
    }
    sn_script *script =
        has_rows ? sn_read_script(experiment, SN_REPORT_FATES, "links.report_script", "links.script_period", words)
                 : sn_new_message(scenario, Script, script);
    if (delays) {
        script->n_usual = nodes;
        script->usual = sn_new(scenario, uint32_t, nodes);
        for (uint32_t node = 0; node < nodes; node++) {
            script->usual[node] = (uint32_t)delays->values[node];
        }
    }
    sn_script_cover(script, law);
    return script;
}

static void read_report_law(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_links *links = experiment->plan.links;
    g_autoptr(GString) words = g_string_new(NULL);
    sn_law *law = sn_new_message(scenario, Law, law);
    const sn_matrix *delays = sn_read_delay(experiment, "links", "report_delay", law, words);
    if (sn_read_loss(experiment, "links", "report_loss", law, words)) {
        sn_reject(scenario, "links.report_loss", "report_loss takes one number or form for all mobiles, not a list");
    }
    links->report_script = read_report_script(experiment, delays, law, words);
    links->compensate = sn_has(scenario, "rule.compensate") && sn_flag(scenario, "rule.compensate");
    if (law->most || sn_law_is_random(law) || links->report_script) {
        links->report = law;
        experiment->random |= sn_law_is_random(law);
        experiment->stretch += SN_MAX(sn_law_wait(law), links->report_script ? links->report_script->most : 0);
        g_string_append(words, links->compensate ? ", compensated" : "");
    }
    experiment->links_in_words = sn_format(scenario, "%s A link's reports of its own SIR: %s.",
                                           experiment->links_in_words, words->len ? words->str : "no delay or loss");
}

void sn_read_reports(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    read_report_law(experiment);
    const double noise_db = sn_number_or(scenario, "links.report_noise_db", 0);
    experiment->plan.links->report_noise_db = noise_db;
    if (noise_db > 0) {
        experiment->random = true;
        experiment->links_in_words =
            sn_format(scenario, "%s Each measured SIR has an error of %g dB.", experiment->links_in_words, noise_db);
    }
}

static void tune(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_read_reports(experiment);
    const sn_power *power = experiment->data;
    const double jitter_db = SN_MAX(fixed_step_db(experiment), 3 * experiment->plan.links->report_noise_db);
    if (experiment->plan.varying || power->restless || jitter_db > sn_number(scenario, "tolerance_db")) {
        experiment->loose_criterion = "rms_error_db<3";
    }
}

static void trace_ratios(G_GNUC_UNUSED const sn_experiment *experiment, const sn_frame *frame, uint32_t node,
                         uint32_t lane, double *values)
{
    const double power_w = sn_frame_at(frame, frame->output, 0, node, lane);
    const double signal_w = sn_frame_at(frame, frame->input, SN_IN_OWN, node, lane) * power_w;
    values[0] = signal_w / sn_frame_at(frame, frame->field, 0, node, lane);
    values[1] = frame->seen ? signal_w / sn_frame_at(frame, frame->seen, 0, node, lane) : NAN;
    values[2] = power_w;
    values[3] = values[0];
    values[4] = sn_frame_at(frame, frame->input, SN_IN_TARGET, node, lane);
}

static void trace_row(const sn_experiment *experiment, const sn_frame *frame, uint32_t node, uint32_t lane,
                      double *values)
{
    trace_ratios(experiment, frame, node, lane, values);
    values[3] = sn_to_db(values[3]);
    values[4] = sn_to_db(values[4]);
}

static void sirs_and_powers(const sn_frame *frame, double *values)
{
    const double *own = frame->input + SN_IN_OWN * frame->stride;
    for (size_t at = 0, lanes = frame->lanes, end = frame->nodes * lanes; at < end; at += lanes) {
        const double power_w = frame->output[at];
        *values++ = power_w > 0 ? own[at] * power_w / frame->field[at] : NAN; /* 0 has no value in dB */
        *values++ = power_w;
    }
}

const sn_model sn_model_power_control = {
    .name = "power-control",
    .summary = "mobiles set their power p from r = target / reported SIR, or to raise the sum rate",
    .rule = "fm",
    .criterion = "targets_met",
    .keys = sn_power_keys,
    .quantities = quantities,
    .trace_columns = {"sir", "seen_sir", "power_w", "sir_db", "target_sir_db"},
    .output_column = "power_w",
    .node_word = "link",
    .messages_word = "News of the other links' powers",
    .settling_word = "SIRs",
    .specialise = sn_choose_goal,
    .build = build,
    .tune = tune,
    .prepare = sn_prepare_links,
    .trace_row = trace_row,
    .trace_ratios = trace_ratios,
    .sirs_and_powers = sirs_and_powers,
    .exact = sn_power_exact,
    .describe_exact = sn_power_describe_exact,
    .describe_results = sn_power_describe_results,
    .slopes = sn_power_slopes,
    .accumulator = &sn_power_accumulator,
};
