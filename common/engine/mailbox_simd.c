/* Delivery: the hot loop of every study with loss or random delay. It is written once, and the compiler makes a copy
 * for each of the commonest sets of features with the others' branches gone. */
#include "engine/fate.h"
#include "engine/mailbox.h"

#include <stdatomic.h>

enum feature {
    SPREAD = 1, /* delays differ, so messages queue */
    LOSSY = 2,
    ONE_LANE = 4, /* sources lie apart, not side by side; never with AVX-512 */
    GENERAL = 8,  /* anything beyond one uniform delay and one loss rate for one component */
};

enum { CACHED_SOURCES = 1 << 15 };
enum { GROUPS = 8 }; /* drawn at once, apart from their use, so that each loop keeps its values in registers */

/* What stays the same through one slot. */
typedef struct pass {
    sn_mailbox box;
    sn_grid grid;
    sn_history source;
    sn_vkey key;
    size_t begin, end; /* units */
    int32_t slot, sent_in;
    const double *values; /* the source's, of slot sent_in */
    int32_t now;          /* this slot's place in the ring of due messages, */
    size_t now_word;      /* and in memory */
    uint32_t now_shift, entry_mask, entry_scale;
    int32_t least_delay;             /* of the first law, */
    uint32_t delays, last_lost_word; /* like these */
} pass;

/* Values that have arrived. A second loop reads them, so that the loads need not wait for their addresses. */
typedef struct pending_fetch {
    sn_ints unchanged;
    int32_t places[SN_INTS]; /* in the source's history; the unchanged read place 0, which stays in the cache */
} pending_fetch;

/* One vector of cells. */
typedef struct column {
    sn_ints sources; /* of each cell */
    sn_words delay_word, loss_word, burst_word;
    size_t unit, cell, link; /* `link` is that of column 0 */
    size_t source;           /* of the first cell */
    pending_fetch *pending;
    uint32_t index, lane;
} column;

/* Masks are -1, so the counts run negative. */
typedef struct totals {
    sn_ints unlinked, unsent, missing, overtaken, capped, oldest;
    sn_words stamps; /* wraps round */
} totals;

/* With one lane the cells are different links: each law among them takes its turn. */
static sn_fates fates_of_many_laws(const pass *p, const column *at, const sn_messages *sent, sn_ints unlinked)
{
    sn_ints classes = unlinked;
    for (int i = 0; i < SN_INTS; i++) {
        if (!unlinked[i]) {
            classes[i] = (int32_t)p->box.link_law[sn_grid_first_link(&p->grid, (uint32_t)at->unit + i) + at->index];
        }
    }
    sn_fates all = {0};
    for (uint32_t left = sn_mask_bits(~unlinked); left;) {
        const int32_t class = classes[__builtin_ctz(left)];
        const sn_ints under = classes == class;
        const sn_fates some = sn_fates_under(&p->box.odds[class], sent);
        all = (sn_fates){.delay = all.delay | (under & some.delay),
                         .lost = all.lost | (under & some.lost),
                         .capped = all.capped | (under & some.capped),
                         .bad = all.bad | (under & some.bad)};
        left &= ~sn_mask_bits(under);
    }
    return all;
}

SN_INLINE sn_fates fates_of(const pass *p, const column *at, sn_ints unlinked, unsigned features)
{
    if (!(features & GENERAL)) {
        return (sn_fates){(features & SPREAD) ? p->least_delay + sn_vbelow(at->delay_word, p->delays) : (sn_ints){0},
                          (features & LOSSY) ? sn_opaque(at->loss_word <= p->last_lost_word) : (sn_ints){0}};
    }
    const uint64_t links_of_a_node = p->grid.diagonal ? 1 : p->grid.nodes;
    const sn_messages sent = {.delay_word = at->delay_word,
                              .loss_word = at->loss_word,
                              .burst_word = at->burst_word,
                              .bad = p->box.bad ? sn_load_ints(p->box.bad + at->cell) : (sn_ints){0},
                              .place = (uint64_t)p->grid.node[at->unit] * links_of_a_node + at->index,
                              .place_step = p->grid.lanes == 1 ? links_of_a_node : 0,
                              .slot = p->sent_in - p->box.shift,
                              .first = p->sent_in == 1};
    sn_fates fates =
        p->box.link_law && p->grid.lanes == 1
            ? fates_of_many_laws(p, at, &sent, unlinked)
            : sn_fates_under(&p->box.odds[p->box.link_law ? p->box.link_law[at->link + at->index] : 0], &sent);
    if (p->box.bad) {
        sn_put_ints(p->box.bad + at->cell, fates.bad);
    }
    if (p->box.script) {
        const sn_ints given = sn_load_ints(p->box.scripted + at->cell);
        const sn_ints drawn = given == SN_UNSCRIPTED;
        fates.delay = sn_select_ints(drawn, fates.delay, given);
        fates.lost |= given == SN_LOST;
        fates.capped &= drawn;
    }
    return fates;
}

