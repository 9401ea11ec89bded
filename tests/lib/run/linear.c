/* Verdicts on random linear dynamics, against each trial's growth factor from its own product of matrices. */
#include "support/command.h"
#include "support/in_memory.h"

enum { NODES = 4, SLOTS = 1000, TRIALS = 8, BASE = 1024 };

/* tanh(SLOPE x) is linear for every state short of overflow. */
#define SLOPE 1e-120

/* x_i <- (1 - gain) x_i + gain (offset_i + sum of weight_ij x_j), each x_j as it was when its message was sent. */
typedef struct problem {
    bool mobiles;
    int nodes, seed;
    double weight[NODES][NODES], offset[NODES], start[NODES], gain;
    char links[100];
    int sent[TRIALS][SLOTS][NODES][NODES];
} problem;

static void append_list(GString *text, const char *before, const double *values, int count, double factor)
{
    g_string_append(text, before);
    for (int i = 0; i < count; i++) {
        g_string_append_printf(text, "%s%.17g", i ? ", " : "[", values[i] * factor);
    }
    g_string_append_c(text, ']');
}

static sn_experiment *make(const problem *p, double scale)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "{seed: %d, slots: %d, links: %s, ", p->seed, SLOTS, p->links);
    if (p->mobiles) {
        g_string_append_printf(text, "model: power-control, rule: {beta: %.17g}, network: {target_sir: 1, gains: [",
                               p->gain);
    } else {
        g_string_append_printf(
            text, "model: sir-network, rule: {name: chopfield, dt: %.17g, sigma2: %.17g}, network: {weights: [",
            p->gain, 2 * SLOPE / scale);
    }
    for (int i = 0; i < p->nodes; i++) {
        double row[NODES];
        memcpy(row, p->weight[i], sizeof row);
        row[i] = p->mobiles;
        append_list(text, i ? ", " : "", row, p->nodes, p->mobiles ? 1 : scale / SLOPE);
    }
    append_list(text, p->mobiles ? "], noise_w: " : "], bias: ", p->offset, p->nodes, scale);
    append_list(text, p->mobiles ? "}, start: {power_w: " : "}, start: {state: ", p->start, p->nodes, scale);
    return sn_test_experiment(g_string_append(text, "}}")->str);
}

static void read_digits(void *context, const sn_frame *frame)
{
    problem *p = context;
    for (uint32_t trial = 0; frame->slot < SLOTS && trial < TRIALS; trial++) {
        for (int i = 0; i < p->nodes; i++) {
            uint64_t digits = (uint64_t)sn_frame_at(frame, frame->seen, 0, (uint32_t)i, trial);
            for (int j = 0; j < p->nodes; j++, digits /= BASE) {
                p->sent[trial][frame->slot][i][j] = (int)(digits % BASE) - 1;
            }
        }
    }
}

/* Over the same links, nodes that count the slots show when each value was sent, as one digit of the field. */
static void find_sending_slots(problem *p)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "{seed: %d, slots: %d, links: %s, model: power-control, rule: {formula: p + 1}, "
                    "start: {power_w: 1}, network: {target_sir: 1, noise_w: 0.5, gains: [",
                    p->seed, SLOTS, p->links);
    const double digits[NODES] = {1, BASE, BASE * BASE, BASE * BASE * BASE};
    for (int i = 0; i < p->nodes; i++) {
        append_list(text, i ? ", " : "", digits, p->nodes, 1);
    }
    g_autoptr(sn_experiment) counting = sn_test_experiment(g_string_append(text, "]}}")->str);
    sn_test_frames(counting, 0, TRIALS, read_digits, p);
}

static void draw(problem *p, bool mobiles, int seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
    *p = (problem){.mobiles = mobiles, .seed = seed, .nodes = g_rand_int_range(random, 2, NODES + 1)};
    const double coupling = g_rand_double_range(random, 0.3, mobiles ? 1.5 : 3) / (p->nodes - 1);
    const double offset = mobiles || g_rand_boolean(random);
    const double start = pow(10, g_rand_double_range(random, -3, 3));
    p->gain = g_rand_double_range(random, 0.05, mobiles ? 1.2 : 2.1);
    for (int i = 0; i < p->nodes; i++) {
        for (int j = 0; j < p->nodes; j++) {
            p->weight[i][j] =
                i == j ? 0 : coupling * g_rand_double_range(random, mobiles ? 0.3 : -1, mobiles ? 1.7 : 1);
        }
        p->offset[i] = offset * g_rand_double_range(random, mobiles ? 0.1 : -1, 1);
        p->start[i] = start * g_rand_double_range(random, mobiles ? 0.1 : -1, 1);
    }
    const int delay = g_rand_boolean(random) ? 0 : g_rand_int_range(random, 1, 7);
    const int least = g_rand_boolean(random) ? delay : 0;
    g_snprintf(p->links, sizeof p->links, "{delay: {uniform: [%d, %d]}, loss: %.2f}", least, delay,
               g_rand_boolean(random) ? 0 : g_rand_double_range(random, 0.05, 0.7));
    find_sending_slots(p);
}

