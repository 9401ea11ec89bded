/* From a knapsack problem to the weights T and bias of a network whose energy is
 *   alpha (v'Pv/2 + q'v) + sum over rows of (phi (R v)^2 / 2 + beta R v) + sum over items of gamma v (1 - v).
 * Each inequality gets a slack neuron, after the items, and by default gamma leaves no item a weight on itself. */
#include "models/gqkp/gqkp.h"
#include "rules/descent.h"

#include <math.h>
#include <string.h>

typedef struct penalty {
    const sn_knapsack *problem;
    size_t nodes;
    double alpha;
    double *phi, *beta, *slack;
    double *lean;  /* [item]: by how much its gamma exceeds the default */
    double *rows;  /* [constraint][node], with the slack neurons' coefficients */
    double *price; /* [item]: what it adds to the objective alone */
    double *reach; /* [item]: a bound on the objective's part of its field */
    double *own;   /* [item]: what it adds to the penalty alone, from a row's target */
} penalty;

static void weigh_constraints(sn_experiment *experiment, penalty *made, bool adaptive)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_knapsack *problem = made->problem;
    const size_t n = problem->items;
    double largest = 0;
    for (size_t i = 0; i < n; i++) {
        made->price[i] = problem->q[i] + problem->p[i * n + i] / 2;
        made->reach[i] = fabs(made->price[i]);
        for (size_t j = 0; j < n; j++) {
            made->reach[i] += j == i ? 0 : fabs(problem->p[i * n + j]);
        }
        largest = SN_MAX(largest, made->reach[i]); /* without alpha, or phi would cancel it */
        made->price[i] *= made->alpha;
        made->reach[i] *= made->alpha;
    }
    if (!problem->constraints) {
        return;
    }
    if (sn_has(scenario, "penalty.phi")) {
        made->phi = sn_per_node(scenario, "penalty.phi", problem->constraints);
        return;
    }
    sn_default(scenario, "penalty.kappa", adaptive ? "0.25" : "2.5");
    const double strength = sn_number(scenario, "penalty.kappa") * (largest > 0 ? largest : 1);
    for (size_t row = 0; row < problem->constraints; row++) {
        double heaviest = 0;
        for (size_t i = 0; i < n; i++) {
            heaviest = SN_MAX(heaviest, fabs(problem->rows[row * n + i]));
        }
        made->phi[row] = strength / (heaviest * heaviest);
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
static double tighten(const penalty *made, size_t row)
{
    const sn_knapsack *problem = made->problem;
    const size_t n = problem->items;
    const double *weights = problem->rows + row * n;
    g_autofree ranked_item *ranked = g_new(ranked_item, n);
    size_t count = 0;
    for (size_t i = 0; i < n; i++) {
        if (weights[i] < 0) {
            return problem->bounds[row];
        }
        double gain = made->own[i] - made->price[i] + made->lean[i];
        for (size_t j = 0; weights[i] > 0 && j < n; j++) {
            gain -= j == i ? 0 : made->alpha * SN_MIN(problem->p[i * n + j], 0);
        }
        if (weights[i] > 0) {
            ranked[count++] = (ranked_item){gain / (made->phi[row] * weights[i]), i};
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

/* Returns each item's gamma. The adaptive rule relies on the default. */
static double *choose_gamma(sn_scenario *scenario, const penalty *made, bool adaptive)
{
    const sn_knapsack *problem = made->problem;
    const size_t n = problem->items;
    for (size_t i = 0; i < problem->constraints * n; i++) {
        made->own[i % n] += made->phi[i / n] * problem->rows[i] * problem->rows[i] / 2;
    }
    const bool given = sn_has(scenario, "penalty.gamma");
    if (given && adaptive) {
        sn_reject(scenario, "penalty.gamma",
                  "rule adaptive needs the default gamma; remove it, or use rule clip or tanh");
    }
    const double *values = given ? sn_per_node(scenario, "penalty.gamma", n) : NULL;
    double *gamma = sn_new(scenario, double, n);
    for (size_t i = 0; i < n; i++) {
        const double usual = made->alpha * problem->p[i * n + i] / 2 + made->own[i];
        gamma[i] = values ? values[i] : usual;
        made->lean[i] = gamma[i] - usual;
    }
    return gamma;
}

static void add_slack(sn_scenario *scenario, const penalty *made, bool adaptive)
{
    const sn_knapsack *problem = made->problem;
    const size_t n = problem->items;
    const double *multipliers =
        adaptive || !problem->constraints ? NULL : sn_per_node(scenario, "penalty.multiplier", problem->constraints);
    for (size_t row = 0, slack = n; row < problem->constraints; row++) {
        double *to = memcpy(made->rows + row * made->nodes, problem->rows + row * n, n * sizeof *to);
        const double target = problem->exactly[row] || adaptive ? problem->bounds[row] : tighten(made, row);
        made->beta[row] = -made->phi[row] * target + (multipliers ? multipliers[row] : 0);
        double room = target;
        for (size_t i = 0; i < n; i++) {
            room -= SN_MIN(to[i], 0);
        }
        if (!problem->exactly[row]) {
            to[slack++] = made->slack[row] = SN_MAX(room, 0);
        }
    }
}

/* The constraints' own weights, -R' diag(phi) R, and bias, -R' beta. */
static void sum_pull(const penalty *made, double *weights, double *bias)
{
    const size_t nodes = made->nodes;
    for (size_t row = 0; row < made->problem->constraints; row++) {
        const double *r = made->rows + row * nodes;
        for (size_t i = 0; i < nodes; i++) {
            bias[i] -= r[i] * made->beta[row];
            for (size_t j = 0; r[i] != 0 && j < nodes; j++) {
                weights[i * nodes + j] -= made->phi[row] * (r[i] * r[j]);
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
static void set_adaptive_inputs(sn_experiment *experiment, const penalty *made, double *weights)
{
    const size_t nodes = made->nodes;
    add_term(experiment, weights, false)->to = 1;
    memcpy(sn_input_of(experiment, SN_IN_BIAS + 1), sn_input_of(experiment, SN_IN_BIAS), nodes * sizeof(double));
    for (size_t i = 0; i < nodes; i++) {
        sn_input_of(experiment, SN_IN_PULL_SIZE)[i] = size_of_row(weights, nodes, i);
        sn_input_of(experiment, SN_IN_HALF_CURVATURE)[i] = -weights[i * nodes + i] / 2;
    }
    for (size_t i = 0; i < made->problem->items; i++) {
        /* A row that is off by 1 pulls by phi R. A twentieth of that allows for rows that pull against each other. */
        double least = G_MAXDOUBLE;
        for (size_t row = 0; row < made->problem->constraints; row++) {
            const double pull = made->phi[row] * fabs(made->rows[row * nodes + i]);
            least = pull > 0 ? SN_MIN(least, pull / 20) : least;
        }
        sn_input_of(experiment, SN_IN_LEAST_PULL)[i] = least;
        sn_input_of(experiment, SN_IN_OBJECTIVE_SIZE)[i] = made->reach[i];
    }
}

static double find_floor(const penalty *made)
{
    const size_t n = made->problem->items;
    double least = 0;
    for (size_t i = 0; i < n; i++) {
        least += SN_MIN(made->price[i], 0) + SN_MIN(made->lean[i], 0) / 4;
        for (size_t j = 0; j < i; j++) {
            least += made->alpha * SN_MIN(made->problem->p[i * n + j], 0);
        }
    }
    for (size_t row = 0; row < made->problem->constraints; row++) {
        least -= made->beta[row] * made->beta[row] / (2 * made->phi[row]);
    }
    return least;
}

void sn_build_penalty(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_optimiser *optimiser = experiment->data;
    const sn_knapsack *problem = &sn_gqkp_of(optimiser)->knapsack;
    const size_t n = problem->items;
    size_t nodes = n;
    for (size_t row = 0; row < problem->constraints; row++) {
        nodes += !problem->exactly[row];
    }
    sn_set_nodes(experiment, nodes, "network");
    penalty made = {problem,
                    nodes,
                    .alpha = sn_number(scenario, "penalty.alpha"),
                    .slack = sn_new(scenario, double, problem->constraints),
                    .lean = sn_new(scenario, double, n),
                    .phi = sn_new(scenario, double, problem->constraints),
                    .beta = sn_new(scenario, double, problem->constraints),
                    .rows = sn_new(scenario, double, problem->constraints *nodes),
                    .price = sn_new(scenario, double, n),
                    .reach = sn_new(scenario, double, n),
                    .own = sn_new(scenario, double, n)};
    weigh_constraints(experiment, &made, optimiser->adaptive);
    if (sn_failed(scenario)) {
        return;
    }
    sn_gqkp_of(optimiser)->gamma = choose_gamma(scenario, &made, optimiser->adaptive);
    add_slack(scenario, &made, optimiser->adaptive);
    double *weights = sn_gqkp_of(optimiser)->weights = sn_new(scenario, double, nodes *nodes);
    double *bias = sn_input_of(experiment, SN_IN_BIAS);
    sum_pull(&made, weights, bias);
    if (optimiser->adaptive) {
        set_adaptive_inputs(experiment, &made, weights);
    }
    for (size_t i = 0; i < n; i++) {
        bias[i] -= made.price[i] + made.own[i] + made.lean[i];
        for (size_t j = 0; j < n; j++) {
            weights[i * nodes + j] =
                j == i ? 2 * made.lean[i] : weights[i * nodes + j] - made.alpha * problem->p[i * n + j];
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
    sn_gqkp_of(optimiser)->alpha = made.alpha;
    sn_gqkp_of(optimiser)->slack = made.slack;
    sn_gqkp_of(optimiser)->phi = made.phi;
    sn_gqkp_of(optimiser)->beta = made.beta;
    optimiser->energy_floor = find_floor(&made);
}

bool sn_penalty_saddle(const sn_experiment *experiment, double *saddle)
{
    const size_t nodes = experiment->plan.nodes;
    g_autofree double *weights = g_memdup2(sn_gqkp_of(experiment->data)->weights, nodes * nodes * sizeof *weights);
    for (size_t i = 0; i < nodes; i++) {
        saddle[i] = 0 - sn_input_of(experiment, SN_IN_BIAS)[i];
    }
    return sn_eliminate(weights, saddle, nodes);
}
