/* The plan (proto/plan.proto) under our own names, and what follows from it. */
#pragma once

#include "base/basics.h"
#include "base/error.h"
#include "plan.pb-c.h"

typedef Sirnet__Plan sn_plan;
typedef Sirnet__Rule sn_rule_plan;
typedef Sirnet__Schedule sn_schedule;
typedef Sirnet__Links sn_links;
typedef Sirnet__Law sn_law;
typedef Sirnet__Script sn_script;
typedef Sirnet__Term sn_term;
typedef Sirnet__Pause sn_pause;

#define SN_SYNC SIRNET__SCHEDULE__KIND__SYNC
#define SN_ROUND_ROBIN SIRNET__SCHEDULE__KIND__ROUND_ROBIN
#define SN_SHUFFLE SIRNET__SCHEDULE__KIND__SHUFFLE
#define SN_RANDOM SIRNET__SCHEDULE__KIND__RANDOM
#define SN_PERIODIC SIRNET__SCHEDULE__KIND__PERIODIC
#define SN_FREE SIRNET__SCHEDULE__KIND__FREE
#define SN_SCRIPTED SIRNET__SCHEDULE__KIND__SCRIPT

/* In a script, in place of a delay and of a node. */
enum { SN_LOST = -1, SN_ALL_NODES = -1 };

enum { SN_MAX_TERMS = 8, SN_MAX_LAGS = 2 };
/* The most components of a state; and of an output, a field, or a state with the rule's own. */
enum { SN_MAX_WIDTH = 64, SN_MAX_COMPONENTS = 4 * SN_MAX_WIDTH };

/* What each node is given for each trial, beside the plan. A varying coupling may rewrite them. They lie in rows of one
 * array. An input's first row is its number here, except for the bias of a wide state: see sn_input_row. */
typedef enum sn_input {
    SN_IN_OWN, /* the coefficient of the node's own state, which a report sets against its field */
    SN_IN_LOW,
    SN_IN_HIGH,
    SN_IN_PRESENT,                 /* 0 or 1; read only if the plan has absences */
    SN_IN_EXTRA,                   /* three rows, for a model and its rules to agree on */
    SN_IN_START = SN_IN_EXTRA + 3, /* a row for each component of the state */
    SN_IN_BIAS,                    /* a row for each component of the field */
} sn_input;

enum { SN_MAX_INPUTS = SN_IN_START + SN_MAX_WIDTH + SN_MAX_COMPONENTS };

static inline size_t sn_input_row(const sn_plan *plan, sn_input input)
{
    return input < SN_IN_BIAS ? input : input + plan->width - 1;
}

static inline bool sn_plan_has_carriers(const sn_plan *plan)
{
    return plan->rates && plan->width > 1;
}

/* The first row of the own coefficients. With carriers each has its own, and they come after the bias. */
static inline size_t sn_own_row(const sn_plan *plan)
{
    return sn_plan_has_carriers(plan) ? sn_input_row(plan, SN_IN_BIAS) + plan->field_width : SN_IN_OWN;
}

/* The rows of all inputs. */
static inline size_t sn_plan_inputs(const sn_plan *plan)
{
    return sn_input_row(plan, SN_IN_BIAS) + plan->field_width + (sn_plan_has_carriers(plan) ? plan->width : 0);
}

/* Whether states are powers, so that what nodes send is quantised and compared in dB. */
static inline bool sn_plan_has_powers(const sn_plan *plan)
{
    return plan->log_scale || plan->rates;
}

/* The components of a true field. A sum of prices exists only as its node sees it. */
static inline uint32_t sn_plan_true_width(const sn_plan *plan)
{
    return plan->prices ? plan->width : plan->field_width;
}

/* The input that a row belongs to. */
static inline sn_input sn_input_in_row(const sn_plan *plan, size_t row)
{
    return row < sn_input_row(plan, SN_IN_BIAS) ? (sn_input)SN_MIN(row, SN_IN_START) : SN_IN_BIAS;
}

/* How much of a slot goes to the coordinator: always the largest move, and with either flag the states and fields. */
enum { SN_JUDGED = 1, SN_TRACED = 2 };

bool sn_plan_traces(const sn_plan *plan, int32_t slot);

/* `traced` says whether the batch holds a traced trial; if so, every judged slot carries the trace's columns too,
 * since any of them may turn out to be the last. */
static inline unsigned sn_plan_detail(const sn_plan *plan, int32_t slot, bool traced)
{
    const uint32_t k = (uint32_t)slot;
    if (plan->judge_every == 1 || k % plan->judge_every == 0 || k == plan->slots) {
        return traced ? SN_JUDGED | SN_TRACED : SN_JUDGED;
    }
    return traced && sn_plan_traces(plan, slot) ? SN_TRACED : 0;
}

static inline bool sn_plan_one_fires(const sn_plan *plan)
{
    return plan->schedule->kind == SN_ROUND_ROBIN || plan->schedule->kind == SN_SHUFFLE;
}

uint32_t sn_plan_least_delay(const sn_plan *plan);
uint32_t sn_plan_most_delay(const sn_plan *plan);
uint32_t sn_plan_most_report_delay(const sn_plan *plan);
/* The longest period of its scripts; 0 if none repeats. */
uint32_t sn_plan_script_period(const sn_plan *plan);
uint32_t sn_plan_most_lag(const sn_plan *plan);
/* How many components of the outputs a node's view holds: those that the terms read. */
uint32_t sn_plan_view_width(const sn_plan *plan);
/* The most slots that one exchange can carry. */
uint32_t sn_plan_widest_window(const sn_plan *plan);
/* Whether a node may keep silent in some slots. */
bool sn_plan_gates_sending(const sn_plan *plan);
/* Whether every message takes the same time and arrives, so that all receivers share one view with no draws. */
bool sn_plan_shares_view(const sn_plan *plan);
bool sn_law_is_random(const sn_law *law);
/* The links of the block, counting each node's place for itself when all hear all. */
size_t sn_plan_links(const sn_plan *plan);

static inline size_t sn_plan_first_link(const sn_plan *plan, uint32_t row)
{
    return plan->n_row_start ? plan->row_start[row] - plan->row_start[0] : (size_t)row * plan->nodes;
}

/* Of one of a row's links. */
static inline uint32_t sn_plan_sender(const sn_plan *plan, uint32_t row, size_t link)
{
    return plan->n_row_start ? plan->senders[link] : (uint32_t)(link - (size_t)row * plan->nodes);
}

/* A view of part of a plan, which borrows its arrays. Not to be copied: it points into itself. */
typedef struct sn_slice {
    sn_plan plan;
    sn_links links;
    sn_term terms[SN_MAX_TERMS];
    sn_term *term_pointers[SN_MAX_TERMS];
} sn_slice;

void sn_plan_slice(const sn_plan *whole, uint32_t first, uint32_t count, sn_slice *slice);
