/* What the models that solve a combinatorial problem share. An answer is a list, such as a tour or a choice of items.
 */
#pragma once

#include "experiment/build.h"
#include "experiment/judge.h"

enum { SN_MAX_ANSWER = 3000 }; /* entries */

/* The measures. All but the first and the energy are undefined for an invalid answer. */
enum { SN_VALID, SN_COST, SN_GAP, SN_OPTIMAL, SN_ENERGY, SN_POLISHED_COST, SN_POLISHED_GAP, SN_PROFIT };

typedef struct sn_optimiser sn_optimiser;

/* A kind of problem. Each function looks at the original problem, never at the network. */
typedef struct sn_problem_kind {
    const char *cost_name, *polished_name, *answer_name; /* in the results */
    const char *cost_words, *baseline_words, *polish_words;
    const char *invalid_words; /* what the outputs do in an invalid answer */
    uint32_t counts_from;      /* as users see an answer's entries */
    /* From outputs that lie `stride` apart. Returns whether the answer is valid. */
    bool (*decode)(const sn_optimiser *optimiser, const double *outputs, size_t stride, uint32_t *answer);
    double (*cost)(const sn_optimiser *optimiser, const uint32_t *answer);
    void (*polish)(const sn_optimiser *optimiser, uint32_t *answer);
    /* Returns false if it finds no valid answer. */
    bool (*baseline)(const sn_optimiser *optimiser, uint32_t *answer);
    /* Optional: hands over an answer as a file. */
    sn_status (*save)(const sn_optimiser *optimiser, const uint32_t *answer, const sn_tables *tables, const char *stem,
                      sn_error *err);
} sn_problem_kind;

struct sn_optimiser {
    const sn_problem_kind *kind;
    void *problem;          /* the model's own */
    const char *size_words; /* such as "5 cities" */
    size_t length;          /* of an answer */
    uint32_t binary;        /* how many neurons, from the first, should end at 0 or 1; the rest are slack */
    bool profits;           /* users speak of the profit, which is minus the cost */
    bool polish;
    bool adaptive;

    double optimum;           /* NAN if unknown */
    const char *optimum_from; /* "enumeration" or "given"; NULL if unknown */
    uint32_t *optimal_answer; /* or NULL */
    bool infeasible;          /* enumeration found no valid answer */

    double energy_floor, energy_scale; /* the curves show (energy - floor) * scale */
    double dt;                         /* tanh's default step, without delay */

    const sn_matrix *starts; /* a row for each trial, or NULL */
    uint32_t grid;           /* cells along each side of a square of starts, or 0 */
    const char *usual_noise; /* the default of start.noise */
    double noise;            /* each output starts within this of the START input */
};

/* clang-format off */
#define SN_OPTIMISER_KEYS(start_from) \
    {"start.from", SN_CHOICE, "the point to start near: the saddle, or 1/2 for every output", start_from, \
     .choices = "saddle|centre"}, \
    {"start.noise", SN_NUMBER, "each output starts within this of that point; the default suits the rule", .high = 0.5}, \
    {"start.uniform", SN_NUMBERS, "instead, draw each output from [low, high]", .high = 1}, \
    {"start.state", SN_NUMBERS, "instead, the outputs in slot 0: a vector, or a row for each trial", .high = 1}, \
    {"polish", SN_FLAG, "improve each valid answer by local search, and report that apart", "false"}
/* clang-format on */

/* optimiser.c */
extern const sn_quantity sn_optimiser_quantities[];
/* Makes the experiment's data and names its results. */
sn_optimiser *sn_optimiser_new(sn_experiment *experiment, const sn_problem_kind *kind);
/* Reads `start` and `polish`. `find_saddle` fills [node], or returns false if there is no single one. */
void sn_optimiser_start(sn_experiment *experiment, bool (*find_saddle)(const sn_experiment *, double *));
/* Takes the optimum from an optimal answer (or NULL) and from `network.optimum`, which must agree. */
void sn_set_optimum(sn_experiment *experiment, uint32_t *answer, const char *from);
void sn_optimiser_tune(sn_experiment *experiment);
void sn_optimiser_prepare(const sn_experiment *experiment, uint32_t trial, double *inputs);
/* As sn_numbers, but one that is too large is refused before it is written out. */
sn_matrix *sn_bounded_numbers(sn_scenario *scenario, const char *path, sn_form form, size_t most_rows);
/* Faults a square matrix that is not symmetric. */
void sn_require_symmetry(sn_scenario *scenario, const char *path, const sn_matrix *matrix);

/* judge.c */
extern const sn_judge sn_optimiser_judge;
void sn_optimiser_trace_row(const sn_experiment *experiment, const sn_frame *frame, uint32_t node, uint32_t lane,
                            double *values);
void sn_optimiser_trace_network(const sn_experiment *experiment, const sn_frame *frame, uint32_t lane, double *values);
/* The share by which a cost exceeds the optimum. */
double sn_optimiser_gap(const sn_optimiser *optimiser, double cost);

/* answers.c */
extern const sn_accumulator sn_optimiser_accumulator;
json_t *sn_answer_as_json(const sn_optimiser *optimiser, const uint32_t *answer);
void sn_optimiser_exact(const sn_experiment *experiment, json_t *exact);

/* answers_text.c */
void sn_optimiser_describe_exact(const sn_experiment *experiment, const json_t *summary, GString *text);
void sn_optimiser_describe_results(const sn_experiment *experiment, const json_t *summary, GString *text);

/* clang-format off */
#define SN_OPTIMISER_MODEL \
    .node_word = "neuron", \
    .criterion = "valid", \
    .quantities = sn_optimiser_quantities, \
    .trace_columns = {"sir", "seen_sir", "state", "output", "field", "energy"}, \
    .network_columns = 1, \
    .starts_at_saddle = true, \
    .prepare = sn_optimiser_prepare, \
    .trace_row = sn_optimiser_trace_row, \
    .trace_network = sn_optimiser_trace_network, \
    .describe_results = sn_optimiser_describe_results, \
    .accumulator = &sn_optimiser_accumulator
/* clang-format on */
