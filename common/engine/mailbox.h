/* The receiving end of a set of links: for each, the most recently sent value that has arrived. Delay and loss are
 * drawn here, so nothing depends on when or where messages really travel. */
#pragma once

#include "base/isa.h"
#include "engine/odds.h"
#include "engine/pool.h"
#include "engine/script.h"
#include "math/random.h"
#include "plan/frame.h"
#include "plan/grid.h"

/* The stamp of a cell that is no link: padding, or a node's place for itself. */
#define SN_NO_LINK INT32_MAX

/* The last `mask + 1` slots of some values, as [slot][component][source]. */
typedef struct sn_history {
    double *values;
    uint32_t mask;
    size_t stride, row; /* between components, and between slots */
} sn_history;

static inline double *sn_history_at(const sn_history *history, int32_t slot)
{
    return history->values + ((uint32_t)SN_MAX(slot, 0) & history->mask) * history->row;
}

typedef struct sn_mailbox {
    /* Set by the owner. */
    const sn_grid *grid;
    const sn_history *source;
    uint32_t width; /* components held */
    int gate;       /* the source's component that says when each sender last sent; -1 if all always do */
    sn_law *const *laws;
    size_t law_count;
    const uint32_t *link_law;
    const sn_script *script; /* or NULL */
    sn_fate_chooser chooser; /* if set, stands in for the script's rows */
    uint64_t seed;
    sn_stream streams;         /* of delay; loss and bursts follow it */
    uint32_t lag;              /* no value is usable sooner than this */
    const uint32_t *link_lags; /* or NULL: each link's own lag, at most `lag` */
    int32_t shift;             /* how far this mailbox's clock runs ahead of the slot that addresses its draws */
    bool in_order;
    double *tally;                     /* [sn_tally][grid->step] to count messages in, or NULL */
    uint32_t tally_first, tally_count; /* the nodes whose messages it counts */

    /* Optional, with many lanes and one component: field = base + these weights ([link]) times the held values.
     * Summing them as they are delivered saves reading them all again. */
    const double *weights, *base;
    double *field;

    /* Results. */
    double *held;    /* [component][cell] */
    int32_t *stamp;  /* [cell]: when the held value was sent */
    double *age;     /* [unit]: summed over its links */
    int32_t *oldest; /* [unit]: all of its held values were current in this slot or later */

    sn_odds *odds;    /* [law] */
    int16_t *lookups; /* for the first few laws that have tables */
    bool draws_delay, draws_loss, tables;
    bool plain;      /* one law of delay and one loss rate decide every fate */
    uint32_t lead;   /* the least wait: a message's fate is drawn this long after it was sent */
    uint32_t spread; /* the most wait beyond that */
    /* A ring for each link, with an entry for each of the `spread` coming slots: how long the newest message due then
     * has to wait in all, or 0 if there is none. Entries are packed into words, as [link][word][lane]. */
    int32_t *due;
    uint32_t entry_bits, ring_words;
    int32_t *lags;     /* [cell], from link_lags */
    int32_t *arrival;  /* [cell], in order: when the last message arrives */
    int32_t *bad;      /* [cell]: whether the link is in a burst */
    int32_t *scripted; /* [cell], with a script: the delay of the message being sent, or SN_UNSCRIPTED */
} sn_mailbox;

void sn_mailbox_declare(sn_mailbox *box, sn_store *store);
/* Fills the tables, once the store has memory. Does nothing to a mailbox that was never declared. */
void sn_mailbox_build(sn_mailbox *box);
/* Shows the source's slot 0 on every link. */
void sn_mailbox_start(sn_mailbox *box);
/* Brings the results up to `slot`. Call it for every slot in turn. The pool may be NULL. */
SN_SIMD_DECLARE(void, sn_mailbox_deliver, (const sn_mailbox *box, int32_t slot, sn_pool *pool));
