/* Structured patterns, random ones, and changes to them. Local search alone seldom finds what structure does. */
#include "math/random.h"
#include "worst/pattern.h"

enum { LATEST = SN_MAX_DELAY, MOST_FIXED = 16, MOST_WAVES = 8 };

uint32_t sn_rng_below(sn_rng *rng, size_t count)
{
    const sn_address address = {
        .seed = rng->seed, .stream = SN_STREAM_DELAY, .trial = UINT32_MAX, .slot = rng->draws++};
    return sn_word_below(sn_draw(address).word[0], (uint32_t)count);
}

double sn_fate_weight(const sn_space *space, size_t fate)
{
    const sn_plan *plan = &space->experiment->plan;
    for (size_t i = 0; i < plan->n_terms && !plan->links->per_sender; i++) {
        if (!plan->terms[i]->instant && fate < plan->terms[i]->n_weights) {
            return plan->terms[i]->weights[fate];
        }
    }
    return 1;
}

/* The place-th of `count` numbers spread from 1 to `most`: the first half one by one, and the last `most` itself. */
static uint32_t spread(uint32_t place, uint32_t count, uint32_t most)
{
    return most <= count || place < count / 2 ? place + 1 : (uint32_t)((uint64_t)most * (place + 1) / count);
}

/* Fates begin .. end - 1 are all so much later than their least. */
static sn_pattern *fixed(const sn_space *space, size_t begin, size_t end, uint32_t extra)
{
    sn_pattern *pattern = sn_pattern_new(space, 1);
    for (size_t fate = begin; fate < end; fate++) {
        pattern->fates[fate] += (int32_t)extra;
    }
    return pattern;
}

static sn_pattern *by_sign(const sn_space *space, double sign, uint32_t extra)
{
    sn_pattern *pattern = sn_pattern_new(space, 1);
    for (size_t fate = 0; fate < space->first[SN_REPORT_FATES]; fate++) {
        pattern->fates[fate] += sign * sn_fate_weight(space, fate) > 0 ? (int32_t)extra : 0;
    }
    return pattern;
}

/* One slot in each cycle gets through, early or late. */
static sn_pattern *lossy(const sn_space *space, size_t begin, uint32_t lost, int32_t delay)
{
    sn_pattern *pattern = sn_pattern_new(space, SN_MIN(lost + 1, space->longest));
    sn_pattern_fill(pattern, 0, 1, 0, space->count, delay);
    sn_pattern_fill(pattern, 1, pattern->length, 0, begin, delay);
    sn_pattern_fill(pattern, 1, pattern->length, begin, space->count, SN_LOST);
    return pattern;
}

/* Everything is as early as it can be in one slot of each cycle, and as late as it can be in the others. */
static sn_pattern *wave(const sn_space *space, uint32_t late)
{
    sn_pattern *pattern = sn_pattern_new(space, SN_MIN(late + 1, space->longest));
    sn_pattern_fill(pattern, 1, pattern->length, 0, space->first[SN_FIRING_FATES], LATEST);
    return pattern;
}

/* Whether the index falls among the next `count` seeds. If not, it moves past them. */
static bool is_among(uint32_t *index, uint32_t count)
{
    const bool among = *index < count;
    *index -= among ? 0 : count;
    return among;
}

static sn_pattern *unconfined_seed(const sn_space *space, uint32_t index)
{
    const size_t reports = space->first[SN_REPORT_FATES];
    const size_t firings = space->first[SN_FIRING_FATES];
    uint32_t range = 0;
    bool has_signs = false;
    for (size_t fate = 0; fate < firings; fate++) {
        range = SN_MAX(range, (uint32_t)(space->bounds[fate].most - space->bounds[fate].least));
        has_signs |= fate < reports && sn_fate_weight(space, fate) < 0;
    }
    const uint32_t steps = SN_MIN(range, MOST_FIXED);
    const bool both = space->varies[SN_MESSAGE_FATES] && space->varies[SN_REPORT_FATES];
    const bool loses = space->loses[SN_MESSAGE_FATES] || space->loses[SN_REPORT_FATES];
    if (is_among(&index, 1)) {
        return sn_pattern_new(space, 1);
    }
    if (is_among(&index, steps)) {
        return fixed(space, 0, firings, spread(index, steps, range));
    }
    if (is_among(&index, has_signs ? 2 * steps : 0)) {
        return by_sign(space, index % 2 ? -1 : 1, spread(index / 2, steps, range));
    }
    if (is_among(&index, both ? 2 * steps : 0)) {
        return fixed(space, index % 2 ? reports : 0, index % 2 ? firings : reports, spread(index / 2, steps, range));
    }
    if (is_among(&index, loses ? 2 : 0)) {
        return lossy(space, 0, space->most_losses, index ? 0 : LATEST);
    }
    if (is_among(&index, space->loses[SN_FIRING_FATES] ? 2 : 0)) {
        return lossy(space, firings, space->most_idle, index ? 0 : LATEST);
    }
    const uint32_t waves = SN_MIN(2 * range, MOST_WAVES);
    return is_among(&index, waves) ? wave(space, spread(index, waves, 2 * range)) : NULL;
}

sn_pattern *sn_seed_pattern(const sn_space *space, uint32_t index)
{
    sn_pattern *pattern = unconfined_seed(space, index);
    return pattern ? sn_pattern_confine(space, pattern) : NULL;
}

