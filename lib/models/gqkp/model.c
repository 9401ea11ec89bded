/* The generalised quadratic knapsack problem, as a scenario gives it. */
#include "models/gqkp/gqkp.h"

#include <math.h>
#include <string.h>

#define ANY_COEFFICIENT .low = -SN_MAX_COEFFICIENT, .high = SN_MAX_COEFFICIENT

enum { MOST_SHOWN_NEURONS = 64 };
G_STATIC_ASSERT((int)SN_MAX_ITEMS <= SN_MAX_ANSWER);

static const sn_key keys[] = {
    {"network.file", SN_FILE, "a QKP file of profits and weights, or else network.p, q and constraints"},
    {"network.p", SN_NUMBERS, "the symmetric matrix P in x'Px/2 + q'x, which is minimised", ANY_COEFFICIENT},
    {"network.q", SN_NUMBERS, "the vector q in x'Px/2 + q'x", ANY_COEFFICIENT},
    {"network.constraints.*.row", SN_NUMBERS, "a whole number for each item", ANY_COEFFICIENT, .whole = true},
    {"network.constraints.*.at_most", SN_NUMBER, "the most that row times x may be", ANY_COEFFICIENT, .whole = true},
    {"network.constraints.*.at_least", SN_NUMBER, "the least that row times x may be", ANY_COEFFICIENT, .whole = true},
    {"network.constraints.*.equals", SN_NUMBER, "what row times x must be", ANY_COEFFICIENT, .whole = true},
    {"network.optimum", SN_NUMBER, "the least objective, if it is known; for a QKP file, the largest profit",
     .low = SN_UNBOUNDED},
    {"penalty.kappa", SN_NUMBER, "the free parameter: penalty over objective; 2.5, or 0.25 for rule adaptive",
     .low = 1e-9, .high = 1e9},
    {"penalty.phi", SN_PER_NODE, "instead of kappa, each constraint's weight", .low = 1e-30, .high = 1e30},
    {"penalty.alpha", SN_NUMBER, "the objective's weight in the energy; it leaves phi as it is", "1", .low = 1e-9,
     .high = 1e9},
    {"penalty.gamma", SN_PER_NODE,
     "clip, tanh: each item's weight on v (1 - v); by default, what leaves it no weight on itself", .low = -1e30,
     .high = 1e30},
    {"penalty.multiplier", SN_PER_NODE, "clip, tanh: a fixed price on each constraint's sum", "0", ANY_COEFFICIENT},
    SN_OPTIMISER_KEYS("centre"),
    {"start.grid", SN_NUMBER, "two neurons: a trial from the centre of each cell of a grid, so many to a side",
     .low = 1, .high = 1000, .whole = true},
    {0},
};

static bool decode(const sn_optimiser *optimiser, const double *outputs, size_t stride, uint32_t *choice)
{
    for (size_t item = 0; item < optimiser->length; item++) {
        choice[item] = outputs[item * stride] > 0.5;
    }
    return sn_knapsack_holds(&sn_gqkp_of(optimiser)->knapsack, choice);
}

static double cost(const sn_optimiser *optimiser, const uint32_t *choice)
{
    return sn_knapsack_objective(&sn_gqkp_of(optimiser)->knapsack, choice);
}

static void polish(const sn_optimiser *optimiser, uint32_t *choice)
{
    sn_knapsack_improve(&sn_gqkp_of(optimiser)->knapsack, choice);
}

static bool baseline(const sn_optimiser *optimiser, uint32_t *choice)
{
    return sn_knapsack_greedy(&sn_gqkp_of(optimiser)->knapsack, choice);
}

static const sn_problem_kind kind = {
    .cost_name = "objective",
    .polished_name = "polished_objective",
    .answer_name = "x",
    .cost_words = "objective",
    .baseline_words = "greedy",
    .polish_words = "flips and swaps",
    .invalid_words = "break a constraint",
    .decode = decode,
    .cost = cost,
    .polish = polish,
    .baseline = baseline,
};

static void read_vector(sn_scenario *scenario, const char *path, size_t items, double *to)
{
    const sn_matrix *vector = sn_bounded_numbers(scenario, path, SN_FORM_ANY, SN_MAX_ITEMS);
    if (vector && vector->count != 1 && (vector->count != items || SN_MAX(vector->rows, vector->columns) != items)) {
        sn_reject(scenario, path, "%s has %zu numbers, but there are %zu items; give one for all, or one for each",
                  path, vector->count, items);
    }
    for (size_t i = 0; vector && i < items && !sn_failed(scenario); i++) {
        to[i] = vector->values[i % vector->count];
    }
}

