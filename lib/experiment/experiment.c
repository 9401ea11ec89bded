/* From scenario to plan: the settings that all models share. */
#include "engine/engine.h"
#include "experiment/build.h"
#include "experiment/links/links.h"
#include "experiment/own_rule.h"
#include "math/scalar.h"
#include "plugin/plugin.h"

#include <math.h>
#include <string.h>

char *sn_plain_name(const char *name)
{
    return g_strdelimit(g_ascii_strdown(name, -1), "_ ", '-');
}

const sn_model *sn_model_named(const char *name)
{
    g_autofree char *plain = sn_plain_name(name);
    size_t i = 0;
    while (sn_model_at(i) && strcmp(plain, sn_model_at(i)->name) != 0) {
        i++;
    }
    return sn_model_at(i);
}

static char *read_name(sn_scenario *scenario, const char *path)
{
    return sn_keep(scenario, sn_plain_name(sn_text(scenario, path)));
}

static void read_model(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    const char *name = sn_has(scenario, "model") ? read_name(scenario, "model") : NULL;
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; sn_model_at(i); i++) {
        sn_append_item(known, "%s", sn_model_at(i)->name);
    }
    experiment->model = name ? sn_model_named(name) : NULL;
    if (experiment->model) {
        sn_allow(scenario, experiment->model->keys);
    } else {
        sn_reject(scenario, "model", "model is %s; write one of: %s",
                  name ? sn_format(scenario, "'%.60s'", name) : "missing", known->str);
    }
}

const sn_key *sn_rule_keys(sn_scenario *scenario, const sn_rule *rule)
{
    const sn_unit units[] = {[SN_PLAIN] = SN_NO_UNIT, [SN_WATTS] = SN_BARE_WATT, [SN_PER_WATT] = SN_BARE_PER_WATT};
    sn_key *keys = sn_new(scenario, sn_key, SN_MAX_PARAMETERS + 1);
    for (size_t i = 0; i < sn_rule_parameter_count(rule); i++) {
        const sn_parameter *parameter = &rule->parameters[i];
        char *fallback = sn_new(scenario, char, SN_NUMBER_ROOM + 1);
        sn_write_double(fallback, parameter->fallback);
        keys[i] = (sn_key){sn_format(scenario, "rule.%s", parameter->key),
                           SN_NUMBER,
                           parameter->help,
                           *fallback ? fallback : NULL,
                           .low = SN_MAX(parameter->low, SN_UNBOUNDED),
                           .high = parameter->high,
                           .above = parameter->above,
                           .unit = units[parameter->unit]};
    }
    return keys;
}

static void find_rule(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_name_own_rule(experiment);
    sn_default(scenario, "rule.name", "%s", experiment->model->rule);
    const char *name = read_name(scenario, "rule.name");
    experiment->rule = sn_context_rule_find(scenario->context, experiment->model->name, name);
    if (experiment->rule) {
        experiment->quantities = experiment->model->quantities;
        if (experiment->model->specialise) {
            experiment->model->specialise(experiment);
        }
        sn_read_own_rule(experiment);
        sn_allow(scenario, sn_rule_keys(scenario, experiment->rule));
        sn_plan_set_rule(&experiment->plan, experiment->rule, 0);
        experiment->random |= experiment->rule->draws;
        sn_read_function(experiment);
        return;
    }
    g_autoptr(GString) known = g_string_new(NULL);
    const sn_rule *rule;
    for (size_t i = 0; (rule = sn_context_rule_at(scenario->context, i)); i++) {
        if (strcmp(rule->model, experiment->model->name) == 0) {
            sn_append_item(known, "%s", rule->name);
        }
    }
    sn_reject(scenario, "rule.name", "%s has no rule '%.60s'; write one of: %s; or load yours with --plugin FILE",
              experiment->model->name, name, known->str);
}

