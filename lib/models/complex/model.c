/* The complex-valued delayed memory: from the scenario's input, weights and tau to a plan. */
#include "math/random.h"
#include "models/complex/memory.h"

#include <math.h>
#include <string.h>

#define ROUNDING 1e-9 /* what decimal digits may leave of a ratio */

static const sn_key keys[] = {
    SN_PATTERN_KEYS("network.input", "the picture or vector that drives the memory; or several, a trial each", true),
    {"network.tau", SN_NUMBERS,
     "the neurons' own delay in units of time, apart from any message delay: one number, or a matrix like b", "0.1"},
    {"network.d", SN_PER_NODE, "each neuron's rate of decay", "1", .above = true},
    {"network.a", SN_NUMBERS,
     "weights on the current outputs: a matrix, or one number for the diagonal; else our design", .low = SN_UNBOUNDED,
     .complex_ok = true},
    {"network.b", SN_NUMBERS, "weights on the outputs of tau ago, likewise; 0 is the case without delay",
     .low = SN_UNBOUNDED, .complex_ok = true},
    {"network.input_scale", SN_NUMBER, "multiplies the input", "1", .above = true},
    {"network.flip", SN_NUMBERS, "pixels of the input to turn over, counted row by row from 0", .whole = true},
    {"network.noise.uniform", SN_NUMBER, "adds to each pixel of the input, in each trial, a draw from [-this, this]"},
    {"network.noise.gaussian", SN_NUMBER, "adds a normal draw with this standard deviation"},
    SN_START_KEYS(true),
    {"start.input_times", SN_NUMBER, "start at this multiple of the input", .low = SN_UNBOUNDED},
    {0},
};

enum { IMAGINARY_QUANTITIES = 4 }; /* they come first, so that real neurons can leave them out */

static const sn_quantity quantities[] = {
    {"x_im", "the imaginary part of the neuron's state", SN_OP_STATE, 1},
    {"y_im", "that of its output", SN_OP_OUTPUT, 1},
    {"field_im", "that of its field", SN_OP_FIELD, 1},
    {"input_im", "that of its input", SN_OP_INPUT, SN_IN_BIAS + 1},
    {"x", "the real part of the neuron's state", SN_OP_STATE},
    {"y", "that of its output", SN_OP_OUTPUT},
    {"field", "that of its field as it sees it, with the input", SN_OP_FIELD},
    {"input", "that of its input", SN_OP_INPUT, SN_IN_BIAS},
    {"d", "its rate of decay", SN_OP_INPUT, SN_IN_OWN},
    SN_COMMON_QUANTITIES,
    {0},
};

static void read_input(sn_experiment *experiment, sn_complex_memory *memory)
{
    sn_scenario *scenario = experiment->scenario;
    const size_t pixels = memory->pixels.length;
    const size_t width = experiment->plan.width;
    sn_set_nodes(experiment, (pixels + width - 1) / width, "network.input");
    if (pixels % width) {
        sn_note(experiment,
                "The input has an odd number of pixels, so the last neuron gets a white one to go with its own.");
    }
    const double scale = sn_number(scenario, "network.input_scale");
    memory->factor = sn_new(scenario, double, pixels + 1);
    for (size_t part = 0; part <= pixels; part++) {
        memory->factor[part] = scale;
    }
    const sn_matrix *flips = sn_has(scenario, "network.flip") ? sn_numbers(scenario, "network.flip") : NULL;
    for (size_t i = 0; flips && i < flips->count; i++) {
        if (flips->values[i] < (double)pixels) {
            memory->factor[(size_t)flips->values[i]] = -scale;
        } else {
            sn_reject_entry(scenario, "network.flip", flips, i, "is %.0f, but the pixels run from 0 to %zu",
                            flips->values[i], pixels - 1);
        }
    }
    memory->noise = sn_number_or(scenario, "network.noise.uniform", 0);
    memory->noise_sd = sn_number_or(scenario, "network.noise.gaussian", 0);
    if (memory->pixels.count > 1) {
        sn_trial_for_each(experiment, memory->pixels.count, "inputs");
    }
}

