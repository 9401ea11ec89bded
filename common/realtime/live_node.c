#include "realtime/live_node.h"

#include "plan/grid.h"

#include <stdlib.h>
#include <string.h>

struct sn_live_node {
    sn_slice slice;
    sn_engine *engine;
    uint32_t width;
    bool looking;
    /* [component][node]: what the engine is told. Then [node]: when each last chose to send, by its own clock. */
    double heard[];
};

static size_t heard_bytes(const sn_plan *plan)
{
    return (sn_engine_sent_width(plan) + 1) * (size_t)plan->nodes * sizeof(double);
}

sn_live_node *sn_live_node_new(const sn_plan *plan, uint32_t node, uint32_t trial, const double *inputs, size_t stride,
                               sn_error *err)
{
    sn_live_node *live_node = calloc(1, sizeof *live_node + heard_bytes(plan));
    if (!live_node) {
        sn_fail(err, SN_FAILED, "no memory for node %u", node);
        return NULL;
    }
    sn_plan_slice(plan, node - plan->first, 1, &live_node->slice);
    live_node->slice.plan.first = node;
    live_node->slice.plan.judge_every = 1; /* each tick's view goes into the record */
    live_node->width = sn_engine_sent_width(plan);
    live_node->engine = sn_engine_new(&live_node->slice.plan, 1, err);
    if (live_node->engine) {
        sn_engine_start(live_node->engine, &trial, inputs, stride, true);
    } else {
        sn_live_node_destroy(&live_node);
    }
    return live_node;
}

void sn_live_node_destroy(sn_live_node **live_node)
{
    if (*live_node) {
        sn_engine_destroy(&(*live_node)->engine);
        free(*live_node);
        *live_node = NULL;
    }
}

sn_engine *sn_live_node_engine(const sn_live_node *live_node)
{
    return live_node->engine;
}

static void hear(sn_live_node *live_node, int32_t slot, const double *board)
{
    const size_t nodes = live_node->slice.plan.nodes;
    const size_t values = live_node->slice.plan.output_width * nodes;
    memcpy(live_node->heard, board, values * sizeof *board);
    /* To the engine, a message was sent in the slot in which it reached us. */
    double *sent_in = live_node->heard + live_node->width * nodes;
    for (size_t j = 0; values < live_node->width * nodes && j < nodes; j++) {
        live_node->heard[values + j] = board[values + j] == sent_in[j] ? live_node->heard[values + j] : slot;
        sent_in[j] = board[values + j];
    }
}

void sn_live_node_open(sn_live_node *live_node, const double *board)
{
    hear(live_node, 0, board);
}

static const sn_frame *observe(sn_live_node *live_node)
{
    const sn_plan *plan = &live_node->slice.plan;
    sn_live_node_outputs(live_node, live_node->heard + plan->first, plan->nodes); /* its own are never late */
    sn_engine_arrive(live_node->engine, live_node->heard);
    live_node->looking = true;
    return sn_engine_observe(live_node->engine);
}

void sn_live_node_skip(sn_live_node *live_node, int32_t slot)
{
    while (sn_engine_progress(live_node->engine).slot < slot) {
        if (!live_node->looking) {
            observe(live_node);
        }
        sn_engine_hold(live_node->engine);
        sn_live_node_fire(live_node, NULL);
    }
}

const sn_frame *sn_live_node_look(sn_live_node *live_node, int32_t slot, const double *board)
{
    sn_live_node_skip(live_node, slot);
    hear(live_node, slot, board);
    return observe(live_node);
}

const sn_frame *sn_live_node_fire(sn_live_node *live_node, const double *answer)
{
    if (answer) {
        sn_engine_update_to(live_node->engine, answer, NULL);
    } else {
        sn_engine_update(live_node->engine);
    }
    live_node->looking = false;
    return sn_engine_review(live_node->engine);
}

void sn_live_node_outputs(const sn_live_node *live_node, double *to, size_t stride)
{
    for (size_t c = 0; c < live_node->width; c++) {
        to[c * stride] = sn_engine_outputs(live_node->engine)[c * sn_units(1, 1)];
    }
}

size_t sn_live_node_bytes(const sn_live_node *live_node)
{
    size_t bytes;
    sn_engine_snapshot(live_node->engine, &bytes);
    return bytes + heard_bytes(&live_node->slice.plan);
}

void sn_live_node_save(const sn_live_node *live_node, unsigned char *to)
{
    size_t bytes;
    const unsigned char *snapshot = sn_engine_snapshot(live_node->engine, &bytes);
    memcpy(to, snapshot, bytes);
    memcpy(to + bytes, live_node->heard, heard_bytes(&live_node->slice.plan));
}

void sn_live_node_restore(sn_live_node *live_node, const unsigned char *from)
{
    size_t bytes;
    unsigned char *snapshot = sn_engine_snapshot(live_node->engine, &bytes);
    memcpy(snapshot, from, bytes);
    memcpy(live_node->heard, from + bytes, heard_bytes(&live_node->slice.plan));
}