static void read_parameters(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_rule_plan *rule = experiment->plan.rule;
    rule->n_parameters = sn_rule_parameter_count(experiment->rule);
    rule->parameters = sn_new(scenario, double, SN_MAX_PARAMETERS);
    bool has_step = false;
    for (size_t i = 0; i < rule->n_parameters; i++) {
        rule->parameters[i] = sn_number(scenario, sn_format(scenario, "rule.%s", experiment->rule->parameters[i].key));
        has_step |= experiment->rule->parameters[i].step_size;
    }
    if (has_step && sn_has(scenario, "rule.decay")) {
        rule->decay_slots = sn_number(scenario, "rule.decay.slots");
        rule->decay_power = sn_number(scenario, "rule.decay.power");
    }
}

static double read_periods(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_schedule *schedule = experiment->plan.schedule;
    const uint32_t nodes = experiment->plan.nodes;
    const double *period = sn_per_node(scenario, "schedule.period", nodes);
    const double *phase = sn_per_node(scenario, "schedule.phase", nodes);
    schedule->n_period = schedule->n_phase = nodes;
    schedule->period = sn_new(scenario, uint32_t, nodes);
    schedule->phase = sn_new(scenario, uint32_t, nodes);
    double longest = 1;
    for (uint32_t node = 0; node < nodes && !sn_failed(scenario); node++) {
        if (phase[node] >= period[node]) {
            sn_reject(scenario, "schedule.phase",
                      "node %u has phase %g but period %g; a phase runs from 0 to period - 1", node, phase[node],
                      period[node]);
            break;
        }
        schedule->period[node] = (uint32_t)period[node];
        schedule->phase[node] = (uint32_t)phase[node];
        longest = SN_MAX(longest, period[node]);
    }
    return longest;
}

/* Judging a slot costs as much as a whole round of updates, so with one update a slot it is done once a round.
 * The slot in which states settle shows in their moves. Anything else must be measured, as small networks can afford.
 */
static void choose_judged_slots(sn_experiment *experiment)
{
    enum { ALWAYS_JUDGED_NODES = 64 };
    const char *measured = experiment->model->settling_word;
    sn_plan *plan = &experiment->plan;
    if (sn_has(experiment->scenario, "measure.every")) {
        plan->judge_every = (uint32_t)sn_number(experiment->scenario, "measure.every");
    } else if (sn_plan_one_fires(plan) && (!measured || plan->nodes > ALWAYS_JUDGED_NODES)) {
        plan->judge_every = plan->nodes;
        if (measured) {
            sn_note(experiment,
                    "%s are measured once a round, so the settling slot is a multiple of %u; 'measure: {every: 1}' "
                    "gives the very slot.",
                    measured, plan->nodes);
        }
    }
}

static void read_free(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_default(scenario, "slot_ms", "10");
    const double slot_ms = sn_number(scenario, "slot_ms");
    if (slot_ms < 0.1 || slot_ms > 60000) {
        sn_reject(scenario, "slot_ms", "slot_ms is %g; for a free run, write a number from 0.1 to 60000", slot_ms);
    }
    if (experiment->plan.nodes > SN_MAX_FREE_NODES) {
        sn_reject(scenario, "schedule.name", "a free run may have %d nodes, not %u; simulate links.delay instead",
                  SN_MAX_FREE_NODES, experiment->plan.nodes);
    }
    experiment->plan.judge_every = 1;
    experiment->random = true;
}

static void read_schedule(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_plan *plan = &experiment->plan;
    sn_schedule *schedule = plan->schedule;
    schedule->kind = sn_choice(scenario, "schedule.name");
    double round = 1;
    if (sn_plan_one_fires(plan)) {
        round = plan->nodes;
    } else if (schedule->kind == SN_RANDOM) {
        schedule->n_probability = plan->nodes;
        schedule->probability = sn_per_node(scenario, "schedule.probability", plan->nodes);
        for (uint32_t node = 0; node < plan->nodes && !sn_failed(scenario); node++) {
            round = SN_MAX(round, ceil(1 / schedule->probability[node]));
        }
    } else if (schedule->kind == SN_PERIODIC) {
        round = read_periods(experiment);
    } else if (schedule->kind == SN_SCRIPTED) {
        round = sn_read_firing_script(experiment);
    } else if (schedule->kind == SN_FREE) {
        read_free(experiment);
    }
    choose_judged_slots(experiment);
    experiment->stretch = round;
    experiment->round_slots = (uint32_t)round;
    experiment->random |= schedule->kind == SN_SHUFFLE || schedule->kind == SN_RANDOM;
    if (experiment->rule->rescale && schedule->kind != SN_SYNC) {
        sn_reject(scenario, "schedule.name",
                  "%s rescales all the powers together each slot, so it needs 'schedule: sync'",
                  experiment->rule->name);
    } else if (experiment->rule->rescale) {
        sn_note(experiment, "%s is not fully distributed: its network-wide factor arrives at once and is never lost.",
                experiment->rule->name);
    }
}

