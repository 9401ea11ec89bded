/* A user's formula as a program for a stack machine. A plan's rule `data` holds it, as (operation, argument) pairs.
 * Two more programs follow it for each of the formula's own states: its start, and its next value. */
#pragma once

#include "rules/rule.h"

enum { SN_FORMULA_STEPS = 512, SN_FORMULA_DEPTH = 24, SN_FORMULA_STATES = 8 };

/* Grouped by how many values each takes. The numbers travel in plans, so new ones go at the end. */
typedef enum sn_op {
    SN_OP_NUMBER,
    SN_OP_PARAMETER,
    SN_OP_INPUT,
    SN_OP_STATE,
    SN_OP_OUTPUT,
    SN_OP_FIELD,
    SN_OP_SLOT,
    SN_OP_NODE,
    SN_OP_NODES,
    SN_OP_UNIFORM, /* the argument numbers the formula's draws */
    SN_OP_NORMAL,

    SN_OP_NEGATE,
    SN_OP_NOT,
    SN_OP_ABS,
    SN_OP_SIGN,
    SN_OP_FLOOR,
    SN_OP_CEIL,
    SN_OP_ROUND,
    SN_OP_SQRT,
    SN_OP_EXP,
    SN_OP_LOG,
    SN_OP_LOG2,
    SN_OP_LOG10,
    SN_OP_SIN,
    SN_OP_COS,
    SN_OP_ATAN,
    SN_OP_TANH,
    SN_OP_DB,
    SN_OP_FROM_DB,

    SN_OP_ADD,
    SN_OP_SUBTRACT,
    SN_OP_MULTIPLY,
    SN_OP_DIVIDE,
    SN_OP_POWER,
    SN_OP_MOD,
    SN_OP_MIN,
    SN_OP_MAX,
    SN_OP_BELOW,
    SN_OP_AT_MOST,
    SN_OP_ABOVE,
    SN_OP_AT_LEAST,
    SN_OP_EQUAL,
    SN_OP_UNEQUAL,
    SN_OP_AND,
    SN_OP_OR,

    SN_OP_IF,
    SN_OP_CLIP,

    SN_OP_REPORTED, /* the argument is an sn_reported */
    SN_OP_SIR,
    SN_OP_NEEDED,
    SN_OP_PRICE, /* these two only in a plan with prices, and not in the program that makes them */
    SN_OP_COST,
    SN_OP_OWN_STATE, /* the argument numbers it; not in the program of a start */
    SN_OP_BREAK,     /* between two programs */
    SN_OPS,
} sn_op;

static inline int sn_op_operands(sn_op op)
{
    return op >= SN_OP_REPORTED ? 0 : (op >= SN_OP_NEGATE) + (op >= SN_OP_ADD) + (op >= SN_OP_IF);
}

static inline uint32_t sn_formula_states(const sn_rule_plan *plan)
{
    uint32_t breaks = 0;
    for (size_t i = 0; i < plan->n_data; i += 2) {
        breaks += plan->data[i] == SN_OP_BREAK;
    }
    return breaks / 2;
}

/* How many components follow the model's state. A formula with states has, for each carrier, one that is 1 once the
 * node has fired, and then those states. */
static inline uint32_t sn_own_states(const sn_rule *rule, const sn_plan *plan)
{
    const uint32_t states = rule->is_formula ? sn_formula_states(plan->rule) : 0;
    return states ? (1 + states) * plan->width : rule->own_states;
}

/* A rule's `accepts` and `step`, for each model's row named "formula". */
bool SN_SIMD(sn_formula_accepts)(const sn_rule_plan *plan);
SN_SIMD_DECLARE(void, sn_formula_step, (const sn_block *block));

#define SN_FORMULA_RULE(model_name, example)                                                                           \
    .model = (model_name), .name = "formula", .summary = "your own, as in rule: {formula: " example "}",               \
    .is_formula = true, .accepts = SN_SIMD(sn_formula_accepts), .step = SN_SIMD(sn_formula_step)