SN_INLINE sn_vec read_source(const double *values, const column *at, int half, unsigned features)
{
    if (!(features & ONE_LANE)) {
        return sn_load(values + at->source + (size_t)half * SN_WIDTH);
    }
    int32_t index[SN_INTS];
    sn_put_ints(index, at->sources);
    return sn_gather(values, index + (ptrdiff_t)half * SN_WIDTH);
}

SN_INLINE sn_ints last_sent(const pass *p, const column *at, unsigned features)
{
    sn_vec slots[2];
    for (int half = 0; half < 2; half++) { /* they came from a peer */
        const sn_vec given = read_source(p->values + (size_t)p->box.gate * p->source.stride, at, half, features);
        slots[half] = sn_select((given >= 0.0) & (given <= (double)SN_MAX_SLOTS), given, sn_splat(-1));
    }
    return sn_to_ints(slots[0], slots[1]);
}

/* With equal delays, a message is usable as soon as its fate is drawn. Returns the new stamps. */
SN_INLINE sn_ints accept_now(const pass *p, const column *at, sn_ints stamp, sn_ints missing, unsigned features)
{
    for (uint32_t c = 0; c < ((features & GENERAL) ? p->box.width : 1); c++) {
        const double *values = p->values + c * p->source.stride;
        sn_put_unless(p->box.held + c * p->grid.cells + at->cell, missing, read_source(values, at, 0, features),
                      read_source(values, at, 1, features));
    }
    return sn_select_ints(missing, stamp, sn_splat_ints(p->sent_in));
}

SN_INLINE int32_t *ring_of(const pass *p, size_t cell, uint32_t lane)
{
    return p->box.due + (cell - lane) * p->box.ring_words + lane;
}

/* When the messages due in this slot were sent; 0 where there is none. */
SN_INLINE sn_ints due_now(const pass *p, const int32_t *ring)
{
    const sn_ints waited = (sn_ints)((sn_words)sn_load_ints(ring + p->now_word) >> p->now_shift & p->entry_mask);
    return sn_opaque(waited > 0) & (p->sent_in - waited);
}

/* Empties this slot's place in the ring, and then enters the messages that have to wait. The longest wait takes that
 * very place. Returns something other than 0 where one took another's. */
SN_INLINE sn_ints enqueue(const pass *p, int32_t *ring, sn_ints later, sn_ints wait)
{
    enum { SHORT_RING = 8 }; /* up to here, visiting every word costs less than visiting every lane */
    sn_ints place = wait + p->now;
    place -= sn_opaque(place > (int32_t)p->box.spread - 1) & (int32_t)p->box.spread;
    const sn_words bit = (sn_words)place << p->entry_scale;
    const sn_ints mask = (sn_ints)(((sn_words)later & p->entry_mask) << (bit & 31));
    const sn_ints entry = (sn_ints)((sn_words)wait << (bit & 31));
    sn_ints word = (sn_ints)(bit >> 5);
    const sn_ints emptied = sn_load_ints(ring + p->now_word) & (int32_t) ~(p->entry_mask << p->now_shift);
    if (p->box.ring_words == 1) {
        sn_put_ints(ring, (emptied & ~mask) | (entry & mask));
        return emptied & mask;
    }
    sn_put_ints(ring + p->now_word, emptied);
    sn_ints displaced = {0};
    if (p->box.ring_words <= SHORT_RING) {
        for (int32_t *end = ring + p->box.ring_words * p->grid.step; ring < end; ring += p->grid.step, word -= 1) {
            const sn_ints old = sn_load_ints(ring);
            const sn_ints here = sn_opaque(word == 0) & mask;
            displaced |= old & here;
            sn_put_ints(ring, (old & ~here) | (entry & here));
        }
        return displaced;
    }
    int32_t index[SN_INTS];
    sn_put_ints(index, (word & later) * (int32_t)p->grid.step + sn_iota());
    __asm__("" : "+m"(index)); /* loads from the stack are cheaper than extracting each lane */
    for (int i = 0; i < SN_INTS; i++) {
        displaced[i] = ring[index[i]];
    }
    int32_t filed[SN_INTS];
    sn_put_ints(filed, (displaced & ~mask) | (entry & mask));
    __asm__("" : "+m"(filed));
    for (int i = 0; i < SN_INTS; i++) {
        ring[index[i]] = filed[i];
    }
    return displaced & mask;
}

