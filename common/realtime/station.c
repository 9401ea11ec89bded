#include "realtime/station.h"

#include "plan/grid.h"

#include <stdlib.h>
#include <string.h>

struct sn_station {
    sn_slice slice;
    sn_engine *engine;
    const sn_rule *rule;
    uint32_t width;
    bool looking;
    /* [component][node]: what the engine is told. Then [node]: when each last chose to send, by its own clock. */
    double heard[];
};

static size_t heard_bytes(const sn_plan *plan)
{
    return (sn_engine_sent_width(plan) + 1) * (size_t)plan->nodes * sizeof(double);
}

sn_station *sn_station_new(const sn_plan *plan, uint32_t node, uint32_t trial, const double *inputs, size_t stride,
                           sn_error *err)
{
    sn_station *station = calloc(1, sizeof *station + heard_bytes(plan));
    if (!station) {
        sn_fail(err, SN_FAILED, "no memory for node %u", node);
        return NULL;
    }
    sn_plan_slice(plan, node - plan->first, 1, &station->slice);
    station->slice.plan.first = node;
    station->slice.plan.judge_every = 1; /* each tick's view goes into the record */
    station->rule = sn_rule_find(plan->rule->model, plan->rule->name);
    station->width = sn_engine_sent_width(plan);
    station->engine = sn_engine_new(&station->slice.plan, 1, err);
    if (station->engine) {
        sn_engine_start(station->engine, &trial, inputs, stride, true);
    } else {
        sn_station_destroy(&station);
    }
    return station;
}

void sn_station_destroy(sn_station **station)
{
    if (*station) {
        sn_engine_destroy(&(*station)->engine);
        free(*station);
        *station = NULL;
    }
}

sn_engine *sn_station_engine(const sn_station *station)
{
    return station->engine;
}

static void hear(sn_station *station, int32_t slot, const double *board)
{
    const size_t nodes = station->slice.plan.nodes;
    const size_t values = sn_rule_outputs(station->rule) * nodes;
    memcpy(station->heard, board, values * sizeof *board);
    /* To the engine, a message was sent in the slot in which it reached us. */
    double *sent_in = station->heard + station->width * nodes;
    for (size_t j = 0; values < station->width * nodes && j < nodes; j++) {
        station->heard[values + j] = board[values + j] == sent_in[j] ? station->heard[values + j] : slot;
        sent_in[j] = board[values + j];
    }
}

void sn_station_open(sn_station *station, const double *board)
{
    hear(station, 0, board);
}

static const sn_frame *observe(sn_station *station)
{
    const sn_plan *plan = &station->slice.plan;
    sn_station_outputs(station, station->heard + plan->first, plan->nodes); /* its own are never late */
    sn_engine_arrive(station->engine, station->heard);
    station->looking = true;
    return sn_engine_observe(station->engine);
}

void sn_station_skip(sn_station *station, int32_t slot)
{
    while (sn_engine_progress(station->engine).slot < slot) {
        if (!station->looking) {
            observe(station);
        }
        sn_engine_hold(station->engine);
        sn_station_fire(station, NULL);
    }
}

const sn_frame *sn_station_look(sn_station *station, int32_t slot, const double *board)
{
    sn_station_skip(station, slot);
    hear(station, slot, board);
    return observe(station);
}

typedef struct answered {
    const sn_rule *rule;
    const double *state;
} answered;

static void take_answer(void *context, const sn_block *block, const int32_t *fired)
{
    (void)fired;
    const answered *answer = context;
    for (size_t c = 0; block->count && c < sn_rule_states(answer->rule); c++) {
        block->next[c * block->stride] =
            c < sn_rule_shown(answer->rule) ? answer->state[c] : block->state[c * block->stride];
    }
}

const sn_frame *sn_station_fire(sn_station *station, const double *answer)
{
    answered context = {station->rule, answer};
    sn_engine_hook_step(station->engine, answer ? take_answer : NULL, &context);
    sn_engine_update(station->engine);
    station->looking = false;
    return sn_engine_review(station->engine);
}

void sn_station_outputs(const sn_station *station, double *to, size_t stride)
{
    for (size_t c = 0; c < station->width; c++) {
        to[c * stride] = sn_engine_outputs(station->engine)[c * sn_units(1, 1)];
    }
}

size_t sn_station_bytes(const sn_station *station)
{
    size_t bytes;
    sn_engine_snapshot(station->engine, &bytes);
    return bytes + heard_bytes(&station->slice.plan);
}

void sn_station_save(const sn_station *station, unsigned char *to)
{
    size_t bytes;
    const unsigned char *snapshot = sn_engine_snapshot(station->engine, &bytes);
    memcpy(to, snapshot, bytes);
    memcpy(to + bytes, station->heard, heard_bytes(&station->slice.plan));
}

void sn_station_restore(sn_station *station, const unsigned char *from)
{
    size_t bytes;
    unsigned char *snapshot = sn_engine_snapshot(station->engine, &bytes);
    memcpy(snapshot, from, bytes);
    memcpy(station->heard, from + bytes, heard_bytes(&station->slice.plan));
}
