/* The hub's end of the exchange. */
#include "engine/pieces.h"
#include "plan/grid.h"

#include <stdlib.h>
#include <string.h>

typedef struct position {
    sn_round round;
    int32_t traced, answers;
} position;

struct sn_collector {
    const sn_plan *plan;
    sn_pieces pieces;
    sn_store store;
    size_t stride;
    uint32_t depth;     /* slots kept: those heard, those stepped and the one after */
    position *position; /* the first of [lane] */
    double *inputs;
    double *by_lane;           /* [slot][the move, then the tallies][lane]; shared tallies lie side by side */
    double *field, *outputs;   /* [slot][component][node][lane], */
    double *arrays[SN_PIECES]; /* like these */
    sn_frame frame;
};

static sn_collector *allocate(const sn_plan *plan, uint32_t lanes, bool traced, sn_error *err)
{
    sn_collector *self = calloc(1, sizeof *self);
    if (!self) {
        sn_fail(err, SN_FAILED, "out of memory");
        return NULL;
    }
    self->plan = plan;
    self->pieces = sn_pieces_of(plan);
    self->store.lanes = lanes;
    self->stride = sn_units(plan->nodes, lanes);
    self->depth = sn_power_of_two_from(2 * plan->window);
    const size_t ring = self->depth * self->stride;
    sn_store_state(&self->store, self->position, lanes);
    sn_store_state(&self->store, self->inputs, sn_plan_inputs(plan) * self->stride);
    sn_store_state(&self->store, self->by_lane, (size_t)self->depth * (1 + SN_TALLIES) * lanes);
    sn_store_state(&self->store, self->field, self->pieces.field * ring);
    sn_store_state(&self->store, self->outputs, plan->output_width * ring);
    for (sn_piece piece = 0; piece < SN_PIECES; piece++) {
        const uint32_t width = sn_piece_width(&self->pieces, piece, SN_JUDGED | (traced ? SN_TRACED : 0));
        sn_store_state(&self->store, self->arrays[piece], width * ring);
    }
    if (sn_store_allocate(&self->store, err) != SN_OK) {
        sn_collector_destroy(&self);
    }
    return self;
}

sn_collector *sn_collector_new(const sn_plan *plan, uint32_t lanes, const double *inputs, bool traced, sn_error *err)
{
    sn_collector *self = allocate(plan, lanes, traced, err);
    if (self) {
        self->position->traced = traced;
        memcpy(self->inputs, inputs, sn_plan_inputs(plan) * self->stride * sizeof *inputs);
    }
    return self;
}

void sn_collector_destroy(sn_collector **collector)
{
    if (*collector) {
        sn_store_free(&(*collector)->store);
        free(*collector);
        *collector = NULL;
    }
}

sn_round sn_collector_round(const sn_collector *collector)
{
    return collector->position->round;
}

static double *slot_of(const sn_collector *self, double *ring, uint32_t width, int32_t slot)
{
    return ring + (size_t)((uint32_t)slot & (self->depth - 1)) * width * self->stride;
}

static double *lanes_of(const sn_collector *self, int32_t slot)
{
    return self->by_lane + (size_t)((uint32_t)slot & (self->depth - 1)) * (1 + SN_TALLIES) * self->store.lanes;
}

static const double *scatter(double *to, size_t stride, const double *up, uint32_t components, size_t length)
{
    for (uint32_t c = 0; c < components; c++, up += length) {
        sn_copy_piece(to + c * stride, up, length);
    }
    return up;
}

/* Largest, sums of whole numbers and least: none depends on the order in which the blocks answer. */
static const double *fold_lanes(const sn_collector *self, int32_t slot, const double *up, bool tallies)
{
    const size_t lanes = self->store.lanes;
    const size_t sent = sn_tally_lanes(&self->pieces, self->store.lanes);
    const uint32_t rows = tallies ? SN_TALLIES : 0;
    double *restrict to = lanes_of(self, slot);
    if (self->position->answers == 0) {
        return scatter(to, 0, up, 1, lanes + rows * sent);
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        to[lane] = SN_MAX(to[lane], up[lane]);
    }
    up += lanes;
    to += lanes;
    for (uint32_t tally = 0; tally < rows; tally++, up += sent, to += sent) {
        for (size_t lane = 0; lane < sent; lane++) {
            to[lane] = tally == SN_TALLY_INFORMED ? SN_MIN(to[lane], up[lane]) : to[lane] + up[lane];
        }
    }
    return up;
}

