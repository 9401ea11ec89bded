/* Delivery: the hot loop of every study with loss or random delay. */
#include "engine/delivery.h"

#include <stdatomic.h>

/* Over a vector of units' columns. */
typedef struct totals {
    sn_ints unlinked, missing, overtaken, oldest;
    sn_words stamps; /* wraps round */
    sn_vec field[2];
} totals;

/* This slot's place in the rings of due messages. */
typedef struct ring_place {
    uint32_t entry, shift;
    size_t word;
    uint32_t entry_mask, entry_scale;
} ring_place;

/* Values that have come due. */
typedef struct arrivals {
    sn_flags newer[SN_BLOCK_COLUMNS];
    int32_t places[SN_BLOCK_COLUMNS][SN_INTS]; /* in the source's history; the rest read place 0, which stays cached */
} arrivals;

/* Counts the cells that no message comes to. */
SN_INLINE sn_flags find_missing(sn_ints stamp, sn_words loss, uint32_t last_lost_word, totals *sum)
{
    const sn_flags unlinked = sn_equal(stamp, sn_splat_ints(SN_NO_LINK));
    const sn_flags missing = unlinked | sn_at_most(loss, (sn_words){0} + last_lost_word);
    sum->unlinked = sn_count(sum->unlinked, unlinked);
    sum->missing = sn_count(sum->missing, missing);
    return missing;
}

SN_INLINE void keep_stamp(int32_t *to, sn_ints stamp, totals *sum)
{
    sn_put_ints(to, stamp);
    sum->stamps += (sn_words)stamp;
    sum->oldest = sn_min_ints(sum->oldest, stamp);
}

/* Keeps a column's new view, and adds it to the field if that is wanted. */
SN_INLINE void hold(const sn_delivery *p, double *held, const sn_vec view[2], size_t link, totals *sum, bool sums)
{
    for (int half = 0; half < 2; half++, held += SN_WIDTH) {
        sn_put(held, view[half]);
        if (sums) {
            sum->field[half] = sn_fma(sn_splat(p->box.weights[link]), view[half], sum->field[half]);
        }
    }
}

/* With equal delays, a message is usable as soon as its fate is drawn. */
SN_INLINE void accept_now(const sn_delivery *p, const sn_columns *at, totals *sum, sn_senders senders, bool sums)
{
    const size_t step = p->grid.step;
    const uint32_t width = sums ? 1 : p->box.width;
    for (size_t i = 0, count = at->count, cell = at->cell; i < count; i++, cell += step) {
        const sn_ints stamp = sn_load_ints(p->box.stamp + cell);
        const sn_flags missing = find_missing(stamp, at->fates->loss[i], p->last_lost_word, sum);
        keep_stamp(p->box.stamp + cell, sn_choose(missing, stamp, sn_splat_ints(p->sent_in)), sum);
        for (uint32_t c = 0; c < width; c++) {
            const double *row = p->values + c * p->source.stride;
            double *held = p->box.held + c * p->grid.cells + cell;
            const sn_vec view[2] = {
                sn_choose_half(missing, 0, sn_load(held), sn_read_sources(row, &p->grid, at, i, 0, senders)),
                sn_choose_half(missing, 1, sn_load(held + SN_WIDTH),
                               sn_read_sources(row, &p->grid, at, i, 1, senders))};
            hold(p, held, view, at->link + i, sum, sums);
        }
    }
}

/* Stores a word of each ring, with the wait entered at its bit if that lies in the word. Returns what was there. */
SN_INLINE sn_ints enter(int32_t *to, sn_ints word, uint32_t entry_mask, sn_words bit, sn_words wait)
{
    const sn_ints mask = (sn_ints)sn_shift_left((sn_words){0} + entry_mask, bit);
    sn_put_ints(to, (word & ~mask) | (sn_ints)sn_shift_left(wait, bit));
    return word & mask;
}

