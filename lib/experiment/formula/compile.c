/* Precedence climbing, which writes the program as it reads. After a fault every function returns at once. */
#include "experiment/formula/formula.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

enum { MAX_NESTING = 64 };
enum level { OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER };

typedef struct parser {
    const char *text, *at;
    const char *name_at; /* within a quantity's definition: where the user named it */
    const sn_quantity *quantities;
    sn_formula *formula;
    int depth, nesting;
} parser;

/* A longer spelling comes before any that it starts with. */
static const struct infix {
    const char *spelling;
    enum level level;
    sn_op op;
} infixes[] = {
    {"or", OR, SN_OP_OR},
    {"||", OR, SN_OP_OR},
    {"and", AND, SN_OP_AND},
    {"&&", AND, SN_OP_AND},
    {"<=", COMPARISON, SN_OP_AT_MOST},
    {">=", COMPARISON, SN_OP_AT_LEAST},
    {"==", COMPARISON, SN_OP_EQUAL},
    {"!=", COMPARISON, SN_OP_UNEQUAL},
    {"<", COMPARISON, SN_OP_BELOW},
    {">", COMPARISON, SN_OP_ABOVE},
    {"+", SUM, SN_OP_ADD},
    {"-", SUM, SN_OP_SUBTRACT},
    {"**", POWER, SN_OP_POWER},
    {"^", POWER, SN_OP_POWER},
    {"*", PRODUCT, SN_OP_MULTIPLY},
    {"/", PRODUCT, SN_OP_DIVIDE},
};

static const struct function {
    const char *name;
    sn_op op;
} functions[] = {
    {"abs", SN_OP_ABS},     {"sign", SN_OP_SIGN},   {"floor", SN_OP_FLOOR},     {"ceil", SN_OP_CEIL},
    {"round", SN_OP_ROUND}, {"sqrt", SN_OP_SQRT},   {"exp", SN_OP_EXP},         {"log", SN_OP_LOG},
    {"log2", SN_OP_LOG2},   {"log10", SN_OP_LOG10}, {"sin", SN_OP_SIN},         {"cos", SN_OP_COS},
    {"atan", SN_OP_ATAN},   {"tanh", SN_OP_TANH},   {"db", SN_OP_DB},           {"from_db", SN_OP_FROM_DB},
    {"pow", SN_OP_POWER},   {"mod", SN_OP_MOD},     {"min", SN_OP_MIN},         {"max", SN_OP_MAX},
    {"if", SN_OP_IF},       {"clip", SN_OP_CLIP},   {"uniform", SN_OP_UNIFORM}, {"normal", SN_OP_NORMAL},
};

static bool failed(const parser *in)
{
    return in->formula->fault[0];
}

__attribute__((format(printf, 3, 4))) static void fault(parser *in, const char *where, const char *format, ...)
{
    if (!failed(in)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(in->formula->fault, sizeof in->formula->fault, format, arguments);
        va_end(arguments);
        in->formula->fault_offset = (size_t)((in->name_at ? in->name_at : where) - in->text);
    }
}

static void emit(parser *in, sn_op op, double argument)
{
    sn_formula *formula = in->formula;
    in->depth += 1 - sn_op_operands(op);
    if (formula->length == SN_COUNT(formula->program) || in->depth > SN_FORMULA_DEPTH) {
        fault(in, in->at, "a formula may have %d operations and %d values pending; write this rule as a plug-in",
              SN_FORMULA_STEPS, SN_FORMULA_DEPTH);
    } else {
        formula->program[formula->length++] = op;
        formula->program[formula->length++] = argument;
    }
}

static size_t name_length(const char *at)
{
    return g_ascii_isdigit(*at) ? 0 : strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
}

static bool comes_next(parser *in, const char *spelling)
{
    in->at += strspn(in->at, " \t\r\n");
    const size_t length = strlen(spelling);
    return !failed(in) && g_ascii_strncasecmp(in->at, spelling, length) == 0 &&
           (!name_length(spelling) || name_length(in->at) == length);
}

static bool take(parser *in, const char *spelling)
{
    const bool found = comes_next(in, spelling);
    in->at += found ? strlen(spelling) : 0;
    return found;
}

/* Faults whatever stands where an operator, or else `wanted`, should. */
static void refuse_next(parser *in, const char *wanted)
{
    const char next = *in->at;
    const char *remedy = g_ascii_isalnum(next) || next == '(' ? "; to multiply, write *"
                         : next == '='                        ? "; to compare, write ==, and give only the new state"
                         : next == '?'                        ? "; to choose, write if(test, yes, no)"
                         : next == '%'                        ? "; for a remainder, write mod(a, b)"
                                                              : "";
    fault(in, in->at, "expected an operator or %s%s", wanted, remedy);
}

static void read_expression(parser *in, enum level least);

static void read_number(parser *in)
{
    char *end;
    const double value = g_ascii_strtod(in->at, &end);
    if (end == in->at || !isfinite(value)) {
        fault(in, in->at, "this is no finite number; write one such as 0.5 or 1e-3");
    }
    in->at = end;
    emit(in, SN_OP_NUMBER, value);
}