static void step(const problem *p, int trial, int slot, double forcing, double x[][NODES])
{
    for (int i = 0; i < p->nodes; i++) {
        double field = forcing * p->offset[i];
        for (int j = 0; j < p->nodes; j++) {
            field += i == j ? 0 : p->weight[i][j] * x[p->sent[trial][slot][i][j]][j];
        }
        x[slot + 1][i] = (1 - p->gain) * x[slot][i] + p->gain * field;
    }
}

/* The product of the slots' matrices, a column at a time: its growth in a slot, from the middle to slot `end`. */
static double growth_factor(const problem *p, int trial, int end)
{
    double sizes[2] = {0};
    for (int column = 0; column < p->nodes; column++) {
        double x[SLOTS + 1][NODES] = {0};
        x[0][column] = 1;
        for (int slot = 0; slot < end; slot++) {
            step(p, trial, slot, 0, x);
        }
        for (int back = 0; back < SN_MIN(8, end / 2); back++) {
            for (int i = 0; i < p->nodes; i++) {
                sizes[0] += fabs(x[end / 2 - back][i]);
                sizes[1] += fabs(x[end - back][i]);
            }
        }
    }
    const int slots = end - end / 2;
    return sizes[1] == 0 ? 0 : pow(sizes[1] / sizes[0], 1.0 / slots);
}

/* False if a power would have been clipped at 0. Otherwise the states must be the trial's, or the oracle is wrong. */
static bool is_linear(const problem *p, int trial, const sn_result *result)
{
    double x[SLOTS + 1][NODES];
    double size = 0;
    memcpy(x[0], p->start, sizeof p->start);
    for (int slot = 0; slot < result->slots; slot++) {
        step(p, trial, slot, 1, x);
        for (int i = 0; i < p->nodes; i++) {
            size = fmax(size, fabs(x[slot + 1][i]));
            if (p->mobiles && x[slot + 1][i] <= 0) {
                return false;
            }
        }
    }
    sn_assert_near(sn_result_state(result)[0], x[result->slots][0], 1e-6 * size);
    return true;
}

static void check(bool mobiles, int problems)
{
    g_autofree problem *p = g_new(problem, 1);
    int shrinking = 0;
    int growing = 0;
    int diverging = 0;
    for (int seed = 1; seed <= problems; seed++) {
        draw(p, mobiles, seed);
        g_autoptr(sn_experiment) experiment = make(p, 1);
        g_autoptr(sn_experiment) small = make(p, 1e-12);
        g_autoptr(sn_experiment) large = make(p, 1e12);
        g_autofree unsigned char *results = sn_test_results(experiment, 0, TRIALS, 1);
        g_autofree unsigned char *small_results = sn_test_results(small, 0, TRIALS, 1);
        g_autofree unsigned char *large_results = sn_test_results(large, 0, TRIALS, 1);
        for (int trial = 0; trial < (experiment->random ? TRIALS : 1); trial++) {
            const size_t at = (size_t)trial * sn_result_bytes(experiment);
            const sn_result *result = (sn_result *)(results + at);
            const sn_outcome outcome = result->outcome;
            cr_expect(((sn_result *)(small_results + at))->outcome == outcome &&
                          ((sn_result *)(large_results + at))->outcome == outcome,
                      "seed %d, trial %d: scaling changes %s", seed, trial, sn_outcome_names[outcome]);
            if (!is_linear(p, trial, result)) {
                continue;
            }
            const double factor = growth_factor(p, trial, outcome == SN_DIVERGING ? result->slots : SLOTS);
            const bool wrong = factor < 0.99   ? outcome != SN_SETTLED && outcome != SN_NOT_SETTLED
                               : factor > 1.01 ? outcome != SN_DIVERGING && outcome != SN_NOT_SETTLED
                                               : false;
            cr_expect(!wrong, "seed %d, trial %d: %s at a factor of %g", seed, trial, sn_outcome_names[outcome],
                      factor);
            if (!experiment->random && result->slots > 200 && !isnan(result->growth_per_slot)) {
                cr_expect(fabs(result->growth_per_slot / factor - 1) < 0.01, "seed %d: growth %g, not %g", seed,
                          result->growth_per_slot, factor);
            }
            shrinking += factor < 0.99;
            growing += factor > 1.01;
            diverging += factor > 1.01 && outcome == SN_DIVERGING;
        }
    }
    cr_assert(shrinking > problems / 2 && growing > problems / 4, "%d shrink and %d grow", shrinking, growing);
    cr_assert_gt(diverging, 0.97 * growing);
}

Test(linear_verdicts, mobiles_follow_their_growth_factor_at_every_scale, .timeout = 120)
{
    check(true, 300);
}

Test(linear_verdicts, neurons_follow_their_growth_factor_at_every_scale, .timeout = 120)
{
    check(false, 300);
}
