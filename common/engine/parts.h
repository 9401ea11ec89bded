/* The engine's insides, shared by the files that each do one stage of a slot. */
#pragma once

#include "couplings/coupling.h"
#include "engine/engine.h"
#include "engine/mailbox.h"
#include "engine/pieces.h"
#include "rules/rates.h"

/* A state beyond this has diverged, while it is still finite. */
#define SN_OVERFLOW 1e100

/* What a report carries: the oldest slot behind it, and then a value for each component of the state. A whole report
 * has the measured parts of sn_reported too, each as wide. */
enum { SN_REPORT_OLDEST, SN_REPORT_VALUE };

static inline uint32_t sn_report_width(const sn_plan *plan)
{
    return SN_REPORT_VALUE + plan->width * (1 + (plan->links->whole_reports ? SN_REPORTED_FIELD : 0));
}

/* Who fires in this slot: of units begin .. end - 1, those marked in `mask`, or all if it is NULL. */
typedef struct sn_firing {
    size_t begin, end;
    int32_t *mask; /* [unit]: -1 or 0 */
} sn_firing;

struct sn_engine {
    const sn_plan *plan;
    const sn_rule *rule;
    sn_step_hook *hook;
    void *hook_context;
    sn_fate_chooser chooser;
    sn_pool *pool;
    const sn_engine *lead; /* of its group, or NULL; see group.h */
    bool summed;           /* its group delivers its messages, and sums them into `seen` */
    sn_store store;
    sn_grid grid;
    uint32_t states;                 /* components, with the rule's own */
    uint32_t view_first, view_width; /* the outputs from the one up to the other are messages */
    uint32_t sent_width;
    sn_pieces pieces;
    uint32_t delay; /* of the shared view */
    bool shared_view, gated;
    bool counts_are_known; /* all fire on one shared view, so every count follows from the slot alone */
    bool reuses_field;     /* the field that a node sees is the true field of `delay` slots ago */
    bool defers_field, shows_all;
    double links;    /* of the block, as its tallies count them */
    int32_t *degree; /* [unit]: how many others it hears */

    sn_progress *progress;                 /* the first of [lane] */
    double *input, *state, *next, *output; /* [component][unit] */
    double *last_sent;                     /* [component][unit], for the threshold */
    double *updated;                       /* [unit], with prices: whether it fired in the slot before */
    double *before;                        /* [unit]: a balancing rule's state before the step */
    double parameters[SN_MAX_PARAMETERS];

    sn_history outputs;   /* of the whole network */
    sn_history quantised; /* the same as receivers get them */
    sn_history messages;  /* one of those two, from `view_first` on */
    sn_history fields;    /* true ones, of the block */
    double *seen;
    const double *field_in_use;

    const sn_coupling *couplings[SN_MAX_TERMS];
    sn_bound_term terms[SN_MAX_TERMS];
    sn_grid sender_grid;
    sn_mailbox views[SN_MAX_LAGS]; /* without and with the model's lag */
    uint32_t view_count;
    double *lagged_view, *lagged_own; /* [cell] and [unit], if each link has a lag of its own */

    sn_grid report_grid;
    sn_history reports;
    sn_mailbox report_box;
    int32_t *report_used; /* [unit]: the stamp of the last report acted on */
    double *reported;     /* [sn_reported][component][unit], with whole reports; otherwise NULL */

    sn_engine *picked;       /* see pick_simd.c; NULL if the plan has no use for it */
    const int32_t *drawn;    /* [lane]: the nodes that fire, in a slot that `picked` serves; otherwise NULL */
    int32_t *picked_units;   /* [lane] */
    uint32_t *uneven_inputs; /* [lane], all alike: a bit for each input that differs between nodes */

    sn_firing firing;
    int32_t *fired;
    int32_t *order;      /* [place][lane]: this round's shuffle */
    int32_t *last_word;  /* [unit]: the largest draw that fires it */
    int32_t *oldest;     /* [unit]: all that it sees was current in this slot or later */
    int32_t *informed;   /* [unit]: 1 + the oldest slot behind its last update; 0 before any */
    double *tally;       /* [sn_tally][grid.step]: with one lane, eight parts of one total */
    double *moved;       /* [grid.step], likewise */
    double *frame_tally; /* [sn_tally][lane], then the largest move */
    double *age;         /* [unit]: summed over its links */
    double *traced_age;  /* [unit] */
    sn_frame frame;
};

static inline int32_t sn_slot(const sn_engine *engine)
{
    return engine->progress->slot;
}

/* The block's own part of a row of the whole network. */
static inline size_t sn_own_offset(const sn_engine *engine)
{
    return (size_t)engine->grid.first * engine->grid.lanes;
}

