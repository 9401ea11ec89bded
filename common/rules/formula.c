/* Runs a formula's program. Each operation sweeps a stretch of units, so its dispatch is paid once for many. */
#include "rules/formula.h"

#include "rules/block.h"

enum { STRETCH = 256 };

typedef struct operand {
    const double *values;
    size_t mask; /* of the index: 0 if all units share one vector */
} operand;

typedef struct program {
    const double *steps;
    size_t length;
} program;

/* The parts of a plan's `data`. */
typedef struct programs {
    program formula;
    struct {
        program start, next;
    } state[SN_FORMULA_STATES];
    uint32_t states;
} programs;

/* The units that are swept together. */
typedef struct stretch {
    const sn_block *block;
    size_t first, count;
    const double *own_state[SN_FORMULA_STATES];
} stretch;

/* Takes the program at `*at`, and any break after it. */
static program take_program(const sn_rule_plan *plan, size_t *at)
{
    program taken = {plan->data + *at, 0};
    while (*at + taken.length < plan->n_data && taken.steps[taken.length] != SN_OP_BREAK) {
        taken.length += 2;
    }
    *at = SN_MIN(*at + taken.length + 2, plan->n_data);
    return taken;
}

/* Returns whether they are all of the data. */
static bool split(const sn_rule_plan *plan, programs *into)
{
    size_t at = 0;
    into->formula = take_program(plan, &at);
    for (into->states = 0; at < plan->n_data && into->states < SN_FORMULA_STATES; into->states++) {
        into->state[into->states].start = take_program(plan, &at);
        into->state[into->states].next = take_program(plan, &at);
    }
    return at == plan->n_data;
}

static bool is_index(double value, size_t count)
{
    return value >= 0 && value < (double)count && value == floor(value);
}

static bool program_holds(const sn_rule_plan *plan, program checked, uint32_t states)
{
    const double *steps = checked.steps;
    const size_t length = checked.length;
    int depth = 0;
    for (size_t i = 0; i + 1 < length; i += 2) {
        if (!is_index(steps[i], SN_OPS) || steps[i] == SN_OP_BREAK) {
            return false;
        }
        const sn_op op = (sn_op)steps[i];
        const size_t bound = op == SN_OP_PARAMETER   ? plan->n_parameters
                             : op == SN_OP_INPUT     ? SN_IN_BIAS + 1
                             : op == SN_OP_REPORTED  ? SN_REPORTED_PARTS
                             : op == SN_OP_OWN_STATE ? states
                                                     : SN_FORMULA_STEPS;
        depth += 1 - sn_op_operands(op);
        if (depth < 1 || depth > SN_FORMULA_DEPTH || (op != SN_OP_NUMBER && !is_index(steps[i + 1], bound))) {
            return false;
        }
    }
    return depth == 1 && length % 2 == 0 && length / 2 <= SN_FORMULA_STEPS;
}

bool SN_SIMD(sn_formula_accepts)(const sn_rule_plan *plan)
{
    programs all;
    if (!plan->n_data || plan->n_data % 2 || !split(plan, &all)) {
        return false;
    }
    for (uint32_t i = 0; i < all.states; i++) {
        if (!program_holds(plan, all.state[i].start, 0) || !program_holds(plan, all.state[i].next, all.states)) {
            return false;
        }
    }
    const program price = {plan->price_program, plan->n_price_program};
    return program_holds(plan, all.formula, all.states) && (!price.length || program_holds(plan, price, all.states));
}

SN_INLINE sn_vec truth(sn_mask holds)
{
    return (sn_vec)(holds & (sn_mask)sn_splat(1));
}

/* Halves go to the even neighbour. */
SN_INLINE sn_vec nearest(sn_vec x)
{
    const sn_vec whole = (sn_abs(x) + 0x1p52) - 0x1p52;
    return sn_select(sn_abs(x) < 0x1p52, sn_select(x < 0.0, -whole, whole), x);
}

SN_INLINE sn_vec floor_of(sn_vec x)
{
    return nearest(x) - truth(nearest(x) > x);
}

/* Unlike sn_min and sn_max, these keep a NaN on either side, so that a fault in a formula is never hidden. */
SN_INLINE sn_vec least(sn_vec a, sn_vec b)
{
    return sn_select(a <= INFINITY, sn_min(a, b), a);
}

