/* The linear model: from a matrix, a system of equations or a graph to a plan, and its measures. */
#include "experiment/judge.h"
#include "models/linear/linear.h"

enum { SOLVED, ERROR, BIAS };

/* clang-format off */
#define GRAPH_KEYS(path) \
    {path ".edges", SN_NUMBERS, "a list of [from, to] or [from, to, weight]; or a file with an edge list or adjacency matrix", .content = SN_OF_WEIGHT}, \
    {path ".ring", SN_NUMBER, "a ring of so many nodes", .low = 2, .high = SN_MAX_NODES, .whole = true}, \
    {path ".grid", SN_NUMBERS, "a grid of [rows, columns]", .low = 1, .high = SN_MAX_NODES, .whole = true}, \
    {path ".random.nodes", SN_NUMBER, "a random graph of so many nodes, drawn once from the seed", .low = 2, .high = SN_MAX_NODES, .whole = true}, \
    {path ".random.degree", SN_NUMBER, "how many edges are drawn for each node, on average", "6", .above = true}

static const sn_key keys[] = {
    {"network.matrix", SN_NUMBERS, "B in x = B x + c, with a row for each receiver", .low = SN_UNBOUNDED, .content = SN_OF_WEIGHT},
    {"network.offset", SN_PER_NODE, "c in x = B x + c", "1", .low = SN_UNBOUNDED},
    {"network.jacobi.a", SN_NUMBERS, "in place of those, solve a x = b by Jacobi's method", .low = SN_UNBOUNDED, .content = SN_OF_WEIGHT},
    {"network.jacobi.b", SN_PER_NODE, "its right-hand side", "1", .low = SN_UNBOUNDED},
    SN_TRANSPOSE_KEY,
    GRAPH_KEYS("network.consensus"),
    GRAPH_KEYS("network.pagerank"),
    {"network.pagerank.damping", SN_NUMBER, "the chance of following a link", "0.85", .high = 0.999999},
    {"start.state", SN_PER_NODE, "x in slot 0; by default 0, or for consensus each node's number", .low = SN_UNBOUNDED},
    {"start.perturb", SN_NUMBER, "moves each node's start by a fixed share of up to so much"},
    {"tolerance", SN_NUMBER, "how small an error counts as solved, as a share of the largest value in the start or solution", "1e-6", .above = true},
    {0},
};
/* clang-format on */

static const sn_quantity quantities[] = {
    {"x", "the node's state", SN_OP_STATE},
    {"field", "B x + c, from the values that it has received", SN_OP_FIELD},
    {"offset", "its c", SN_OP_INPUT, SN_IN_BIAS},
    SN_COMMON_QUANTITIES,
    {0},
};

typedef struct judge {
    int32_t *solved_from; /* [lane] */
} judge;

static void declare(void *self, G_GNUC_UNUSED const sn_experiment *experiment, sn_store *store)
{
    sn_store_state(store, ((judge *)self)->solved_from, store->lanes);
}

/* From the solution; for consensus, between the nodes; and failing both, the residual. */
static double error_of(const sn_linear *linear, const sn_frame *frame, uint32_t lane)
{
    double least = INFINITY;
    double most = -INFINITY;
    for (uint32_t node = 0; node < frame->nodes; node++) {
        const double goal = linear->consensus  ? 0
                            : linear->solution ? linear->solution[node]
                                               : sn_frame_at(frame, frame->field, 0, node, lane);
        const double apart = sn_frame_at(frame, frame->state, 0, node, lane) - goal;
        least = SN_MIN(least, apart);
        most = SN_MAX(most, apart);
    }
    return linear->consensus ? most - least : SN_MAX(fabs(most), fabs(least));
}

static void observe(void *self, const sn_watch *watch)
{
    const sn_linear *linear = watch->experiment->data;
    for (uint32_t lane = 0; lane < watch->frame->lanes; lane++) {
        const double error = error_of(linear, watch->frame, lane);
        if (!(error <= linear->tolerance)) {
            ((judge *)self)->solved_from[lane] = watch->frame->slot + (int32_t)watch->experiment->plan.judge_every;
        }
        if (watch->error) {
            watch->error[lane] = error;
        }
    }
}

static int32_t on_goal_from(const void *self, uint32_t lane)
{
    return ((const judge *)self)->solved_from[lane];
}