/* Enters each wait at its bit of the ring, or nowhere if that is all ones. Returns the entries that were there. */
SN_INLINE sn_ints enqueue(const sn_delivery *p, int32_t *ring, uint32_t entry_mask, sn_words bit, sn_words wait)
{
    enum { SHORT_RING = 8 }; /* up to here, visiting every word costs less than visiting every lane */
    const size_t step = p->grid.step;
    sn_ints displaced = {0};
    if (p->box.ring_words <= SHORT_RING) {
        for (int32_t *end = ring + p->box.ring_words * step; ring < end; ring += step, bit -= 32) {
            displaced |= enter(ring, sn_load_ints(ring), entry_mask, bit, wait);
        }
        return displaced;
    }
    int32_t index[SN_INTS];
    sn_put_ints(index, sn_max_ints((sn_ints)bit >> 5, (sn_ints){0}) * (int32_t)step + sn_iota());
    __asm__("" : "+m"(index)); /* loads from the stack are cheaper than extracting each lane */
    for (int i = 0; i < SN_INTS; i++) {
        displaced[i] = ring[index[i]];
    }
    int32_t filed[SN_INTS];
    displaced = enter(filed, displaced, entry_mask, (bit & 31) | (sn_words)((sn_ints)bit >> 31), wait);
    __asm__("" : "+m"(filed));
    for (int i = 0; i < SN_INTS; i++) {
        ring[index[i]] = filed[i];
    }
    return displaced;
}

/* Takes this slot's messages from the rings, and queues each new one for the slot of its arrival. The longest wait
 * takes the very place that is emptied, and a message with no wait skips the ring. */
SN_INLINE void accept_due(const sn_delivery *p, const sn_columns *at, ring_place now, totals *sum, arrivals *due,
                          sn_senders senders, bool one_word)
{
    const sn_ints zero = {0};
    const size_t step = p->grid.step;
    int32_t *ring = p->box.due + (at->cell - at->lane) * p->box.ring_words + at->lane;
    for (size_t i = 0, count = at->count, cell = at->cell; i < count;
         i++, cell += step, ring += step * p->box.ring_words) {
        const sn_ints old = sn_load_ints(p->box.stamp + cell);
        const sn_flags missing = find_missing(old, at->fates->loss[i], p->last_lost_word, sum);
        const sn_words wait = at->fates->waits[i];
        const sn_flags prompt = sn_equal((sn_ints)wait, zero);
        const sn_words place = sn_min_words(wait + now.entry, wait + (now.entry - p->box.spread));
        const sn_words bit = (sn_words)sn_choose(missing | prompt, ~zero, (sn_ints)(place << now.entry_scale));

        const sn_words word = (sn_words)sn_load_ints(ring + (one_word ? 0 : now.word));
        const sn_ints waited = (sn_ints)(word >> now.shift & now.entry_mask);
        const sn_ints emptied = (sn_ints)(word & ~(now.entry_mask << now.shift));
        if (!one_word) {
            sn_put_ints(ring + now.word, emptied);
        }
        const sn_ints displaced =
            one_word ? enter(ring, emptied, now.entry_mask, bit, wait) : enqueue(p, ring, now.entry_mask, bit, wait);

        const sn_flags waiting = sn_above(waited, zero);
        const sn_ints sent = p->sent_in - waited;
        const sn_ints stamp =
            sn_choose(prompt & ~missing, sn_splat_ints(p->sent_in), sn_max_ints(old, sn_only(waiting, sent)));
        sum->overtaken = sn_count(sum->overtaken, waiting & sn_above(stamp, sent)) +
                         (sn_ints)sn_min_words((sn_words)displaced, (sn_words){0} + 1);
        keep_stamp(p->box.stamp + cell, stamp, sum);
        if (due) {
            due->newer[i] = sn_above(stamp, old);
            const sn_ints places =
                (stamp & (int32_t)p->source.mask) * (int32_t)p->source.row + sn_sources(&p->grid, at, i, senders);
            sn_put_ints(due->places[i], sn_only(due->newer[i], places));
        }
    }
}

SN_INLINE void fetch(const sn_delivery *p, const sn_columns *at, const arrivals *due, totals *sum, bool sums)
{
    for (uint32_t c = 0; c < (sums ? 1 : p->box.width); c++) {
        const double *from = p->source.values + c * p->source.stride;
        double *held = p->box.held + c * p->grid.cells + at->cell;
        for (size_t i = 0, count = at->count; i < count; i++, held += p->grid.step) {
            const sn_vec view[2] = {
                sn_choose_half(due->newer[i], 0, sn_gather(from, due->places[i]), sn_load(held)),
                sn_choose_half(due->newer[i], 1, sn_gather(from, due->places[i] + SN_WIDTH), sn_load(held + SN_WIDTH))};
            hold(p, held, view, at->link + i, sum, sums);
        }
    }
}