/* The largest step, up to the limit, of which tau is a whole number. */
static double fitting_step(double limit, double tau)
{
    return tau > 0 ? tau / fmax(ceil(tau / limit - ROUNDING), 1) : limit;
}

/* Returns the longest. */
static double read_taus(sn_experiment *experiment, sn_complex_memory *memory)
{
    sn_scenario *scenario = experiment->scenario;
    const size_t nodes = experiment->plan.nodes;
    sn_matrix *taus = sn_numbers_as(scenario, "network.tau", SN_FORM_SQUARE, 0);
    if (!taus || sn_matrix_make_dense(taus, &scenario->error) != SN_OK) {
        return 0;
    }
    if (taus->count != 1 && (taus->rows != nodes || taus->columns != nodes || taus->layers != 1)) {
        sn_reject(scenario, "network.tau",
                  "network.tau is %zu by %zu, but the input makes %zu neuron%s; give one number, or a row for each "
                  "receiver and a column for each sender",
                  taus->rows, taus->columns, nodes, nodes == 1 ? "" : "s");
        return 0;
    }
    const sn_extent range = sn_extent_of(taus->values, taus->count);
    memory->taus = range.low < range.high ? taus : NULL;
    return range.high;
}

static bool is_whole(double steps)
{
    return fabs(steps - round(steps)) <= ROUNDING * steps;
}

static void read_time(sn_experiment *experiment, sn_complex_memory *memory)
{
    sn_scenario *scenario = experiment->scenario;
    const bool late = !sn_weights_are_zero(&memory->late);
    const double tau = late || sn_has(scenario, "network.tau") ? read_taus(experiment, memory) : 0;
    if (!late && tau > 0) {
        sn_note(experiment, "network.b is 0, so tau plays no part.");
    }
    memory->tau = late ? tau : 0;
    const sn_matrix *taus = memory->taus = late ? memory->taus : NULL;
    memory->dt = sn_number(scenario, "rule.dt");
    const double limit = sn_complex_step_limit(experiment);
    const double steps = memory->tau / memory->dt;
    const double divided = taus ? 0 : memory->tau;
    if (memory->dt > limit * (1 + ROUNDING)) {
        sn_reject(scenario, "rule.dt",
                  "rule.dt is %g, too large for stability: the limit, 1/max(d, d - Re A[p][p]), is %.12g; the largest "
                  "step that works%s is %.12g",
                  memory->dt, limit, divided > 0 ? " and divides tau" : "", fitting_step(limit, divided));
    } else if (round(steps) > SN_MAX_DELAY) {
        sn_reject(scenario, "network.tau", "network.tau is %g steps, and may be %d; raise rule.dt, or shorten tau",
                  steps, SN_MAX_DELAY);
    } else if (!taus && !is_whole(steps)) {
        sn_reject(
            scenario, "network.tau",
            "network.tau is %g, which is %.12g steps of %g; make it a whole number of them, as with rule.dt %.12g", tau,
            steps, memory->dt, fitting_step(memory->dt, tau));
    }
    for (size_t link = 0; taus && link < taus->count && !sn_failed(scenario); link++) {
        if (!is_whole(taus->values[link] / memory->dt)) {
            sn_reject_entry(scenario, "network.tau", taus, link,
                            "is %g, which is %.12g steps of %g; round it to a whole number of them, or change rule.dt",
                            taus->values[link], taus->values[link] / memory->dt, memory->dt);
        }
    }
}

/* Long enough for the outputs to be exact and for the states then to come to rest. */
static void choose_rounds(sn_experiment *experiment, const sn_complex_memory *memory)
{
    enum { DECAYS = 30, BLIND_DECAYS = 100 };
    const double slowest = sn_extent_of(sn_input_of(experiment, SN_IN_OWN), experiment->plan.nodes).low;
    const sn_guarantee sure = sn_complex_guarantee(experiment);
    /* A thin margin or rate gives a bound far beyond what a run takes. */
    const double time = fmin(fmin(sure.settling_time + DECAYS / slowest, DECAYS / sure.rate),
                             (isnan(sure.rate) ? BLIND_DECAYS : 4 * BLIND_DECAYS) / slowest);
    experiment->rounds = (uint32_t)fmin(ceil((time + 2 * memory->tau) / memory->dt) + BLIND_DECAYS, SN_MAX_SLOTS);
}