SN_INLINE sn_vec most(sn_vec a, sn_vec b)
{
    return sn_select(a <= INFINITY, sn_max(a, b), a);
}

/* Whole exponents must be exact, and take a negative base. A lane's result never depends on its neighbours. */
SN_INLINE sn_vec power(sn_vec x, sn_vec y)
{
    const sn_mask whole = nearest(y) == y;
    const sn_mask easy = (y == 1.0) | (y == 2.0);
    sn_vec result = sn_select(y == 1.0, x, x * x);
    if (sn_any(whole & ~easy)) {
        result = sn_select(easy, result, SN_SLEEF(pow, u10)(x, y));
    }
    return sn_any(~whole) ? sn_select(whole, result, sn_vpow(x, y)) : result;
}

static void draw(const sn_block *block, size_t first, size_t count, sn_op op, uint32_t number, double *to)
{
    const sn_vkey key = sn_vkey_of(block->plan->seed);
    for (size_t u = 0; u < count; u += SN_INTS) {
        const sn_vdraws draws = sn_rule_draws(block, &key, first + u, number);
        for (int half = 0; half < 2; half++) {
            const sn_vec value =
                op == SN_OP_UNIFORM ? sn_vuniform(draws.word[0], half) : sn_vnormal(draws.word[0], draws.word[1], half);
            sn_put(to + u + (size_t)half * SN_WIDTH, value);
        }
    }
}

SN_INLINE operand shared(double value, double *room)
{
    sn_put(room, sn_splat(value));
    return (operand){room, 0};
}

/* A mobile's reported SIR, or the power that would meet its target. */
SN_INLINE operand from_report(const sn_block *block, size_t first, size_t count, sn_op op, double *room)
{
    const double *gain = sn_block_reported(block, SN_REPORTED_GAIN) + first;
    const double *field = sn_block_reported(block, SN_REPORTED_FIELD) + first;
    const double *power = block->state + first;
    const double *target = block->input + SN_IN_TARGET * block->stride + first;
    for (size_t u = 0; u < count; u += SN_WIDTH) {
        sn_put(room + u, op == SN_OP_SIR ? sn_load(gain + u) * sn_load(power + u) / sn_load(field + u)
                                         : sn_load(target + u) * sn_load(field + u) / sn_load(gain + u));
    }
    return (operand){room, SIZE_MAX};
}

SN_INLINE const double *input_row(const sn_block *block, sn_input input)
{
    return block->input +
           (sn_input_row(block->plan, input) + (input == SN_IN_BIAS ? block->carrier : 0)) * block->stride;
}

SN_INLINE operand fetch(const stretch *units, sn_op op, double argument, double *room)
{
    const sn_block *block = units->block;
    const size_t first = units->first;
    const size_t count = units->count;
    switch (op) {
    case SN_OP_OWN_STATE:
        return (operand){units->own_state[(int)argument], SIZE_MAX};
    case SN_OP_NUMBER:
        return shared(argument, room);
    case SN_OP_PARAMETER:
        return shared(block->parameters[(int)argument], room);
    case SN_OP_SLOT:
        return shared(block->slot, room);
    case SN_OP_NODES:
        return shared(block->plan->nodes, room);
    case SN_OP_INPUT:
        return (operand){input_row(block, (sn_input)argument) + first, SIZE_MAX};
    case SN_OP_PRICE:
    case SN_OP_COST:
        if (!block->plan->prices) {
            return shared(0, room);
        }
        return (operand){(op == SN_OP_COST ? block->field : block->output) + block->plan->width * block->stride + first,
                         SIZE_MAX};
    case SN_OP_STATE:
        return (operand){block->state + first, SIZE_MAX};
    case SN_OP_OUTPUT:
        return (operand){block->output + first, SIZE_MAX};
    case SN_OP_FIELD:
        return (operand){block->field + first, SIZE_MAX};
    case SN_OP_REPORTED:
        return (operand){sn_block_reported(block, (sn_reported)argument) + first, SIZE_MAX};
    case SN_OP_SIR:
    case SN_OP_NEEDED:
        return from_report(block, first, count, op, room);
    case SN_OP_NODE:
        for (size_t u = 0; u < count; u++) {
            room[u] = block->node[first + u];
        }
        return (operand){room, SIZE_MAX};
    default:
        draw(block, first, count, op, (uint32_t)argument + block->carrier * SN_FORMULA_STEPS, room);
        return (operand){room, SIZE_MAX};
    }
}

