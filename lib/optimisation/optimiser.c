/* The settings that both optimisation models have: the start, the optimum, and the step that suits the delay. */
#include "optimisation/optimiser.h"
#include "math/random.h"
#include "rules/descent.h"

#include <math.h>
#include <string.h>

enum { ANNEAL_ROUNDS = 3000, TANH_BOUND_WIDTHS = 10, SPARSE_JUDGING = 8 };

const sn_quantity sn_optimiser_quantities[] = {
    {"v", "the neuron's output; the result is held within [0, 1]", SN_OP_STATE},
    {"g", "its field as it sees it, which points down the energy", SN_OP_FIELD},
    {"scale", "1 / the sum of the sizes of its weights", SN_OP_INPUT, SN_IN_STEP_SCALE},
    {"bias", "its bias", SN_OP_INPUT, SN_IN_BIAS},
    SN_COMMON_QUANTITIES,
    {0},
};

sn_optimiser *sn_optimiser_new(sn_experiment *experiment, const sn_problem_kind *kind)
{
    sn_optimiser *optimiser = experiment->data = sn_new(experiment->scenario, sn_optimiser, 1);
    *optimiser =
        (sn_optimiser){kind, .adaptive = sn_rule_has(experiment, SN_TRAIT_ADAPTIVE), .optimum = NAN, .energy_scale = 1};
    const sn_measure measures[] = {
        [SN_VALID] = {"valid", true},
        [SN_COST] = {kind->cost_name},
        [SN_GAP] = {"gap", .range = SN_AT_LEAST(0)},
        [SN_OPTIMAL] = {"optimal", true},
        [SN_ENERGY] = {"energy"},
        [SN_POLISHED_COST] = {kind->polished_name},
        [SN_POLISHED_GAP] = {"polished_gap", .range = SN_AT_LEAST(0)},
    };
    memcpy(experiment->measures, measures, sizeof measures);
    experiment->judge = &sn_optimiser_judge;
    experiment->rounds = 20000;
    experiment->plan.clipped = true;
    return optimiser;
}

sn_matrix *sn_bounded_numbers(sn_scenario *scenario, const char *path, sn_form form, size_t most_rows)
{
    sn_matrix *matrix = sn_numbers_as(scenario, path, form, 0);
    if (matrix && (matrix->layers != 1 || SN_MAX(matrix->rows, matrix->columns) > most_rows)) {
        sn_reject(scenario, path, "%s is %zu by %zu%s; give one matrix, no more than %zu on a side", path, matrix->rows,
                  matrix->columns, matrix->layers > 1 ? ", in a stack" : "", most_rows);
        return NULL;
    }
    return matrix && sn_matrix_make_dense(matrix, &scenario->error) == SN_OK ? matrix : NULL;
}

void sn_require_symmetry(sn_scenario *scenario, const char *path, const sn_matrix *matrix)
{
    const size_t n = matrix->rows;
    for (size_t i = 0; i < n * n && !sn_failed(scenario); i++) {
        const double transposed = matrix->values[i % n * n + i / n];
        if (matrix->values[i] != transposed) {
            sn_reject_entry(scenario, path, matrix, i, "is %.17g, but [%zu][%zu] is %.17g; make the matrix symmetric",
                            matrix->values[i], i % n, i / n, transposed);
        }
    }
}

static void start_at_saddle(sn_experiment *experiment, bool (*find_saddle)(const sn_experiment *, double *))
{
    double *start = sn_input_of(experiment, SN_IN_START);
    const bool found = find_saddle(experiment, start);
    bool outside = false;
    for (uint32_t node = 0; node < experiment->plan.nodes; node++) {
        outside |= start[node] < 0 || start[node] > 1;
        start[node] = found ? CLAMP(start[node], 0, 1) : 0.5;
    }
    if (!found) {
        sn_note(experiment, "this network has no single saddle point, so it starts near the centre.");
    } else if (outside) {
        sn_note(experiment, "the saddle point has outputs outside [0, 1], so it starts near the closest point inside.");
    }
    if (!found || outside) { /* elsewhere, clipping would wipe out a small noise before it could grow */
        sn_default(experiment->scenario, "start.noise", "0.25");
    }
}

static void read_states(sn_experiment *experiment, sn_optimiser *optimiser)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_matrix *states = sn_numbers(scenario, "start.state");
    if (!states || states->rows == 1 || states->columns != experiment->plan.nodes) {
        sn_read_input(experiment, SN_IN_START, "start.state");
        return;
    }
    optimiser->starts = states;
    sn_default(scenario, "trials", "%zu", states->rows);
    if (sn_number(scenario, "trials") > (double)states->rows) {
        sn_note(experiment, "there are more trials than starts, so the starts repeat.");
    }
}

