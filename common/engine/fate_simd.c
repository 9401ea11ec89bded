/* What befalls each message: its delay, or its loss. */
#include "engine/delivery.h"
#include "engine/fate.h"

typedef struct more_draws {
    sn_words bursts[SN_BLOCK_COLUMNS];
    sn_words table_delays[SN_BLOCK_COLUMNS];
} more_draws;

/* With one lane the cells are different links. */
SN_INLINE uint32_t law_of_node(const sn_delivery *p, size_t unit, size_t column)
{
    return p->box.link_law[sn_grid_first_link(&p->grid, (uint32_t)unit) + column];
}

/* Each law among a column's links takes its turn. */
static sn_fates fates_of_many_laws(const sn_delivery *p, size_t unit, size_t column, const sn_messages *sent,
                                   sn_ints unlinked)
{
    sn_ints classes = unlinked;
    for (int i = 0; i < SN_INTS; i++) {
        if (!unlinked[i]) {
            classes[i] = (int32_t)law_of_node(p, unit + i, column);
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

/* From the draws of column i, under its links' laws and any script. */
SN_INLINE sn_fates fates_of(const sn_delivery *p, const sn_columns *at, uint32_t i, const more_draws *more,
                            sn_ints unlinked)
{
    const size_t cell = at->cell + i * p->grid.step;
    const uint64_t links_of_a_node = p->grid.diagonal ? 1 : p->grid.nodes;
    const sn_messages sent = {.delay_word = p->box.draws_delay ? at->fates->waits[i] : (sn_words){0},
                              .loss_word = p->box.draws_loss ? at->fates->loss[i] : (sn_words){0},
                              .burst_word = p->box.bad ? more->bursts[i] : (sn_words){0},
                              .table_delay = p->box.tables ? (sn_ints)more->table_delays[i] : (sn_ints){0},
                              .bad = p->box.bad ? sn_load_ints(p->box.bad + cell) : (sn_ints){0},
                              .place = (uint64_t)p->grid.node[at->unit] * links_of_a_node + at->first + i,
                              .place_step = p->grid.lanes == 1 ? links_of_a_node : 0,
                              .slot = p->sent_in - p->box.shift,
                              .first = p->sent_in == 1};
    sn_fates all = p->box.link_law && p->grid.lanes == 1
                       ? fates_of_many_laws(p, at->unit, at->first + i, &sent, unlinked)
                       : sn_fates_under(&p->box.odds[p->box.link_law ? p->box.link_law[at->link + i] : 0], &sent);
    if (p->box.bad) {
        sn_put_ints(p->box.bad + cell, all.bad);
    }
    if (p->box.script) {
        const sn_ints given = sn_load_ints(p->box.scripted + cell);
        const sn_ints drawn = given == SN_UNSCRIPTED;
        all.delay = sn_select_ints(drawn, all.delay, given);
        all.lost |= given == SN_LOST;
        all.capped &= drawn;
    }
    return all;
}

SN_INLINE sn_ints wait_for(const sn_delivery *p, size_t cell, sn_ints delay, sn_ints missing)
{
    if (p->box.lags) {
        delay = sn_max_ints(delay, sn_load_ints(p->box.lags + cell));
    }
    sn_ints wait = sn_max_ints(delay - (int32_t)p->box.lead, (sn_ints){0});
    if (p->box.in_order) {
        const sn_ints last = sn_load_ints(p->box.arrival + cell);
        wait = sn_max_ints(wait, last - p->slot);
        sn_put_ints(p->box.arrival + cell, sn_select_ints(missing, last, wait + p->slot));
    }
    return wait;
}

static __attribute__((noinline)) void draw(const sn_delivery *p, const sn_columns *at, unsigned purpose,
                                           sn_words *words)
{
    const sn_ints trial = sn_load_ints(p->grid.trial + at->unit);
    const sn_ints node = sn_load_ints(p->grid.node + at->unit);
    const uint32_t slot = (uint32_t)(p->sent_in - p->box.shift);
    const sn_stream stream = p->box.streams + purpose;
    const uint32_t first = (uint32_t)at->first;
    const uint32_t columns = (uint32_t)at->count;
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

/* sn_table_delay for `columns` vectors of words, a constant. A short table is faster compared whole than looked up. */
SN_INLINE void table_delays(const sn_odds *shared, const sn_words *words, sn_words *delays, size_t columns)
{
    const sn_odds odds = *shared;
    if (odds.law->n_thresholds > 3 * SN_INTS) {
#pragma GCC unroll 16
        for (size_t i = 0; i < columns * SN_INTS; i++) {
            ((int32_t *)delays)[i] = sn_table_delay(&odds, ((const uint32_t *)words)[i]);
        }
        return;
    }
    sn_ints not_below[4] = {0};
    for (size_t k = 0; k < odds.law->n_thresholds; k++) {
        for (size_t i = 0; i < columns; i++) {
            not_below[i] = sn_count(not_below[i], sn_at_most(words[i], (sn_words){0} + odds.law->thresholds[k]));
        }
    }
    for (size_t i = 0; i < columns; i++) {
        delays[i] = (uint32_t)odds.law->n_thresholds - (sn_words)not_below[i];
    }
}

/* `delays` may be the draws themselves. */
static void look_up_delays(const sn_delivery *p, const sn_columns *at, sn_words *delays)
{
    const sn_words *words = at->fates->waits;
    size_t i = 0;
    for (; !p->box.link_law && i + 4 <= at->count; i += 4) {
        table_delays(p->box.odds, words + i, delays + i, 4);
    }
    for (; i < at->count; i++) {
        if (!p->box.link_law || p->grid.lanes > 1) {
            table_delays(&p->box.odds[p->box.link_law ? p->box.link_law[at->link + i] : 0], words + i, delays + i, 1);
            continue;
        }
        for (size_t cell = 0; cell < SN_INTS; cell++) {
            const bool linked = p->box.stamp[at->cell + i * p->grid.step + cell] != SN_NO_LINK;
            delays[i][cell] = linked ? (uint32_t)sn_table_delay(
                                           &p->box.odds[law_of_node(p, at->unit + cell, at->first + i)], words[i][cell])
                                     : 0;
        }
    }
}

/* For a mailbox that is not plain. */
static __attribute__((noinline)) void apply_laws(const sn_delivery *p, const sn_columns *at)
{
    more_draws more;
    if (p->box.bad) {
        draw(p, at, 2, more.bursts);
    }
    if (p->box.tables) {
        look_up_delays(p, at, more.table_delays);
    }
    for (uint32_t i = 0; i < at->count; i++) {
        const size_t cell = at->cell + i * p->grid.step;
        const sn_ints unlinked = sn_load_ints(p->box.stamp + cell) == SN_NO_LINK;
        const sn_ints silent = p->box.gate >= 0 ? ~unlinked & (sn_last_sent(p, at, i) != p->sent_in) : (sn_ints){0};
        const sn_fates fate = fates_of(p, at, i, &more, unlinked);
        const sn_ints missing = unlinked | silent | fate.lost;
        at->fates->silent -= silent;
        at->fates->capped -= ~missing & fate.capped;
        at->fates->loss[i] = (sn_words)~missing;
        if (p->box.spread) {
            at->fates->waits[i] = (sn_words)wait_for(p, cell, fate.delay, missing);
        }
    }
}

static void count_capped(const sn_delivery *p, const sn_columns *at)
{
    const sn_words last_lost = (sn_words){0} + p->last_lost_word;
    const sn_words last_uncapped = (sn_words){0} + ~p->box.laws[0]->capped;
    sn_ints capped = at->fates->capped;
    for (size_t i = 0; i < at->count; i++) {
        const sn_flags unlinked =
            sn_equal(sn_load_ints(p->box.stamp + at->cell + i * p->grid.step), sn_splat_ints(SN_NO_LINK));
        capped = sn_count(capped, ~(unlinked | sn_at_most(at->fates->loss[i], last_lost) |
                                    sn_at_most(at->fates->waits[i], last_uncapped)));
    }
    at->fates->capped = capped;
}

void SN_SIMD(sn_draw_fates)(const sn_delivery *p, const sn_columns *at)
{
    if (p->sent_in <= 0) {
        memset(at->fates->loss, 0, at->count * sizeof *at->fates->loss);
        memset(at->fates->waits, 0, at->count * sizeof *at->fates->waits);
        return;
    }
    if (p->box.draws_delay) {
        draw(p, at, 0, at->fates->waits);
    }
    if (p->box.draws_loss) {
        draw(p, at, 1, at->fates->loss);
    }
    if (!p->box.plain) {
        apply_laws(p, at);
        return;
    }
    sn_column_fates *fates = at->fates;
    for (size_t i = 0, count = p->box.draws_loss ? 0 : at->count; i < count; i++) {
        fates->loss[i] = ~(sn_words){0};
    }
    if (p->box.laws[0]->capped) {
        count_capped(p, at);
    }
    if (p->box.tables) {
        look_up_delays(p, at, fates->waits);
        return;
    }
    const uint32_t delays = p->box.spread + 1;
    for (size_t i = 0, count = p->box.spread ? at->count : 0; i < count; i++) {
        fates->waits[i] = (sn_words)sn_vbelow(fates->waits[i], delays);
    }
}
