/* Shrinks a witness: coarse changes first, so that a small budget still does the most good. */
#include "worst/pattern.h"

typedef struct shrinking {
    const sn_space *space;
    sn_pattern *pattern;
    double size;
    sn_pattern_test *keeps;
    void *context;
    sn_budget *budget;
} shrinking;

/* Rows count most, then slots, then delays. A split by sign takes one sentence, however many rows it has. */
static double size_of(const sn_space *space, const sn_pattern *pattern)
{
    const size_t count = pattern->length * pattern->count;
    double delays = 0;
    for (size_t i = 0; i < count; i++) {
        delays += pattern->fates[i] == SN_LOST ? space->oldest + 1.0 : pattern->fates[i];
    }
    const size_t rows = sn_witness_rows(space, pattern);
    return (double)(sn_splits_by_sign(space, pattern, (int32_t[2]){0}) ? SN_MIN(rows, 2) : rows) +
           0.5 * pattern->length + 0.25 * delays / ((double)count + 1) / (space->oldest + 1);
}

/* Takes the candidate. */
static void try(shrinking *self, sn_pattern *candidate)
{
    sn_pattern_confine(self->space, candidate);
    sn_spend(self->budget, 16.0 * candidate->length * (double)(candidate->count + 8));
    const double size = size_of(self->space, candidate);
    if (size < self->size && self->keeps(self->context, candidate)) {
        sn_pattern_replace(&self->pattern, g_steal_pointer(&candidate));
        self->size = size;
    }
    g_free(candidate);
}

static void shorten(shrinking *self)
{
    for (uint32_t length = 1; length < self->pattern->length && sn_can_spend(self->budget); length += 1 + length / 16) {
        try(self, sn_pattern_cut(self->pattern, length));
    }
}

static void cap_delays(shrinking *self)
{
    for (int32_t cap = 0; cap <= (int32_t)self->space->oldest && sn_can_spend(self->budget); cap += 1 + cap / 8) {
        sn_pattern *candidate = sn_pattern_copy(self->pattern);
        for (size_t i = 0; i < candidate->length * candidate->count; i++) {
            candidate->fates[i] = candidate->fates[i] == SN_LOST ? cap : SN_MIN(candidate->fates[i], cap);
        }
        try(self, candidate);
    }
}

/* Makes a block as early as it can be, as late, or as it was just before. */
static void flatten(shrinking *self, uint32_t from, uint32_t to, size_t begin, size_t end)
{
    for (int way = 0; way < 3 && sn_can_spend(self->budget); way++) {
        sn_pattern *candidate = sn_pattern_copy(self->pattern);
        const int32_t *before = sn_fates_in(self->pattern, from ? from - 1 : 0);
        for (size_t fate = begin; fate < end; fate++) {
            const int32_t values[] = {0, SN_MAX_DELAY, before[fate]};
            sn_pattern_fill(candidate, from, to, fate, fate + 1, values[way]);
        }
        try(self, candidate);
    }
}

/* Tiles each kind of fate with blocks of so many slots and fates. */
static void flatten_all(shrinking *self, uint32_t slots, size_t fates)
{
    const sn_space *space = self->space;
    const uint32_t length = self->pattern->length;
    for (size_t kind = 0; kind < SN_FATE_KINDS; kind++) {
        const size_t last = space->varies[kind] ? space->first[kind + 1] : 0;
        for (size_t begin = space->first[kind]; begin < last; begin += fates) {
            for (uint32_t from = 0; from < length && sn_can_spend(self->budget); from += slots) {
                flatten(self, from, SN_MIN(from + slots, length), begin, SN_MIN(begin + fates, last));
            }
        }
    }
}

void sn_shrink(const sn_space *space, sn_pattern **pattern, sn_pattern_test *keeps, void *context, sn_budget *budget)
{
    shrinking self = {space, *pattern, size_of(space, *pattern), keeps, context, budget};
    const size_t groups[] = {space->count + 1, space->experiment->plan.nodes, 1};
    for (double before = INFINITY; self.size < before && sn_can_spend(budget);) {
        before = self.size;
        shorten(&self);
        cap_delays(&self);
        for (size_t i = 0; i < SN_COUNT(groups); i++) {
            flatten_all(&self, self.pattern->length, groups[i]);
        }
        for (size_t i = 0; i < SN_COUNT(groups); i++) {
            for (uint32_t slots = self.pattern->length; slots > 1;) {
                slots = (slots + 1) / 2;
                flatten_all(&self, slots, groups[i]);
            }
            shorten(&self);
        }
    }
    *pattern = self.pattern;
}