void sn_optimiser_start(sn_experiment *experiment, bool (*find_saddle)(const sn_experiment *, double *))
{
    sn_scenario *scenario = experiment->scenario;
    sn_optimiser *optimiser = experiment->data;
    optimiser->polish = sn_flag(scenario, "polish");
    experiment->model_values = optimiser->length * (optimiser->polish ? 2 : 1);
    const double bound =
        sn_rule_has(experiment, SN_TRAIT_POTENTIAL) ? TANH_BOUND_WIDTHS * sn_number(scenario, "rule.width") : 0;
    sn_fill_input(experiment, SN_IN_LOW, 0 - bound);
    sn_fill_input(experiment, SN_IN_HIGH, bound > 0 ? bound : 1);
    if (optimiser->grid) {
        sn_default(scenario, "trials", "%u", optimiser->grid * optimiser->grid);
        /* A row of cell centres can lie exactly on a basin's border, where rounding alone would choose the side. */
        sn_default(scenario, "start.noise", "1e-9");
        optimiser->noise = sn_number(scenario, "start.noise");
    } else if (sn_has(scenario, "start.state")) {
        read_states(experiment, optimiser);
    } else if (sn_has(scenario, "start.uniform")) {
        const sn_extent range = sn_range(scenario, "start.uniform");
        sn_fill_input(experiment, SN_IN_START, (range.low + range.high) / 2);
        optimiser->noise = (range.high - range.low) / 2;
    } else {
        sn_fill_input(experiment, SN_IN_START, 0.5);
        if (sn_choice(scenario, "start.from") == 0 && !sn_failed(scenario)) {
            start_at_saddle(experiment, find_saddle);
        }
        /* Links that hide small changes would hold the network at its start for ever. */
        const bool coarse = sn_has(scenario, "links.quantise") || sn_has(scenario, "links.threshold");
        sn_default(scenario, "start.noise", "%s", coarse ? "0.02" : optimiser->usual_noise);
        optimiser->noise = sn_number(scenario, "start.noise");
    }
}

void sn_optimiser_prepare(const sn_experiment *experiment, uint32_t trial, double *inputs)
{
    const sn_optimiser *optimiser = experiment->data;
    const uint32_t nodes = experiment->plan.nodes;
    double *start = inputs + (size_t)SN_IN_START * nodes;
    if (optimiser->starts) {
        memcpy(start, optimiser->starts->values + trial % optimiser->starts->rows * nodes, nodes * sizeof *start);
    }
    for (uint32_t node = 0, cell = trial; optimiser->grid && node < nodes; node++, cell /= optimiser->grid) {
        start[node] = (cell % optimiser->grid + 0.5) / optimiser->grid;
    }
    for (uint32_t node = 0; optimiser->noise > 0 && node < nodes; node++) {
        const double share = sn_draw_uniform((sn_address){experiment->plan.seed, SN_STREAM_START, trial, node});
        const double output = start[node] + optimiser->noise * (2 * share - 1);
        start[node] = output < 0 ? -output : output > 1 ? 2 - output : output; /* reflected, so that no two tie */
    }
}

void sn_set_optimum(sn_experiment *experiment, uint32_t *answer, const char *from)
{
    sn_optimiser *optimiser = experiment->data;
    const double written = sn_number_or(experiment->scenario, "network.optimum", NAN);
    const double given = optimiser->profits ? 0 - written : written;
    optimiser->optimal_answer = answer;
    optimiser->optimum = answer ? optimiser->kind->cost(optimiser, answer) : given;
    optimiser->optimum_from = answer ? from : isnan(given) ? NULL : "given";
    if (!isnan(optimiser->optimum)) {
        sn_measure *measures = experiment->measures;
        measures[SN_COST].range = measures[SN_POLISHED_COST].range = (sn_bounds)SN_AT_LEAST(optimiser->optimum);
        measures[SN_PROFIT].range = (sn_bounds)SN_BETWEEN(-INFINITY, 0 - optimiser->optimum);
    }
    if (fabs(given - optimiser->optimum) > 1e-9 * fabs(given)) {
        const double sign = optimiser->profits ? -1 : 1;
        sn_reject(experiment->scenario, "network.optimum", "network.optimum is %.15g, but %s gives %.15g; remove it",
                  written, strcmp(from, "given") == 0 ? "network.optimal_tour" : from, sign * optimiser->optimum);
    }
}

static void default_number(sn_scenario *scenario, const char *path, double value)
{
    char text[SN_NUMBER_ROOM + 1] = "";
    sn_write_double(text, value);
    sn_default(scenario, path, "%s", text);
}

/* With delay D, steps of up to 2 sin(pi / (4 D + 2)) are stable, and 1 / (D + 1) is safely below that. Loss has no
 * longest wait, so twice its mean stands in. */
void sn_optimiser_tune(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_plan *plan = &experiment->plan;
    const sn_optimiser *optimiser = experiment->data;
    const double wait = experiment->stretch - experiment->round_slots;
    const double slowing = 1 + SN_MAX(sn_plan_most_delay(plan), ceil(2 * wait) - sn_plan_least_delay(plan));
    const double step_slots = slowing * experiment->round_slots; /* in which a neuron makes one full step */
    experiment->rounds = (uint32_t)SN_MIN(experiment->rounds * SN_MAX(step_slots / experiment->stretch, 1), 1e9);
    if (sn_rule_has(experiment, SN_TRAIT_POTENTIAL)) {
        default_number(scenario, "rule.dt", optimiser->dt / slowing);
    } else if (sn_rule_has(experiment, SN_TRAIT_GRADIENT) || optimiser->adaptive) {
        default_number(scenario, "rule.eta", 1 / slowing);
    }
    if (optimiser->adaptive) {
        default_number(scenario, "rule.pace", SN_MAX(optimiser->binary, 10));
    } else if (sn_rule_has(experiment, SN_TRAIT_GRADIENT | SN_TRAIT_POTENTIAL)) {
        default_number(scenario, "rule.anneal_slots", SN_MIN(ANNEAL_ROUNDS * step_slots, SN_MAX_SLOTS));
        if (sn_number(scenario, "rule.anneal") > 0) {
            experiment->last_event = SN_MAX(experiment->last_event, (int32_t)sn_number(scenario, "rule.anneal_slots"));
        }
    }
    /* Each judged slot costs a second, true field. Cycles need every slot judged, but chance leaves none to find. */
    const bool may_skip = !sn_has(scenario, "measure.every") && plan->schedule->kind != SN_FREE;
    if (may_skip && plan->judge_every == 1 && experiment->random && !sn_plan_shares_view(plan)) {
        plan->judge_every = SPARSE_JUDGING;
    }
}
