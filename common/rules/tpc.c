/* 3GPP uplink power control (TS 36.213, 38.213): an open loop on the path loss, and a correction f from TPC commands.
 */
#include "rules/tpc.h"

#include "rules/block.h"

enum { P0_DBM, ALPHA, RESOURCE_BLOCKS, DELAY, BIT_ERROR, SUBCARRIER_KHZ, PARAMETERS };
enum { POWER, CORRECTION_DB, QUEUE, STATES };

/* Commands under way are the digits of one whole number: 0 for none, or else the command plus 1. */
enum { DIGIT_BITS = 3, MOST_DELAY = 16 };

static bool accepts(const sn_rule_plan *plan)
{
    bool holds = plan->n_parameters == PARAMETERS && plan->n_data >= SN_TPC_COMMANDS && plan->parameters[DELAY] >= 0 &&
                 plan->parameters[DELAY] <= MOST_DELAY;
    for (size_t i = 0; i < plan->n_data; i++) {
        holds &= plan->data[i] >= 0 && (plan->data[i] <= 3 || i == SN_TPC_HIGH_W);
    }
    return holds;
}

SN_INLINE sn_vec low_w(const sn_block *block, size_t u)
{
    const sn_vec least_w = sn_max(sn_input_at(block, SN_IN_LOW, u), sn_splat(block->plan->rule->data[SN_TPC_LOW_W]));
    return sn_min(least_w, sn_input_at(block, SN_IN_HIGH, u));
}

SN_INLINE sn_vec high_w(const sn_block *block, size_t u)
{
    return sn_min(sn_input_at(block, SN_IN_HIGH, u), sn_splat(block->plan->rule->data[SN_TPC_HIGH_W]));
}

/* The path loss is the present one under any report delay: a mobile measures it on its cell's reference signal. */
static void set_powers(const sn_block *block)
{
    const double *parameters = block->parameters;
    const double base_dbw =
        parameters[P0_DBM] - 30 + sn_to_db(parameters[SUBCARRIER_KHZ] / SN_TPC_BASE_KHZ * parameters[RESOURCE_BLOCKS]);
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        const sn_vec power_w = sn_vfrom_db(base_dbw + parameters[ALPHA] * sn_input_at(block, SN_IN_PATH_LOSS_DB, u) +
                                           sn_load(block->next + CORRECTION_DB * block->stride + u));
        sn_put(block->next + u, sn_clamp(power_w, low_w(block, u), high_w(block, u)));
    }
}

SN_INLINE sn_vec one_if(sn_mask mask)
{
    return sn_select(mask, sn_splat(1), sn_splat(0));
}

SN_INLINE sn_vec whole_part(sn_vec value)
{
    const sn_vec nearest = (value + 0x1p52) - 0x1p52;
    return nearest - one_if(nearest > value);
}

SN_INLINE sn_vec garble(sn_vec command, sn_mask high_flips, sn_mask low_flips)
{
    const sn_mask high = command >= 2.0;
    const sn_mask low = command - 2.0 * one_if(high) > 0.0;
    return 2.0 * one_if(high ^ high_flips) + one_if(low ^ low_flips);
}

SN_INLINE void obey(const sn_block *block, size_t u, sn_vec digit, bool accumulates)
{
    const sn_vec before_db = sn_load(block->state + CORRECTION_DB * block->stride + u);
    const sn_vec power_w = sn_load(block->state + u);
    sn_vec after_db;
    if (accumulates) { /* -1, 0, 1, 3; a limit a rounding error away counts as reached */
        const sn_vec step_db = digit - 2.0 + one_if(digit == 4.0);
        const sn_mask stuck = ((step_db > 0.0) & (power_w * (1 + 1e-12) >= high_w(block, u))) |
                              ((step_db < 0.0) & (power_w * (1 - 1e-12) <= low_w(block, u)));
        after_db = sn_select(stuck, before_db, before_db + step_db);
    } else { /* -4, -1, 1, 4 */
        after_db = 3.0 * digit - 7.0 - one_if(digit >= 3.0);
    }
    sn_put(block->next + CORRECTION_DB * block->stride + u, sn_select(digit > 0.0, after_db, before_db));
}