/* A slow network can move by next to nothing while it is still on its way. */
static bool may_rest(const void *self, const sn_watch *watch, uint32_t lane)
{
    const sn_linear *linear = watch->experiment->data;
    return on_goal_from(self, lane) < watch->frame->slot || watch->frame->moved[lane] <= 1e-14 * watch->scale[lane] ||
           error_of(linear, watch->frame, lane) <= linear->tolerance;
}

static void finish(G_GNUC_UNUSED void *self, const sn_watch *watch, uint32_t lane, sn_result *result)
{
    const sn_linear *linear = watch->experiment->data;
    double sum = 0;
    for (uint32_t node = 0; node < watch->frame->nodes; node++) {
        sum += sn_frame_at(watch->frame, watch->frame->state, 0, node, lane);
    }
    result->measures[SOLVED] = watch->error[lane] <= linear->tolerance;
    result->measures[ERROR] = watch->error[lane];
    result->measures[BIAS] = linear->consensus ? sum / watch->frame->nodes - linear->mean : 0;
}

static void read_matrix(sn_experiment *experiment)
{
    const sn_matrix *matrix = sn_read_network_matrix(experiment, "network.matrix", "");
    if (matrix) {
        sn_add_matrix_term(experiment, matrix, true, NULL);
        sn_read_input(experiment, SN_IN_BIAS, "network.offset");
    }
}

static void read_jacobi(sn_experiment *experiment)
{
    const sn_matrix *a = sn_read_network_matrix(experiment, "network.jacobi.a", "");
    if (!a) {
        return;
    }
    const sn_plan *plan = &experiment->plan;
    g_autofree double *diagonal = g_new(double, plan->nodes);
    sn_term *term = sn_add_matrix_term(experiment, a, true, diagonal);
    sn_read_input(experiment, SN_IN_BIAS, "network.jacobi.b");
    for (uint32_t row = 0; row < plan->nodes && !sn_failed(experiment->scenario); row++) {
        if (diagonal[row] == 0) {
            sn_reject(
                experiment->scenario, "network.jacobi.a",
                "network.jacobi.a[%u][%u] is 0, but Jacobi's method divides by the diagonal; reorder the equations",
                row, row);
        }
        sn_input_of(experiment, SN_IN_BIAS)[row] /= diagonal[row];
        for (size_t link = sn_plan_first_link(plan, row); link < sn_plan_first_link(plan, row + 1); link++) {
            term->weights[link] /= -diagonal[row];
        }
    }
}

/* A page with no links shares its rank among all. That only scales the solution, so the offset can stand for it. */
static void normalise_ranks(sn_experiment *experiment, double *ranks)
{
    double total = 0;
    for (uint32_t node = 0; node < experiment->plan.nodes; node++) {
        total += ranks[node];
    }
    for (uint32_t node = 0; node < experiment->plan.nodes; node++) {
        ranks[node] /= total;
        sn_input_of(experiment, SN_IN_BIAS)[node] /= total;
    }
}

static void read_network(sn_experiment *experiment, sn_linear *linear)
{
    sn_scenario *scenario = experiment->scenario;
    const bool ranks = sn_has(scenario, "network.pagerank");
    const bool jacobi = sn_has(scenario, "network.jacobi");
    const bool consensus = sn_has(scenario, "network.consensus");
    if (ranks + jacobi + consensus + sn_has(scenario, "network.matrix") != 1) {
        sn_reject(scenario, "network", "the network must have one of matrix, jacobi, consensus and pagerank");
    } else if (consensus) {
        sn_read_consensus(experiment, linear);
    } else if (ranks) {
        sn_read_pagerank(experiment);
    } else if (jacobi) {
        read_jacobi(experiment);
    } else {
        read_matrix(experiment);
    }
    linear->solution = sn_failed(scenario) || consensus ? NULL : sn_solve_linear(experiment);
    if (ranks && linear->solution) {
        normalise_ranks(experiment, linear->solution);
    }
}

