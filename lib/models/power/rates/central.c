#include "models/power/rates/central.h"

#include "rules/rates.h"

static void copy_input(const sn_central *central, size_t to, size_t from, size_t rows)
{
    const size_t links = central->plan.nodes;
    const size_t units = central->grid.units;
    for (size_t row = 0; row < rows; row++) {
        for (size_t unit = 0; unit < units; unit++) {
            central->input[(to + row) * units + unit] =
                central->experiment->inputs[(from + row) * links + SN_MIN(unit, links - 1)];
        }
    }
}

sn_central *sn_central_new(const sn_experiment *experiment, uint32_t trial, bool faded)
{
    sn_central *central = g_new0(sn_central, 1);
    sn_plan *plan = &central->plan;
    central->experiment = experiment;
    *plan = experiment->plan;
    central->term = *plan->terms[0];
    if (central->term.channel) {
        central->channel = *central->term.channel;
        central->channel.fading &= faded;
        central->term.channel = &central->channel;
    }
    central->terms[0] = &central->term;
    plan->terms = central->terms;
    plan->n_terms = 1;
    plan->rule = &central->rule;
    plan->prices = true;
    sn_plan_set_rule(plan, SN_SIMD_PICK(sn_rule_wmmse), plan->width);

    sn_store *store = &central->store;
    store->lanes = 1;
    sn_grid_declare(&central->grid, plan, store);
    sn_gains_declare(&central->gains, plan, &central->grid, true, store);
    const size_t units = central->grid.units;
    central->length = plan->width * units;
    sn_store_scratch(store, central->input, sn_plan_inputs(plan) * units);
    sn_store_scratch(store, central->field, 2 * central->length);
    sn_store_scratch(store, central->output, 2 * central->length);
    sn_store_scratch(store, central->next, central->length);
    sn_error err = {0};
    if (sn_store_allocate(store, &err) != SN_OK) {
        g_error("%s", err.message); /* as any allocation of GLib's would */
    }
    sn_grid_build(&central->grid);
    sn_grid_start(&central->grid, &trial);
    sn_gains_start(&central->gains);
    const size_t bias = sn_input_row(plan, SN_IN_BIAS);
    copy_input(central, 0, 0, bias + plan->width);
    copy_input(central, sn_own_row(plan), sn_own_row(&experiment->plan), plan->width);
    central->own = central->input + sn_own_row(plan) * units;
    central->noise_w = central->input + bias * units;
    central->budget_w = central->input + SN_IN_HIGH * units;
    central->weight = central->input + SN_IN_WEIGHT * units;
    return central;
}

void sn_central_free(sn_central *central)
{
    sn_store_free(&central->store);
    g_free(central);
}

void sn_central_enter(sn_central *central, int32_t slot)
{
    for (const int32_t last = central->plan.varying ? slot : 0; central->entered <= last; central->entered++) {
        const bool wanted = central->entered == last;
        SN_SIMD_PICK(sn_gains_enter)(&central->gains, central->entered, wanted ? central->own : NULL, central->filled);
        central->filled = wanted;
    }
    for (sn_input limit = SN_IN_LOW; central->plan.absences && limit <= SN_IN_HIGH; limit++) {
        copy_input(central, limit, limit, 1);
        sn_mark_absent(&central->plan, slot, central->input + limit * central->grid.units);
    }
}

void sn_central_full_power(const sn_central *central, double *power_w)
{
    for (size_t at = 0; at < central->length; at++) {
        power_w[at] = central->budget_w[at % central->grid.units] / central->plan.width;
    }
}

/* Sums `values` over one of the gains' two ways, into the first or second half of the field. */
static void sum_over(const sn_central *central, const double *gains, const double *values, size_t half)
{
    const sn_grid *grid = &central->grid;
    for (size_t c = 0; c < central->plan.width; c++) {
        const size_t at = half * central->length + c * grid->units;
        const sn_sum sum = {.view = values + c * grid->units,
                            .base = central->noise_w + at,
                            .field = central->field + at,
                            .end = grid->units};
        SN_SIMD_PICK(sn_sum_gains)(grid, gains + c * grid->cells, &sum);
    }
}

void sn_central_wmmse(const sn_central *central, double *power_w)
{
    const sn_rule *rule = SN_WIDE_PICK(sn_rule_wmmse);
    const double step = 1;
    double *price = central->output + central->length;
    sn_block block = {.count = central->grid.units,
                      .stride = central->grid.units,
                      .plan = &central->plan,
                      .parameters = &step,
                      .input = central->input,
                      .field = central->field,
                      .state = power_w,
                      .output = central->output};
    sn_central_full_power(central, power_w);
    for (int round = 0; round < SN_WMMSE_ROUNDS; round++) {
        sum_over(central, central->gains.heard, power_w, 0);
        block.next = price;
        rule->price(&block);
        sum_over(central, central->gains.caused, price, 1);
        block.next = central->next;
        rule->step(&block);
        if (central->plan.width > 1) {
            SN_SIMD_PICK(sn_keep_budget)(&block);
        }
        memcpy(power_w, central->next, central->length * sizeof *power_w);
    }
}

double sn_central_rate(const sn_central *central, const double *power_w)
{
    sum_over(central, central->gains.heard, power_w, 0);
    double total = 0;
    for (size_t link = 0; link < central->plan.nodes; link++) {
        for (size_t at = link; at < central->length; at += central->grid.units) {
            if (power_w[at] > 0) {
                total += central->weight[link] *
                         sn_rate_of(&central->plan, central->own[at] * power_w[at], central->field[at]);
            }
        }
    }
    return total;
}