sn_pattern *sn_switched_pattern(const sn_space *space, const sn_pattern *cycle, uint32_t length, uint32_t index)
{
    enum { MOST_NODES = 8 };
    const uint32_t nodes = SN_MIN(space->experiment->plan.nodes, MOST_NODES);
    const uint32_t back = 1 + index / (2 * nodes);
    if (back > length / 2) {
        return NULL;
    }
    sn_pattern *pattern = sn_pattern_cut(cycle, length);
    pattern->repeats = false;
    for (size_t fate = 0; fate < space->count; fate++) {
        const sn_fate_bounds *bounds = &space->bounds[fate];
        const bool chosen = (bounds->to == SN_ALL_NODES ? bounds->from : bounds->to) == (int32_t)(index / 2 % nodes);
        if (chosen == index % 2) {
            sn_pattern_fill(pattern, length - back, length, fate, fate + 1, 0);
        }
    }
    return sn_pattern_confine(space, pattern);
}

double sn_patterns_per_slot(const sn_space *space)
{
    double count = 1;
    for (const sn_fate_bounds *bounds = space->bounds; bounds < space->bounds + space->count; bounds++) {
        count *= 1 + bounds->most - bounds->least + (bounds->most_lost > 0);
    }
    return count;
}

bool sn_next_pattern(const sn_space *space, sn_pattern *pattern)
{
    for (size_t i = 0; i < pattern->length * pattern->count; i++) {
        const sn_fate_bounds *bounds = &space->bounds[i % pattern->count];
        int32_t *fate = &pattern->fates[i];
        if (*fate != SN_LOST && (*fate < bounds->most || bounds->most_lost)) {
            *fate = *fate < bounds->most ? *fate + 1 : SN_LOST;
            return true;
        }
        *fate = bounds->least;
    }
    return false;
}

/* The extremes come most often. */
static int32_t random_fate(const sn_fate_bounds *bounds, sn_rng *rng)
{
    switch (sn_rng_below(rng, bounds->most_lost ? 5 : 3)) {
    case 0:
        return 0;
    case 1:
        return LATEST;
    case 2:
        return bounds->least + (int32_t)sn_rng_below(rng, (size_t)(bounds->most - bounds->least) + 1);
    default:
        return SN_LOST;
    }
}

sn_pattern *sn_random_pattern(const sn_space *space, uint32_t length, bool repeats, sn_rng *rng)
{
    sn_pattern *pattern = sn_pattern_new(space, SN_MIN(length, space->longest));
    pattern->repeats = repeats || pattern->length == 1;
    const uint32_t span = 1 + sn_rng_below(rng, 3); /* the slots that each draw lasts */
    for (uint32_t slot = 0; slot < pattern->length; slot += span) {
        for (size_t fate = 0; fate < space->count; fate++) {
            sn_pattern_fill(pattern, slot, SN_MIN(slot + span, pattern->length), fate, fate + 1,
                            random_fate(&space->bounds[fate], rng));
        }
    }
    return sn_pattern_confine(space, pattern);
}

typedef enum group { ONE, INTO, OUT_OF, NOT_INTO, SAME_SIGN, ALL, GROUPS } group;

static bool is_in_group(const sn_space *space, group chosen, size_t example, size_t fate)
{
    const sn_fate_bounds *a = &space->bounds[example];
    const sn_fate_bounds *b = &space->bounds[fate];
    const bool same_node = a->to == SN_ALL_NODES ? a->from == b->from : a->to == b->to;
    switch (chosen) {
    case ONE:
        return fate == example;
    case INTO:
        return same_node;
    case OUT_OF:
        return a->from == b->from;
    case NOT_INTO:
        return !same_node;
    case SAME_SIGN:
        return (sn_fate_weight(space, example) > 0) == (sn_fate_weight(space, fate) > 0);
    default:
        return true;
    }
}

static void change_block(const sn_space *space, sn_pattern *pattern, sn_rng *rng)
{
    size_t kind = sn_rng_below(rng, SN_FATE_KINDS);
    while (!space->varies[kind]) {
        kind = sn_rng_below(rng, SN_FATE_KINDS);
    }
    const size_t begin = space->first[kind];
    const size_t count = space->first[kind + 1] - begin;
    size_t example = begin + sn_rng_below(rng, count);
    while (space->bounds[example].from == space->bounds[example].to) {
        example = begin + sn_rng_below(rng, count);
    }
    const group chosen = sn_rng_below(rng, 3) ? sn_rng_below(rng, GROUPS) : ONE;
    const int32_t value = random_fate(&space->bounds[example], rng);
    const uint32_t from = sn_rng_below(rng, pattern->length);
    const uint32_t spans[] = {1, 1 + sn_rng_below(rng, space->oldest + 1), 1 + sn_rng_below(rng, pattern->length),
                              pattern->length};
    const uint32_t to =
        from + SN_MIN(spans[sn_rng_below(rng, SN_COUNT(spans))], pattern->length - (pattern->repeats ? 0 : from));
    for (size_t fate = begin; fate < begin + count; fate++) {
        if (is_in_group(space, chosen, example, fate)) {
            sn_pattern_fill(pattern, from, to, fate, fate + 1, value);
        }
    }
}

sn_pattern *sn_mutated_pattern(const sn_space *space, const sn_pattern *pattern, sn_rng *rng)
{
    uint32_t length = pattern->length;
    if (pattern->repeats && sn_rng_below(rng, 4) == 0) {
        const uint32_t lengths[] = {length + 1, length - 1, 2 * length, 1 + sn_rng_below(rng, 2 * space->oldest + 4)};
        length = lengths[sn_rng_below(rng, SN_COUNT(lengths))];
        length = CLAMP(length, 1, SN_MIN(8 * space->oldest + 8, space->longest));
    }
    sn_pattern *changed = sn_pattern_cut(pattern, length);
    do {
        change_block(space, changed, rng);
    } while (sn_rng_below(rng, 3) == 0);
    return sn_pattern_confine(space, changed);
}
