/* From the engine's blocks to the published ones, and the maths that plug-ins borrow. */
#include "math/random.h"
#include "math/vec_math.h"
#include "plugin/plugin.h"
#include "rules/radio.h"

#include <math.h>
#include <sirnet/plugin.h>

#define FOR_ALL(value)                                                                                                 \
    size_t u = 0;                                                                                                      \
    for (; u + SN_WIDTH <= count; u += SN_WIDTH) {                                                                     \
        const sn_vec x = sn_load(from + u);                                                                            \
        sn_put(to + u, value);                                                                                         \
    }                                                                                                                  \
    for (; u < count; u++) {                                                                                           \
        const sn_vec x = sn_splat(from[u]);                                                                            \
        to[u] = (value)[0];                                                                                            \
    }

static void exp_all(double *to, const double *from, size_t count)
{
    FOR_ALL(sn_vexp(x));
}

static void log_all(double *to, const double *from, size_t count)
{
    FOR_ALL(SN_SLEEF(log, u10)(x));
}

static void pow_all(double *to, const double *from, double y, size_t count)
{
    FOR_ALL(SN_SLEEF(pow, u10)(x, sn_splat(y)));
}

static void tanh_all(double *to, const double *from, size_t count)
{
    FOR_ALL(sn_vtanh(x));
}

static sn_address address_of(const sirnet_block *block, size_t unit, uint32_t draw)
{
    const sn_block *ours = block->internal;
    return (sn_address){.seed = ours->plan->seed,
                        .stream = SN_STREAM_RULE,
                        .trial = (uint32_t)block->trial[unit],
                        .node = (uint32_t)block->node[unit],
                        .slot = (uint32_t)block->slot,
                        .group = draw & 0xFFFFFF};
}

static double uniform(const sirnet_block *block, size_t unit, uint32_t draw)
{
    return sn_draw_uniform(address_of(block, unit, draw));
}

static double normal(const sirnet_block *block, size_t unit, uint32_t draw)
{
    return sn_draw_normal(address_of(block, unit, draw));
}

static double no_draw(const sirnet_block *block, size_t unit, uint32_t draw)
{
    (void)block, (void)unit, (void)draw;
    return NAN;
}

#define FUNCTIONS                                                                                                      \
    sn_exp, sn_log, sn_pow, sn_sin, sn_cos, sn_tanh, sn_to_db, sn_from_db, exp_all, log_all, pow_all, tanh_all

static const sirnet_math math = {FUNCTIONS, uniform, normal};
static const sirnet_math math_without_draws = {FUNCTIONS, no_draw, no_draw};

/* A block, and the lists of components that it points to. */
typedef struct published {
    sirnet_block block;
    const double *state[SN_MAX_COMPONENTS], *field[SN_MAX_COMPONENTS], *bias[SN_MAX_COMPONENTS];
    double *next[SN_MAX_COMPONENTS], *output[SN_MAX_COMPONENTS];
    const double *gain[SN_MAX_WIDTH], *power[SN_MAX_WIDTH];
} published;

/* It runs in every slot, so it finds the plug-in by the start of its hash and clears nothing twice. */
static const sn_plugin *publish(const sn_block *ours, published *to)
{
    const sn_plugin *plugin = sn_plugin_of(sn_rule_with_hash(ours->plan->rule));
    const sn_plan *plan = ours->plan;
    const size_t stride = ours->stride;
    sirnet_block *block = &to->block;
    block->count = ours->count;
    block->slot = ours->slot;
    block->nodes = ours->plan->nodes;
    block->parameters = ours->parameters;
    block->trial = ours->trial;
    block->node = ours->node;
    block->own = block->reported_gain = sn_block_reported(ours, SN_REPORTED_GAIN);
    block->reported_interference = sn_block_reported(ours, SN_REPORTED_MEASURED_FIELD);
    block->reported_power = sn_block_reported(ours, SN_REPORTED_STATE);
    block->target = ours->input + SN_IN_TARGET * stride;
    block->low = ours->input + SN_IN_LOW * stride;
    block->high = ours->input + SN_IN_HIGH * stride;
    block->math = plugin->rule.draws ? &math : &math_without_draws;
    block->internal = ours;
    block->width = plan->width;
    block->output_width = plan->output_width;
    block->field_width = plan->field_width;
    block->size = sizeof *block;
    block->state = to->state;
    block->next = to->next;
    block->output = to->output;
    block->field = to->field;
    block->bias = to->bias;
    for (size_t c = 0; c < plan->width + plugin->rule.own_states; c++) {
        to->state[c] = ours->state + c * stride;
        to->next[c] = ours->next + c * stride;
    }
    for (size_t c = 0; c < plan->output_width; c++) {
        to->output[c] = ours->output + c * stride;
    }
    for (size_t c = 0; c < plan->field_width; c++) {
        to->field[c] = (c < plan->width ? sn_block_reported(ours, SN_REPORTED_FIELD) : ours->field) + c * stride;
        to->bias[c] = ours->input + (sn_input_row(plan, SN_IN_BIAS) + c) * stride;
    }
    block->carrier_gain = to->gain;
    block->carrier_power = to->power;
    block->weight = ours->input + SN_IN_WEIGHT * stride;
    for (size_t c = 0; c < (plan->rates ? plan->width : 1); c++) {
        to->gain[c] = block->reported_gain + c * stride;
        to->power[c] = block->reported_power + c * stride;
    }
    return plugin;
}

static void init(const sn_block *ours)
{
    published to;
    publish(ours, &to)->theirs->init(&to.block);
}

/* The engine ends a trial on a fault in the model's state, so one in the plug-in's own is passed on to that. An
 * infinity that `init` set, as for "no least value yet", may stay. */
static void pass_on_faults(const sn_block *block, const sn_rule *rule)
{
    for (size_t c = block->plan->width; c < block->plan->width + rule->own_states; c++) {
        const double *state = block->state + c * block->stride;
        const double *next = block->next + c * block->stride;
        for (size_t u = 0; u < block->count; u += SN_WIDTH) {
            const sn_vec value = sn_load(next + u);
            const sn_mask sound = (sn_abs(value) < INFINITY) | (value == sn_load(state + u));
            sn_put(block->next + u, sn_select(sound, sn_load(block->next + u), sn_splat(NAN)));
        }
    }
}

static void step(const sn_block *ours)
{
    published to;
    const sn_plugin *plugin = publish(ours, &to);
    plugin->theirs->step(&to.block);
    pass_on_faults(ours, &plugin->rule);
}

static void output(const sn_block *ours)
{
    published to;
    publish(ours, &to)->theirs->output(&to.block);
}

static void project(const sn_block *ours)
{
    published to;
    publish(ours, &to)->theirs->project(&to.block);
}

static void price(const sn_block *ours)
{
    published to;
    publish(ours, &to)->theirs->price(&to.block);
}

static bool accepts(const sn_rule_plan *plan)
{
    const sn_plugin *plugin = sn_plugin_of(sn_rule_with_hash(plan));
    bool same = plan->n_parameters == sn_rule_parameter_count(&plugin->rule) && plan->n_data == SN_HASH_WORDS;
    for (size_t i = 0; same && i < SN_HASH_WORDS; i++) {
        same = plan->data[i] == plugin->words[i];
    }
    return same;
}

const sn_rule SN_SIMD(sn_plugin_adapter) = {
    .accepts = accepts, .init = init, .step = step, .project = project, .output = output, .price = price};
