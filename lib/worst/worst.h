/* The search for the pattern of delays, losses and idling that does a scenario most harm, and the proof that none can.
 */
#pragma once

#include "run/job.h"
#include "study/criterion.h"
#include "worst/form.h"

/* Runs a job whose rule is the caller's function. */
typedef struct sn_player {
    void *context;
    sn_status (*run)(void *context, sn_job *job, sn_error *err);
} sn_player;

typedef struct sn_worst_options {
    const char *criterion; /* NULL for the model's */
    const char *maximise;  /* a column of trials.csv; NULL seeks a failure, and then the largest growth */
    uint32_t most_losses, most_idle;
    double budget;
    bool any_failure; /* only the verdict is wanted */
    bool proof_only;  /* a limit gets only what is proved, and no pattern is searched for */
    sn_player player;
    atomic_uint_fast64_t *progress; /* counts up to the budget, or stops short; may be NULL */
} sn_worst_options;

#define SN_WORST_DEFAULTS ((sn_worst_options){.most_losses = 2, .most_idle = 2, .budget = 1e9})

/* Takes an option by its name in the library, such as max_losses. The text must outlive the options. */
sn_status sn_worst_choose(sn_worst_options *options, const char *name, const char *text, sn_error *err);

typedef enum sn_verdict { SN_OPEN, SN_PROVED, SN_BROKEN } sn_verdict;

/* How one pattern's trial went. */
typedef struct sn_trial_end {
    sn_trial_row row;
    uint32_t slots; /* that it was given */
    bool fails;     /* in a way that more slots would not mend */
    bool undecided; /* it has not met the criterion yet */
    double score;   /* the larger, the worse */
} sn_trial_end;

typedef struct sn_worst {
    sn_worst_options options;
    sn_space *space;
    sn_budget budget;
    const char *criterion_text;
    sn_criterion criterion;
    bool asks_convergence;        /* the criterion is about where trials end up, and not about when */
    bool needs_rest;              /* a trial that has not settled cannot meet it */
    const struct sn_test *margin; /* its first test of a number against a bound, which guides the search; or NULL */
    size_t column;                /* to maximise; SN_COLUMN_GROWTH by default */

    sn_linear_form *form; /* global, or NULL */
    sn_certificate certificate;
    bool covered;         /* the certificate shows that every pattern meets the criterion, given time */
    const char *obstacle; /* or else, why not */
    double local_bound;

    sn_verdict verdict;
    bool saw_failure;    /* in any pattern */
    bool fails_anyway;   /* the witness's trial fails under the earliest pattern too */
    sn_pattern *pattern; /* the witness, */
    sn_trial_end end;    /* its trial, */
    double found;        /* and its value of the column */
    double steepest;     /* the growth of a longer pattern that the witness was preferred to; or NAN */
    bool found_exactly;  /* from the form, and not measured in the trial */
    double *fixed_point; /* [node], where the earliest pattern settles; or NULL */
    bool rests;          /* there, so that it is known closely */
    /* A trial that fails even under the earliest pattern says nothing of delay, so it is the witness only if no other
     * is found. */
    sn_pattern *undelayed;
    sn_trial_end undelayed_end;
} sn_worst;

/* Checks the options and looks for a certificate, but runs no trial. The experiment must outlive the result. Returns
 * NULL and fills err on failure. */
sn_worst *sn_worst_new(const sn_experiment *experiment, const sn_worst_options *options, sn_error *err);
void sn_worst_free(sn_worst *worst);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_worst, sn_worst_free)
/* Refuses a scenario whose patterns cannot be searched. */
sn_status sn_worst_check(const sn_worst *worst, sn_error *err);
/* Finds the witness and the verdict. */
sn_status sn_worst_search(sn_worst *worst, sn_error *err);

/* trials.c. The work of one slot of one trial. */
double sn_slot_work(const sn_worst *worst);
/* Runs a job on this thread, as one batch. */
sn_status sn_worst_run(const sn_worst *worst, sn_job *job, sn_error *err);
/* Runs the pattern as the scenario that a user would get. `state` is NULL, or gets the final state. */
sn_trial_end sn_run_pattern(sn_worst *worst, const sn_pattern *pattern, uint32_t slots, double *state, sn_error *err);
/* The same, with more slots for as long as they may change the answer. */
sn_trial_end sn_judge_pattern(sn_worst *worst, const sn_pattern *pattern, sn_error *err);
/* Tries many patterns at once in the engine's lanes, and replaces the witness by any that is worse. */
void sn_climb(sn_worst *worst, sn_error *err);

/* words.c: the summary's "worst", and the same in words. */
json_t *sn_worst_json(const sn_worst *worst);
void sn_describe_worst(const sn_worst *worst, const json_t *found, GString *text);
/* For `check`: where links or schedule are random, adds "all_patterns" and says so. */
void sn_add_worst_bound(const sn_experiment *experiment, json_t *summary, GString *text);

/* curves.c: the error of the witness, of random trials and of the bound, as a CSV table. Returns what it measures. */
const char *sn_worst_curves(sn_worst *worst, const sn_experiment *witness, GString *csv, sn_error *err);