static void read_length(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_plan *plan = &experiment->plan;
    const double enough = SN_MIN(ceil(experiment->rounds * experiment->stretch), SN_MAX_SLOTS) + experiment->last_event;
    sn_default(scenario, "slots", "%zu", SN_MIN(sn_round_up((size_t)enough, plan->judge_every), SN_MAX_SLOTS));
    plan->slots = (uint32_t)sn_number(scenario, "slots");
    experiment->stops = sn_choice(scenario, "stop") == 0;
    experiment->trials = (uint32_t)sn_number(scenario, "trials");
    /* Left out of the saved scenario unless given, so that it follows a later change of `slots`. */
    experiment->measure_from =
        (int32_t)sn_number_or(scenario, "measure.from_slot", (uint32_t)(plan->slots - plan->slots / 4));
    if (experiment->measure_from > (int32_t)plan->slots) {
        sn_reject(scenario, "measure.from_slot",
                  "measure.from_slot is %d, after the last slot, %u; lower it or raise slots", experiment->measure_from,
                  plan->slots);
    }
}

void sn_thin_trace(sn_experiment *experiment, double rows)
{
    sn_plan *plan = &experiment->plan;
    /* After the full part, each doubling of the slot adds half as many slots again. */
    const double budget = rows / plan->nodes / SN_MAX(experiment->traced_trials, 1);
    if (plan->slots > budget && !sn_has(experiment->scenario, "record.every")) {
        double full = floor(budget);
        while (full > 1 && full * (1 + ceil(sn_log(plan->slots / full) / G_LN2) / 2) > budget) {
            full = floor(full * 0.9);
        }
        plan->trace_full = (uint32_t)SN_MAX(full, 1);
    }
}

static void read_recording(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_plan *plan = &experiment->plan;
    const double wanted = sn_number(scenario, "record.trials");
    experiment->traced_trials = (uint32_t)SN_MIN(wanted, experiment->trials);
    experiment->binary_trace = sn_has(scenario, "record.format") && sn_choice(scenario, "record.format") == 1;
    plan->trace_every = (uint32_t)sn_number_or(scenario, "record.every", plan->trace_every);
    sn_thin_trace(experiment, SN_TRACE_ROWS);
}

/* Every judged slot at first, then a tenth further each time, but never fewer than 64 over the run. */
static void choose_curve_slots(sn_experiment *experiment)
{
    const sn_plan *plan = &experiment->plan;
    GArray *slots = g_array_new(false, false, sizeof(int32_t));
    const uint32_t widest = plan->slots / plan->judge_every / 64;
    for (uint64_t turn = 0; turn * plan->judge_every < plan->slots; turn += SN_MAX(SN_MIN(turn / 10, widest), 1)) {
        g_array_append_vals(slots, &(int32_t){(int32_t)(turn * plan->judge_every)}, 1);
    }
    g_array_append_val(slots, plan->slots);
    experiment->curve_points = slots->len;
    experiment->curve_slots = sn_keep(experiment->scenario, g_array_free(slots, false));
}

static void check_keys(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_refuse_unknown(scenario);
    if (sn_raw(scenario, "sweep")) {
        sn_note(experiment, "the sweep block is for 'sirnet sweep' and 'sirnet limit'; --point N picks one point.");
    }
    experiment->plan.seed = (uint64_t)sn_number(scenario, "seed");
    sn_number_or(scenario, "slot_ms", 0); /* any scenario may give it */
}

static void build_model(sn_experiment *experiment)
{
    const sn_model *model = experiment->model;
    experiment->criterion = model->criterion;
    experiment->network_columns = model->network_columns;
    memcpy(experiment->trace_columns, model->trace_columns, sizeof model->trace_columns);
    model->build(experiment);
}