#define SWEEP(op, result)                                                                                              \
    case op:                                                                                                           \
        for (size_t u = 0; u < count; u += SN_WIDTH) {                                                                 \
            __attribute__((unused)) const sn_vec a = sn_load(first.values + (u & first.mask));                         \
            __attribute__((unused)) const sn_vec b = sn_load(second.values + (u & second.mask));                       \
            __attribute__((unused)) const sn_vec c = sn_load(third.values + (u & third.mask));                         \
            sn_put(to + u, result);                                                                                    \
        }                                                                                                              \
        break

SN_INLINE void apply(sn_op op, operand first, operand second, operand third, size_t count, double *to)
{
    if (op == SN_OP_POWER && first.mask && !second.mask && second.values[0] != floor(second.values[0])) {
        sn_pow_all(to, first.values, second.values[0], count);
        return;
    }
    switch (op) {
        SWEEP(SN_OP_NEGATE, -a);
        SWEEP(SN_OP_NOT, truth(a == 0.0));
        SWEEP(SN_OP_ABS, sn_abs(a));
        SWEEP(SN_OP_SIGN, sn_select(a > 0.0, sn_splat(1), sn_select(a < 0.0, sn_splat(-1), a)));
        SWEEP(SN_OP_FLOOR, floor_of(a));
        SWEEP(SN_OP_CEIL, -floor_of(-a));
        SWEEP(SN_OP_ROUND, nearest(a));
        SWEEP(SN_OP_SQRT, sn_sqrt(a));
        SWEEP(SN_OP_EXP, sn_vexp(a));
        SWEEP(SN_OP_LOG, sn_vlog(a));
        SWEEP(SN_OP_LOG2, SN_SLEEF(log2, u10)(a));
        SWEEP(SN_OP_LOG10, SN_SLEEF(log10, u10)(a));
        SWEEP(SN_OP_SIN, SN_SLEEF(sin, u10)(a));
        SWEEP(SN_OP_COS, SN_SLEEF(cos, u10)(a));
        SWEEP(SN_OP_ATAN, SN_SLEEF(atan, u10)(a));
        SWEEP(SN_OP_TANH, sn_vtanh(a));
        SWEEP(SN_OP_DB, sn_vto_db(a));
        SWEEP(SN_OP_FROM_DB, sn_vfrom_db(a));
        SWEEP(SN_OP_ADD, a + b);
        SWEEP(SN_OP_SUBTRACT, a - b);
        SWEEP(SN_OP_MULTIPLY, a * b);
        SWEEP(SN_OP_DIVIDE, a / b);
        SWEEP(SN_OP_POWER, power(a, b));
        SWEEP(SN_OP_MOD, a - b * floor_of(a / b));
        SWEEP(SN_OP_MIN, least(a, b));
        SWEEP(SN_OP_MAX, most(a, b));
        SWEEP(SN_OP_BELOW, truth(a < b));
        SWEEP(SN_OP_AT_MOST, truth(a <= b));
        SWEEP(SN_OP_ABOVE, truth(a > b));
        SWEEP(SN_OP_AT_LEAST, truth(a >= b));
        SWEEP(SN_OP_EQUAL, truth(a == b));
        SWEEP(SN_OP_UNEQUAL, truth(a != b));
        SWEEP(SN_OP_AND, truth((a != 0.0) & (b != 0.0)));
        SWEEP(SN_OP_OR, truth((a != 0.0) | (b != 0.0)));
        SWEEP(SN_OP_IF, sn_select(a != 0.0, b, c));
        SWEEP(SN_OP_CLIP, least(most(a, b), c));
    default:
        __builtin_unreachable();
    }
}

