#include "node/worker.h"

#include "base/clock.h"
#include "channel/stack_part.h"
#include "engine/window.h"
#include "plan/grid.h"

#include <stdlib.h>
#include <string.h>

typedef struct reply {
    sn_area area;
    void *payload; /* NULL if it is in the area */
    size_t bytes;
} reply;

static void end_batch(sn_worker *worker)
{
    sirnet__message__free_unpacked(worker->started, NULL);
    free(worker->heard);
    worker->started = NULL;
    worker->heard = NULL;
}

void sn_worker_clear(sn_worker *worker)
{
    end_batch(worker);
    sn_ticker_destroy(&worker->ticker);
    sn_engine_destroy(&worker->engine);
    sirnet__message__free_unpacked(worker->planned, NULL);
    *worker = (sn_worker){0};
}

static sn_status malformed(const char *what, sn_error *err)
{
    return sn_fail(err, SN_FAILED, "the coordinator sent %s", what);
}

static sn_status take_plan(sn_worker *worker, sn_received *request, sn_error *err)
{
    sn_worker_clear(worker);
    const sn_plan *plan = request->message->plan;
    for (size_t i = 0; i < plan->n_terms; i++) {
        if (plan->terms[i]->channel && sn_stack_spread(plan->terms[i]->channel, err) != SN_OK) {
            return err->status;
        }
    }
    if (sn_plan_check(plan, err) == SN_OK) {
        worker->planned = request->message;
        request->message = NULL;
    }
    return err->status;
}

static double *allocate_reply(size_t length, reply *out, sn_error *err)
{
    if (length > SN_MOST_MESSAGE_BYTES / sizeof(double)) {
        malformed("a round whose answer would not fit in a message", err);
        return NULL;
    }
    out->bytes = length * sizeof(double);
    if (sn_area_suits(out->area, out->bytes)) {
        return (double *)out->area.bytes;
    }
    return out->payload = sn_payload_new(out->bytes);
}

static sn_status start(sn_worker *worker, sn_received *request, reply *out, sn_error *err)
{
    const Sirnet__Start *asked = request->message->start;
    const size_t lanes = asked->n_trials;
    if (!worker->planned) {
        return malformed("a batch before any plan", err);
    }
    const sn_plan *plan = worker->planned->plan;
    const size_t stride = plan->count * lanes;
    if (!lanes || lanes > SN_MAX_LANES || (lanes > 1 && lanes % SN_CHUNK) ||
        !sn_all_below(asked->heard, asked->n_heard, plan->nodes) ||
        (!asked->restore && request->payload_bytes != sn_plan_inputs(plan) * stride * sizeof(double))) {
        return malformed("a batch of the wrong size", err);
    }
    end_batch(worker);
    if (worker->engine && sn_engine_lanes(worker->engine) != lanes) {
        sn_engine_destroy(&worker->engine);
    }
    if (!worker->engine && !(worker->engine = sn_engine_new(plan, (uint32_t)lanes, err))) {
        return err->status;
    }
    if (asked->restore) {
        size_t bytes;
        unsigned char *state = sn_engine_snapshot(worker->engine, &bytes);
        if (bytes != request->payload_bytes) {
            return malformed("a snapshot of the wrong size; do all hosts run the same build?", err);
        }
        memcpy(state, request->payload, bytes);
    } else {
        sn_engine_start(worker->engine, asked->trials, request->payload, stride, asked->traced);
        double *up = allocate_reply((size_t)sn_engine_sent_width(plan) * stride, out, err);
        if (!up) {
            return err->status;
        }
        sn_window_open(worker->engine, up);
    }
    worker->started = request->message;
    request->message = NULL;
    return SN_OK;
}

static sn_status narrow(sn_worker *worker, const Sirnet__Round *asked, sn_error *err)
{
    const uint32_t lanes = sn_engine_lanes(worker->engine);
    const bool holds =
        asked->n_keep <= lanes && asked->n_keep % SN_CHUNK == 0 && sn_all_below(asked->keep, asked->n_keep, lanes);
    return holds ? sn_engine_compact(&worker->engine, asked->keep, (uint32_t)asked->n_keep, err)
                 : malformed("lanes that the batch does not have", err);
}

