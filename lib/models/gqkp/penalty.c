/* From a knapsack problem to the weights T and bias of a network whose energy is
 *   alpha (v'Pv/2 + q'v) + sum over rows of (phi (R v)^2 / 2 + beta R v) + sum over items of gamma v (1 - v).
 * Each inequality gets a slack neuron, after the items, and by default gamma leaves no item a weight on itself. */
#include "math/dense.h"
#include "models/gqkp/gqkp.h"
#include "rules/descent.h"

#include <math.h>
#include <string.h>

static void weigh_constraints(sn_experiment *experiment, sn_gqkp *gqkp, bool adaptive)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_knapsack *problem = &gqkp->knapsack;
    const size_t n = problem->items;
    double largest = 0;
    for (size_t i = 0; i < n; i++) {
        gqkp->price[i] = problem->q[i] + problem->p[i * n + i] / 2;
        gqkp->reach[i] = fabs(gqkp->price[i]);
        for (size_t j = 0; j < n; j++) {
            gqkp->reach[i] += j == i ? 0 : fabs(problem->p[i * n + j]);
        }
        largest = SN_MAX(largest, gqkp->reach[i]); /* without alpha, or phi would cancel it */
        gqkp->price[i] *= gqkp->alpha;
        gqkp->reach[i] *= gqkp->alpha;
    }
    if (!problem->constraints) {
        return;
    }
    if (sn_has(scenario, "penalty.phi")) {
        gqkp->phi = sn_per_node(scenario, "penalty.phi", problem->constraints);
        return;
    }
    sn_default(scenario, "penalty.kappa", adaptive ? "0.25" : "2.5");
    const double strength = sn_number(scenario, "penalty.kappa") * (largest > 0 ? largest : 1);
    for (size_t row = 0; row < problem->constraints; row++) {
        const sn_extent weights = sn_extent_of(problem->rows + row * n, n);
        const double heaviest = SN_MAX(-weights.low, weights.high);
        gqkp->phi[row] = strength / (heaviest * heaviest);
    }
}

typedef struct ranked_item {
    double overload; /* beyond which the item leaves */
    size_t item;
} ranked_item;

static int by_falling_overload(const void *a, const void *b)
{
    const ranked_item *first = a;
    const ranked_item *second = b;
    if (first->overload != second->overload) {
        return first->overload < second->overload ? 1 : -1;
    }
    return first->item < second->item ? -1 : 1;
}

/* Items stay on against a small overload, so a capacity is lowered until those that would stay do fit. */
static double tighten(const sn_gqkp *gqkp, size_t row)
{
    const sn_knapsack *problem = &gqkp->knapsack;
    const size_t n = problem->items;
    const double *weights = problem->rows + row * n;
    g_autofree ranked_item *ranked = g_new(ranked_item, n);
    size_t count = 0;
    for (size_t i = 0; i < n; i++) {
        if (weights[i] < 0) {
            return problem->bounds[row];
        }
        double gain = gqkp->own[i] - gqkp->price[i] + gqkp->lean[i];
        for (size_t j = 0; weights[i] > 0 && j < n; j++) {
            gain -= j == i ? 0 : gqkp->alpha * SN_MIN(problem->p[i * n + j], 0);
        }
        if (weights[i] > 0) {
            ranked[count++] = (ranked_item){gain / (gqkp->phi[row] * weights[i]), i};
        }
    }
    qsort(ranked, count, sizeof *ranked, by_falling_overload);
    double load = 0;
    for (size_t i = 0; i < count; i++) {
        load += weights[ranked[i].item];
        if (load > problem->bounds[row]) {
            return problem->bounds[row] - SN_MAX(0, ranked[i].overload - 0.5);
        }
    }
    return problem->bounds[row];
}