/* A silent sender's last message stays current. */
static sn_ints oldest_current(const sn_delivery *p, const sn_columns *at, sn_ints oldest)
{
    for (size_t i = 0; i < at->count; i++) {
        const sn_ints stamp = sn_load_ints(p->box.stamp + at->cell + i * p->grid.step);
        oldest = sn_min_ints(oldest, sn_max_ints(stamp, (stamp >= sn_last_sent(p, at, i)) & p->sent_in));
    }
    return oldest;
}

SN_INLINE void count(double *tally, sn_ints counts)
{
    sn_put(tally, sn_load(tally) + sn_to_doubles(counts, 0));
    sn_put(tally + SN_WIDTH, sn_load(tally + SN_WIDTH) + sn_to_doubles(counts, 1));
}

/* The ages of some columns, from the sum of their stamps, which costs one addition a column. */
SN_INLINE void add_ages(const sn_delivery *p, const sn_columns *at, sn_words unlinked, sn_words stamps)
{
    _Static_assert((uint64_t)(SN_MAX_SLOTS + SN_MAX_DELAY + 1) * SN_BLOCK_COLUMNS <= UINT32_MAX,
                   "their sum must fit in a word");
    const sn_words ages = ((uint32_t)at->count - unlinked) * (uint32_t)p->slot + unlinked * SN_NO_LINK - stamps;
    for (int half = 0; half < 2; half++) {
        double *age = p->box.age + at->unit + (size_t)half * SN_WIDTH;
        sn_put(age, (at->first ? sn_load(age) : sn_splat(0)) + sn_words_to_doubles(ages, half));
    }
}

SN_INLINE void record(const sn_delivery *p, const sn_columns *at, uint32_t columns, const totals *sum)
{
    sn_put_ints(p->box.oldest + at->unit, sum->oldest);
    if (p->box.field) {
        sn_put(p->box.field + at->unit, sum->field[0]);
        sn_put(p->box.field + at->unit + SN_WIDTH, sum->field[1]);
    }
    if (p->box.tally && p->sent_in > 0) {
        const sn_ints ours = (sn_words)sn_load_ints(p->grid.node + at->unit) - p->box.tally_first < p->box.tally_count;
        const sn_ints unsent = sum->unlinked + at->fates->silent;
        double *tally = p->box.tally + at->lane;
        count(tally + SN_TALLY_SENT * p->grid.step, ((int32_t)columns - unsent) & ours);
        count(tally + SN_TALLY_LOST * p->grid.step, (sum->missing - unsent) & ours);
        if (p->box.spread && !p->box.in_order) {
            count(tally + SN_TALLY_OVERTAKEN * p->grid.step, sum->overtaken & ours);
        }
        if (p->box.draws_delay) {
            count(tally + SN_TALLY_CAPPED * p->grid.step, at->fates->capped & ours);
        }
    }
}

SN_INLINE void accept(const sn_delivery *restrict p, const sn_columns *shared, ring_place now, totals *sum,
                      sn_senders senders, bool spread)
{
    const sn_columns copy = *shared;
    const sn_columns *at = &copy;
    const bool sums = senders <= SN_SPARSE_LANES && p->box.field;
    if (!spread) {
        sums ? accept_now(p, at, sum, senders, true) : accept_now(p, at, sum, senders, false);
        return;
    }
    arrivals due;
    if (p->box.ring_words > 1) {
        accept_due(p, at, now, sum, &due, senders, false);
    } else {
        accept_due(p, at, now, sum, p->box.width ? &due : NULL, senders, true);
    }
    sums ? fetch(p, at, &due, sum, true) : fetch(p, at, &due, sum, false);
}

SN_INLINE void deliver_units(const sn_delivery *p, size_t begin, size_t end, sn_senders senders, bool spread)
{
    const uint32_t entry = spread ? (uint32_t)p->slot % p->box.spread : 0;
    const ring_place now = {.entry = entry,
                            .shift = entry * p->box.entry_bits % 32,
                            .word = entry * p->box.entry_bits / 32 * p->grid.step,
                            .entry_mask = (uint32_t)((UINT64_C(1) << p->box.entry_bits) - 1),
                            .entry_scale = (uint32_t)__builtin_popcount(p->box.entry_bits - 1) % 32};
    sn_column_fates fates;
    sn_columns at;
    at.fates = &fates;
    for (at.unit = begin; at.unit < end; at.unit += SN_INTS) {
        const sn_chunk chunk = sn_grid_chunk(&p->grid, at.unit);
        totals sum = {.oldest = sn_splat_ints(p->slot)};
        if (p->box.field) {
            sum.field[0] = sn_load(p->box.base + at.unit);
            sum.field[1] = sn_load(p->box.base + at.unit + SN_WIDTH);
        }
        at.lane = chunk.lane;
        at.source = p->grid.diagonal ? at.unit : chunk.lane;
        fates.silent = fates.capped = (sn_ints){0};
        for (at.first = 0; at.first < chunk.columns; at.first += SN_BLOCK_COLUMNS) {
            at.count = SN_MIN(chunk.columns - at.first, SN_BLOCK_COLUMNS);
            at.cell = chunk.cell + at.first * p->grid.step;
            at.link = chunk.link + at.first;
            SN_SIMD(sn_draw_fates)(p, &at);
            const totals before = sum;
            accept(p, &at, now, &sum, senders, spread);
            add_ages(p, &at, (sn_words)(sum.unlinked - before.unlinked), sum.stamps - before.stamps);
            if (p->box.gate >= 0 && p->sent_in > 0) {
                sum.oldest = oldest_current(p, &at, before.oldest);
            }
        }
        record(p, &at, chunk.columns, &sum);
    }
}