static void name_results(sn_experiment *experiment)
{
    const sn_measure measures[] = {
        [SN_EXACT_RECALL] = {"recalled", true},
        [SN_SIGNS_RIGHT] = {"signs_right", true},
        [SN_EXACT_SLOT] = {"recall_slot", .range = SN_AT_LEAST(0)},
        [SN_WRONG_PIXELS] = {"wrong_signs", .range = SN_BETWEEN(0, 2.0 * experiment->plan.nodes)},
        [SN_WRONG_INPUTS] = {"wrong_input_signs", .range = SN_BETWEEN(0, 2.0 * experiment->plan.nodes)},
        [SN_RESIDUAL] = {"residual", .range = SN_AT_LEAST(0)},
        [SN_INPUT_NUMBER] = {"source", .given = true, .range = SN_AT_LEAST(0)},
    };
    memcpy(experiment->measures, measures, sizeof measures);
    experiment->error_name = "largest part of |dz/dt|";
    experiment->judge = SN_SIMD_PICK(sn_complex_judge);
}

static void build(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_complex_memory *memory = experiment->data = sn_new(scenario, sn_complex_memory, 1);
    experiment->is_complex = experiment->plan.width == 2;
    name_results(experiment);
    experiment->quantities += experiment->is_complex ? 0 : IMAGINARY_QUANTITIES;
    if (!sn_read_patterns(experiment, "network.input", &memory->pixels) ||
        !sn_nodes_fit(experiment, memory->pixels.length / experiment->plan.width, 0)) {
        return;
    }
    read_input(experiment, memory);
    sn_read_input(experiment, SN_IN_OWN, "network.d");
    sn_read_complex_weights(experiment, memory);
    memory->start_times = sn_number_or(scenario, "start.input_times", NAN);
    if (isnan(memory->start_times)) {
        sn_read_starts(experiment, &memory->starts);
    }
    if (!sn_failed(scenario)) {
        read_time(experiment, memory);
    }
    if (!sn_failed(scenario)) {
        choose_rounds(experiment, memory);
    }
}

/* Each link's tau in steps; NULL if all are equal. */
static uint32_t *count_lags(sn_experiment *experiment, const sn_complex_memory *memory)
{
    if (!memory->taus) {
        return NULL;
    }
    if (experiment->plan.links->per_sender && !sn_plan_shares_view(&experiment->plan)) {
        sn_reject(experiment->scenario, "links.per",
                  "network.tau differs between links, so each needs a fate of its own; set 'links.per' to link");
    }
    uint32_t *lags = sn_new(experiment->scenario, uint32_t, memory->taus->count);
    for (size_t link = 0; link < memory->taus->count; link++) {
        lags[link] = (uint32_t)round(memory->taus->values[link] / memory->dt);
    }
    return lags;
}

static void tune(sn_experiment *experiment)
{
    const sn_complex_memory *memory = experiment->data;
    sn_add_complex_terms(experiment, &memory->now, 0, NULL);
    if (!sn_weights_are_zero(&memory->late)) {
        sn_add_complex_terms(experiment, &memory->late, (uint32_t)round(memory->tau / memory->dt),
                             count_lags(experiment, memory));
    }
}

void sn_write_pattern(const sn_experiment *experiment, size_t index, double *inputs)
{
    const sn_complex_memory *memory = experiment->data;
    for (size_t part = 0; part < sn_state_length(experiment); part++) {
        const double pixel = part < memory->pixels.length ? sn_pattern(&memory->pixels, index)[part] : 1;
        inputs[sn_part_place(experiment, SN_IN_BIAS, part)] = pixel * memory->factor[part];
        inputs[sn_part_place(experiment, SN_IN_EXTRA, part)] = (pixel > 0) - (pixel < 0);
    }
}

