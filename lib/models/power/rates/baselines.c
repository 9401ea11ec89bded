/* Central methods that know all the gains. Those that switch links on and off split each budget evenly. */
#include "math/random.h"
#include "models/power/rates/central.h"

static void switch_link(const sn_central *central, uint32_t link, bool on, double *power_w)
{
    for (size_t at = link; at < central->length; at += central->grid.units) {
        power_w[at] = on ? central->budget_w[link] / central->plan.width : 0;
    }
}

/* Adds what the others hear of a link that is on. */
static void add_interference(const sn_central *central, uint32_t link, double *field_w)
{
    const sn_grid *grid = &central->grid;
    const size_t first = sn_grid_first_link(grid, link);
    const uint32_t degree = sn_grid_degree(grid, link);
    const double power_w = central->budget_w[link] / central->plan.width;
    for (size_t c = 0; c < central->plan.width; c++) {
        const double *caused = central->gains.caused + c * grid->cells + sn_grid_chunk(grid, link).cell;
        for (uint32_t column = 0; column < degree; column++) {
            field_w[c * grid->units + sn_grid_sender(grid, first, column)] += caused[column * grid->step] * power_w;
        }
    }
}

/* A link's weighted rate on one carrier, if it is on. */
static double worth(const sn_central *central, uint32_t link, size_t carrier, double field_w)
{
    const double signal_w =
        central->own[carrier * central->grid.units + link] * central->budget_w[link] / central->plan.width;
    return central->weight[link] * sn_rate_of(&central->plan, signal_w, field_w);
}

/* What switching a link on would add to the goal. */
static double gain_from(const sn_central *central, uint32_t link, const double *power_w, const double *field_w)
{
    const sn_grid *grid = &central->grid;
    const size_t first = sn_grid_first_link(grid, link);
    const uint32_t degree = sn_grid_degree(grid, link);
    double gain = 0;
    for (size_t c = 0; c < central->plan.width; c++, field_w += grid->units) {
        const double *caused = central->gains.caused + c * grid->cells + sn_grid_chunk(grid, link).cell;
        gain += worth(central, link, c, field_w[link]);
        for (uint32_t column = 0; column < degree; column++) {
            const uint32_t other = sn_grid_sender(grid, first, column);
            if (power_w[other] > 0) {
                const double added_w = caused[column * grid->step] * central->budget_w[link] / central->plan.width;
                gain += worth(central, other, c, field_w[other] + added_w) - worth(central, other, c, field_w[other]);
            }
        }
    }
    return gain;
}

typedef struct candidate {
    double alone, snr;
    uint32_t link;
} candidate;

static int better_first(const void *first, const void *second)
{
    const candidate *a = first;
    const candidate *b = second;
    if (a->alone != b->alone) {
        return a->alone > b->alone ? -1 : 1;
    }
    if (a->snr != b->snr) {
        return a->snr > b->snr ? -1 : 1;
    }
    return a->link < b->link ? -1 : 1;
}

/* Takes the links in order of their worth alone, and switches on each that raises the goal. */
static void greedy(const sn_central *central, double *power_w)
{
    const uint32_t links = central->plan.nodes;
    g_autofree double *field_w = g_memdup2(central->noise_w, central->length * sizeof *field_w);
    g_autofree candidate *order = g_new(candidate, links);
    memset(power_w, 0, central->length * sizeof *power_w);
    for (uint32_t link = 0; link < links; link++) {
        order[link] = (candidate){.alone = gain_from(central, link, power_w, field_w),
                                  .snr = central->own[link] * central->budget_w[link] / field_w[link],
                                  .link = link};
    }
    qsort(order, links, sizeof *order, better_first);
    for (uint32_t place = 0; place < links; place++) {
        if (gain_from(central, order[place].link, power_w, field_w) > 0) {
            switch_link(central, order[place].link, true, power_w);
            add_interference(central, order[place].link, field_w);
        }
    }
}

/* Tries every set of links. Row k of `field_w` holds what the set's links from k on put at each receiver, so each set
 * adds one link to an earlier row, and nothing is ever taken out of a sum. */
