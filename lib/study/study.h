/* A sweep made ready to run: every point has been built once, and what they share is known. */
#pragma once

#include "run/together.h"
#include "study/axes.h"
#include "study/criterion.h"

/* What a point estimates: two shares, four means, and then the measures. */
enum { SN_SUCCESS, SN_SETTLING, SN_SETTLED_SLOT, SN_MEAN_AGE, SN_REPORT_AGE, SN_GROWTH, SN_FIRST_MEASURE };
enum { SN_MAX_QUANTITIES = SN_FIRST_MEASURE + SN_MAX_MEASURES };

/* What building a point showed. */
typedef struct sn_point_facts {
    sn_grouping grouping;
    uint32_t trials, own_slots; /* the second is 0 where it takes the study's */
    double operations;          /* roughly, if every trial runs to the last slot */
    double row_bytes;           /* that it may add to the files */
    bool by_function;           /* its rule is the caller's function, so no command can run it */
    const char *error_name;     /* what its curves show */
} sn_point_facts;

typedef struct sn_study {
    sn_sweep *sweep;
    sn_experiment *first; /* point 0 */
    /* Each list ends with a NULL name. The measures are those of any point. */
    sn_measure quantities[SN_MAX_QUANTITIES + 1];
    const sn_measure *measures;
    size_t quantity_count;
    sn_criterion criterion;
    const sn_axis *compared; /* whose levels get paired differences; may be NULL */

    double precision;                             /* the half width to reach; 0 for none */
    size_t shown[SN_MAX_QUANTITIES], shown_count; /* the quantities for a terminal */
    size_t precise;                               /* of this quantity */
    uint32_t first_round, max_trials;

    uint32_t slots;              /* the default that the points share; 0 if each gives its own */
    const char *loose_criterion; /* if some point could never meet the usual one */
    bool searches;               /* it is for a limit */
    bool traces, keeps_finals;
    bool random;  /* some point's trials differ by chance */
    bool reports; /* some point has loop delay or loss */
    bool uneven;  /* the points differ in their number of trials */
    uint32_t most_trials, most_nodes;
    double most_bytes;     /* of any point's trial */
    uint32_t threads;      /* as many as were asked for and fit in memory */
    GPtrArray *plugins;    /* the sn_plugin that its rules come from */
    sn_point_facts *facts; /* [point] */
    const char *placement; /* the options for printed commands; NULL means in process */
    GPtrArray *notes;
    sn_scenario *saved; /* runs the study again */
    char *identity;     /* a digest of that, with its files and the numerics */
} sn_study;

/* Takes the sweep, and validates each point. If `variants` is not NULL, it does so with each of those "KEY=VALUE" in
 * turn, for a search over that key. `threads` 0 means one for each core. The caller owns the result. Returns NULL and
 * fills err on failure. */
sn_study *sn_study_new(sn_sweep *sweep, const char *const *variants, uint32_t threads, sn_error *err);
void sn_study_free(sn_study *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_study, sn_study_free)

/* One point, with the "KEY=VALUE" of `settings` (which may be NULL). Its errors name the point. Threads may call it. */
sn_experiment *sn_study_build(const sn_study *study, uint32_t point, const GPtrArray *settings, sn_error *err);
/* The place of a quantity; `quantity_count` if there is none of that name. */
size_t sn_quantity_named(const sn_study *study, const char *name);
/* Its column in sweep.csv, such as success_share or outage_mean. The caller frees it. */
char *sn_quantity_column(const sn_study *study, size_t quantity);
/* What every command's summary starts from. The caller owns it. */
json_t *sn_study_summary(const sn_study *study);