SN_INLINE void deliver_from(const sn_delivery *p, size_t begin, size_t end, sn_senders senders)
{
    p->box.spread ? deliver_units(p, begin, end, senders, true) : deliver_units(p, begin, end, senders, false);
}

static void deliver(const sn_mailbox *box, int32_t slot, size_t begin, size_t end)
{
    sn_delivery p; /* filled in by parts, since zeroing it first shows in a small network's time */
    p.box = *box;
    p.grid = *box->grid;
    p.source = *box->source;
    p.key = sn_vkey_of(box->seed);
    p.slot = slot;
    p.sent_in = slot - (int32_t)box->lead;
    p.values = sn_history_at(box->source, p.sent_in);
    p.last_lost_word = box->plain && box->draws_loss ? box->odds[0].loss.last_word : 0;
    switch (sn_senders_of(&p.grid)) { /* the compiler makes a copy for each, with the others' branches gone */
    case SN_DENSE_LANES:
        deliver_from(&p, begin, end, SN_DENSE_LANES);
        break;
    case SN_SPARSE_LANES:
        deliver_from(&p, begin, end, SN_SPARSE_LANES);
        break;
    case SN_DENSE_NODES:
        deliver_from(&p, begin, end, SN_DENSE_NODES);
        break;
    case SN_SPARSE_NODES:
        deliver_from(&p, begin, end, SN_SPARSE_NODES);
        break;
    }
}

typedef struct shared_delivery {
    const sn_mailbox *box;
    int32_t slot;
    atomic_flag counting;
} shared_delivery;

static void deliver_part(void *context, uint32_t part, uint32_t parts)
{
    shared_delivery *job = context;
    const sn_grid *grid = job->box->grid;
    double tally[SN_TALLIES * SN_MAX_LANES];
    memset(tally, 0, SN_TALLIES * grid->step * sizeof *tally);
    sn_mailbox own = *job->box;
    own.tally = own.tally ? tally : NULL;
    deliver(&own, job->slot, sn_part_start(grid->units, SN_MAX(SN_CHUNK, SN_INTS), part, parts),
            sn_part_start(grid->units, SN_MAX(SN_CHUNK, SN_INTS), part + 1, parts));
    while (atomic_flag_test_and_set(&job->counting)) {
    }
    for (size_t i = 0; own.tally && i < SN_TALLIES * grid->step; i++) {
        job->box->tally[i] += tally[i]; /* whole numbers, so in any order */
    }
    atomic_flag_clear(&job->counting);
}

static void follow_script(const sn_mailbox *box, int32_t sent_in)
{
    if (box->chooser.choose) {
        const sn_fate_kind kind = box->streams == SN_STREAM_DELAY ? SN_MESSAGE_FATES : SN_REPORT_FATES;
        box->chooser.choose(box->chooser.context, kind, SN_MAX(sent_in - box->shift, 0), box->scripted);
    } else {
        sn_script_delays(box->script, box->grid, sent_in - box->shift, sent_in == 1, box->scripted);
    }
}

void SN_SIMD(sn_mailbox_deliver)(const sn_mailbox *box, int32_t slot, sn_pool *pool)
{
    if (box->script && slot > (int32_t)box->lead) {
        follow_script(box, slot - (int32_t)box->lead);
    }
    if (pool) {
        pool->run(pool, deliver_part, &(shared_delivery){.box = box, .slot = slot, .counting = ATOMIC_FLAG_INIT});
    } else {
        deliver(box, slot, 0, box->grid->units);
    }
}
