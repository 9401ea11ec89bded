/* A scenario made ready to run, and what a model must supply to make one. */
#pragma once

#include "experiment/formula/formula.h"
#include "plan/frame.h"
#include "rules/rule.h"
#include "scenario/scenario.h"
#include "util/text.h"

#include <math.h>

enum { SN_MAX_MEASURES = 20, SN_TRACE_ROWS = 200000, SN_MAX_TRACE_COLUMNS = 12 };

typedef struct sn_experiment sn_experiment;
typedef struct sn_judge sn_judge;
typedef struct sn_result sn_result;

/* How a model hands over its own tables and files, knowing neither where they go nor whether it runs in a sweep.
 * The recorder fills this in. Both calls do nothing if `err` holds a failure already, and return err->status. */
typedef struct sn_tables {
    void *context;
    /* A whole CSV table, such as "recall.csv". `header` is one line without its end, and each of the `rows` ends with
     * one; no field holds a line's end. A sweep puts its point in front of each row. It gets the header at every point,
     * since a point may lack the table or have other columns. */
    sn_status (*table)(void *context, const char *name, const char *header, const char *rows, sn_error *err);
    /* Appends to any other file, such as "pictures/given-3.png". A file ends when another begins or the model has
     * finished, and is dropped if the model fails first. NULL if such files are not wanted, which saves making them. */
    sn_status (*append)(void *context, const char *name, const void *bytes, size_t length, sn_error *err);
} sn_tables;

/* What a model adds up over the trials of one run, beyond the means of its measures. */
typedef struct sn_accumulator {
    /* Its memory: zeroed at first, and free of pointers, so that a checkpoint can copy it. */
    size_t (*bytes)(const sn_experiment *experiment);
    /* Called in trial order. */
    void (*add)(void *self, const sn_experiment *experiment, const sn_result *result);
    /* Adds to the summary, and hands over its own tables and files. */
    sn_status (*finish)(void *self, const sn_experiment *experiment, json_t *summary, const sn_tables *tables,
                        sn_error *err);
} sn_accumulator;

/* What holds for every pair of states, however far apart: node i's next state differs by own[i] times the difference in
 * its state, plus at most heard[i] times its weighted sum of the differences in the states that it sees. */
typedef struct sn_slopes {
    double *own, *heard; /* [node], to fill in */
    bool saturates;      /* the step may be any share of that one, so it gives no rate */
    bool exact;          /* near the fixed point, "at most" is "exactly" */
    const char *goal;    /* a yes-or-no measure that the fixed point meets, or NULL */
} sn_slopes;

typedef struct sn_model {
    const char *name, *summary;
    const char *rule;      /* the default */
    const char *criterion; /* the measure that counts as success, unless `build` names another */
    const sn_key *keys;
    const sn_quantity *quantities;                       /* each list ends with a NULL name */
    const char *trace_columns[SN_MAX_TRACE_COLUMNS + 1]; /* one named seen_... is what the node saw, stale or not */
    size_t network_columns;                              /* how many of the last ones are the same for every node */
    const char *output_column; /* for a model with no "state" and "output" columns: the one that a node sends */
    const char *node_word;     /* such as "link"; an s makes it plural */
    const char *messages_word; /* what nodes send; NULL for "Messages" */
    const char *settling_word; /* what settles, if that is not the states but something that its judge measures */
    bool starts_at_saddle;     /* states grow away from their start at first, and are held in a small box */
    /* Optional: runs once the rule is known. It may put another model of the same name and keys in its own place, for a
     * scenario that asks another question of the same network. */
    void (*specialise)(sn_experiment *experiment);
    /* Reads `network` and `start`: sets the nodes, terms and inputs, and the model's part of the experiment.
     * It may give other keys defaults with sn_default. Faults go into the scenario. */
    void (*build)(sn_experiment *experiment);
    /* Optional: runs once the schedule and links are in the plan, and before the rule's parameters and slots are read.
     */
    void (*tune)(sn_experiment *experiment);
    /* Optional: changes the inputs ([sn_input][node]) for one trial. A pure function; threads call it at once. */
    void (*prepare)(const sn_experiment *experiment, uint32_t trial, double *inputs);
    /* The values of `trace_columns` for one node. The frame's `seen` is NULL in a batch that is not traced. */
    void (*trace_row)(const sn_experiment *experiment, const sn_frame *frame, uint32_t node, uint32_t lane,
                      double *values);
    /* Optional: the same, but the columns whose names end in _db are still ratios, to be converted many at a time. */
    void (*trace_ratios)(const sn_experiment *experiment, const sn_frame *frame, uint32_t node, uint32_t lane,
                         double *values);
    /* Optional: the first lane's linear SIRs and powers, as [node][2]. Ranges then keep only `sir_db` and `power_w`,
     * and are spared a logarithm in every slot. */
    void (*sirs_and_powers)(const sn_frame *frame, double *values);
    /* Optional: the values of the last `network_columns` of them. */
    void (*trace_network)(const sn_experiment *experiment, const sn_frame *frame, uint32_t lane, double *values);
    /* What theory says, without running: the summary's "exact". */
    void (*exact)(const sn_experiment *experiment, json_t *exact);
    /* The same in words, and then the results. Each gets the summary so far. */
    void (*describe_exact)(const sn_experiment *experiment, const json_t *summary, GString *text);
    void (*describe_results)(const sn_experiment *experiment, const json_t *summary, GString *text);
    const sn_accumulator *accumulator; /* optional */
    /* Optional, for certificates: false unless the rule has such slopes. `inputs` is [sn_input][node], of trial 0. */
    bool (*slopes)(const sn_experiment *experiment, const double *inputs, sn_slopes *slopes);
} sn_model;

