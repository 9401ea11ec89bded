/* A corner is a choice of items, with each slack neuron at rest. It is stable if no item's field pushes it off. */
#include "models/gqkp/gqkp.h"

#include <math.h>

#define ROUNDING 1e-12 /* of the sizes of a field's terms; a smaller field counts as 0 */

typedef enum stability { UNSTABLE, MARGINAL, STRICT } stability;

typedef struct corner {
    const sn_gqkp *gqkp;
    uint32_t choice[SN_MOST_ENUMERATED_ITEMS];
    double load[SN_MAX_CONSTRAINTS];      /* each row times the choice: whole numbers, so no error builds up */
    double pull[SN_MAX_CONSTRAINTS];      /* the energy's slope along each row */
    double pull_size[SN_MAX_CONSTRAINTS]; /* the sizes of its terms */
} corner;

static void flip(corner *at, size_t item)
{
    const sn_knapsack *problem = &at->gqkp->knapsack;
    at->choice[item] ^= 1;
    for (size_t row = 0; row < problem->constraints; row++) {
        at->load[row] += (at->choice[item] ? 1 : -1) * problem->rows[row * problem->items + item];
    }
}

/* A slack neuron cancels as much of its row's pull as it can. Returns whether the constraints hold. */
static bool rest_slacks(corner *at)
{
    const sn_gqkp *gqkp = at->gqkp;
    bool feasible = true;
    for (size_t row = 0; row < gqkp->knapsack.constraints; row++) {
        const double alone = gqkp->phi[row] * at->load[row] + gqkp->beta[row];
        at->pull[row] = alone >= 0 ? alone : SN_MIN(alone + gqkp->phi[row] * gqkp->slack[row], 0);
        at->pull_size[row] = at->pull[row] == 0 ? 0 : fabs(gqkp->phi[row] * at->load[row]) + fabs(gqkp->beta[row]);
        const double over = at->load[row] - gqkp->knapsack.bounds[row];
        feasible &= gqkp->knapsack.exactly[row] ? over == 0 : over <= 0;
    }
    return feasible;
}

static stability stability_of_item(const corner *at, size_t i)
{
    const sn_gqkp *gqkp = at->gqkp;
    const sn_knapsack *problem = &gqkp->knapsack;
    double slope = problem->q[i]; /* of the energy: minus the field */
    double size = fabs(slope);
    for (size_t j = 0; j < problem->items; j++) {
        const double term = problem->p[i * problem->items + j] * at->choice[j];
        slope += term;
        size += fabs(term);
    }
    slope = gqkp->alpha * slope + (at->choice[i] ? -1 : 1) * gqkp->gamma[i];
    size = gqkp->alpha * size + fabs(gqkp->gamma[i]);
    for (size_t row = 0; row < problem->constraints; row++) {
        slope += problem->rows[row * problem->items + i] * at->pull[row];
        size += fabs(problem->rows[row * problem->items + i]) * at->pull_size[row];
    }
    const double hold = at->choice[i] ? -slope : slope;
    return fabs(hold) <= ROUNDING * size ? MARGINAL : hold > 0 ? STRICT : UNSTABLE;
}

/* Begins at `*item`, and leaves there the one that failed, as it most likely fails in the next corner too. */
static stability stability_of(const corner *at, size_t *item)
{
    const size_t items = at->gqkp->knapsack.items;
    stability least = STRICT;
    for (size_t tried = 0; tried < items; tried++) {
        const stability own = stability_of_item(at, *item);
        if (own == UNSTABLE) {
            return own;
        }
        least = SN_MIN(least, own);
        *item = (*item + 1) % items;
    }
    return least;
}

void sn_corners_exact(const sn_experiment *experiment, json_t *exact)
{
    const sn_optimiser *optimiser = experiment->data;
    const size_t items = optimiser->length;
    if (items > SN_MOST_ENUMERATED_ITEMS || !sn_rule_has(experiment, SN_TRAIT_GRADIENT | SN_TRAIT_POTENTIAL)) {
        return;
    }
    g_autofree corner *at = g_new0(corner, 1);
    at->gqkp = sn_gqkp_of(optimiser);
    json_int_t feasible = 0;
    json_int_t stable[2] = {0}; /* infeasible, feasible */
    json_int_t marginal = 0;
    bool optimum_stable = false;
    json_t *example = NULL;
    stability example_is = UNSTABLE;
    size_t item = 0;
    for (uint32_t step = 1;; step++) {
        const bool holds = rest_slacks(at);
        const stability found = stability_of(at, &item);
        feasible += holds;
        stable[holds] += found != UNSTABLE;
        marginal += found == MARGINAL;
        if (!holds && found > example_is) {
            json_decref(example);
            example = sn_answer_as_json(optimiser, at->choice);
            example_is = found;
        }
        if (holds && found != UNSTABLE && !optimum_stable) {
            optimum_stable =
                sn_optimiser_gap(optimiser, sn_knapsack_objective(&at->gqkp->knapsack, at->choice)) <= 1e-12;
        }
        if (step >> items) {
            break;
        }
        flip(at, (size_t)__builtin_ctz(step));
    }
    /* An item with less than the default gamma inhibits itself, and can rest at any output. Otherwise a rest between
     * corners is at best marginal. */
    const bool may_rest_between = sn_extent_of(at->gqkp->lean, items).low < 0;
    json_object_set_new(exact, "corners",
                        json_pack("{sI sI sI sI so so? sb}", "feasible", feasible, "stable_feasible", stable[1],
                                  "stable_infeasible", stable[0], "marginal", marginal, "optimum_stable",
                                  feasible ? json_boolean(optimum_stable) : json_null(), "infeasible_example", example,
                                  "may_rest_between", may_rest_between));
}

void sn_corners_describe(const json_t *exact, GString *text)
{
    const json_t *corners = json_object_get(exact, "corners");
    if (!corners) {
        return;
    }
    if (sn_json_get(corners, "feasible") > 0) {
        g_string_append_printf(text, "Stable corners: %.0f of the %.0f feasible ones. The optimum is %s.\n",
                               sn_json_get(corners, "stable_feasible"), sn_json_get(corners, "feasible"),
                               json_is_true(json_object_get(corners, "optimum_stable")) ? "stable" : "not stable");
    }
    const double infeasible = sn_json_get(corners, "stable_infeasible");
    if (infeasible == 0) {
        g_string_append(text, "No infeasible corner is stable.\n");
    } else {
        g_string_append_printf(text, "%.0f infeasible %s x =", infeasible,
                               infeasible == 1 ? "corner is stable:" : "corners are stable, such as");
        const json_t *example = json_object_get(corners, "infeasible_example");
        for (size_t i = 0; i < json_array_size(example); i++) {
            g_string_append_printf(text, " %.0f", sn_json_item(example, i));
        }
        g_string_append(text, ".\n");
    }
    if (sn_json_get(corners, "marginal") > 0) {
        g_string_append_printf(text, "In %.0f of the stable corners some field is 0, so a small push can lead away.\n",
                               sn_json_get(corners, "marginal"));
    }
    if (json_is_true(json_object_get(corners, "may_rest_between"))) {
        g_string_append(text, "But penalty.gamma is below its default, so a run may rest between corners. Its answer "
                              "is then the nearest corner, which need not be stable or feasible.\n");
    }
}