static void prepare(const sn_experiment *experiment, uint32_t trial, double *inputs)
{
    const sn_complex_memory *memory = experiment->data;
    sn_write_pattern(experiment, trial % memory->pixels.count, inputs);
    for (uint32_t part = 0; part < memory->pixels.length; part++) {
        double *input = inputs + sn_part_place(experiment, SN_IN_BIAS, part);
        const uint64_t seed = experiment->plan.seed;
        if (memory->noise > 0) {
            *input += memory->noise * (2 * sn_draw_uniform((sn_address){seed, SN_STREAM_INPUT, trial, part}) - 1);
        }
        if (memory->noise_sd > 0) {
            *input += memory->noise_sd * sn_draw_normal((sn_address){seed, SN_STREAM_INPUT, trial, part, .group = 1});
        }
    }
    if (isnan(memory->start_times)) {
        sn_write_start(experiment, &memory->starts, trial, inputs);
        return;
    }
    for (size_t part = 0; part < sn_state_length(experiment); part++) {
        inputs[sn_part_place(experiment, SN_IN_START, part)] =
            memory->start_times * inputs[sn_part_place(experiment, SN_IN_BIAS, part)];
    }
}

static sn_pair pair_at(const sn_experiment *experiment, const sn_frame *frame, const double *array, uint32_t node,
                       uint32_t lane)
{
    return (sn_pair){sn_frame_at(frame, array, 0, node, lane),
                     experiment->is_complex ? sn_frame_at(frame, array, 1, node, lane) : 0};
}

/* The fictitious SIR is the real part of d z over the field, and so 1 at rest. */
static double sir_of(double d, sn_pair z, sn_pair field)
{
    return d * (z.re * field.re + z.im * field.im) / (field.re * field.re + field.im * field.im);
}

static void trace_row(const sn_experiment *experiment, const sn_frame *frame, uint32_t node, uint32_t lane,
                      double *values)
{
    const double d = sn_frame_at(frame, frame->input, SN_IN_OWN, node, lane);
    const sn_pair state = pair_at(experiment, frame, frame->state, node, lane);
    const sn_pair output = pair_at(experiment, frame, frame->output, node, lane);
    values[0] = sir_of(d, state, pair_at(experiment, frame, frame->field, node, lane));
    values[1] = frame->seen ? sir_of(d, state, pair_at(experiment, frame, frame->seen, node, lane)) : NAN;
    values[2] = state.re;
    values[3] = output.re;
    values[4] = state.im;
    values[5] = output.im;
}

static size_t examples_bytes(const sn_experiment *experiment)
{
    return sn_examples_bytes(&((const sn_complex_memory *)experiment->data)->pixels);
}

static void add_example(void *self, const sn_experiment *experiment, const sn_result *result)
{
    const double *measures = result->measures;
    sn_examples_add(self, &((const sn_complex_memory *)experiment->data)->pixels, result,
                    (uint32_t)measures[SN_INPUT_NUMBER], (uint32_t)measures[SN_WRONG_INPUTS],
                    measures[SN_EXACT_RECALL] == 1  ? "recalled"
                    : measures[SN_SIGNS_RIGHT] == 1 ? "signs right"
                                                    : "signs wrong");
}

static sn_status save_examples(void *self, const sn_experiment *experiment, json_t *summary, const sn_tables *tables,
                               sn_error *err)
{
    return sn_examples_save(self, &((const sn_complex_memory *)experiment->data)->pixels, experiment, SN_IN_BIAS,
                            summary, tables, err);
}

const sn_model sn_model_complex_memory = {
    .name = "complex-memory",
    .summary = "complex neurons with a delay of their own settle on the picture that drives them",
    .rule = "complex",
    .criterion = "recalled",
    .keys = keys,
    .quantities = quantities,
    .trace_columns = {"sir", "seen_sir", "state", "output", "state_im", "output_im"},
    .node_word = "neuron",
    .build = build,
    .tune = tune,
    .prepare = prepare,
    .trace_row = trace_row,
    .exact = sn_complex_exact,
    .describe_exact = sn_complex_describe_exact,
    .describe_results = sn_complex_describe_results,
    .accumulator = &(const sn_accumulator){examples_bytes, add_example, save_examples},
};