/* Queues each message for the slot of its arrival, and takes this slot's. Returns the new stamps. */
SN_INLINE sn_ints accept_due(const pass *p, const column *at, sn_ints stamp, sn_ints passing, sn_ints delay,
                             totals *sum, unsigned features)
{
    int32_t *ring = ring_of(p, at->cell, at->lane);
    if ((features & GENERAL) && p->box.lags) {
        delay = sn_max_ints(delay, sn_load_ints(p->box.lags + at->cell));
    }
    sn_ints wait = sn_max_ints(delay - (int32_t)p->box.lead, (sn_ints){0});
    if ((features & GENERAL) && p->box.in_order) {
        const sn_ints last = sn_load_ints(p->box.arrival + at->cell);
        wait = sn_max_ints(wait, last - p->slot);
        sn_put_ints(p->box.arrival + at->cell, sn_select_ints(passing, wait + p->slot, last));
    }
    const sn_ints prompt = passing & sn_opaque(wait == 0); /* these skip the ring */
    const sn_ints waiting = due_now(p, ring);
    const sn_ints newest = sn_max_ints(waiting, prompt & p->sent_in);

    const sn_ints unchanged = at->pending->unchanged = sn_opaque(newest <= stamp);
    sn_put_ints(at->pending->places,
                ~unchanged & ((newest & (int32_t)p->source.mask) * (int32_t)p->source.row + at->sources));

    const sn_ints displaced = enqueue(p, ring, passing & ~prompt, wait);
    sum->overtaken += ~sn_opaque(displaced == 0) + (sn_opaque(waiting > 0) & (prompt | sn_opaque(waiting < stamp)));
    return sn_max_ints(stamp, newest);
}

SN_INLINE void deliver_column(const pass *p, const column *at, totals *sum, unsigned features)
{
    sn_ints stamp = sn_load_ints(p->box.stamp + at->cell);
    const sn_ints unlinked = sn_opaque(stamp == SN_NO_LINK);
    const bool gated = (features & GENERAL) && p->box.gate >= 0 && p->sent_in > 0;
    const sn_ints latest = gated ? last_sent(p, at, features) : sn_splat_ints(p->sent_in);
    if (!(features & GENERAL) || p->sent_in > 0) {
        const sn_ints unsent = gated ? unlinked | (latest != p->sent_in) : unlinked;
        const sn_fates fate = fates_of(p, at, unlinked, features);
        const sn_ints missing = sn_opaque(unsent | fate.lost);
        sum->unsent += (features & GENERAL) ? unsent : (sn_ints){0};
        sum->missing += missing;
        sum->capped += ~missing & fate.capped;
        stamp = (features & SPREAD) ? accept_due(p, at, stamp, ~missing, fate.delay, sum, features)
                                    : accept_now(p, at, stamp, missing, features);
        sn_put_ints(p->box.stamp + at->cell, stamp);
    }
    sum->unlinked += unlinked;
    sum->stamps += (sn_words)stamp;
    /* A silent sender's last message stays current. */
    sum->oldest = sn_min_ints(sum->oldest, gated ? sn_max_ints(stamp, (stamp >= latest) & p->sent_in) : stamp);
}

SN_INLINE void count(double *tally, sn_ints negative)
{
    sn_put(tally, sn_load(tally) - sn_to_doubles(negative, 0));
    sn_put(tally + SN_WIDTH, sn_load(tally + SN_WIDTH) - sn_to_doubles(negative, 1));
}

