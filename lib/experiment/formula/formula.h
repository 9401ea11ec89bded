/* Compiles `rule.formula` to a program for rules/formula.c. */
#pragma once

#include "rules/formula.h"

/* Something that a node knows, as formulas and the stepping environment name it: either one operation, or short for a
 * formula of other such names. */
typedef struct sn_quantity {
    const char *name, *help;
    sn_op op;
    int argument; /* for a state, output or field, the component */
    const char *definition;
} sn_quantity;

/* clang-format off */
#define SN_COMMON_QUANTITIES \
    {"slot", "the current slot, from 0", SN_OP_SLOT}, \
    {"node", "the node's own number, from 0", SN_OP_NODE}, \
    {"nodes", "how many nodes there are", SN_OP_NODES}, \
    {"pi", "3.14159...", .definition = "3.141592653589793"}
/* clang-format on */

/* In a plan with prices, so many quantities at the start of the list follow from them. */
enum { SN_PRICE_QUANTITIES = 2 };

enum { SN_FORMULA_NAME = 32 };

typedef struct sn_formula {
    double program[2 * SN_FORMULA_STEPS];
    size_t length; /* in doubles */
    struct sn_formula_parameter {
        char name[SN_FORMULA_NAME + 1];
        size_t offset; /* of its first use, in bytes */
    } parameters[SN_MAX_PARAMETERS];
    size_t parameter_count;
    int draws; /* so far; each has a number of its own */

    char fault[256];     /* the cause and remedy, */
    size_t fault_offset; /* and where */
} sn_formula;

/* Any name that is no quantity or function becomes a parameter, after those that `formula` holds already. If it
 * holds a program too, this one follows it, after a break. Case is ignored. Takes any bytes, and returns false after a
 * fault. */
bool sn_formula_compile(const char *text, const sn_quantity *quantities, sn_formula *formula);