static void tune_model(sn_experiment *experiment)
{
    if (experiment->model->tune) {
        experiment->model->tune(experiment);
    }
}

static void finish_plan(sn_experiment *experiment)
{
    enum { WIDEST_WINDOW = 64 }; /* beyond this an exchange costs next to nothing, and only the buffers grow */
    experiment->plan.window = SN_MIN(sn_plan_widest_window(&experiment->plan), WIDEST_WINDOW);
    sn_refuse_unused(experiment->scenario);
    sn_scenario *scenario = experiment->scenario;
    if (!sn_failed(scenario) && sn_plan_check(&experiment->plan, &scenario->error) == SN_OK) {
        sn_nodes_fit(experiment, experiment->plan.nodes, sn_engine_bytes(&experiment->plan, 1));
    }
}

static void note_repeats(sn_experiment *experiment)
{
    if (experiment->trials > 1 && sn_sampling_of(experiment) == SN_REPEATED) {
        sn_note(experiment, "Where nothing is drawn at random, every trial repeats one result; they are no sample.");
    }
}

sn_experiment *sn_experiment_new(const sn_scenario *scenario, sn_error *err)
{
    g_autoptr(sn_experiment) experiment = g_new0(sn_experiment, 1);
    sn_scenario *own = experiment->scenario = sn_scenario_copy(scenario);
    experiment->notes = g_ptr_array_new();
    experiment->most_slots = SN_MAX_SLOTS;
    sn_plan *plan = &experiment->plan;
    sirnet__plan__init(plan);
    plan->rule = sn_new_message(own, Rule, rule);
    plan->schedule = sn_new_message(own, Schedule, schedule);
    plan->links = sn_new_message(own, Links, links);
    plan->terms = sn_new(own, sn_term *, SN_MAX_TERMS);
    plan->judge_every = plan->trace_every = 1;
    sn_allow(own, sn_common_keys);
    sn_allow(own, sn_link_keys);

    void (*const steps[])(sn_experiment *) = {
        read_model,         find_rule,   check_keys,      build_model,        read_schedule,
        sn_read_links,      tune_model,  read_parameters, read_length,        read_recording,
        choose_curve_slots, finish_plan, note_repeats,    sn_finish_function,
    };
    for (size_t i = 0; i < SN_COUNT(steps); i++) {
        steps[i](experiment);
        sn_check_cancelled(own->context, &own->error);
        if (sn_failed(own)) {
            sn_fail(err, own->error.status, "%s", own->error.message);
            return NULL;
        }
    }
    return g_steal_pointer(&experiment);
}

void sn_experiment_free(sn_experiment *experiment)
{
    if (experiment) {
        sn_scenario_free(experiment->scenario);
        g_ptr_array_unref(experiment->notes);
        g_free(experiment);
    }
}

void sn_experiment_inputs(const sn_experiment *experiment, uint32_t trial, double *inputs)
{
    memcpy(inputs, experiment->inputs, sn_plan_inputs(&experiment->plan) * experiment->plan.nodes * sizeof *inputs);
    if (sn_inputs_differ(experiment)) {
        experiment->model->prepare(experiment, trial, inputs);
    }
}

size_t sn_trace_column_count(const sn_experiment *experiment)
{
    return g_strv_length((char **)experiment->trace_columns);
}

void sn_trace_network(const sn_experiment *experiment, const sn_frame *frame, uint32_t lane, double *row)
{
    if (experiment->network_columns) {
        experiment->model->trace_network(experiment, frame, lane,
                                         row + sn_trace_column_count(experiment) - experiment->network_columns);
    }
}

double sn_trace_value(const sn_experiment *experiment, const double *row, const char *column)
{
    for (size_t i = 0; experiment->trace_columns[i]; i++) {
        if (strcmp(experiment->trace_columns[i], column) == 0) {
            return row[i];
        }
    }
    return NAN;
}

char *sn_node_name(const sn_experiment *experiment, uint32_t node)
{
    return experiment->labels ? g_strdup(experiment->labels[node]) : g_strdup_printf("%u", node);
}