/* The ages of some columns, from the sum of their stamps, which costs one addition a column. */
SN_INLINE void add_ages(const pass *p, size_t unit, bool first, uint32_t columns, sn_ints unlinked, sn_words stamps)
{
    _Static_assert((uint64_t)(SN_MAX_SLOTS + SN_MAX_DELAY + 1) * 4 * GROUPS <= UINT32_MAX,
                   "their sum must fit in a word");
    const sn_words links = columns + (sn_words)unlinked;
    const sn_words ages = links * (uint32_t)p->slot + (columns - links) * SN_NO_LINK - stamps;
    for (int half = 0; half < 2; half++) {
        double *age = p->box.age + unit + (size_t)half * SN_WIDTH;
        sn_put(age, (first ? sn_splat(0) : sn_load(age)) + sn_words_to_doubles(ages, half));
    }
}

SN_INLINE void record(const pass *p, size_t unit, const sn_chunk *chunk, const totals *sum)
{
    sn_put_ints(p->box.oldest + unit, sum->oldest);

    if (p->box.tally && p->sent_in > 0) {
        const sn_ints ours = (sn_words)sn_load_ints(p->grid.node + unit) - p->box.tally_first < p->box.tally_count;
        double *tally = p->box.tally + chunk->lane;
        count(tally + SN_TALLY_SENT * p->grid.step, (-(int32_t)chunk->columns - sum->unsent) & ours);
        count(tally + SN_TALLY_LOST * p->grid.step, (sum->missing - sum->unsent) & ours);
        count(tally + SN_TALLY_OVERTAKEN * p->grid.step, p->box.in_order ? (sn_ints){0} : sum->overtaken & ours);
        count(tally + SN_TALLY_CAPPED * p->grid.step, sum->capped & ours);
    }
}

SN_INLINE void find_sources(const pass *p, const sn_chunk *chunk, column *at, unsigned features)
{
    if (features & ONE_LANE) {
        at->sources =
            p->grid.row_start ? sn_load_ints(p->grid.cell_sender + at->cell) : sn_splat_ints((int32_t)at->index);
        return;
    }
    const size_t first = p->grid.diagonal ? at->unit : chunk->lane;
    at->source = first + (size_t)sn_grid_sender(&p->grid, chunk->link, at->index) * p->grid.lanes;
    at->sources = (int32_t)at->source + sn_iota();
}

static __attribute__((noinline)) void draw_groups(const pass *p, size_t unit, unsigned purpose, uint32_t first,
                                                  uint32_t columns, sn_words *words)
{
    const sn_ints trial = sn_load_ints(p->grid.trial + unit);
    const sn_ints node = sn_load_ints(p->grid.node + unit);
    const uint32_t slot = (uint32_t)(p->sent_in - p->box.shift);
    const sn_stream stream = p->box.streams + purpose;
    uint32_t done = 0;
#pragma GCC unroll 3
    for (uint32_t count = SN_WIDTH == 8 ? 4 : 2; count; count /= 2) { /* as many together as the registers hold */
        for (; done + 4 * (count - 1) < columns; done += 4 * count) {
            sn_vdraws draws[4];
            sn_vdraw_groups(&p->key, stream, trial, node, slot, (first + done) / 4, count, draws);
            for (uint32_t i = 0; i < 4 * count; i++) {
                words[done + i] = draws[i / 4].word[i % 4];
            }
        }
    }
}

/* A large sparse network's senders lie all over a history that no cache holds. */
SN_INLINE void prefetch(const pass *p, const pending_fetch *due)
{
    for (int i = 0; i < SN_INTS; i++) {
        __builtin_prefetch(p->source.values + due->places[i]);
    }
}

SN_INLINE void fetch(const pass *p, const pending_fetch *due, size_t cell, unsigned features)
{
    for (uint32_t c = 0; c < ((features & GENERAL) ? p->box.width : 1); c++) {
        const double *values = p->source.values + c * p->source.stride;
        sn_put_unless(p->box.held + c * p->grid.cells + cell, due->unchanged, sn_gather(values, due->places),
                      sn_gather(values, due->places + SN_WIDTH));
    }
}