static void read_start(sn_experiment *experiment, sn_linear *linear)
{
    sn_scenario *scenario = experiment->scenario;
    const uint32_t nodes = experiment->plan.nodes;
    const bool given = sn_has(scenario, "start.state");
    if (given) {
        sn_read_input(experiment, SN_IN_START, "start.state");
    }
    const double perturbation = sn_number_or(scenario, "start.perturb", 0);
    double *start = sn_input_of(experiment, SN_IN_START);
    const double *goal = linear->solution ? linear->solution : sn_input_of(experiment, SN_IN_BIAS);
    double size = 0;
    for (uint32_t node = 0; node < nodes; node++) {
        start[node] = linear->consensus && !given ? node : start[node];
        start[node] += perturbation * sn_perturbation_of(node);
        linear->mean += start[node];
        size = fmax(size, fmax(fabs(start[node]), fabs(goal[node])));
    }
    linear->mean /= nodes;
    linear->tolerance = sn_number(scenario, "tolerance") * size;
    linear->reachable = linear->solution && linear->tolerance >= 1e-9 * size;
    if (!sn_has(scenario, "start.perturb")) {
        experiment->perturbation = sn_format(scenario, "start.perturb=%.3g", size > 0 ? size / 100 : 1);
    }
}

static void build(sn_experiment *experiment)
{
    static const sn_judge linear_judge = {.size = sizeof(judge),
                                          .declare = declare,
                                          .observe = observe,
                                          .may_rest = may_rest,
                                          .on_goal_from = on_goal_from,
                                          .finish = finish};
    sn_linear *linear = experiment->data = sn_new(experiment->scenario, sn_linear, 1);
    read_network(experiment, linear);
    if (sn_failed(experiment->scenario)) {
        return;
    }
    read_start(experiment, linear);
    experiment->measures[SOLVED] = (sn_measure){.name = linear->consensus ? "agreed" : "solved", .yes_no = true};
    experiment->measures[ERROR] =
        (sn_measure){.name = linear->consensus ? "disagreement" : "error", .range = SN_AT_LEAST(0)};
    experiment->measures[BIAS] = (sn_measure){.name = linear->consensus ? "bias" : NULL};
    experiment->criterion = experiment->measures[SOLVED].name;
    experiment->error_name = linear->consensus  ? "largest state less smallest"
                             : linear->solution ? "largest distance from the solution"
                                                : "largest residual";
    experiment->rounds = 1000;
    experiment->judge = &linear_judge;
}

static bool slopes(const sn_experiment *experiment, G_GNUC_UNUSED const double *inputs, sn_slopes *found)
{
    const sn_linear *linear = experiment->data;
    if (!sn_rule_has(experiment, SN_TRAIT_AFFINE) || linear->consensus) {
        return false;
    }
    for (uint32_t node = 0; node < experiment->plan.nodes; node++) {
        found->heard[node] = experiment->plan.rule->parameters[0];
        found->own[node] = 1 - found->heard[node];
    }
    found->exact = true;
    found->goal = linear->reachable ? "solved" : NULL;
    return true;
}

static void trace_row(G_GNUC_UNUSED const sn_experiment *experiment, const sn_frame *frame, uint32_t node,
                      uint32_t lane, double *values)
{
    values[0] = sn_frame_at(frame, frame->state, 0, node, lane);
    values[1] = sn_frame_at(frame, frame->output, 0, node, lane);
}

static void describe_results(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const json_t *measures = json_object_get(summary, "measures");
    const double error = sn_json_get(measures, experiment->measures[ERROR].name);
    if (experiment->trials > 1 || isnan(error)) {
        return;
    }
    if (((const sn_linear *)experiment->data)->consensus) {
        g_string_append_printf(text, "The nodes differ by up to %.3g, and their mean has moved by %.6g.\n", error,
                               sn_json_get(measures, "bias"));
    } else {
        g_string_append_printf(text, "The %s is %.3g.\n", experiment->error_name, error);
    }
}

const sn_model sn_model_linear = {
    .name = "linear",
    .summary = "nodes iterate x = B x + c: Jacobi's method, consensus and PageRank",
    .rule = "relax",
    .criterion = "solved",
    .keys = keys,
    .quantities = quantities,
    .trace_columns = {"state", "output"},
    .node_word = "node",
    .build = build,
    .trace_row = trace_row,
    .exact = sn_linear_exact,
    .describe_exact = sn_linear_describe_exact,
    .describe_results = describe_results,
    .slopes = slopes,
};
