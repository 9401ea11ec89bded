/* The search for the value of one key at which trials stop succeeding. */
#pragma once

#include "study/score.h"
#include "util/sink.h"

typedef struct sn_search {
    const char *key;
    double from, to;
    double step; /* 0 if any value will do */
    double share, tolerance;
    uint32_t max_doublings;
} sn_search;

/* One value, tried at one horizon. */
typedef struct sn_probe {
    double value;
    uint32_t doublings;
    bool passes;
    bool lasting;        /* it stands for every longer horizon too */
    GPtrArray *settings; /* each "KEY=VALUE" that turns the point into this probe */
    sn_score score;
    uint32_t most_slots; /* that its horizon may reach */
    bool at_most_slots, can_perturb;
} sn_probe;

typedef enum sn_side { SN_BELOW, SN_ABOVE, SN_EVERYWHERE, SN_NOWHERE } sn_side;

typedef struct sn_limit {
    GPtrArray *probes; /* in the order tried */
    sn_side succeeds;
    /* The bracket's ends; NULL where that lies outside the range. */
    const sn_probe *passing, *failing;
    /* The same, widened until each end's interval excludes the share, and the failure is more than slow; or NULL. */
    const sn_probe *surely_passing, *surely_failing;
    GPtrArray *changes; /* pairs of neighbours in the last scan, of which one passes */
    uint32_t doublings;
    uint32_t most_slots; /* that the horizon may reach */
    bool converged;
    bool undecided; /* the failures may be only slow; or, where all succeed, no trial ever moved */
    json_t *exact;  /* at the passing end */
} sn_limit;

/* How many probes may be run at once, before the search has come to them. */
typedef struct sn_room {
    uint32_t together; /* as one group */
    uint32_t side_by_side;
    uint32_t threads; /* for them all */
} sn_room;

/* How a search gets the trials of one point run. */
typedef struct sn_scorer {
    void *context;
    /* Fills in each probe's score. Its experiment is the point with its settings. With `threads` 0 there is one probe,
     * and no other is under way; else threads may call it at once. */
    sn_status (*score)(void *context, sn_probe *const *probes, sn_experiment *const *experiments, uint32_t count,
                       uint32_t threads, sn_error *err);
    sn_room (*room)(void *context, uint32_t doublings);
    atomic_uint_fast64_t *progress;
} sn_scorer;

/* The options of the sweep block that only a search takes, ending with NULL. */
extern const char *const sn_search_options[];

/* Reads the sweep's `find`, `share`, `tolerance` and `max_doublings`, and writes the defaults back. */
sn_status sn_search_read(sn_search *search, sn_sweep *sweep, sn_error *err);
/* "KEY=VALUE". The caller frees it. */
char *sn_search_setting(const sn_search *search, double value);
/* The point, with the key at this value. NULL if `err` holds a failure, before or after. */
sn_experiment *sn_search_build(const sn_search *search, const sn_study *study, uint32_t point, double value,
                               sn_error *err);
/* Gives the search a step of 1 if its key takes only whole numbers. */
void sn_search_learn_step(sn_search *search, const sn_study *study);

/* The most that one point's search adds to `progress`. */
static inline uint64_t sn_search_work(const sn_search *search)
{
    return ((uint64_t)2 << search->max_doublings) - 1;
}

/* Searches at one point of the study. Whether or not this succeeds, call sn_limit_clear. */
sn_status sn_find_limit(sn_limit *limit, const sn_search *search, const sn_study *study, uint32_t point,
                        const sn_scorer *scorer, sn_error *err);
void sn_limit_clear(sn_limit *limit);

/* Writes limit.csv and probes.csv, adds to the summary, and describes the results. `limits` has one for each point. */
sn_status sn_record_limits(const sn_limit *limits, const sn_search *search, const sn_study *study, sn_sink *sink,
                           json_t *summary, GString *text, sn_error *err);