static inline bool sn_fires(const sn_firing *firing, size_t unit)
{
    return unit >= firing->begin && unit < firing->end && (!firing->mask || firing->mask[unit]);
}

/* Whether term i is the lead's. */
static inline bool sn_follows(const sn_engine *engine, size_t i)
{
    return engine->lead && engine->couplings[i]->follow;
}

/* layout.c: sn_engine_new and sn_engine_bytes for a member of a group. */
sn_engine *sn_follower_new(const sn_plan *plan, uint32_t lanes, const sn_engine *lead, bool summed, sn_error *err);
size_t sn_follower_bytes(const sn_plan *plan, uint32_t lanes, bool summed);

/* Units begin .. end - 1 as a rule sees them. */
sn_block sn_engine_block(const sn_engine *engine, size_t begin, size_t end);

/* schedule_simd.c */
SN_SIMD_DECLARE(void, sn_schedule_slot, (sn_engine * engine));
/* Gives the firing a mask, so that single units can be kept from firing. */
SN_SIMD_DECLARE(int32_t *, sn_firing_mask, (sn_engine * engine));

/* field_simd.c: fields for units begin .. end - 1, from the true outputs of a slot or from the current views. */
SN_SIMD_DECLARE(void, sn_true_field, (const sn_engine *engine, int32_t slot, double *field));
SN_SIMD_DECLARE(void, sn_seen_field, (const sn_engine *engine, size_t begin, size_t end));
SN_SIMD_DECLARE(void, sn_quantise, (const sn_engine *engine, int32_t slot));

/* report_simd.c: passes each node's report through its feedback link; those with no new report do not fire. */
SN_SIMD_DECLARE(void, sn_report_slot, (sn_engine * engine));
/* Puts the field in use, with this slot's errors of measurement, in `seen`, and uses that. */
SN_SIMD_DECLARE(void, sn_add_noise, (sn_engine * engine));

/* commit_simd.c: keeps the next states of the units that fire, and measures the move. */
SN_SIMD_DECLARE(void, sn_commit, (sn_engine * engine));
SN_SIMD_DECLARE(void, sn_commit_rescaled, (sn_engine * engine, const double *states));

/* pick_simd.c: the whole update of the drawn nodes. */
SN_SIMD_DECLARE(void, sn_update_picked, (sn_engine * engine));

/* tally_simd.c */
SN_SIMD_DECLARE(void, sn_tally_views, (sn_engine * engine));
SN_SIMD_DECLARE(void, sn_tally_firing, (sn_engine * engine));
SN_SIMD_DECLARE(void, sn_tally_frame, (sn_engine * engine));

/* Has the rule project the proposals of units begin .. end - 1, if it does so. */
static inline void sn_project(const sn_engine *engine, size_t begin, size_t end, double *next)
{
    const bool budgeted = sn_plan_has_carriers(engine->plan);
    if (engine->rule->project || budgeted) {
        sn_block block = sn_engine_block(engine, begin, end);
        block.next = next + begin;
        if (engine->rule->project) {
            engine->rule->project(&block);
        }
        if (budgeted) {
            SN_SIMD_PICK(sn_keep_budget)(&block);
        }
    }
}

/* send.c: the rule's output for a block. */
void sn_rule_output(const sn_rule *rule, const sn_block *block);
/* Computes the current slot's outputs for units begin .. end - 1, and copies the block's into the history. */
void sn_send(sn_engine *engine, size_t begin, size_t end);

/* Copies components first .. end - 1 of the whole network's outputs into a slot of the history. */
static inline void sn_take_outputs(sn_engine *engine, int32_t slot, const double *outputs, uint32_t first, uint32_t end)
{
    double *row = sn_history_at(&engine->outputs, slot);
    const size_t length = (size_t)engine->plan->nodes * engine->grid.lanes;
    for (uint32_t c = first; outputs && c < end; c++) {
        memcpy(row + c * engine->outputs.stride, outputs + c * length, length * sizeof *row);
    }
}

/* Makes a slot's outputs what receivers get. Before the first slot's messages, every link shows the start. */
static inline void sn_ready_messages(sn_engine *engine, int32_t slot, bool first)
{
    if (engine->plan->links->quantise_bits) {
        SN_SIMD_PICK(sn_quantise)(engine, slot);
    }
    for (uint32_t i = 0; first && i < engine->view_count; i++) {
        sn_mailbox_start(&engine->views[i]);
    }
}

/* engine.c */
void sn_advance_couplings(const sn_engine *engine, int32_t slot);
/* prices.c: sn_engine_arrive for a plan with prices. Returns the measured field. */
const double *sn_arrive_with_prices(sn_engine *engine, int32_t slot, const double *outputs);