void sn_collector_take(sn_collector *self, uint32_t first, uint32_t count, const double *up, double *down)
{
    const sn_plan *plan = self->plan;
    const sn_pieces *pieces = &self->pieces;
    const sn_round round = self->position->round;
    const size_t offset = (size_t)first * self->store.lanes;
    const size_t length = (size_t)count * self->store.lanes;
    const size_t whole = (size_t)plan->nodes * self->store.lanes;
    if (round.pricing) {
        scatter(down + offset, whole, up, pieces->sent, length);
        return;
    }
    for (int32_t slot = round.heard_first; slot < round.heard_first + round.heard_count; slot++) {
        if (sn_plan_detail(plan, slot, self->position->traced)) {
            up = scatter(slot_of(self, self->field, pieces->field, slot) + offset, self->stride, up, pieces->field,
                         length);
        }
    }
    /* The opening round is like a step into slot 0 that has no frame. */
    for (int32_t slot = round.heard_count ? round.first : -1; slot < round.first + round.count; slot++) {
        const unsigned detail = slot >= 0 ? sn_plan_detail(plan, slot, self->position->traced) : 0;
        up = slot >= 0 ? fold_lanes(self, slot, up, detail) : up;
        for (sn_piece piece = 0; detail && piece < SN_PIECES; piece++) {
            const uint32_t width = sn_piece_width(pieces, piece, detail);
            up = scatter(slot_of(self, self->arrays[piece], width, slot) + offset, self->stride, up, width, length);
        }
        if (slot < (int32_t)plan->slots) {
            scatter(slot_of(self, self->outputs, plan->output_width, slot + 1) + offset, self->stride, up,
                    plan->output_width, length);
            up = scatter(down + offset, whole, up, pieces->sent, length);
            down += pieces->sent * whole;
        }
    }
    self->position->answers++;
}

sn_round sn_collector_close(sn_collector *self)
{
    const sn_round ended = self->position->round;
    self->position->round = sn_round_next(self->plan, ended);
    self->position->answers = 0;
    return ended.pricing ? (sn_round){.heard_first = ended.heard_first} : ended;
}

const sn_frame *sn_collector_frame(sn_collector *self, int32_t slot)
{
    const unsigned detail = sn_plan_detail(self->plan, slot, self->position->traced);
    const double *arrays[SN_PIECES];
    for (sn_piece piece = 0; piece < SN_PIECES; piece++) {
        const uint32_t width = sn_piece_width(&self->pieces, piece, detail);
        arrays[piece] = width ? slot_of(self, self->arrays[piece], width, slot) : NULL;
    }
    const double *sent = slot_of(self, self->outputs, self->plan->output_width, slot);
    self->frame = (sn_frame){
        .slot = slot,
        .nodes = self->plan->nodes,
        .lanes = self->store.lanes,
        .stride = self->stride,
        .detail = detail,
        .moved = lanes_of(self, slot),
        .tally = lanes_of(self, slot) + self->store.lanes,
        .tally_lanes = sn_tally_lanes(&self->pieces, self->store.lanes),
        .state = arrays[SN_PIECE_STATE] ? arrays[SN_PIECE_STATE] : sent,
        .output = arrays[SN_PIECE_OUTPUT] ? arrays[SN_PIECE_OUTPUT] : sent,
        .field = slot_of(self, self->field, self->pieces.field, slot),
        .input = arrays[SN_PIECE_INPUT] ? arrays[SN_PIECE_INPUT] : self->inputs,
        .seen = arrays[SN_PIECE_SEEN],
        .age = arrays[SN_PIECE_AGE],
    };
    return &self->frame;
}

unsigned char *sn_collector_snapshot(sn_collector *collector, size_t *bytes)
{
    *bytes = collector->store.bytes;
    return collector->store.state;
}

sn_status sn_collector_compact(sn_collector **collector, const uint32_t *keep, uint32_t lanes, sn_error *err)
{
    sn_collector *narrow = allocate((*collector)->plan, lanes, (*collector)->position->traced, err);
    if (!narrow) {
        return err->status;
    }
    sn_store_take_lanes(&narrow->store, &(*collector)->store, keep);
    *narrow->position = *(*collector)->position;
    /* Shared tallies belong to no lane. */
    if (narrow->pieces.counts_alike) {
        for (int32_t slot = 0; slot < (int32_t)narrow->depth; slot++) {
            memcpy(lanes_of(narrow, slot) + lanes, lanes_of(*collector, slot) + (*collector)->store.lanes,
                   SN_TALLIES * sizeof(double));
        }
    }
    sn_collector_destroy(collector);
    *collector = narrow;
    return SN_OK;
}
