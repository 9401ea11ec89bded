#include "channel/stack_part.h"

#include "channel/drop.h"

#include <stdlib.h>
#include <string.h>

#define MOST_GAINS ((uint64_t)1 << 31)

/* The block, and its part so far. With no arrays in `part`, only the lengths are counted. */
typedef struct cutter {
    uint32_t first, count;
    sn_channel *part;
    const double *whole;
    size_t end;   /* of the last run, among the whole's gains */
    bool *listen; /* [site]: on the uplink, it serves one of the block's mobiles */
} cutter;

static void keep(cutter *self, const double *gains, size_t count)
{
    sn_channel *part = self->part;
    const size_t begin = (size_t)(gains - self->whole);
    const bool is_new_run = !part->n_gain_runs || begin > self->end;
    part->n_gain_runs += is_new_run ? 2 : 0;
    if (part->gains) {
        part->gain_runs[part->n_gain_runs - 2] += begin - self->end;
        part->gain_runs[part->n_gain_runs - 1] += count;
        memcpy(part->gains + part->n_gains, gains, count * sizeof *gains);
    }
    part->n_gains += count;
    self->end = begin + count;
}

/* A block reads the gains into its own receivers. It also works out every mobile's site, and comes to the same one if
 * it has the gain to that site and some of the others are 0. */
static void cut_matrix(cutter *self, const sn_drop *drop)
{
    const sn_channel *channel = drop->channel;
    memset(self->listen, false, channel->sites);
    for (uint32_t mobile = self->first; mobile < self->first + self->count; mobile++) {
        self->listen[drop->mobiles[mobile].site] = true;
    }
    for (uint32_t mobile = 0; mobile < drop->count; mobile++) {
        const double *row = sn_drop_row(drop, mobile);
        if (!channel->downlink) {
            for (uint32_t site = 0; site < channel->sites; site++) {
                if (self->listen[site] || site == drop->mobiles[mobile].site) {
                    keep(self, row + site, 1);
                }
            }
        } else if (mobile - self->first < self->count) {
            keep(self, row, channel->sites);
        } else if (!channel->paired) {
            keep(self, row + drop->mobiles[mobile].site, 1);
        }
    }
}

static void cut_stack(cutter *self, const sn_drop *drop)
{
    const sn_channel *whole = drop->channel;
    const size_t drops = whole->n_gains / ((size_t)drop->count * whole->sites * whole->steps);
    self->part->n_gains = self->part->n_gain_runs = self->end = 0;
    for (uint32_t trial = 0; trial < drops; trial++) {
        sn_drop_begin(drop, trial);
        cut_matrix(self, drop);
        for (uint32_t step = 1; step < whole->steps; step++) {
            sn_drop_step(drop);
            cut_matrix(self, drop);
        }
    }
}

/* Returns false if the whole is to be sent. */
static bool cut(cutter *self, const sn_drop *drop)
{
    sn_channel *part = self->part;
    part->gains = NULL;
    cut_stack(self, drop);
    if (part->n_gains + part->n_gain_runs / 4 > drop->channel->n_gains / 4 * 3) { /* a run takes about 3 bytes */
        return false;
    }
    part->gains = malloc((part->n_gains + 1) * sizeof *part->gains);
    part->gain_runs = calloc(part->n_gain_runs + 1, sizeof *part->gain_runs);
    if (!part->gains || !part->gain_runs) {
        free(part->gains);
        free(part->gain_runs);
        return false;
    }
    cut_stack(self, drop);
    part->all_gains = drop->channel->n_gains;
    return true;
}

void sn_stack_part(const sn_channel *whole, uint32_t mobiles, uint32_t first, uint32_t count, sn_channel *part)
{
    *part = *whole;
    if (whole->layout != SN_GIVEN) {
        return;
    }
    void *memory = malloc(sn_drop_bytes(whole, mobiles));
    cutter self = {.first = first, .count = count, .part = part, .whole = whole->gains, .listen = malloc(whole->sites)};
    if (memory && self.listen) {
        const sn_drop drop = sn_drop_view(whole, mobiles, 0, memory);
        if (!cut(&self, &drop)) {
            *part = *whole;
        }
    }
    free(self.listen);
    free(memory);
}

void sn_stack_part_clear(sn_channel *part)
{
    if (part->all_gains) {
        free(part->gains);
        free(part->gain_runs);
    }
}

static bool runs_hold(const sn_channel *part)
{
    uint64_t end = 0;
    uint64_t kept = 0;
    for (size_t i = 0; i < part->n_gain_runs; i++) {
        end += SN_MIN(part->gain_runs[i], MOST_GAINS + 1);
        kept += i % 2 ? part->gain_runs[i] : 0;
    }
    return part->n_gain_runs % 2 == 0 && kept && kept == part->n_gains && end <= part->all_gains &&
           part->all_gains <= MOST_GAINS;
}

sn_status sn_stack_spread(sn_channel *part, sn_error *err)
{
    if (!part->all_gains) {
        return SN_OK;
    }
    if (!runs_hold(part)) {
        return sn_fail(err, SN_FAILED, "the plan's gains do not fit their stack");
    }
    double *gains = calloc(part->all_gains, sizeof *gains); /* pages that stay 0 take no memory */
    if (!gains) {
        return sn_fail(err, SN_FAILED, "out of memory for a stack of %.0f MB", (double)part->all_gains * 8e-6);
    }
    for (size_t i = 0, from = 0, to = 0; i < part->n_gain_runs; i += 2) {
        to += part->gain_runs[i];
        memcpy(gains + to, part->gains + from, part->gain_runs[i + 1] * sizeof *gains);
        to += part->gain_runs[i + 1];
        from += part->gain_runs[i + 1];
    }
    free(part->gains);
    part->gains = gains;
    part->n_gains = part->all_gains;
    part->all_gains = 0;
    return SN_OK;
}
