/* The answers in the summary: the optimum, the baseline's, and the best of the trials. */
#include "optimisation/optimiser.h"
#include "util/statistics.h"

#include <math.h>

/* Of the network's answers, and then of the polished ones. */
typedef struct totals {
    double trials, optimal;
    sn_moments costs[2];
    uint32_t best_trial[2];
    uint32_t best[]; /* [2][length] */
} totals;

json_t *sn_answer_as_json(const sn_optimiser *optimiser, const uint32_t *answer)
{
    json_t *entries = answer ? json_array() : json_null();
    for (size_t i = 0; answer && i < optimiser->length; i++) {
        json_array_append_new(entries, json_integer(answer[i] + optimiser->kind->counts_from));
    }
    return entries;
}

static json_t *json_answer(const sn_optimiser *optimiser, double cost, const uint32_t *answer)
{
    json_t *found = json_pack("{so so}", optimiser->kind->cost_name, sn_json_number(cost), "gap",
                              sn_json_number(sn_optimiser_gap(optimiser, cost)));
    if (optimiser->profits) {
        json_object_set_new(found, "profit", sn_json_number(0 - cost));
    }
    json_object_set_new(found, optimiser->kind->answer_name, sn_answer_as_json(optimiser, answer));
    return found;
}

void sn_optimiser_exact(const sn_experiment *experiment, json_t *exact)
{
    const sn_optimiser *optimiser = experiment->data;
    uint32_t answer[SN_MAX_ANSWER];
    json_t *baseline = optimiser->kind->baseline(optimiser, answer)
                           ? json_answer(optimiser, optimiser->kind->cost(optimiser, answer), answer)
                           : json_null();
    json_t *optimum = json_null();
    if (!isnan(optimiser->optimum)) {
        optimum = json_answer(optimiser, optimiser->optimum, optimiser->optimal_answer);
        json_object_set_new(optimum, "from", json_string(optimiser->optimum_from));
    }
    /* As plain numbers too, which a sweep's table takes. */
    json_object_set_new(exact, "optimum_cost", sn_json_number(optimiser->optimum));
    json_object_set_new(exact, "baseline_cost", sn_json_number(sn_json_get(baseline, optimiser->kind->cost_name)));
    const bool feasible = optimiser->optimal_answer || !json_is_null(baseline);
    const char *verdict = feasible ? "feasible" : optimiser->infeasible ? "infeasible" : "unknown";
    json_object_update_new(exact,
                           json_pack("{ss so so ss sf sf}", "verdict", verdict, "optimum", optimum, "baseline",
                                     baseline, "baseline_method", optimiser->kind->baseline_words, "energy_floor",
                                     optimiser->energy_floor, "energy_scale", optimiser->energy_scale));
}

static size_t bytes(const sn_experiment *experiment)
{
    return sizeof(totals) + 2 * ((const sn_optimiser *)experiment->data)->length * sizeof(uint32_t);
}

static void add(void *self, const sn_experiment *experiment, const sn_result *result)
{
    totals *all = self;
    const size_t length = ((const sn_optimiser *)experiment->data)->length;
    const double costs[] = {result->measures[SN_COST], result->measures[SN_POLISHED_COST]};
    all->trials++;
    all->optimal += result->measures[SN_OPTIMAL] == 1;
    for (size_t kind = 0; kind < 2; kind++) {
        if (costs[kind] < (all->costs[kind].count > 0 ? all->costs[kind].least : INFINITY)) {
            all->best_trial[kind] = result->trial;
            for (size_t i = kind * length; i < (kind + 1) * length; i++) {
                all->best[i] = (uint32_t)sn_result_model_values(result, experiment)[i];
            }
        }
        sn_moments_add(&all->costs[kind], costs[kind]);
    }
}

static json_t *json_spread(const sn_optimiser *optimiser, const totals *all, size_t kind)
{
    const sn_moments *costs = &all->costs[kind];
    const double none = costs->count > 0 ? 0 : NAN;
    json_t *best = json_null();
    if (costs->count > 0) {
        best = json_answer(optimiser, costs->least, all->best + kind * optimiser->length);
        json_object_set_new(best, "trial", json_integer(all->best_trial[kind]));
    }
    return json_pack("{so so so so so}", "best", best, "mean", sn_json_number(costs->mean + none), "sd",
                     sn_json_number(sn_moments_deviation(costs)), "worst", sn_json_number(costs->most + none),
                     "mean_gap", sn_json_number(sn_optimiser_gap(optimiser, costs->mean + none)));
}

static void add_row(const sn_optimiser *optimiser, const totals *all, size_t kind, GString *rows)
{
    const sn_moments *costs = &all->costs[kind];
    const double none = costs->count > 0 ? 0 : NAN;
    const double values[] = {costs->count,
                             costs->least + none,
                             all->best_trial[kind] + none,
                             costs->mean + none,
                             sn_moments_deviation(costs),
                             costs->most + none,
                             sn_optimiser_gap(optimiser, costs->least + none),
                             sn_optimiser_gap(optimiser, costs->mean + none)};
    g_string_append(rows, kind ? "polished," : "network,");
    for (size_t i = 0; i < SN_COUNT(values); i++) {
        sn_append_double(rows, values[i]);
        g_string_append_c(rows, ',');
    }
    for (size_t i = 0; costs->count > 0 && i < optimiser->length; i++) {
        g_string_append_printf(rows, i ? " %u" : "%u",
                               all->best[kind * optimiser->length + i] + optimiser->kind->counts_from);
    }
    g_string_append_c(rows, '\n');
}

static sn_status finish(void *self, const sn_experiment *experiment, json_t *summary, const sn_tables *tables,
                        sn_error *err)
{
    const totals *all = self;
    const sn_optimiser *optimiser = experiment->data;
    json_t *answers = json_spread(optimiser, all, 0);
    const double optimal = isnan(optimiser->optimum) ? NAN : all->optimal;
    json_object_update_new(answers,
                           json_pack("{so so so}", "valid_share", sn_json_number(all->costs[0].count / all->trials),
                                     "optimal_share", sn_json_number(optimal / all->trials), "polished",
                                     optimiser->polish ? json_spread(optimiser, all, 1) : json_null()));
    json_object_set_new(summary, "answers", answers);
    const char *stems[] = {"best", "polished"};
    g_autoptr(GString) rows = g_string_new(NULL);
    for (size_t kind = 0; kind < (optimiser->polish ? 2 : 1); kind++) {
        add_row(optimiser, all, kind, rows);
        if (all->costs[kind].count > 0 && optimiser->kind->save && tables->append) {
            optimiser->kind->save(optimiser, all->best + kind * optimiser->length, tables, stems[kind], err);
        }
    }
    return tables->table(tables->context, "answers.csv",
                         "source,valid,best,best_trial,mean,sd,worst,best_gap,mean_gap,best_answer", rows->str, err);
}

const sn_accumulator sn_optimiser_accumulator = {bytes, add, finish};
