#include "experiment/build.h"
#include "experiment/judge.h"
#include "seams/wide/wide.h"

enum { LINKS = 4, CARRIERS = 5 };

static double total_power(const sn_frame *frame, uint32_t node, uint32_t lane)
{
    double total = 0;
    for (uint32_t c = 0; c < CARRIERS; c++) {
        total += sn_frame_at(frame, frame->state, c, node, lane);
    }
    return total;
}

static void observe(G_GNUC_UNUSED void *self, const sn_watch *watch)
{
    if (watch->error) {
        memcpy(watch->error, watch->frame->moved, watch->frame->lanes * sizeof *watch->error);
    }
}

static void finish(G_GNUC_UNUSED void *self, const sn_watch *watch, uint32_t lane, sn_result *result)
{
    result->measures[0] = total_power(watch->frame, 0, lane) <= 1 + 1e-12;
    result->measures[1] = sn_frame_at(watch->frame, watch->frame->field, 2 * CARRIERS - 1, LINKS - 1, lane);
}

static sn_term *add_gains(sn_experiment *experiment, bool transposed)
{
    sn_term *term = sn_add_term(experiment, "matrix");
    term->more_components = CARRIERS - 1;
    term->n_weights = (size_t)LINKS * LINKS;
    term->weights = sn_new(experiment->scenario, double, term->n_weights);
    for (int to = 0; to < LINKS; to++) {
        for (int from = 0; from < LINKS; from++) {
            term->weights[transposed ? from * LINKS + to : to * LINKS + from] =
                to == from ? 0 : (1 + to + 2 * from) / 8.0;
        }
    }
    return term;
}

static void build(sn_experiment *experiment)
{
    static const sn_judge judge = {.observe = observe, .finish = finish};
    sn_plan_set_rule(&experiment->plan, experiment->rule, CARRIERS);
    sn_set_nodes(experiment, LINKS, "network");
    add_gains(experiment, false)->instant = true;
    sn_term *prices = add_gains(experiment, true);
    prices->from = prices->to = CARRIERS;
    for (int c = 0; c < CARRIERS; c++) {
        sn_fill_input(experiment, SN_IN_BIAS + c, sn_number(experiment->scenario, "network.noise") * (c + 1));
    }
    experiment->judge = &judge;
    experiment->measures[0] = (sn_measure){.name = "within_budget", .yes_no = true};
    experiment->measures[1] = (sn_measure){.name = "last_cost"};
    experiment->error_name = "largest move";
    experiment->rounds = 200;
}

static void prepare(G_GNUC_UNUSED const sn_experiment *experiment, uint32_t trial, double *inputs)
{
    for (uint32_t i = 0; i < CARRIERS * LINKS; i++) {
        inputs[SN_IN_START * LINKS + i] = (1 + (trial + i) % 7) / 16.0;
    }
}

static void trace_row(G_GNUC_UNUSED const sn_experiment *experiment, const sn_frame *frame, uint32_t node,
                      uint32_t lane, double *values)
{
    values[0] = total_power(frame, node, lane);
    values[1] = sn_frame_at(frame, frame->output, 2 * CARRIERS - 1, node, lane);
}

static void exact(const sn_experiment *experiment, json_t *answers)
{
    json_object_set_new(answers, "carriers", json_integer(experiment->plan.width));
}

static void describe(const sn_experiment *experiment, G_GNUC_UNUSED const json_t *summary, GString *text)
{
    g_string_append_printf(text, "Each link has %u carriers.\n", experiment->plan.width);
}

static const sn_key keys[] = {
    {"network.noise", SN_NUMBER, "on the first carrier; carrier m has m + 1 times as much", "0.5", .above = true},
    {0},
};

const sn_model sn_model_wide = {
    .name = "wide",
    .summary = "links share a budget among five carriers",
    .rule = "pricing",
    .criterion = "within_budget",
    .keys = keys,
    .quantities = (const sn_quantity[]){SN_COMMON_QUANTITIES, {0}},
    .trace_columns = {"state", "output"},
    .node_word = "link",
    .build = build,
    .prepare = prepare,
    .trace_row = trace_row,
    .exact = exact,
    .describe_exact = describe,
    .describe_results = describe,
};