static double best_on_off(const sn_central *central)
{
    const uint32_t links = central->plan.nodes;
    const size_t length = central->length;
    g_autofree double *field_w = g_new(double, (links + 1) * length);
    memcpy(field_w + links * length, central->noise_w, length * sizeof *field_w);
    double best = 0;
    for (uint32_t set = 1; set < 1U << links; set++) {
        const uint32_t lowest = (uint32_t)__builtin_ctz(set);
        const uint32_t next = (uint32_t)__builtin_ctz((set & (set - 1)) | 1U << links);
        double *now_w = memcpy(field_w + lowest * length, field_w + next * length, length * sizeof *field_w);
        add_interference(central, lowest, now_w);
        double total = 0;
        for (uint32_t left = set; left; left &= left - 1) {
            const uint32_t link = (uint32_t)__builtin_ctz(left);
            for (size_t c = 0; c < central->plan.width; c++) {
                total += worth(central, link, c, now_w[c * central->grid.units + link]);
            }
        }
        best = SN_MAX(best, total);
    }
    return best;
}

/* Turns WMMSE's powers into a schedule. */
static void round_to_on_off(const sn_central *central, double *power_w)
{
    for (uint32_t link = 0; link < central->plan.nodes; link++) {
        double total_w = 0;
        for (size_t at = link; at < central->length; at += central->grid.units) {
            total_w += power_w[at];
        }
        switch_link(central, link, total_w > central->budget_w[link] / 4, power_w);
    }
}

static void random_power(const sn_central *central, int32_t slot, double *power_w)
{
    sn_address address = {central->plan.seed, SN_STREAM_INPUT, (uint32_t)central->grid.trial[0],
                          .slot = (uint32_t)slot};
    sn_central_full_power(central, power_w);
    for (; address.node < central->plan.nodes; address.node++) {
        for (address.group = 0; address.group < central->plan.width; address.group++) {
            power_w[address.group * central->grid.units + address.node] *= sn_draw_uniform(address);
        }
    }
}

static void add_sample(sn_central *central, int32_t slot, double *power_w, double rates[SN_POLICIES])
{
    const sn_rate_goal *goal = central->experiment->data;
    sn_central_enter(central, slot);
    sn_central_wmmse(central, power_w);
    rates[SN_BY_WMMSE] += sn_central_rate(central, power_w);
    round_to_on_off(central, power_w);
    rates[SN_BY_FPLINQ] += sn_central_rate(central, power_w);
    greedy(central, power_w);
    rates[SN_BY_GREEDY] += sn_central_rate(central, power_w);
    random_power(central, slot, power_w);
    rates[SN_BY_RANDOM] += sn_central_rate(central, power_w);
    sn_central_full_power(central, power_w);
    rates[SN_BY_FULL_POWER] += sn_central_rate(central, power_w);
    if (goal->power.column[SN_RATE_COMPARED + SN_BY_BEST_ON_OFF] >= 0) {
        rates[SN_BY_BEST_ON_OFF] += best_on_off(central);
    }
}

/* The channel is gone through once, so late WMMSE's powers wait in a queue for their slots. */
static void add_samples(sn_central *central, double *power_w, double rates[SN_POLICIES])
{
    const sn_experiment *experiment = central->experiment;
    const sn_rate_goal *goal = experiment->data;
    GQueue waiting = G_QUEUE_INIT;
    for (uint32_t sample = 0, solved = 0; sample < goal->samples; sample++) {
        const int32_t slot = sn_sample_slot(experiment, sample);
        for (; solved < goal->samples && sn_sample_slot(experiment, solved) - (int32_t)goal->late_slots <= slot;
             solved++) {
            sn_central_enter(central, SN_MAX(sn_sample_slot(experiment, solved) - (int32_t)goal->late_slots, 0));
            sn_central_wmmse(central, power_w);
            g_queue_push_tail(&waiting, g_memdup2(power_w, central->length * sizeof *power_w));
        }
        add_sample(central, slot, power_w, rates);
        g_autofree double *late_w = g_queue_pop_head(&waiting);
        for (size_t at = 0; at < central->length; at++) { /* a link may have left since */
            late_w[at] = SN_MIN(late_w[at], central->budget_w[at % central->grid.units]);
        }
        rates[SN_BY_LATE_WMMSE] += sn_central_rate(central, late_w);
    }
    for (sn_policy policy = 0; policy < SN_POLICIES; policy++) {
        rates[policy] /= goal->samples;
    }
}

void sn_find_baselines(const sn_experiment *experiment, uint32_t trial, double rates[SN_POLICIES])
{
    g_autoptr(sn_central) central = sn_central_new(experiment, trial, true);
    g_autofree double *power_w = g_new0(double, central->length);
    memset(rates, 0, SN_POLICIES * sizeof *rates);
    if (experiment->plan.varying) {
        add_samples(central, power_w, rates);
    } else {
        add_sample(central, (int32_t)experiment->plan.slots, power_w, rates);
    }
}