SN_INLINE void deliver_all(const pass *shared, unsigned features)
{
    const pass copy = *shared; /* which no store can alias, so its fields stay in registers */
    const pass *p = (features & GENERAL) ? shared : &copy;
    const bool prefetches = (features & ONE_LANE) && p->source.row > CACHED_SOURCES;
    const bool fetches = (features & SPREAD) && p->box.width && (!(features & GENERAL) || p->sent_in > 0);
    sn_words words[3][4 * GROUPS];
    pending_fetch pending[4 * GROUPS];
    if (features & GENERAL) {
        memset(words, 0, sizeof words);
    }
    for (size_t unit = p->begin; unit < p->end; unit += SN_INTS) {
        const sn_chunk chunk = sn_grid_chunk(&p->grid, unit);
        totals sum = {.oldest = sn_splat_ints(p->slot)};
        column at = {.unit = unit, .cell = chunk.cell, .link = chunk.link, .lane = chunk.lane};
        while (at.index < chunk.columns) {
            const uint32_t columns = SN_MIN(chunk.columns - at.index, 4 * GROUPS);
            if ((features & GENERAL) ? p->box.draws_delay : (features & SPREAD)) {
                draw_groups(shared, unit, 0, at.index, columns, words[0]);
            }
            if ((features & GENERAL) ? p->box.draws_loss : (features & LOSSY)) {
                draw_groups(shared, unit, 1, at.index, columns, words[1]);
            }
            if ((features & GENERAL) && p->box.bad) {
                draw_groups(shared, unit, 2, at.index, columns, words[2]);
            }
            sum.unlinked = (sn_ints){0};
            sum.stamps = (sn_words){0};
            for (uint32_t i = 0; i < columns; i++, at.index++, at.cell += p->grid.step) {
                at.delay_word = (features & (GENERAL | SPREAD)) ? words[0][i] : (sn_words){0};
                at.loss_word = (features & (GENERAL | LOSSY)) ? words[1][i] : (sn_words){0};
                at.burst_word = (features & GENERAL) ? words[2][i] : (sn_words){0};
                at.pending = &pending[i];
                find_sources(p, &chunk, &at, features);
                deliver_column(p, &at, &sum, features);
                if (fetches && prefetches) {
                    prefetch(p, at.pending);
                }
            }
            if (fetches) {
                for (size_t i = 0, cell = at.cell - columns * p->grid.step; i < columns; i++, cell += p->grid.step) {
                    fetch(p, &pending[i], cell, features);
                }
            }
            sum.unsent += (features & GENERAL) ? (sn_ints){0} : sum.unlinked;
            add_ages(p, unit, at.index == columns, columns, sum.unlinked, sum.stamps);
        }
        record(p, unit, &chunk, &sum);
    }
}

static void deliver(const sn_mailbox *box, int32_t slot, size_t begin, size_t end)
{
    pass p; /* filled in by parts, since zeroing it first shows in a small network's time */
    p.box = *box;
    p.grid = *box->grid;
    p.source = *box->source;
    p.key = sn_vkey_of(box->seed);
    p.begin = begin;
    p.end = end;
    p.slot = slot;
    p.sent_in = slot - (int32_t)box->lead;
    p.values = sn_history_at(box->source, p.sent_in);
    p.now = box->spread ? slot % (int32_t)box->spread : 0;
    p.now_word = (uint32_t)p.now * box->entry_bits / 32 * p.grid.step;
    p.now_shift = (uint32_t)p.now * box->entry_bits % 32;
    p.entry_mask = (uint32_t)((UINT64_C(1) << box->entry_bits) - 1);
    p.entry_scale = (uint32_t)__builtin_popcount(box->entry_bits - 1) % 32;
    p.least_delay = (int32_t)box->laws[0]->least;
    p.delays = box->laws[0]->most - box->laws[0]->least + 1;
    p.last_lost_word = box->odds[0].loss.last_word;

    const bool general =
        !box->plain || box->width > 1 || box->gate >= 0 || box->in_order || box->lags || p.sent_in <= 0;
    const bool one_lane = p.grid.lanes == 1 && !p.grid.diagonal;
    const unsigned features = (box->spread ? SPREAD : 0) | (one_lane ? ONE_LANE : 0) |
                              (general || !(box->draws_loss || box->spread) ? GENERAL
                               : box->draws_loss                            ? LOSSY
                                                                            : 0);
#define COPY_FOR(set)                                                                                                  \
    case (set):                                                                                                        \
        deliver_all(&p, set);                                                                                          \
        break;                                                                                                         \
    case (set) | ONE_LANE:                                                                                             \
        if (SN_INTS <= SN_CHUNK) {                                                                                     \
            deliver_all(&p, (set) | ONE_LANE);                                                                         \
        }                                                                                                              \
        break;
    switch (features) {
        COPY_FOR(LOSSY)
        COPY_FOR(SPREAD)
        COPY_FOR(SPREAD | LOSSY)
        COPY_FOR(GENERAL)
        COPY_FOR(GENERAL | SPREAD)
    default:
        __builtin_unreachable();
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