static void read_call(parser *in, const char *start, const char *name)
{
    const struct function *function = functions;
    for (size_t i = 1; i < SN_COUNT(functions); i++) {
        if (sn_edit_distance(name, functions[i].name) < sn_edit_distance(name, function->name)) {
            function = &functions[i];
        }
    }
    if (strcmp(name, function->name) != 0) {
        fault(in, start, "there is no function '%s'; did you mean '%s', or '%s * ('?", name, function->name, name);
    }
    const bool folds = function->op == SN_OP_MIN || function->op == SN_OP_MAX;
    const int wanted = sn_op_operands(function->op);
    int given = 0;
    while (!failed(in) && (given ? take(in, ",") : !comes_next(in, ")"))) {
        read_expression(in, OR);
        if (++given > 2 && folds) {
            emit(in, function->op, 0);
            given--;
        }
    }
    if (!take(in, ")")) {
        refuse_next(in, "',' or ')'");
    } else if (given != wanted) {
        fault(in, start, "%s takes %d argument%s%s, not %d", name, wanted, wanted == 1 ? "" : "s",
              folds ? " or more" : "", given);
    }
    emit(in, function->op, wanted ? 0 : in->formula->draws++);
}

static void read_quantity(parser *in, const char *start, const sn_quantity *quantity)
{
    if (!quantity->definition) {
        emit(in, quantity->op, quantity->argument);
        return;
    }
    const parser outer = *in;
    in->at = quantity->definition;
    in->name_at = outer.name_at ? outer.name_at : start;
    read_expression(in, OR);
    in->at = outer.at;
    in->name_at = outer.name_at;
}

static void read_parameter(parser *in, const char *start, const char *name)
{
    sn_formula *formula = in->formula;
    for (size_t i = 0; i < SN_COUNT(functions); i++) {
        if (strcmp(name, functions[i].name) == 0) {
            fault(in, start, "%s is a function; write %s(...)", name, name);
        }
    }
    size_t index = 0;
    while (index < formula->parameter_count && strcmp(formula->parameters[index].name, name) != 0) {
        index++;
    }
    if (index == SN_MAX_PARAMETERS) {
        fault(in, start, "a rule may have %d parameters; write the others as numbers", SN_MAX_PARAMETERS);
    } else if (index == formula->parameter_count) {
        g_strlcpy(formula->parameters[index].name, name, sizeof formula->parameters[index].name);
        formula->parameters[formula->parameter_count++].offset = (size_t)(start - in->text);
    }
    emit(in, SN_OP_PARAMETER, (double)index);
}

static void read_name(parser *in)
{
    const char *start = in->at;
    const size_t length = name_length(start);
    if (length > SN_FORMULA_NAME) {
        fault(in, start, "a name may have %d letters; shorten it", SN_FORMULA_NAME);
        return;
    }
    g_autofree char *name = g_ascii_strdown(start, (gssize)length);
    in->at += length;
    const sn_quantity *quantity = in->quantities;
    while (quantity->name && strcmp(quantity->name, name) != 0) {
        quantity++;
    }
    if (quantity->name) {
        read_quantity(in, start, quantity);
    } else if (take(in, "(")) {
        read_call(in, start, name);
    } else {
        read_parameter(in, start, name);
    }
}

static void read_operand(parser *in, enum level least)
{
    if (take(in, "-")) {
        read_expression(in, SIGN);
        emit(in, SN_OP_NEGATE, 0);
    } else if (take(in, "+")) {
        read_expression(in, SIGN);
    } else if (least <= NOT && take(in, "not")) {
        read_expression(in, NOT);
        emit(in, SN_OP_NOT, 0);
    } else if (take(in, "(")) {
        read_expression(in, OR);
        if (!take(in, ")")) {
            refuse_next(in, "')'");
        }
    } else if (g_ascii_isdigit(*in->at) || *in->at == '.') {
        read_number(in);
    } else if (name_length(in->at) && !comes_next(in, "not") && !comes_next(in, "and") && !comes_next(in, "or")) {
        read_name(in);
    } else {
        fault(in, in->at, "expected a number, a name or '('%s", *in->at ? "" : ", but the formula ends");
    }
}

static const struct infix *next_infix(parser *in)
{
    for (size_t i = 0; i < SN_COUNT(infixes); i++) {
        if (comes_next(in, infixes[i].spelling)) {
            return &infixes[i];
        }
    }
    return NULL;
}

static void read_expression(parser *in, enum level least)
{
    if (++in->nesting > MAX_NESTING) {
        fault(in, in->at, "a formula may nest %d deep; write this rule as a plug-in", MAX_NESTING);
    }
    if (!failed(in)) {
        read_operand(in, least);
    }
    bool compared = false;
    for (const struct infix *infix; (infix = next_infix(in)) && infix->level >= least;) {
        if (compared && infix->level == COMPARISON) {
            fault(in, in->at, "comparisons do not chain; write a < b and b < c");
        }
        compared = infix->level == COMPARISON;
        take(in, infix->spelling);
        read_expression(in, infix->level == POWER ? SIGN : infix->level + 1); /* 2^3^2 is 2^9 */
        emit(in, infix->op, 0);
    }
    in->nesting--;
}

bool sn_formula_compile(const char *text, const sn_quantity *quantities, sn_formula *formula)
{
    parser in = {.text = text, .at = text, .quantities = quantities, .formula = formula};
    if (formula->length) {
        emit(&in, SN_OP_BREAK, 0);
        in.depth = 0;
    }
    read_expression(&in, OR);
    if (*in.at) {
        refuse_next(&in, "the end of the formula");
    }
    return !failed(&in);
}
