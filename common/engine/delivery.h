/* What the stages of a delivery share. Each stage is a short loop over a block of columns: one long loop would wait on
 * its own chain of steps, and run out of registers. */
#pragma once

#include "engine/mailbox.h"
#include "math/vec_flags.h"
#include "math/vec_random.h"

enum { SN_BLOCK_COLUMNS = 32 };

/* What stays the same through one slot. */
typedef struct sn_delivery {
    sn_mailbox box;
    sn_grid grid;
    sn_history source;
    sn_vkey key;
    int32_t slot, sent_in;
    const double *values;    /* the source's, of slot sent_in */
    uint32_t last_lost_word; /* see sn_column_fates */
} sn_delivery;

/* Of the messages that were sent on a block of columns. */
typedef struct sn_column_fates {
    sn_words loss[SN_BLOCK_COLUMNS];  /* no message comes where this is at most last_lost_word */
    sn_words waits[SN_BLOCK_COLUMNS]; /* slots beyond the mailbox's lead; only if it has a spread */
    sn_ints silent, capped;           /* counts over all of the units' columns so far */
} sn_column_fates;

/* Columns first .. first + count - 1 of one vector of units. */
typedef struct sn_columns {
    size_t unit, lane, first, count;
    size_t cell, link; /* of the first of them */
    size_t source;     /* of the first unit, from sender 0 */
    sn_column_fates *fates;
} sn_columns;

/* Where the sources of a column's cells lie in a row. With many lanes they are side by side, as a diagonal's are. */
typedef enum sn_senders { SN_DENSE_LANES, SN_SPARSE_LANES, SN_DENSE_NODES, SN_SPARSE_NODES } sn_senders;

SN_INLINE sn_senders sn_senders_of(const sn_grid *grid)
{
    if (SN_INTS > SN_CHUNK || grid->lanes > 1 || grid->diagonal) {
        return grid->row_start ? SN_SPARSE_LANES : SN_DENSE_LANES;
    }
    return grid->row_start ? SN_SPARSE_NODES : SN_DENSE_NODES;
}

/* That of the first cell, where they are side by side. */
SN_INLINE size_t sn_first_source(const sn_grid *grid, const sn_columns *at, size_t i, sn_senders senders)
{
    return at->source + (senders == SN_SPARSE_LANES ? grid->senders[at->link + i] : at->first + i) * grid->step;
}

SN_INLINE sn_ints sn_sources(const sn_grid *grid, const sn_columns *at, size_t i, sn_senders senders)
{
    if (senders == SN_SPARSE_NODES) {
        return sn_load_ints(grid->cell_sender + at->cell + i * grid->step);
    }
    return senders == SN_DENSE_NODES ? sn_splat_ints((int32_t)(at->first + i))
                                     : (int32_t)sn_first_source(grid, at, i, senders) + sn_iota();
}

SN_INLINE sn_vec sn_read_sources(const double *row, const sn_grid *grid, const sn_columns *at, size_t i, int half,
                                 sn_senders senders)
{
    const size_t within = (size_t)half * SN_WIDTH;
    if (senders == SN_SPARSE_NODES) {
        return sn_gather(row, grid->cell_sender + at->cell + i * grid->step + within);
    }
    return senders == SN_DENSE_NODES ? sn_splat(row[at->first + i])
                                     : sn_load(row + sn_first_source(grid, at, i, senders) + within);
}

/* With a gate: the slot in which the senders of column i last sent. */
SN_INLINE sn_ints sn_last_sent(const sn_delivery *p, const sn_columns *at, size_t i)
{
    const double *row = p->values + (size_t)p->box.gate * p->source.stride;
    sn_vec slots[2];
    for (int half = 0; half < 2; half++) { /* they came from a peer */
        const sn_vec given = sn_read_sources(row, &p->grid, at, i, half, sn_senders_of(&p->grid));
        slots[half] = sn_select((given >= 0.0) & (given <= (double)SN_MAX_SLOTS), given, sn_splat(-1));
    }
    return sn_to_ints(slots[0], slots[1]);
}

/* fate_simd.c: fills in the fates. */
void SN_SIMD(sn_draw_fates)(const sn_delivery *p, const sn_columns *at);
