/* A coupling turns a view of the outputs into part of each node's field. A channel is a coupling with state. */
#pragma once

#include "base/isa.h"
#include "plan/grid.h"

#include <string.h>

/* One term of a plan within one engine. */
typedef struct sn_bound_term {
    const sn_plan *plan;
    const sn_term *term;
    const sn_grid *grid;
    double *input;                     /* [sn_input][unit]; a channel writes its nodes' own gains here */
    void *self;                        /* the coupling's own struct, zeroed; anything that changes goes in the store */
    const struct sn_bound_term *first; /* the plan's first term, whose gains a later one may use */
} sn_bound_term;

/* field = base + the sum over each unit's links, in an order that depends on the scenario alone. */
typedef struct sn_sum {
    const double *view; /* sum_shared: [node][lane] over the whole network; sum_links: [cell] */
    const double *own;  /* [unit]: the block's own outputs, never late */
    const double *base; /* [unit]; may be `field` itself */
    double *field;
    size_t begin, end; /* the units wanted: whole nodes, or whole chunks with one lane. Others may be left alone. */
    int32_t slot;
    uint32_t component; /* among those of the term, from 0 */
} sn_sum;

typedef struct sn_coupling {
    const char *name;
    size_t size;        /* of `self` */
    bool reentrant;     /* threads may sum different units at once */
    bool plain_weights; /* its sum is just the term's `weights` times the view, which allows short cuts */
    /* Whether the term's arrays have the sizes and values that the functions below rely on. */
    bool (*accepts)(const sn_plan *plan, const sn_term *term);
    /* Optional, in the order of their calls: declare arrays; fill scratch tables; begin a batch; enter a slot. */
    void (*declare)(const sn_bound_term *bound, sn_store *store);
    void (*build)(const sn_bound_term *bound);
    void (*start)(const sn_bound_term *bound);
    void (*advance)(const sn_bound_term *bound, int32_t slot);
    /* Optional, for a coupling that the seed, the trial and the slot fix. Engines on the same trials can then use the
     * `self` of one, their lead. In place of the four calls above, this copies what the last two put in its inputs. */
    void (*follow)(const sn_bound_term *bound, const sn_bound_term *lead);
    /* When all receivers have the same view. */
    void (*sum_shared)(const sn_bound_term *bound, const sn_sum *sum);
    /* When each link has its own. NULL if the coupling needs draws for each sender. */
    void (*sum_links)(const sn_bound_term *bound, const sn_sum *sum);
    /* Optional, for speed: sum_shared for one node in each lane. `nodes`, `own`, `base` and `field` are [lane]. */
    void (*sum_picked)(const sn_bound_term *bound, const sn_sum *sum, const int32_t *nodes);
    /* Optional, for a channel: each link's mean gain as [cell], or its present one as [carrier][cell]. Ask for the
     * means first, before slot 0 is entered. The result may lie in `room`, which holds [cell] and then [node]. */
    const double *(*weights)(const sn_bound_term *bound, bool mean, double *room);
} sn_coupling;

/* For `follow`: some rows of the inputs. */
static inline void sn_copy_inputs(const sn_bound_term *to, const sn_bound_term *from, size_t first, size_t rows)
{
    const size_t units = to->grid->units;
    memcpy(to->input + first * units, from->input + first * units, rows * units * sizeof *to->input);
}

/* NULL if there is none of that name. */
const sn_coupling *sn_coupling_find(const char *name);

/* The built-in couplings, ending in NULL. */
SN_SIMD_DECLARE(const sn_coupling *const, sn_couplings, []);
