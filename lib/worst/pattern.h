/* The patterns that a scenario's laws allow. A pattern gives each link, report and firing a fate in each slot. */
#pragma once

#include "engine/script.h"
#include "experiment/experiment.h"

/* What one link may do. A firing has a delay of 0, and is "lost" when the node is idle. */
typedef struct sn_fate_bounds {
    int32_t least, most; /* both SN_LOST for a link that never delivers */
    uint32_t most_lost;  /* in a row */
    int32_t from, to;    /* as in a script; equal for a node's place for itself, which is no link */
    const sn_law *law;   /* if some delays between least and most cannot happen; else NULL */
} sn_fate_bounds;

/* Whether delays, losses or firings are left to chance. */
bool sn_draws_patterns(const sn_plan *plan);

typedef struct sn_space {
    const sn_experiment *experiment;
    size_t first[SN_FATE_KINDS + 1]; /* where each kind begins among the fates; a kind that is fixed has none */
    size_t count;
    bool varies[SN_FATE_KINDS], loses[SN_FATE_KINDS];
    bool has_dead_links;
    uint32_t most_losses, most_idle;
    uint32_t oldest;  /* the greatest age of a view or report */
    uint32_t longest; /* pattern that there is room for */
    sn_fate_bounds bounds[];
} sn_space;

/* The experiment must outlive the space. Free it with g_free. */
sn_space *sn_space_new(const sn_experiment *experiment, uint32_t most_losses, uint32_t most_idle);

static inline bool sn_space_varies(const sn_space *space)
{
    return space->varies[SN_MESSAGE_FATES] || space->varies[SN_REPORT_FATES] || space->varies[SN_FIRING_FATES];
}

static inline uint32_t sn_oldest_age(const sn_fate_bounds *bounds)
{
    return (uint32_t)SN_MAX(bounds->most, 0) + bounds->most_lost;
}

/* Free one with g_free. */
typedef struct sn_pattern {
    uint32_t length; /* in slots */
    bool repeats;    /* otherwise its last slot holds for ever */
    bool perturbed;  /* the start is moved a little, off any symmetry */
    uint32_t trial;
    size_t count;
    int32_t fates[]; /* [slot][fate] */
} sn_pattern;

static inline int32_t *sn_fates_in(const sn_pattern *pattern, uint32_t slot)
{
    const size_t row = pattern->repeats ? slot % pattern->length : SN_MIN(slot, pattern->length - 1);
    return (int32_t *)pattern->fates + row * pattern->count;
}

/* One that repeats, in which everything is as early as it can be. */
sn_pattern *sn_pattern_new(const sn_space *space, uint32_t length);
/* Its first `length` slots, which may be more than it has. */
sn_pattern *sn_pattern_cut(const sn_pattern *pattern, uint32_t length);
#define sn_pattern_copy(pattern) sn_pattern_cut(pattern, (pattern)->length)
/* Frees `*old`, and puts `pattern` in its place. */
void sn_pattern_replace(sn_pattern **old, sn_pattern *pattern);
/* Gives fates begin .. end - 1 one value in slots from .. to - 1. */
void sn_pattern_fill(sn_pattern *pattern, uint32_t from, uint32_t to, size_t begin, size_t end, int32_t fate);
/* Brings each delay into its bounds, and ends each run of losses in time. Every pattern that is run has been through
 * this. Returns the same pattern. */
sn_pattern *sn_pattern_confine(const sn_space *space, sn_pattern *pattern);

/* seeds.c: where searches start, and how they move. */
typedef struct sn_rng {
    uint64_t seed;
    uint32_t draws;
} sn_rng;

/* Uniform over 0 .. count - 1. */
uint32_t sn_rng_below(sn_rng *rng, size_t count);
/* Patterns with a plain structure, the simplest first; NULL after the last. */
sn_pattern *sn_seed_pattern(const sn_space *space, uint32_t index);
/* Patterns of `length` slots that follow `cycle` and then, from some late slot on, are as early as they can be for one
 * node or for all but one. NULL after the last. */
sn_pattern *sn_switched_pattern(const sn_space *space, const sn_pattern *cycle, uint32_t length, uint32_t index);
/* How many tables of one slot there are, and the one after this among all of its length. From sn_pattern_new on, that
 * goes through them all, and returns false after the last. They still need confining. */
double sn_patterns_per_slot(const sn_space *space);
bool sn_next_pattern(const sn_space *space, sn_pattern *pattern);
sn_pattern *sn_random_pattern(const sn_space *space, uint32_t length, bool repeats, sn_rng *rng);
/* A copy in which some blocks of links and slots have changed. */
sn_pattern *sn_mutated_pattern(const sn_space *space, const sn_pattern *pattern, sn_rng *rng);
/* The weight of a message's link, where the plan has plain weights; else 1. */
double sn_fate_weight(const sn_space *space, size_t fate);

/* Work is counted in multiplications, roughly, so that a search repeats on any machine. */
typedef struct sn_budget {
    double spent, limit;
    double total; /* what progress counts up to */
    atomic_uint_fast64_t *progress;
    const sn_context *context;
} sn_budget;

void sn_spend(sn_budget *budget, double work);

static inline bool sn_can_spend(const sn_budget *budget)
{
    return budget->spent < budget->limit && !sn_cancelled(budget->context);
}

/* witness.c: a pattern as scripts, as a scenario and in words. This is how many rows its scripts have. */
size_t sn_witness_rows(const sn_space *space, const sn_pattern *pattern);
/* The space's scenario, with the pattern in place of its laws. The caller owns it. Returns NULL and fills err on
 * failure. */
sn_experiment *sn_witness_experiment(const sn_space *space, const sn_pattern *pattern, uint32_t slots, sn_error *err);
/* Whether the trials of the space's scenario differ by more than their patterns. */
bool sn_trials_differ(const sn_space *space);
/* Whether one fixed delay serves all positive weights and another all negative ones, and if so, which. */
bool sn_splits_by_sign(const sn_space *space, const sn_pattern *pattern, int32_t delays[2]);
/* Appends a sentence or two. */
void sn_describe_pattern(const sn_space *space, const sn_pattern *pattern, GString *text);
/* The first slots of the first links, for the report: a CSV table with a column for each link, report and firing. */
void sn_witness_timeline(const sn_space *space, const sn_pattern *pattern, GString *csv);

/* shrink.c: makes the pattern shorter and plainer for as long as `keeps` accepts that. */
typedef bool sn_pattern_test(void *context, const sn_pattern *pattern);
void sn_shrink(const sn_space *space, sn_pattern **pattern, sn_pattern_test *keeps, void *context, sn_budget *budget);