typedef struct sn_bounds {
    bool known;
    double low, high; /* either may be infinite */
} sn_bounds;

/* clang-format off */
#define SN_BETWEEN(low, high) {true, low, high}
/* clang-format on */
#define SN_AT_LEAST(low) SN_BETWEEN(low, INFINITY)

typedef struct sn_measure {
    const char *name;
    bool yes_no;     /* 1 or 0, so its mean is a share */
    bool given;      /* it says what the trial was given, so its mean is no result */
    bool of_network; /* it does not depend on the states, so a trial that diverges keeps it */
    sn_bounds range; /* of the values that it can take, which intervals keep within */
} sn_measure;

struct sn_experiment {
    sn_scenario *scenario; /* its own copy, with defaults filled in; it owns the memory of all below */
    const sn_model *model;
    const sn_rule *rule;
    sn_plan plan;
    uint32_t trials, traced_trials;
    bool stops;
    bool binary_trace;
    int32_t measure_from;
    int32_t last_event;   /* no trial rests before this slot */
    uint32_t round_slots; /* in which every node fires about once */
    double stretch;       /* slots that one round takes, with the waits for messages */
    bool random;          /* links, schedule or channel vary by chance */
    int32_t *curve_slots; /* where the error is kept, ascending from 0 to the last slot */
    uint32_t curve_points;
    const char *links_in_words; /* which delays and losses are active */
    GPtrArray *notes;           /* sentences that the user should read before the results */

    /* Set by the model. */
    void *data;
    double *inputs;       /* [sn_input][node] */
    char **labels;        /* the nodes' names, or NULL */
    uint32_t rounds;      /* how long a run is by default, without delay */
    uint32_t same_inputs; /* a bit for each input that the model's `prepare` leaves alone */
    bool is_complex;      /* a state's two components are one complex number */
    bool draws_trials;    /* it says how many trials to run, but draws each, so any number is a fair sample */
    bool unbounded;       /* theory says that states grow without bound */
    bool bounded;         /* theory says that they cannot */
    double saturation;    /* the size of state at which outputs level off; 0 means 1 */
    const sn_judge *judge;
    sn_measure measures[SN_MAX_MEASURES + 1];            /* each list ends with a NULL name */
    const char *trace_columns[SN_MAX_TRACE_COLUMNS + 1]; /* at first the model's, as are the next two */
    size_t network_columns;
    const sn_quantity *quantities;
    const char *criterion;       /* at first the model's */
    const char *loose_criterion; /* takes its place if no trial could meet it; or NULL */
    const char *perturbation;    /* a "KEY=VALUE" that moves the start a little; or NULL */
    uint32_t most_slots;         /* how far its data reach */
    double trial_bytes;          /* the most memory that one trial is expected to take, with its exact answers */
    const char *error_name;      /* what the curves show, with its unit */
    bool curve_rises;            /* they show a gain and not an error, so higher is better */
    size_t model_values;         /* doubles that the judge adds to each result */
};

/* Works on a copy of the scenario. The caller owns the result. Returns NULL and fills err on failure. */
sn_experiment *sn_experiment_new(const sn_scenario *scenario, sn_error *err);
void sn_experiment_free(sn_experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_experiment, sn_experiment_free)

/* Whether it has any of these sn_trait. */
static inline bool sn_rule_has(const sn_experiment *experiment, unsigned traits)
{
    return experiment->rule->traits & traits;
}

static inline bool sn_inputs_differ(const sn_experiment *experiment)
{
    return experiment->model->prepare && experiment->same_inputs != UINT32_MAX;
}

/* One trial's inputs, as [sn_input][node]. */
void sn_experiment_inputs(const sn_experiment *experiment, uint32_t trial, double *inputs);
/* Makes the trace thin out to about so many rows, unless the scenario gives record.every. */
void sn_thin_trace(sn_experiment *experiment, double rows);
size_t sn_trace_column_count(const sn_experiment *experiment);
/* Fills in the trace columns that all nodes share, at their places in a row; `trace_row` leaves those alone. */
void sn_trace_network(const sn_experiment *experiment, const sn_frame *frame, uint32_t lane, double *row);
/* The value under one column of such a row; NAN if the model has no such column. */
double sn_trace_value(const sn_experiment *experiment, const double *row, const char *column);
/* The node's label, or else its number. The caller frees it. */
char *sn_node_name(const sn_experiment *experiment, uint32_t node);

/* A named quantity's value for each unit of the block, by the machine that runs formulas, so that both give the same
 * bits. The result lies in the block, perhaps in `next`, which must have room for sn_quantity_width components. */
const double *sn_quantity_values(const sn_experiment *experiment, const char *name, sn_block block);

/* A quantity has a value for each carrier. */
static inline uint32_t sn_quantity_width(const sn_plan *plan)
{
    return plan->rates ? plan->width : 1;
}

/* Whether the trials are a sample, and so whether their mean has an interval. */
typedef enum sn_sampling {
    SN_REPEATED, /* every trial is the same */
    SN_LISTED,   /* they differ, but not by chance, as with every probe or the rows of start.state */
    SN_DRAWN,
} sn_sampling;

sn_sampling sn_sampling_of(const sn_experiment *experiment);

/* Walks the models; NULL after the last. */
const sn_model *sn_model_at(size_t index);
/* The model that a name stands for, however it is spelt; or NULL. */
const sn_model *sn_model_named(const char *name);
/* A name in lower case, with dashes between its words. The caller frees it. */
char *sn_plain_name(const char *name);
/* A rule's parameters as a table of keys, which lasts as long as the scenario. */
const sn_key *sn_rule_keys(sn_scenario *scenario, const sn_rule *rule);
