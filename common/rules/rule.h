/* A rule says how a node moves, given its field. A new rule is one file here and one row in table.c. */
#pragma once

#include "base/isa.h"
#include "plan/plan.h"
#include "rules/traits.h"

enum { SN_MAX_PARAMETERS = 16 };

/* A node's report, as it was measured: its own coefficient, field and state. The last part is the field that gives the
 * reported ratio (own * state / field) with that coefficient and the present state. */
typedef enum sn_reported {
    SN_REPORTED_GAIN,
    SN_REPORTED_MEASURED_FIELD,
    SN_REPORTED_STATE,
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
    uint32_t carrier; /* 0, but see sn_block_carrier */
    const double
        *report; /* [sn_reported][component], if reports can be late and the plan has whole_reports; otherwise NULL */
} sn_block;

/* One part of the newest report, which is all that a formula or plug-in may know of the channel. The block's SN_IN_OWN
 * is the present gain, which a late report would not reveal, so built-in rules use only its ratio to the field. */
static inline const double *sn_block_reported(const sn_block *block, sn_reported part)
{
    if (block->report) {
        return block->report + (size_t)part * block->plan->width * block->stride;
    }
    if (part == SN_REPORTED_GAIN) {
        return block->input + (sn_own_row(block->plan) + block->carrier) * block->stride;
    }
    return part == SN_REPORTED_STATE ? block->state : block->field;
}

/* The same units, with one carrier in the place of the first. */
static inline sn_block sn_block_carrier(const sn_block *block, uint32_t carrier)
{
    const size_t offset = carrier * block->stride;
    sn_block one = *block;
    one.carrier = carrier;
    one.field += offset;
    one.state += offset;
    one.next += offset;
    one.output += offset;
    one.report = one.report ? one.report + offset : NULL;
    return one;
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
    unsigned traits; /* sn_trait */
    sn_parameter parameters[SN_MAX_PARAMETERS];
    /* The plan's `width` components of the state are what users know: they start from the inputs, are recorded, and
     * must be still for a trial to rest. */
    uint32_t width;      /* 0 means 1 */
    bool any_width;      /* the model may choose another */
    uint32_t own_states; /* components that follow those; they start at 0 */
    /* For each component of the state, how many more a node sends (such as a price beside a power), and how many more
     * it sees. At most 3. Extra k of component c is component (1 + k) * width + c. */
    uint32_t extra_outputs, extra_fields;

    /* Traits, so that nothing need test a rule's name. */
    bool draws;       /* it may use random numbers, whatever its parameters */
    bool is_formula;  /* its `data` is a user's formula */
    bool wild_output; /* finite states may give outputs that are not */

    /* Optional: whether the plan's `data` suits the rule. A rule that has this checks its parameter count too. */
    bool (*accepts)(const sn_rule_plan *plan);
    /* Optional: amends the first state, in `next`. */
    void (*init)(const sn_block *block);
    /* Writes every component of `next`. The engine checks it for overflow, clips it and keeps it if the unit fires. */
    void (*step)(const sn_block *block);
    /* Optional: moves each unit's `next` into the set that the rule allows, such as a budget over its components. It
     * acts on the start, and on every proposal, whoever made it, before the engine clips. */
    void (*project)(const sn_block *block);
    /* Optional: `output` from `state`. Without it, a node sends its state. */
    void (*output)(const sn_block *block);
    /* In a plan with prices: writes them into `next`, from the state and the field just measured. */
    void (*price)(const sn_block *block);
    /* Balancing rules: rescales the whole network's outputs ([component][node][lane]); they become the states. */
    void (*rescale)(double *outputs, size_t stride, uint32_t nodes, uint32_t lanes);
    const double *hash; /* a plug-in's, with which its plans' `data` start; NULL for any other rule */
} sn_rule;

/* Finds a rule by its name or alias; NULL if there is none. Only a context knows plug-ins by name. */
const sn_rule *sn_rule_find(const char *model, const char *name);
/* Walks those rules; NULL after the last. */
const sn_rule *sn_rule_at(size_t index);
/* The rule that a plan asks for, be it a plug-in's or not; and only if it is. NULL if there is none. */
const sn_rule *sn_rule_for(const sn_rule_plan *plan);
const sn_rule *sn_rule_with_hash(const sn_rule_plan *plan);
/* Adds a rule that is not built in, for good, on any thread. Returns false if there is no room. */
bool sn_rule_register(const sn_rule *rule);
/* Walks all that were added; NULL after the last. */
const sn_rule *sn_added_rule_at(size_t index);
size_t sn_rule_parameter_count(const sn_rule *rule);
bool sn_rule_accepts(const sn_rule *rule, const sn_rule_plan *plan);

/* Puts the rule's name, traits and widths into the plan, for a state of this width; 0 means the rule's own. */
static inline void sn_plan_set_rule(sn_plan *plan, const sn_rule *rule, uint32_t width)
{
    plan->rule->model = (char *)rule->model;
    plan->rule->name = (char *)rule->name;
    plan->rule->rescales = rule->rescale != NULL;
    plan->rule->wild_output = rule->wild_output;
    plan->rule->sends_state = rule->output == NULL;
    plan->width = width ? width : SN_MAX(rule->width, 1);
    plan->output_width = plan->width * (1 + rule->extra_outputs + !!plan->prices);
    plan->field_width = plan->width * (1 + rule->extra_fields + !!plan->prices);
}

/* The built-in rules, ending in NULL. */
SN_SIMD_DECLARE(const sn_rule *const, sn_rules, []);
