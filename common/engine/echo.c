#include "engine/parts.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_GAP = 4, MOST_TAPE_BYTES = 16 << 20 };

/* Where the parts of one slot lie on the tape, in doubles. The states come first. */
typedef struct entry {
    size_t output, moved, field, length;
} entry;

static entry entry_of(const sn_engine *engine)
{
    const size_t units = engine->grid.units;
    const size_t output = sn_rule_states(engine->rule) * units;
    const size_t moved = output + engine->sent_width * units;
    const size_t field = moved + engine->grid.step;
    return (entry){output, moved, field, field + engine->width * units};
}

static double *taped_slot(const sn_engine *engine, entry parts, int32_t slot)
{
    return engine->echo.tape + (size_t)(slot % engine->echo.period) * parts.length;
}

/* All that is to come follows from the states, and the outputs of this many slots before. */
static int32_t memory_of(const sn_engine *engine)
{
    return (int32_t)(engine->delay + sn_plan_most_lag(engine->plan));
}

void sn_engine_allow_echo(sn_engine *engine)
{
    const sn_plan *plan = engine->plan;
    engine->echo.listens =
        engine->rule->timeless && !(plan->rule->decay_slots > 0) && !engine->hook && plan->count == plan->nodes &&
        engine->counts_are_known && engine->reuses_field && plan->judge_every == 1 && !plan->varying &&
        !(plan->links->report_noise_db > 0) &&
        (size_t)(memory_of(engine) + 2) * entry_of(engine).length * sizeof(double) <= MOST_TAPE_BYTES;
}

bool sn_engine_echoes(const sn_engine *engine)
{
    return engine->echo.plays;
}

void sn_echo_reset(sn_engine *engine)
{
    sn_echo *echo = &engine->echo;
    engine->frame.repeats = 0;
    engine->frame.state = engine->state;
    engine->frame.output = engine->output;
    free(echo->mark);
    free(echo->tape);
    *echo = (sn_echo){.listens = echo->listens};
}

static bool is_at_mark(const sn_engine *engine, entry parts)
{
    const double *mark = engine->echo.mark;
    if (!mark || memcmp(mark, engine->state, parts.output * sizeof *mark) != 0) {
        return false;
    }
    mark += parts.output;
    for (int32_t back = memory_of(engine); back > 0; back--, mark += engine->outputs.row) {
        if (memcmp(mark, sn_history_at(&engine->outputs, sn_slot(engine) - back), engine->outputs.row * sizeof *mark) !=
            0) {
            return false;
        }
    }
    return true;
}

/* Brent's search. The marks grow further apart, so longer periods are found later. */
static void set_mark(sn_engine *engine, entry parts)
{
    sn_echo *echo = &engine->echo;
    const int32_t slot = sn_slot(engine);
    const int32_t memory = memory_of(engine);
    echo->marked_in = slot;
    echo->next_mark = slot + SN_MAX(LEAST_GAP * (memory + 1), slot / 8);
    if (slot < memory ||
        (!echo->mark && !(echo->mark = calloc(parts.output + (size_t)memory * engine->outputs.row, sizeof(double))))) {
        return;
    }
    double *mark = mempcpy(echo->mark, engine->state, parts.output * sizeof *mark);
    for (int32_t back = memory; back > 0; back--) {
        mark = mempcpy(mark, sn_history_at(&engine->outputs, slot - back), engine->outputs.row * sizeof *mark);
    }
}

void sn_echo_listen(sn_engine *engine, const double *field)
{
    sn_echo *echo = &engine->echo;
    const entry parts = entry_of(engine);
    const int32_t slot = sn_slot(engine);
    if (!echo->period && is_at_mark(engine, parts)) {
        const size_t bytes = (size_t)(slot - echo->marked_in) * parts.length * sizeof(double);
        echo->tape = bytes <= MOST_TAPE_BYTES ? malloc(bytes) : NULL;
        echo->period = echo->tape ? slot - echo->marked_in : 0;
    }
    if (!echo->period) {
        if (slot >= echo->next_mark) {
            set_mark(engine, parts);
        }
        return;
    }
    double *taped = taped_slot(engine, parts, slot);
    memcpy(taped, engine->state, parts.output * sizeof *taped);
    memcpy(taped + parts.output, engine->output, (parts.moved - parts.output) * sizeof *taped);
    memcpy(taped + parts.moved, engine->moved, (parts.field - parts.moved) * sizeof *taped);
    memcpy(taped + parts.field, field, (parts.length - parts.field) * sizeof *taped);
    echo->plays = slot + 1 == echo->marked_in + 2 * echo->period;
}

void sn_echo_frame(sn_engine *engine)
{
    const entry parts = entry_of(engine);
    const double *taped = taped_slot(engine, parts, sn_slot(engine));
    sn_frame *frame = &engine->frame;
    frame->repeats = engine->echo.period;
    frame->state = taped;
    frame->output = taped + parts.output;
    frame->field = taped + parts.field;
    frame->seen = engine->delay ? taped_slot(engine, parts, sn_slot(engine) - (int32_t)engine->delay) + parts.field
                                : frame->field;
    memcpy(engine->moved, taped + parts.moved, (parts.field - parts.moved) * sizeof *taped);
}

void sn_echo_stop(sn_engine *engine)
{
    if (engine->echo.plays) {
        const entry parts = entry_of(engine);
        const int32_t now = sn_slot(engine);
        const size_t units = engine->grid.units;
        for (int32_t slot = now - memory_of(engine); slot <= now; slot++) {
            const double *taped = taped_slot(engine, parts, slot);
            memcpy(sn_history_at(&engine->fields, slot), taped + parts.field, engine->width * units * sizeof *taped);
            for (size_t c = 0; c < engine->sent_width; c++) {
                memcpy(sn_history_at(&engine->outputs, slot) + c * engine->outputs.stride,
                       taped + parts.output + c * units, units * sizeof *taped);
            }
        }
        const double *taped = taped_slot(engine, parts, now);
        memcpy(engine->state, taped, parts.output * sizeof *taped);
        memcpy(engine->output, taped + parts.output, (parts.moved - parts.output) * sizeof *taped);
        memcpy(engine->moved, taped + parts.moved, (parts.field - parts.moved) * sizeof *taped);
    }
    sn_echo_reset(engine);
}
