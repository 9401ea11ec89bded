/* The memory's guarantee, which docs/memories.md states and proves. */
#include "math/scalar.h"
#include "models/complex/memory.h"

#include <math.h>

double sn_complex_step_limit(const sn_experiment *experiment)
{
    const sn_complex_memory *memory = experiment->data;
    double stiffness = 0;
    for (size_t p = 0; p < experiment->plan.nodes; p++) {
        const double d = sn_input_of(experiment, SN_IN_OWN)[p];
        stiffness = fmax(stiffness, d - fmin(sn_weight_at(experiment, &memory->now, p, p).re, 0));
    }
    return 1 / stiffness;
}

/* The sum over row p of |B[p][q]| exp(r tau[p][q]). `late` is that sum at r = 0. */
static double late_size(const sn_experiment *experiment, size_t p, double late, double r)
{
    const sn_complex_memory *memory = experiment->data;
    const size_t nodes = experiment->plan.nodes;
    if (!memory->taus) {
        return late * sn_exp(r * memory->tau);
    }
    double size = 0;
    for (size_t q = 0; q < nodes; q++) {
        const sn_pair w = sn_weight_at(experiment, &memory->late, p, q);
        const double weight = fabs(w.re) + fabs(w.im);
        size += weight > 0 ? weight * sn_exp(r * memory->taus->values[p * nodes + q]) : 0;
    }
    return size;
}

/* The largest r with r + late_size(r) <= room; not positive if there is none. */
static double rate_of(const sn_experiment *experiment, size_t p, double room, double late)
{
    double low = 0;
    double high = room - late;
    if (late == 0 || high <= 0) {
        return high;
    }
    for (double middle = high / 2; middle > low && middle < high;) {
        if (middle + late_size(experiment, p, late, middle) <= room) {
            low = middle;
        } else {
            high = middle;
        }
        middle = (low + high) / 2;
    }
    return low;
}

static void add_pattern(const sn_experiment *experiment, const double *input, const double *thresholds,
                        sn_guarantee *sure)
{
    const sn_complex_memory *memory = experiment->data;
    const size_t nodes = experiment->plan.nodes;
    for (size_t i = 0; i < sn_state_length(experiment); i++) {
        const double d = sn_input_of(experiment, SN_IN_OWN)[i % nodes];
        const double margin = fabs(input[i]) - memory->noise - thresholds[i % nodes];
        const double start = isnan(memory->start_times) ? fmax(-memory->starts.range.low, memory->starts.range.high)
                                                        : fabs(memory->start_times) * (fabs(input[i]) + memory->noise);
        sure->margin = fmin(sure->margin, margin);
        sure->settling_time = fmax(sure->settling_time, 2 / margin + sn_log1p(d * fmax(start - 1, 0) / margin) / d);
    }
}

sn_guarantee sn_complex_guarantee(const sn_experiment *experiment)
{
    const sn_complex_memory *memory = experiment->data;
    const size_t nodes = experiment->plan.nodes;
    g_autofree double *thresholds = g_new(double, nodes);
    sn_guarantee sure = {.margin = INFINITY, .rate = INFINITY};
    for (size_t p = 0; p < nodes; p++) {
        const double d = sn_input_of(experiment, SN_IN_OWN)[p];
        const double own = sn_weight_at(experiment, &memory->now, p, p).re;
        const double now = sn_row_size(experiment, &memory->now, p);
        const double late = sn_row_size(experiment, &memory->late, p);
        thresholds[p] = fabs(d - own) - fabs(own) + now + late;
        sure.threshold = fmax(sure.threshold, thresholds[p]);
        /* Most neurons bear the slowest rate so far, and need no search. */
        if (!(sure.rate * (1 - 1e-12) + late_size(experiment, p, late, sure.rate) <= d - now)) {
            sure.rate = fmin(sure.rate, rate_of(experiment, p, d - now, late));
        }
    }
    g_autofree double *inputs = g_new0(double, sn_plan_inputs(&experiment->plan) * nodes);
    for (size_t index = 0; index < memory->pixels.count; index++) {
        sn_write_pattern(experiment, index, inputs);
        add_pattern(experiment, inputs + sn_part_place(experiment, SN_IN_BIAS, 0), thresholds, &sure);
    }
    /* A margin that only rounding made positive proves nothing. */
    sure.margin = memory->noise_sd > 0 ? NAN : fabs(sure.margin) < 1e-12 ? 0 : sure.margin;
    sure.settling_time = sure.margin > 0 ? sure.settling_time : NAN;
    sure.rate = sure.rate > 0 ? sure.rate : NAN;
    return sure;
}

/* ((A + B) s + I)/d, where s is the signs of the input I, before any noise. */
static json_t *equilibrium(const sn_experiment *experiment, size_t index)
{
    const sn_complex_memory *memory = experiment->data;
    const size_t nodes = experiment->plan.nodes;
    g_autofree double *inputs = g_new0(double, sn_plan_inputs(&experiment->plan) * nodes);
    g_autofree double *state = g_new0(double, 2 * nodes);
    double *signs = inputs + SN_IN_EXTRA * nodes;
    sn_write_pattern(experiment, index, inputs);
    memcpy(state, inputs + sn_part_place(experiment, SN_IN_BIAS, 0), sn_state_length(experiment) * sizeof *state);
    for (size_t i = 0; i < 2 * nodes; i++) {
        signs[i] = (state[i] > 0) - (state[i] < 0);
    }
    sn_add_weighted(experiment, &memory->now, signs, state);
    sn_add_weighted(experiment, &memory->late, signs, state);
    for (size_t i = 0; i < 2 * nodes; i++) {
        state[i] /= sn_input_of(experiment, SN_IN_OWN)[i % nodes];
    }
    return json_pack("{so so}", "state", sn_json_numbers(state, nodes), "state_im",
                     sn_json_numbers(state + nodes, nodes));
}

void sn_complex_exact(const sn_experiment *experiment, json_t *exact)
{
    const sn_complex_memory *memory = experiment->data;
    const sn_guarantee sure = sn_complex_guarantee(experiment);
    const bool holds = sure.margin > 0;
    const bool in_step = experiment->plan.schedule->kind == SN_SYNC && !experiment->plan.n_pauses;
    json_t *equilibria = json_array();
    for (size_t index = 0; holds && index < memory->pixels.count; index++) {
        json_array_append_new(equilibria, equilibrium(experiment, index));
    }
    json_object_update_new(
        exact,
        json_pack("{sb so so so so so so sI so}", "input_condition", holds, "threshold", sn_json_number(sure.threshold),
                  "margin", sn_json_number(sure.margin), "settling_time", sn_json_number(sure.settling_time),
                  "settling_slot", sn_json_number(in_step ? ceil(sure.settling_time / memory->dt - 1e-9) : NAN), "rate",
                  sn_json_number(sure.rate), "dt_limit", sn_json_number(sn_complex_step_limit(experiment)), "tau_steps",
                  (json_int_t)sn_plan_most_lag(&experiment->plan), "equilibria", equilibria));
}