static void read_constraint(sn_scenario *scenario, const sn_knapsack *problem, size_t index)
{
    const char *section = sn_format(scenario, "network.constraints.%zu", index);
    double *row = problem->rows + index * problem->items;
    read_vector(scenario, sn_format(scenario, "%s.row", section), problem->items, row);
    const bool at_most = sn_has(scenario, sn_format(scenario, "%s.at_most", section));
    const bool at_least = sn_has(scenario, sn_format(scenario, "%s.at_least", section));
    const bool equals = problem->exactly[index] = sn_has(scenario, sn_format(scenario, "%s.equals", section));
    if (at_most + at_least + equals != 1) {
        sn_reject(scenario, section, "%s needs just one of at_most, at_least and equals; for a range, write two",
                  section);
    }
    const char *relation = at_most ? "at_most" : at_least ? "at_least" : "equals";
    const double sign = at_least ? -1 : 1;
    problem->bounds[index] = sign * sn_number(scenario, sn_format(scenario, "%s.%s", section, relation));
    bool any = false;
    for (size_t i = 0; i < problem->items; i++) {
        row[i] *= sign;
        any |= row[i] != 0;
    }
    if (!any) {
        sn_reject(scenario, section, "%s has a row of zeros, which constrains nothing; remove it", section);
    }
}

static sn_knapsack read_inline(sn_scenario *scenario)
{
    const bool quadratic = sn_has(scenario, "network.p");
    const char *path = quadratic ? "network.p" : "network.q";
    const sn_matrix *first = sn_bounded_numbers(scenario, path, quadratic ? SN_FORM_SQUARE : SN_FORM_ANY, SN_MAX_ITEMS);
    const size_t constraints = sn_value_length(sn_peek(scenario, "network.constraints"));
    if (first && quadratic && first->rows != first->columns) {
        sn_reject(scenario, path, "%s has %zu rows of %zu numbers; give a square matrix", path, first->rows,
                  first->columns);
    } else if (constraints > SN_MAX_CONSTRAINTS) {
        sn_reject(scenario, "network.constraints", "there are %zu constraints; use up to %d", constraints,
                  SN_MAX_CONSTRAINTS);
    }
    if (!first || sn_failed(scenario)) {
        return (sn_knapsack){0};
    }
    const sn_knapsack problem = sn_knapsack_new(scenario, SN_MAX(first->rows, first->columns), constraints);
    if (quadratic) {
        sn_require_symmetry(scenario, path, first);
        memcpy(problem.p, first->values, first->count * sizeof *problem.p);
        sn_default(scenario, "network.q", "0");
    }
    read_vector(scenario, "network.q", problem.items, problem.q);
    for (size_t index = 0; index < constraints && !sn_failed(scenario); index++) {
        read_constraint(scenario, &problem, index);
    }
    return problem;
}

static void build(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_optimiser *optimiser = sn_optimiser_new(experiment, &kind);
    sn_gqkp *gqkp = optimiser->problem = sn_new(scenario, sn_gqkp, 1);
    experiment->error_name = "energy above its floor";
    optimiser->profits = !sn_has(scenario, "network.p") && !sn_has(scenario, "network.q");
    if (optimiser->profits) {
        const char *path = sn_file(scenario, "network.file");
        gqkp->knapsack = path ? sn_qkp_read(scenario, path) : (sn_knapsack){0};
        experiment->measures[SN_PROFIT] = (sn_measure){"profit"};
    } else {
        gqkp->knapsack = read_inline(scenario);
    }
    if (sn_failed(scenario)) {
        return;
    }
    optimiser->length = optimiser->binary = (uint32_t)gqkp->knapsack.items;
    const size_t constraints = gqkp->knapsack.constraints;
    optimiser->size_words = sn_format(scenario, "%zu item%s, %zu constraint%s", optimiser->length,
                                      optimiser->length == 1 ? "" : "s", constraints, constraints == 1 ? "" : "s");
    experiment->rounds = SN_MAX(experiment->rounds, 200 * optimiser->binary);
    uint32_t *best =
        optimiser->length <= SN_MOST_ENUMERATED_ITEMS ? sn_new(scenario, uint32_t, optimiser->length) : NULL;
    optimiser->infeasible = best && !sn_knapsack_enumerate(&gqkp->knapsack, best);
    sn_set_optimum(experiment, optimiser->infeasible ? NULL : best, "enumeration");
    sn_build_penalty(experiment);
    optimiser->usual_noise = "0.001";
    optimiser->grid = (uint32_t)sn_number_or(scenario, "start.grid", 0);
    if (optimiser->grid && experiment->plan.nodes != 2) {
        sn_reject(scenario, "start.grid", "start.grid needs 2 neurons, but there are %u; use start.uniform",
                  experiment->plan.nodes);
    }
    if (!sn_failed(scenario)) {
        sn_optimiser_start(experiment, sn_penalty_saddle);
    }
}

