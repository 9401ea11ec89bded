/* The plan's terms: the powers over the gains, and the prices over the transposed gains. */
#include "experiment/build.h"
#include "models/power/rates/rates.h"

typedef struct path {
    uint32_t row, sender;
    double heard, caused;
} path;

static int by_place(const void *first, const void *second)
{
    const path *a = first;
    const path *b = second;
    if (a->row != b->row) {
        return a->row < b->row ? -1 : 1;
    }
    return (a->sender > b->sender) - (a->sender < b->sender);
}

/* A price goes back along each path of interference, so a sparse network needs every link both ways. Returns the
 * transposed weights. */
static double *link_both_ways(sn_experiment *experiment, sn_term *term)
{
    sn_scenario *scenario = experiment->scenario;
    sn_plan *plan = &experiment->plan;
    const size_t count = 2 * plan->n_senders;
    g_autofree path *links = g_new(path, count + 1);
    for (uint32_t row = 0; row < plan->nodes; row++) {
        for (size_t i = plan->row_start[row]; i < plan->row_start[row + 1]; i++) {
            links[2 * i] = (path){.row = row, .sender = plan->senders[i], .heard = term->weights[i]};
            links[2 * i + 1] = (path){.row = plan->senders[i], .sender = row, .caused = term->weights[i]};
        }
    }
    qsort(links, count, sizeof *links, by_place);
    double *caused = sn_new(scenario, double, count + 1);
    term->weights = sn_new(scenario, double, count + 1);
    plan->senders = sn_new(scenario, uint32_t, count + 1);
    plan->n_senders = 0;
    memset(plan->row_start, 0, plan->n_row_start * sizeof *plan->row_start);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || by_place(&links[i - 1], &links[i]) != 0) {
            plan->senders[plan->n_senders++] = links[i].sender;
            plan->row_start[links[i].row + 1]++;
        }
        term->weights[plan->n_senders - 1] += links[i].heard;
        caused[plan->n_senders - 1] += links[i].caused;
    }
    for (uint32_t row = 0; row < plan->nodes; row++) {
        plan->row_start[row + 1] += plan->row_start[row];
    }
    term->n_weights = plan->n_senders;
    return caused;
}

static double *transposed(sn_experiment *experiment, const sn_term *term)
{
    const size_t nodes = experiment->plan.nodes;
    double *caused = sn_new(experiment->scenario, double, term->n_weights + 1);
    for (size_t i = 0; i < term->n_weights; i++) {
        caused[i] = term->weights[i % nodes * nodes + i / nodes];
    }
    return caused;
}

void sn_add_rate_terms(sn_experiment *experiment)
{
    sn_plan *plan = &experiment->plan;
    sn_term *powers = plan->terms[0];
    powers->more_components = plan->width - 1;
    powers->instant = plan->prices;
    double *caused = NULL;
    if (powers->channel) {
        powers->coupling = "carriers";
    } else {
        caused = plan->n_row_start ? link_both_ways(experiment, powers) : transposed(experiment, powers);
        for (size_t at = 0; at < sn_state_length(experiment); at++) {
            experiment->inputs[sn_own_row(plan) * plan->nodes + at] =
                sn_input_of(experiment, SN_IN_OWN)[at % plan->nodes];
        }
    }
    if (plan->prices) {
        sn_term *prices = sn_add_term(experiment, powers->coupling);
        prices->from = prices->to = plan->width;
        prices->more_components = plan->width - 1;
        prices->weights = caused;
        prices->n_weights = powers->n_weights;
    }
}