static void run(const stretch *units, program code, double *next)
{
    /* Shared values lie apart, since a sweep that wrote over one would still be reading it. */
    _Alignas(64) double swept[SN_FORMULA_DEPTH][STRETCH];
    _Alignas(64) double common[SN_FORMULA_DEPTH][SN_WIDTH];
    operand stack[SN_FORMULA_DEPTH];
    const double *last = code.steps + code.length - 2;
    const size_t count = units->count;
    int depth = 0;
    for (const double *step = code.steps; step <= last; step += 2, depth++) {
        const sn_op op = (sn_op)(int)step[0];
        const int taken = sn_op_operands(op);
        depth -= taken;
        if (!taken) {
            const bool each =
                op == SN_OP_NODE || op == SN_OP_UNIFORM || op == SN_OP_NORMAL || op == SN_OP_SIR || op == SN_OP_NEEDED;
            stack[depth] = fetch(units, op, step[1], each ? swept[depth] : common[depth]);
            continue;
        }
        const operand *from = stack + depth; /* NOLINTBEGIN(clang-analyzer-core.*): `accepts` vouches for the stack */
        const size_t mask = from[0].mask | from[taken / 2].mask | from[taken - 1].mask;
        double *to = !mask ? common[depth] : step == last ? next : swept[depth];
        apply(op, from[0], from[taken / 2], from[taken - 1], mask ? count : SN_WIDTH, to);
        stack[depth] = (operand){to, mask};
    }
    for (size_t u = 0; stack[0].values != next && u < count; u += SN_WIDTH) {
        sn_put(next + u, sn_load(stack[0].values + (u & stack[0].mask)));
    } /* NOLINTEND(clang-analyzer-core.*) */
}

/* Where the stretch begins in a row of the state, as sn_own_states lays them out. */
enum { FIRED_ROW = 1, FIRST_OWN_ROW };
static size_t row_start(const stretch *units, uint32_t row)
{
    return (size_t)row * units->block->plan->width * units->block->stride + units->first;
}

/* A node that has yet to fire takes each state's start, worked out now, so that a start may use the first report. */
static void read_own_states(stretch *units, const programs *all, double room[][STRETCH])
{
    const double *fired = units->block->state + row_start(units, FIRED_ROW);
    size_t waiting = 0;
    for (size_t u = 0; u < units->count; u++) {
        waiting += fired[u] == 0;
    }
    for (uint32_t i = 0; i < all->states; i++) {
        const double *kept = units->block->state + row_start(units, FIRST_OWN_ROW + i);
        units->own_state[i] = waiting ? room[i] : kept;
        if (waiting) {
            run(units, all->state[i].start, room[i]);
            for (size_t u = 0; u < units->count; u += SN_WIDTH) {
                sn_put(room[i] + u, sn_select(sn_load(fired + u) == 0.0, sn_load(room[i] + u), sn_load(kept + u)));
            }
        }
    }
}

/* The engine ends a trial on a fault in the model's state, so one in the formula's own is passed on to that. */
static void step_own_states(const stretch *units, const programs *all)
{
    double *answer = units->block->next + units->first;
    double *fired = units->block->next + row_start(units, FIRED_ROW);
    for (uint32_t i = 0; i < all->states; i++) {
        double *next = units->block->next + row_start(units, FIRST_OWN_ROW + i);
        run(units, all->state[i].next, next);
        for (size_t u = 0; u < units->count; u += SN_WIDTH) {
            sn_put(answer + u, sn_select(sn_abs(sn_load(next + u)) < INFINITY, sn_load(answer + u), sn_splat(NAN)));
            sn_put(fired + u, sn_splat(1));
        }
    }
}

/* Writes the price, or else the next states. */
static void run_on_carriers(const sn_block *block, const program *price)
{
    _Alignas(64) double room[SN_FORMULA_STATES][STRETCH];
    programs all;
    split(block->plan->rule, &all);
    for (uint32_t carrier = 0; carrier < (block->plan->rates ? block->plan->width : 1); carrier++) {
        const sn_block one = sn_block_carrier(block, carrier);
        for (size_t first = 0; first < block->count; first += STRETCH) {
            stretch units = {&one, first, SN_MIN(block->count - first, STRETCH)};
            if (all.states) {
                read_own_states(&units, &all, room);
            }
            run(&units, price ? *price : all.formula, one.next + first);
            if (all.states && !price) {
                step_own_states(&units, &all);
            }
        }
    }
}

void SN_SIMD(sn_formula_step)(const sn_block *block)
{
    run_on_carriers(block, NULL);
}

static void price(const sn_block *block)
{
    run_on_carriers(block, &(program){block->plan->rule->price_program, block->plan->rule->n_price_program});
}

const sn_rule SN_SIMD(sn_rule_power_formula) = {SN_FORMULA_RULE("power-control", "\"p * r^beta\", beta: 0.7"),
                                                .any_width = true, .price = price};
