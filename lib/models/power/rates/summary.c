/* What theory says of the first drop, and what a run's trials add up to. */
#include "models/power/rates/central.h"

#define MOST_EXACT_GAINS 4e6

/* Of the matrix of the largest G[i][j] / G[i][i] over the carriers. A carrier on which a link has no gain of its own is
 * one that it never uses. */
static sn_bracket water_filling_radius(const sn_central *central)
{
    const sn_grid *grid = &central->grid;
    g_autofree double *ratios = g_new0(double, sn_plan_links(&central->plan) + 1);
    g_autofree double *ones = g_new(double, grid->units);
    for (size_t unit = 0; unit < grid->units; unit++) {
        ones[unit] = 1;
    }
    for (uint32_t link = 0; link < grid->nodes; link++) {
        double *row = ratios + sn_grid_first_link(grid, link);
        for (size_t c = 0; c < central->plan.width; c++) {
            const double *heard = central->gains.heard + c * grid->cells + sn_grid_chunk(grid, link).cell;
            const double own = central->own[c * grid->units + link];
            for (uint32_t column = 0; own > 0 && column < sn_grid_degree(grid, link); column++) {
                row[column] = SN_MAX(row[column], heard[column * grid->step] / own);
            }
        }
    }
    const sn_radio radio = {.links = grid->nodes,
                            .row_start = grid->row_start,
                            .senders = grid->senders,
                            .cross = ratios,
                            .own = ones,
                            .target = ones,
                            .present = ones};
    return sn_radio_radius_bounds(&radio, 0);
}

void sn_rate_exact(const sn_experiment *experiment, json_t *exact)
{
    const sn_plan *plan = &experiment->plan;
    json_object_set_new(exact, "carriers", json_integer(plan->width));
    if ((double)sn_plan_links(plan) * plan->width > MOST_EXACT_GAINS) {
        return;
    }
    if (((const sn_power *)experiment->data)->channel) {
        json_object_set_new(exact, "drop", json_integer(0));
    }
    g_autoptr(sn_central) central = sn_central_new(experiment, 0, false);
    g_autofree double *power_w = g_new0(double, central->length);
    sn_central_enter(central, plan->varying ? 0 : (int32_t)plan->slots);
    sn_central_full_power(central, power_w);
    json_object_set_new(exact, "full_power_sum_rate_bps_hz", sn_json_number(sn_central_rate(central, power_w)));
    sn_central_wmmse(central, power_w);
    json_object_set_new(exact, "wmmse_sum_rate_bps_hz", sn_json_number(sn_central_rate(central, power_w)));
    const sn_bracket radius = water_filling_radius(central);
    json_object_set_new(exact, "waterfilling_radius", sn_json_number(sn_is_closed(radius) ? radius.high : NAN));
    json_object_set_new(exact, "waterfilling_radius_bounds", sn_json_numbers((double[]){radius.low, radius.high}, 2));
    json_object_set_new(exact, "waterfilling_condition_holds",
                        radius.high < 1 || radius.low >= 1 ? json_boolean(radius.high < 1) : json_null());
}

/* Rates are counted in steps of a twentieth of a bit, and the last step takes all beyond. */
enum { STEPS_PER_BIT = 20, STEPS = 200 * STEPS_PER_BIT };

typedef struct totals {
    uint32_t first, count;
    sn_sample policies[SN_POLICIES];
    double links, links_at[STEPS];
    double first_rates[]; /* [link] */
} totals;

static size_t bytes(const sn_experiment *experiment)
{
    return sizeof(totals) + experiment->plan.nodes * sizeof(double);
}

static void add(void *own, const sn_experiment *experiment, const sn_result *result)
{
    totals *self = own;
    const sn_rate_goal *goal = experiment->data;
    const double *rate = sn_result_model_values(result, experiment);
    if (self->count++ == 0) {
        self->first = result->trial;
        memcpy(self->first_rates, rate, experiment->plan.nodes * sizeof *rate);
    }
    for (uint32_t link = 0; result->outcome != SN_DIVERGING && link < experiment->plan.nodes; link++) {
        if (rate[link] >= 0) {
            self->links_at[(size_t)SN_MIN(ceil(rate[link] * STEPS_PER_BIT), STEPS - 1)]++;
            self->links++;
        }
    }
    const sn_rate_measure own_rate = experiment->plan.varying ? SN_RATE_COMPARED
                                     : goal->weighted         ? SN_RATE_WEIGHTED
                                                              : SN_RATE_SUM;
    for (sn_policy policy = 0; result->trial < goal->power.baseline_drops && policy < SN_POLICIES; policy++) {
        const int column = goal->power.column[policy ? SN_RATE_COMPARED + policy : own_rate];
        sn_sample_add(&self->policies[policy], column >= 0 ? result->measures[column] : NAN);
    }
}

static json_t *describe_policies(const totals *self, const sn_experiment *experiment)
{
    static const char *const names[SN_POLICIES] = {"rule",   "wmmse",  "late-wmmse", "fplinq",
                                                   "greedy", "random", "full-power", "best-on-off"};
    json_t *policies = json_object();
    for (sn_policy policy = 0; policy < SN_POLICIES; policy++) {
        const sn_sample *sample = &self->policies[policy];
        if (sample->moments.count > 0) {
            json_t *entry = json_pack("{sI}", "drops", (json_int_t)sample->moments.count);
            json_object_update_new(entry, sn_json_mean(experiment, *sample, INFINITY));
            json_object_set_new(policies, names[policy], entry);
        }
    }
    return policies;
}

static void write_distribution(const totals *self, const sn_tables *tables, sn_error *err)
{
    g_autoptr(GString) csv = g_string_new(NULL);
    double below = 0;
    for (size_t step = 0; step < STEPS; step++) {
        if (self->links_at[step] > 0) {
            below += self->links_at[step];
            sn_append_double(csv, step + 1 < STEPS ? (double)step / STEPS_PER_BIT : INFINITY);
            g_string_append_c(csv, ',');
            sn_append_double(csv, below / self->links);
            g_string_append_c(csv, '\n');
        }
    }
    tables->table(tables->context, "link-rates.csv", "rate_bps_hz,share", csv->str, err);
}

static sn_status finish(void *own, const sn_experiment *experiment, json_t *summary, const sn_tables *tables,
                        sn_error *err)
{
    const totals *self = own;
    json_object_set_new(summary, "link_rates_bps_hz", sn_json_numbers(self->first_rates, experiment->plan.nodes));
    json_object_set_new(summary, "rate_baselines", describe_policies(self, experiment));
    json_t *slots = json_array();
    for (uint32_t sample = 0; sample < ((const sn_rate_goal *)experiment->data)->samples; sample++) {
        json_array_append_new(slots, json_integer(sn_sample_slot(experiment, sample)));
    }
    json_object_set_new(summary, "baseline_slots", slots);
    write_distribution(self, tables, err);
    return sn_save_channel(experiment, self->first, self->count, tables, err);
}

const sn_accumulator sn_rate_accumulator = {.bytes = bytes, .add = add, .finish = finish};
