/* A rule says how a node moves, given its field. A new rule is one file here and one row in table.c. */
#pragma once

#include "base/isa.h"
#include "plan/plan.h"

enum { SN_MAX_PARAMETERS = 16, SN_MAX_STATES = 8 };

/* A mobile's report, as it was measured. The field is what gives the reported SIR with that gain and the present power.
 */
typedef enum sn_reported {
    SN_REPORTED_GAIN,
    SN_REPORTED_INTERFERENCE,
    SN_REPORTED_POWER,
    SN_REPORTED_FIELD,
    SN_REPORTED_PARTS,
} sn_reported;

/* Some units (nodes by trials), as flat arrays. Component c of unit u is at [c * stride + u]. */
typedef struct sn_block {
    size_t count; /* a multiple of 8; what a rule computes for padding or for idle units is dropped */
    size_t stride;
    int32_t slot;
    const sn_plan *plan;
    const double *parameters;    /* with any decay of the step size applied */
    const int32_t *trial, *node; /* to address random draws */
    const double *input;         /* [sn_input] */
    const double *field;
    const double *state;
    double *next;
    double *output;
    const double *report; /* [sn_reported], if reports can be late and the plan has whole_reports; otherwise NULL */
    int32_t *drew;        /* a plug-in's draw sets it */
} sn_block;

/* All that a user's own rule may know of the channel. A block's own gain is the present one, and its field is scaled to
 * match, so a built-in rule uses only their ratio. */
static inline const double *sn_block_reported(const sn_block *block, sn_reported part)
{
    if (block->report) {
        return block->report + part * block->stride;
    }
    if (part == SN_REPORTED_GAIN) {
        return block->input + SN_IN_OWN * block->stride;
    }
    return part == SN_REPORTED_POWER ? block->state : block->field;
}

typedef struct sn_parameter {
    const char *key;
    const char *help;
    double fallback;                               /* NAN: it must be given, unless the model works one out */
    double low, high;                              /* the values allowed, ends included; high 0 means no bound */
    bool above;                                    /* `low` itself is not allowed */
    bool step_size;                                /* the one that `decay` scales */
    enum { SN_PLAIN, SN_WATTS, SN_PER_WATT } unit; /* such keys also come in milliwatts */
} sn_parameter;

typedef struct sn_rule {
    const char *model, *name;
    const char *alias; /* another name that users may write */
    const char *summary;
    sn_parameter parameters[SN_MAX_PARAMETERS];
    /* Widths; 0 means 1. The first `shown` components of the state are the node's state as users know it: they start
     * from the inputs, are recorded, and must be still for a trial to rest. The others start at 0. */
    uint32_t states, shown, outputs;
    bool wild_output; /* finite states may give outputs that are not */
    /* Optional: whether the plan's `data` suits the rule. A rule that has this checks its parameter count too. */
    bool (*accepts)(const sn_rule_plan *plan);
    /* Optional: amends the first state, in `next`. */
    void (*init)(const sn_block *block);
    /* Writes every component of `next`. The engine checks it for overflow, clips it and keeps it if the unit fires. */
    void (*step)(const sn_block *block);
    /* Optional: `output` from `state`. Without it, a node sends its state. */
    void (*output)(const sn_block *block);
    /* Balancing rules: rescales the whole network's outputs ([component][node][lane]); they become the states. */
    void (*rescale)(double *outputs, size_t stride, uint32_t nodes, uint32_t lanes);
} sn_rule;

/* Finds a rule by its name or alias; NULL if there is none. */
const sn_rule *sn_rule_find(const char *model, const char *name);
/* Walks the rules; NULL after the last. */
const sn_rule *sn_rule_at(size_t index);
/* Adds a rule that is not built in. Call it before any thread starts. Returns false if there is no room. */
bool sn_rule_register(const sn_rule *rule);
size_t sn_rule_parameter_count(const sn_rule *rule);
bool sn_rule_accepts(const sn_rule *rule, const sn_rule_plan *plan);

static inline uint32_t sn_rule_shown(const sn_rule *rule)
{
    return SN_MAX(rule->shown, 1);
}

static inline uint32_t sn_rule_states(const sn_rule *rule)
{
    return SN_MAX(rule->states, sn_rule_shown(rule));
}

static inline uint32_t sn_rule_outputs(const sn_rule *rule)
{
    return SN_MAX(rule->outputs, 1);
}

/* The built-in rules, ending in NULL. */
SN_SIMD_DECLARE(const sn_rule *const, sn_rules, []);
