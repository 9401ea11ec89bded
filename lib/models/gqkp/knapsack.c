#include "models/gqkp/knapsack.h"

#include <math.h>
#include <string.h>

sn_knapsack sn_knapsack_new(sn_scenario *scenario, size_t items, size_t constraints)
{
    return (sn_knapsack){.items = items,
                         .constraints = constraints,
                         .p = sn_new(scenario, double, items *items),
                         .q = sn_new(scenario, double, items),
                         .rows = sn_new(scenario, double, items *constraints),
                         .bounds = sn_new(scenario, double, constraints),
                         .exactly = sn_new(scenario, bool, constraints)};
}

double sn_knapsack_objective(const sn_knapsack *problem, const uint32_t *choice)
{
    double objective = 0;
    for (size_t i = 0; i < problem->items; i++) {
        double pairs = 0;
        for (size_t j = 0; choice[i] && j < problem->items; j++) {
            pairs += problem->p[i * problem->items + j] * choice[j];
        }
        objective += choice[i] * (problem->q[i] + pairs / 2);
    }
    return objective;
}

static double excess_of(const sn_knapsack *problem, size_t row, double over)
{
    return problem->exactly[row] ? fabs(over) : SN_MAX(over, 0);
}

bool sn_knapsack_holds(const sn_knapsack *problem, const uint32_t *choice)
{
    for (size_t row = 0; row < problem->constraints; row++) {
        double over = -problem->bounds[row];
        for (size_t i = 0; i < problem->items; i++) {
            over += problem->rows[row * problem->items + i] * choice[i];
        }
        if (excess_of(problem, row, over) > 0) {
            return false;
        }
    }
    return true;
}

/* A choice that knows what each change would do. */
typedef struct walk {
    const sn_knapsack *problem;
    uint32_t choice[SN_MAX_ITEMS];
    double price[SN_MAX_ITEMS];      /* what having each item adds to the objective */
    double over[SN_MAX_CONSTRAINTS]; /* each row's sum, less its bound */
    double objective;
} walk;

#define NO_ITEM SIZE_MAX

static double sign(const walk *at, size_t item)
{
    return at->choice[item] ? -1 : 1;
}

static double shift(const walk *at, size_t row, size_t item)
{
    return item == NO_ITEM ? 0 : sign(at, item) * at->problem->rows[row * at->problem->items + item];
}

static void flip(walk *at, size_t item)
{
    const sn_knapsack *problem = at->problem;
    const double way = sign(at, item);
    const double price = at->price[item];
    for (size_t row = 0; row < problem->constraints; row++) {
        at->over[row] += shift(at, row, item);
    }
    for (size_t j = 0; j < problem->items; j++) {
        at->price[j] += way * problem->p[item * problem->items + j];
    }
    at->price[item] = price;
    at->objective += way * price;
    at->choice[item] ^= 1;
}

static walk *walk_from(const sn_knapsack *problem, const uint32_t *choice)
{
    walk *at = g_new0(walk, 1);
    at->problem = problem;
    for (size_t row = 0; row < problem->constraints; row++) {
        at->over[row] = -problem->bounds[row];
    }
    for (size_t i = 0; i < problem->items; i++) {
        at->price[i] = problem->q[i] + problem->p[i * problem->items + i] / 2;
    }
    for (size_t i = 0; choice && i < problem->items; i++) {
        if (choice[i]) {
            flip(at, i);
        }
    }
    return at;
}

/* By how much the constraints would be broken after flipping up to two items. */
static double excess_after(const walk *at, size_t first, size_t second)
{
    double excess = 0;
    for (size_t row = 0; row < at->problem->constraints; row++) {
        excess += excess_of(at->problem, row, at->over[row] + shift(at, row, first) + shift(at, row, second));
    }
    return excess;
}

static size_t cheapest_repair(const walk *at)
{
    const double excess = excess_after(at, NO_ITEM, NO_ITEM);
    size_t best = NO_ITEM;
    double least = INFINITY;
    for (size_t i = 0; excess > 0 && i < at->problem->items; i++) {
        double weight = 0;
        for (size_t row = 0; row < at->problem->constraints; row++) {
            weight += excess_of(at->problem, row, at->over[row]) > 0 ? fabs(shift(at, row, i)) : 0;
        }
        if (excess_after(at, i, NO_ITEM) < excess && sign(at, i) * at->price[i] / weight < least) {
            least = sign(at, i) * at->price[i] / weight;
            best = i;
        }
    }
    return best;
}

bool sn_knapsack_greedy(const sn_knapsack *problem, uint32_t *choice)
{
    const size_t n = problem->items;
    for (size_t i = 0; i < n; i++) {
        choice[i] = 1;
    }
    g_autofree walk *at = walk_from(problem, choice);
    for (size_t changes = 0, item; changes < 4 * n && (item = cheapest_repair(at)) != NO_ITEM; changes++) {
        flip(at, item);
    }
    for (size_t i = 0; i < n; i++) { /* nobody would keep an item that is only a cost */
        if (at->choice[i] && at->price[i] > 0 && excess_after(at, i, NO_ITEM) == 0) {
            flip(at, i);
        }
    }
    memcpy(choice, at->choice, n * sizeof *choice);
    return sn_knapsack_holds(problem, choice);
}

void sn_knapsack_improve(const sn_knapsack *problem, uint32_t *choice)
{
    const size_t n = problem->items;
    g_autofree walk *at = walk_from(problem, choice);
    /* The objective is summed afresh for each pass, so that rounding in the prices cannot lead in circles. */
    for (double best = INFINITY, now; (now = sn_knapsack_objective(problem, at->choice)) < best;) {
        best = now;
        memcpy(choice, at->choice, n * sizeof *choice);
        for (size_t i = 0; i < n; i++) {
            if (sign(at, i) * at->price[i] < 0 && excess_after(at, i, NO_ITEM) == 0) {
                flip(at, i);
            }
            for (size_t j = 0; j < i; j++) {
                const double change =
                    sign(at, i) * (at->price[i] + sign(at, j) * problem->p[i * n + j]) + sign(at, j) * at->price[j];
                if (change < 0 && excess_after(at, i, j) == 0) {
                    flip(at, i);
                    flip(at, j);
                }
            }
        }
    }
}

/* In Gray's order, each choice is one flip from the last. */
bool sn_knapsack_enumerate(const sn_knapsack *problem, uint32_t *choice)
{
    g_autofree walk *at = walk_from(problem, NULL);
    double least = INFINITY;
    for (uint32_t step = 1;; step++) {
        if (at->objective < least && excess_after(at, NO_ITEM, NO_ITEM) == 0) {
            least = at->objective;
            memcpy(choice, at->choice, problem->items * sizeof *choice);
        }
        if (step >> problem->items) {
            return least < INFINITY;
        }
        flip(at, (size_t)__builtin_ctz(step));
    }
}