/* Short loops, whose turns the processor can overlap. Each leaves its result where the next powers will go. */
static void close_loop(const sn_block *shared)
{
    const sn_block copy = *shared; /* which the stores cannot alias */
    const sn_block *block = &copy;
    const sn_rule_plan *plan = block->plan->rule;
    const bool listed = plan->n_data > SN_TPC_COMMANDS;
    const bool sends = !listed || (size_t)block->slot + SN_TPC_COMMANDS < plan->n_data;
    const double dead_zone = sn_from_db(SN_TPC_DEAD_ZONE_DB);
    const double far = sn_from_db(3);
    const double last_place = ldexp(1, DIGIT_BITS * (int)block->parameters[DELAY]);
    const double bit_error = block->parameters[BIT_ERROR];
    const sn_vkey key = sn_vkey_of(block->plan->seed);
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        sn_put(block->next + u, sn_needed_w(block, u) / sn_load(block->state + u));
    }
    sn_vdraws draws = {0};
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        const int half = u % SN_INTS != 0;
        const sn_vec r = sn_load(block->next + u);
        sn_vec command = listed ? sn_splat(sends ? plan->data[block->slot + SN_TPC_COMMANDS] : 0)
                                : one_if(r * dead_zone >= 1.0) + one_if(r > dead_zone) + one_if(r > far);
        if (bit_error > 0) {
            draws = half ? draws : sn_rule_draws(block, &key, u, 0);
            command = garble(command, sn_vuniform(draws.word[0], half) < bit_error,
                             sn_vuniform(draws.word[1], half) < bit_error);
        }
        const sn_vec queue = sn_load(block->state + QUEUE * block->stride + u) + (command + 1.0) * (sends * last_place);
        const sn_vec waiting = whole_part(queue * (1.0 / (1 << DIGIT_BITS)));
        sn_put(block->next + QUEUE * block->stride + u, waiting);
        sn_put(block->next + u, queue - waiting * (double)(1 << DIGIT_BITS));
    }
    const bool accumulates = plan->data[SN_TPC_MODE] == SN_TPC_ACCUMULATE;
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        obey(block, u, sn_load(block->next + u), accumulates);
    }
}

static void step(const sn_block *block)
{
    if (block->plan->rule->data[SN_TPC_MODE] == SN_TPC_OPEN) {
        memset(block->next + CORRECTION_DB * block->stride, 0, block->count * sizeof(double));
        memset(block->next + QUEUE * block->stride, 0, block->count * sizeof(double));
    } else {
        close_loop(block);
    }
    set_powers(block);
}

const sn_rule SN_SIMD(sn_rule_tpc) = {
    .model = "power-control",
    .name = "3gpp",
    .traits = SN_TRAIT_TPC,
    .summary = "P0 + 10 log10(2^mu blocks) + alpha PL + f dBm; mode open, or absolute or accumulate for TPC commands",
    .parameters = {{"p0_dbm", "the power wanted at the receiver in 180 kHz", -80, .low = -300, .high = 300},
                   {"alpha", "the share of the path loss that is made up", 1, .high = 1},
                   {"resource_blocks", "how many each mobile sends on", 1, .low = 1, .high = 100000},
                   {"tpc_delay", "updates between sending a command and obeying it", 0, .high = MOST_DELAY},
                   {"tpc_bit_error", "the chance that each of a command's two bits is flipped", 0, .high = 1},
                   {"subcarrier_khz", "the subcarrier spacing, which is 15 times 2^mu", SN_TPC_BASE_KHZ,
                    .low = SN_TPC_BASE_KHZ, .high = 960}},
    .own_states = STATES - 1,
    .accepts = accepts,
    .init = set_powers,
    .step = step,
};