/* The adaptive rule relies on the default. */
static void choose_gamma(sn_scenario *scenario, const sn_gqkp *gqkp, bool adaptive)
{
    const sn_knapsack *problem = &gqkp->knapsack;
    const size_t n = problem->items;
    for (size_t i = 0; i < problem->constraints * n; i++) {
        gqkp->own[i % n] += gqkp->phi[i / n] * problem->rows[i] * problem->rows[i] / 2;
    }
    const bool given = sn_has(scenario, "penalty.gamma");
    if (given && adaptive) {
        sn_reject(scenario, "penalty.gamma",
                  "rule adaptive needs the default gamma; remove it, or use rule clip or tanh");
    }
    const double *values = given ? sn_per_node(scenario, "penalty.gamma", n) : NULL;
    for (size_t i = 0; i < n; i++) {
        const double usual = gqkp->alpha * problem->p[i * n + i] / 2 + gqkp->own[i];
        gqkp->gamma[i] = values ? values[i] : usual;
        gqkp->lean[i] = gqkp->gamma[i] - usual;
    }
}

static void add_slack(sn_scenario *scenario, const sn_gqkp *gqkp, bool adaptive)
{
    const sn_knapsack *problem = &gqkp->knapsack;
    const size_t n = problem->items;
    const double *multipliers =
        adaptive || !problem->constraints ? NULL : sn_per_node(scenario, "penalty.multiplier", problem->constraints);
    for (size_t row = 0, slack = n; row < problem->constraints; row++) {
        double *to = memcpy(gqkp->rows + row * gqkp->nodes, problem->rows + row * n, n * sizeof *to);
        const double target = problem->exactly[row] || adaptive ? problem->bounds[row] : tighten(gqkp, row);
        gqkp->beta[row] = -gqkp->phi[row] * target + (multipliers ? multipliers[row] : 0);
        double room = target;
        for (size_t i = 0; i < n; i++) {
            room -= SN_MIN(to[i], 0);
        }
        if (!problem->exactly[row]) {
            to[slack++] = gqkp->slack[row] = SN_MAX(room, 0);
        }
    }
}

/* The constraints' own weights, -R' diag(phi) R, and bias, -R' beta. */
static void sum_pull(const sn_gqkp *gqkp, double *weights, double *bias)
{
    const size_t nodes = gqkp->nodes;
    for (size_t row = 0; row < gqkp->knapsack.constraints; row++) {
        const double *r = gqkp->rows + row * nodes;
        for (size_t i = 0; i < nodes; i++) {
            bias[i] -= r[i] * gqkp->beta[row];
            for (size_t j = 0; r[i] != 0 && j < nodes; j++) {
                weights[i * nodes + j] -= gqkp->phi[row] * (r[i] * r[j]);
            }
        }
    }
}

static double size_of_row(const double *weights, size_t nodes, size_t row)
{
    double size = 0;
    for (size_t j = 0; j < nodes; j++) {
        size += fabs(weights[row * nodes + j]);
    }
    return size;
}

static sn_term *add_term(sn_experiment *experiment, double *weights, bool may_thin)
{
    const size_t nodes = experiment->plan.nodes;
    double *self = sn_new(experiment->scenario, double, nodes);
    const sn_matrix matrix = {.layers = 1, .rows = nodes, .columns = nodes, .count = nodes * nodes, .values = weights};
    sn_term *term = sn_add_matrix_term(experiment, &matrix, may_thin, self);
    term->self = self;
    term->n_self = nodes;
    return term;
}

/* While `weights` and the bias hold the pull alone. */
static void set_adaptive_inputs(sn_experiment *experiment, const sn_gqkp *gqkp, double *weights)
{
    const size_t nodes = gqkp->nodes;
    add_term(experiment, weights, false)->to = 1;
    memcpy(sn_input_of(experiment, SN_IN_BIAS + 1), sn_input_of(experiment, SN_IN_BIAS), nodes * sizeof(double));
    for (size_t i = 0; i < nodes; i++) {
        sn_input_of(experiment, SN_IN_PULL_SIZE)[i] = size_of_row(weights, nodes, i);
        sn_input_of(experiment, SN_IN_HALF_CURVATURE)[i] = -weights[i * nodes + i] / 2;
    }
    for (size_t i = 0; i < gqkp->knapsack.items; i++) {
        /* A row that is off by 1 pulls by phi R. A twentieth of that allows for rows that pull against each other. */
        double least = G_MAXDOUBLE;
        for (size_t row = 0; row < gqkp->knapsack.constraints; row++) {
            const double pull = gqkp->phi[row] * fabs(gqkp->rows[row * nodes + i]);
            least = pull > 0 ? SN_MIN(least, pull / 20) : least;
        }
        sn_input_of(experiment, SN_IN_LEAST_PULL)[i] = least;
        sn_input_of(experiment, SN_IN_OBJECTIVE_SIZE)[i] = gqkp->reach[i];
    }
}