/* Two neurons that inhibit each other take equal steps under clip, so the diagonal through the saddle parts the basins
 * of (0, 1) and (1, 0). NAN for any other network. */
static double optimal_basin_share(const sn_experiment *experiment, const double *saddle)
{
    const sn_optimiser *optimiser = experiment->data;
    const sn_gqkp *gqkp = optimiser->problem;
    const uint32_t *best = optimiser->optimal_answer;
    if (gqkp->nodes != 2 || optimiser->length != 2 || !sn_rule_has(experiment, SN_TRAIT_GRADIENT) ||
        gqkp->weights[1] >= 0 || gqkp->weights[0] != 0 || gqkp->weights[3] != 0 || !best || best[0] == best[1]) {
        return NAN;
    }
    const double off = saddle[best[0]]; /* the neuron that the optimum has off */
    const double on = saddle[best[1]];
    const bool inside = off > 0 && off < 1 && on > 0 && on < 1;
    const uint32_t other[] = {best[1], best[0]};
    if (!(inside || (off >= 1 && on <= 0) || (off <= 0 && on >= 1))) {
        return NAN;
    }
    const double corner = SN_MAX(1 - fabs(off - on), 0);
    const bool tie = sn_knapsack_holds(&gqkp->knapsack, other) && cost(optimiser, other) == optimiser->optimum;
    return tie ? 1 : off > on ? 1 - corner * corner / 2 : corner * corner / 2;
}

static void exact(const sn_experiment *experiment, json_t *answers)
{
    const sn_optimiser *optimiser = experiment->data;
    const sn_gqkp *gqkp = optimiser->problem;
    const size_t nodes = experiment->plan.nodes;
    sn_optimiser_exact(experiment, answers);
    json_object_set_new(answers, "phi", sn_json_numbers(gqkp->phi, gqkp->knapsack.constraints));
    json_object_set_new(answers, "beta", sn_json_numbers(gqkp->beta, gqkp->knapsack.constraints));
    json_object_set_new(answers, "gamma", sn_json_numbers(gqkp->gamma, gqkp->knapsack.items));
    sn_corners_exact(experiment, answers);
    if (optimiser->grid) {
        json_object_set_new(answers, "grid", json_integer(optimiser->grid));
    }
    if (nodes > MOST_SHOWN_NEURONS) {
        return;
    }
    json_t *weights = json_array();
    for (size_t row = 0; row < nodes; row++) {
        json_array_append_new(weights, sn_json_numbers(gqkp->weights + row * nodes, nodes));
    }
    double saddle[MOST_SHOWN_NEURONS];
    const bool found = sn_penalty_saddle(experiment, saddle);
    if (optimiser->grid) {
        json_object_set_new(answers, "optimal", sn_json_number(found ? optimal_basin_share(experiment, saddle) : NAN));
    }
    json_object_update_new(answers, json_pack("{so so so}", "weights", weights, "bias",
                                              sn_json_numbers(sn_input_of(experiment, SN_IN_BIAS), nodes), "saddle",
                                              found ? sn_json_numbers(saddle, nodes) : json_null()));
}

static void describe_exact(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    sn_optimiser_describe_exact(experiment, summary, text);
    sn_corners_describe(json_object_get(summary, "exact"), text);
}

const sn_model sn_model_gqkp = {
    .name = "gqkp",
    .summary = "a neuron for each item of a quadratic knapsack problem; its output v follows its field g",
    .rule = "adaptive",
    .keys = keys,
    .build = build,
    .tune = sn_optimiser_tune,
    .exact = exact,
    .describe_exact = describe_exact,
    SN_OPTIMISER_MODEL,
};