/* Puts the outputs that came into their places among everyone's. */
static double *spread(sn_worker *worker, const double *outputs, size_t rows, sn_error *err)
{
    const sn_plan *plan = worker->planned->plan;
    const size_t lanes = sn_engine_lanes(worker->engine);
    if (!worker->heard) { /* a batch only narrows */
        worker->heard = calloc((size_t)plan->window * sn_engine_sent_width(plan) * lanes, plan->nodes * sizeof(double));
    }
    if (!worker->heard) {
        sn_fail(err, SN_FAILED, "out of memory");
        return NULL;
    }
    const Sirnet__Start *start = worker->started->start;
    if (!start->n_heard) {
        return memcpy(worker->heard, outputs, rows * plan->nodes * lanes * sizeof *outputs);
    }
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < start->n_heard; i++, outputs += lanes) {
            memcpy(worker->heard + (row * plan->nodes + start->heard[i]) * lanes, outputs, lanes * sizeof *outputs);
        }
    }
    return worker->heard;
}

static bool is_in_turn(const Sirnet__Round *asked, const sn_plan *plan, sn_round round)
{
    return round.heard_count > 0 && asked->first_slot == (uint32_t)round.heard_first &&
           asked->slots == (uint32_t)round.heard_count && sn_all_below(asked->changed, asked->n_changed, plan->nodes) &&
           (!asked->n_changed ||
            (plan->window == 1 && !plan->prices && asked->n_changed <= plan->slots - asked->first_slot));
}

static sn_status play(sn_worker *worker, const sn_received *request, reply *out, sn_error *err)
{
    const Sirnet__Round *asked = request->message->round;
    if (asked->n_keep && narrow(worker, asked, err) != SN_OK) {
        return err->status;
    }
    sn_engine *engine = worker->engine;
    const sn_plan *plan = worker->planned->plan;
    const sn_round round = sn_window_round(engine);
    if (!is_in_turn(asked, plan, round)) {
        return malformed("a round out of turn", err);
    }
    const uint32_t lanes = sn_engine_lanes(engine);
    const size_t rows = (size_t)asked->slots * sn_engine_sent_width(plan);
    const size_t heard = worker->started->start->n_heard;
    const size_t listed = heard ? heard : plan->nodes;
    if (request->payload_bytes != rows * (listed + asked->n_changed) * lanes * sizeof(double)) {
        return malformed("a round of the wrong size", err);
    }
    const bool traced = sn_engine_progress(engine).traced;
    size_t length = sn_round_up_length(plan, plan->count, lanes, traced, round);
    for (int32_t further = 1; further <= (int32_t)asked->n_changed; further++) {
        length +=
            sn_round_up_length(plan, plan->count, lanes, traced, sn_round_after(plan, round.heard_first + further));
    }
    const double *outputs = request->payload;
    const double *down = heard || asked->n_changed ? spread(worker, outputs, rows, err) : outputs;
    double *up = down ? allocate_reply(length, out, err) : NULL;
    if (!up) {
        return err->status;
    }
    up = sn_window_play(engine, down, up);
    for (size_t i = 0; i < asked->n_changed; i++) {
        sn_window_change(plan, lanes, asked->changed[i], outputs + rows * (listed + i) * lanes, rows, worker->heard);
        up = sn_window_play(engine, down, up);
    }
    return SN_OK;
}

static sn_status save(sn_worker *worker, const Sirnet__Save *asked, reply *out)
{
    size_t bytes;
    const unsigned char *state = sn_engine_snapshot(worker->engine, &bytes);
    if (bytes <= SN_MIN(asked->most_bytes, SN_MOST_MESSAGE_BYTES)) {
        *out = (reply){.payload = sn_payload_copy(state, bytes), .bytes = bytes};
    }
    return SN_OK;
}

static sn_status carry_out(sn_worker *worker, sn_received *request, reply *out, sn_error *err)
{
    switch (request->message->body_case) {
    case SN_BODY(PLAN):
        return take_plan(worker, request, err);
    case SN_BODY(START):
        return start(worker, request, out, err);
    case SN_BODY(ROUND):
        return worker->started ? play(worker, request, out, err) : malformed("a round before any batch", err);
    case SN_BODY(GO):
        sn_ticker_destroy(&worker->ticker);
        worker->ticker = sn_ticker_new(worker->planned ? worker->planned->plan : NULL, request, sn_now_ns(), err);
        return err->status;
    case SN_BODY(SAVE):
        return worker->started ? save(worker, request->message->save, out) : malformed("a save before any batch", err);
    default:
        return malformed("a message that is no request", err);
    }
}

sn_status sn_worker_answer(sn_worker *worker, sn_received *request, sn_area area, zmq_msg_t *answer, sn_error *err)
{
    if (!request->message) {
        return malformed("a malformed message", err);
    }
    sn_message message = SN_MESSAGE_OF(ANSWER, Answer, answer);
    message.sequence = request->message->sequence;
    reply out = {area};
    if (carry_out(worker, request, &out, err) == SN_OK) {
        message.shared_bytes = out.payload ? 0 : out.bytes;
        sn_wire_pack(answer, &message, out.payload, out.bytes);
    }
    return err->status;
}