static double find_floor(const sn_gqkp *gqkp)
{
    const size_t n = gqkp->knapsack.items;
    double least = 0;
    for (size_t i = 0; i < n; i++) {
        least += SN_MIN(gqkp->price[i], 0) + SN_MIN(gqkp->lean[i], 0) / 4;
        for (size_t j = 0; j < i; j++) {
            least += gqkp->alpha * SN_MIN(gqkp->knapsack.p[i * n + j], 0);
        }
    }
    for (size_t row = 0; row < gqkp->knapsack.constraints; row++) {
        least -= gqkp->beta[row] * gqkp->beta[row] / (2 * gqkp->phi[row]);
    }
    return least;
}

void sn_build_penalty(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_optimiser *optimiser = experiment->data;
    sn_gqkp *gqkp = optimiser->problem;
    const sn_knapsack *problem = &gqkp->knapsack;
    const size_t n = problem->items;
    size_t nodes = n;
    for (size_t row = 0; row < problem->constraints; row++) {
        nodes += !problem->exactly[row];
    }
    sn_set_nodes(experiment, nodes, "network");
    gqkp->nodes = nodes;
    gqkp->alpha = sn_number(scenario, "penalty.alpha");
    gqkp->phi = sn_new(scenario, double, problem->constraints);
    gqkp->beta = sn_new(scenario, double, problem->constraints);
    gqkp->slack = sn_new(scenario, double, problem->constraints);
    gqkp->rows = sn_new(scenario, double, problem->constraints *nodes);
    gqkp->gamma = sn_new(scenario, double, n);
    gqkp->lean = sn_new(scenario, double, n);
    gqkp->price = sn_new(scenario, double, n);
    gqkp->reach = sn_new(scenario, double, n);
    gqkp->own = sn_new(scenario, double, n);
    weigh_constraints(experiment, gqkp, optimiser->adaptive);
    if (sn_failed(scenario)) {
        return;
    }
    choose_gamma(scenario, gqkp, optimiser->adaptive);
    add_slack(scenario, gqkp, optimiser->adaptive);
    double *weights = gqkp->weights = sn_new(scenario, double, nodes *nodes);
    double *bias = sn_input_of(experiment, SN_IN_BIAS);
    sum_pull(gqkp, weights, bias);
    if (optimiser->adaptive) {
        set_adaptive_inputs(experiment, gqkp, weights);
    }
    for (size_t i = 0; i < n; i++) {
        bias[i] -= gqkp->price[i] + gqkp->own[i] + gqkp->lean[i];
        for (size_t j = 0; j < n; j++) {
            weights[i * nodes + j] =
                j == i ? 2 * gqkp->lean[i] : weights[i * nodes + j] - gqkp->alpha * problem->p[i * n + j];
        }
    }
    add_term(experiment, weights, !optimiser->adaptive);
    double largest = 0;
    for (size_t i = 0; !optimiser->adaptive && i < nodes; i++) {
        const double size = size_of_row(weights, nodes, i);
        sn_input_of(experiment, SN_IN_STEP_SCALE)[i] = size > 0 ? 1 / size : 1;
        largest = SN_MAX(largest, size);
    }
    optimiser->dt = 0.5 / (largest > 0 ? largest : 1);
    optimiser->energy_floor = find_floor(gqkp);
}

bool sn_penalty_saddle(const sn_experiment *experiment, double *saddle)
{
    const size_t nodes = experiment->plan.nodes;
    g_autofree double *weights = g_memdup2(sn_gqkp_of(experiment->data)->weights, nodes * nodes * sizeof *weights);
    for (size_t i = 0; i < nodes; i++) {
        saddle[i] = 0 - sn_input_of(experiment, SN_IN_BIAS)[i];
    }
    return sn_eliminate(weights, saddle, nodes, NULL);
}
