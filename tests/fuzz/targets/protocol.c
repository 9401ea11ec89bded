/* Both ends of the protocol, without sockets. The input is a series of frames, each after two bytes of length. */
#include "cluster/members.h"
#include "engine/window.h"
#include "fuzz/targets/targets.h"
#include "node/worker.h"
#include "plan/grid.h"
#include "realtime/live_node.h"
#include "run/batch.h"

#include <string.h>

enum { SMALL_BYTES = 1 << 20, SMALL_COUNT = 256, SMALL_SLOTS = 2000 };

typedef struct frames {
    const char *next, *end;
    char *frame; /* a copy, so that a sanitizer sees any read past it */
    size_t length;
} frames;

static bool next_frame(frames *in)
{
    g_clear_pointer(&in->frame, g_free);
    if (in->end - in->next < 2) {
        return false;
    }
    const size_t claimed = (unsigned char)in->next[0] | (size_t)(unsigned char)in->next[1] << 8;
    in->next += 2;
    in->length = SN_MIN(claimed, (size_t)(in->end - in->next));
    in->frame = memcpy(g_malloc(SN_MAX(in->length, 1)), in->next, in->length);
    in->next += in->length;
    return true;
}

/* Mutation seldom hits on a payload's one right length, so the input's own bytes are repeated to make it. */
static double *repeated(const char *bytes, size_t length, size_t count)
{
    char *payload = g_malloc0(count * sizeof(double) + 1);
    for (size_t i = 0; length && i < count * sizeof(double); i++) {
        payload[i] = bytes[i % length];
    }
    return (double *)payload;
}

static size_t due_doubles(const sn_worker *worker, const sn_message *request)
{
    const sn_plan *plan = worker->planned->plan;
    if (request->body_case == SN_BODY(START) && !request->start->restore) {
        return sn_plan_inputs(plan) * plan->count * request->start->n_trials;
    }
    if (request->body_case != SN_BODY(ROUND) || !worker->started) {
        return 0;
    }
    const uint32_t lanes = request->round->n_keep ? (uint32_t)request->round->n_keep : sn_engine_lanes(worker->engine);
    return sn_round_down_length(plan, lanes, sn_round_after(plan, sn_engine_progress(worker->engine).arrived));
}

/* A valid plan may rightly need much time and memory. */
static bool is_small(const sn_plan *plan)
{
    return plan->nodes <= SMALL_COUNT && plan->window <= SMALL_COUNT && sn_engine_bytes(plan, SN_CHUNK) <= SMALL_BYTES;
}

/* A Go carries the live_nodes' saved state, which is the engine's own and is trusted, so it is made here. */
static sn_ticker *start_ticker(const sn_plan *plan, sn_received go, sn_error *err)
{
    g_autoptr(GByteArray) saved = g_byte_array_new();
    g_autofree double *ones = repeated((const char *)&(double){1}, sizeof(double),
                                       sn_plan_inputs(plan) + (plan->output_width + 1) * (size_t)plan->nodes);
    for (uint32_t row = 0; row < plan->count; row++) {
        sn_live_node *live_node = sn_live_node_new(plan, plan->first + row, 0, ones, 1, err);
        if (!live_node) {
            return NULL;
        }
        sn_live_node_open(live_node, ones);
        const guint at = g_byte_array_append(saved, (const guint8 *)ones, sn_plan_inputs(plan) * sizeof(double))->len;
        sn_live_node_save(live_node,
                          g_byte_array_set_size(saved, at + (guint)sn_live_node_bytes(live_node))->data + at);
        sn_live_node_destroy(&live_node);
    }
    go.payload = saved->data;
    go.payload_bytes = saved->len;
    return sn_ticker_new(plan, &go, 0, err);
}

static void hear_board(sn_ticker *ticker, const sn_received *board, int64_t now_ns, sn_error *err)
{
    zmq_msg_t tick;
    if (sn_ticker_hear(ticker, board, now_ns, err) == SN_OK && sn_ticker_due_ns(ticker) <= now_ns &&
        sn_ticker_tick(ticker, now_ns, NULL, &tick)) {
        zmq_msg_close(&tick);
    }
}

bool sn_fuzz_node(char *bytes, size_t length)
{
    frames in = {bytes, bytes + length};
    sn_worker worker = {0};
    sn_error err = {0};
    while (err.status == SN_OK && (!worker.planned || is_small(worker.planned->plan)) && next_frame(&in)) {
        sn_received request = sn_wire_unpack(in.frame, in.length);
        sn_received filled = request;
        const size_t due = request.message && worker.planned ? due_doubles(&worker, request.message) : 0;
        g_autofree double *payload = due < SMALL_BYTES ? repeated(request.payload, request.payload_bytes, due) : NULL;
        if (due && payload && request.payload_bytes) {
            filled.payload = payload;
            filled.payload_bytes = due * sizeof(double);
        }
        zmq_msg_t answer;
        const int body = request.message ? (int)request.message->body_case : 0;
        if (body == SN_BODY(GO) && worker.planned && worker.planned->plan->slots <= SMALL_SLOTS) {
            sn_ticker_destroy(&worker.ticker);
            worker.ticker = start_ticker(worker.planned->plan, request, &err);
        } else if (body == SN_BODY(BOARD) && worker.ticker) {
            hear_board(worker.ticker, &request, in.next - bytes, &err);
        } else if (sn_worker_answer(&worker, &filled, (sn_area){0}, &answer, &err) == SN_OK) {
            zmq_msg_close(&answer);
        }
        request.message = filled.message;
        sn_received_clear(&request);
    }
    const bool accepted = (worker.started || worker.ticker) && err.status == SN_OK;
    g_free(in.frame);
    sn_worker_clear(&worker);
    return accepted;
}

static const sn_experiment *experiment_for(size_t choice)
{
    static const char *const networks[] = {
        "model: power-control\nnetwork: {gains: [[1, .1], [.2, 1]], noise_w: 1, target_sir: 2}\ntrials: 3",
        "model: power-control\nnetwork: {gains: [[1, .1], [.2, 1]], noise_w: 1, target_sir: 2}\nlinks: {delay: 2}",
        "model: sir-network\nnetwork: {a: 1, weights: [[0, 1], [1, 0]], bias: 0}\nstart: {uniform: [-1, 1]}",
        "model: tsp\nnetwork: {cities: [[0, 0], [0, 1], [1, 1], [1, 0]]}",
    };
    static sn_experiment *experiments[SN_COUNT(networks)];
    choice %= SN_COUNT(networks);
    if (!experiments[choice]) {
        sn_error err = {0};
        g_autofree char *text = g_strconcat(networks[choice], "\nslots: 40", NULL);
        g_autoptr(sn_scenario) scenario = sn_scenario_parse(text, strlen(text), "built in", &err);
        experiments[choice] = scenario ? sn_experiment_new(scenario, &err) : NULL;
        g_assert_cmpstr(err.message, ==, "");
    }
    return experiments[choice];
}

static sn_status discard(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const sn_result *result,
                         G_GNUC_UNUSED sn_error *err)
{
    return SN_OK;
}

/* Takes an answer from the one block that there is, and folds the slots that it completes. */
static void take_answer(sn_batch *batch, sn_collector *collector, const sn_received *answer)
{
    const sn_plan *plan = &batch->job->experiment->plan;
    const sn_round round = sn_collector_round(collector);
    const sn_round next = sn_round_next(plan, round);
    g_autofree double *up = repeated(answer->payload, answer->payload_bytes,
                                     sn_round_up_length(plan, plan->nodes, batch->lanes, false, round));
    g_autofree double *down = g_new(double, sn_round_down_length(plan, batch->lanes, next) + 1);
    sn_collector_take(collector, 0, plan->nodes, up, down);
    const sn_round ended = sn_collector_close(collector);
    for (int32_t slot = ended.heard_first; slot < ended.heard_first + ended.heard_count && batch->running; slot++) {
        g_assert(sn_batch_observe(batch, sn_collector_frame(collector, slot), &(sn_error){0}) == SN_OK);
    }
}

/* The first byte chooses the experiment, and each frame's first byte the peer that sends it. */
bool sn_fuzz_coordinator(char *bytes, size_t length)
{
    const sn_experiment *experiment = experiment_for((unsigned char)bytes[0]);
    const sn_job job = {experiment, 0, experiment->trials, .deliver = discard};
    sn_error err = {0};
    g_autoptr(sn_batch) batch = sn_batch_new(&job, 0, job.count, sn_lanes_for(job.count), &err);
    g_autofree double *inputs = sn_batch_inputs(batch);
    sn_collector *collector = sn_collector_new(&experiment->plan, batch->lanes, inputs, false, &err);
    sn_members *members = sn_members_new(experiment->plan.nodes, 2);
    members->most_bytes = SMALL_BYTES;
    sn_members_reserve(members, 1, 1);
    frames in = {bytes + (length > 0), bytes + length};
    bool answered = false;
    while (batch->running && next_frame(&in) && in.length) {
        sn_incoming incoming;
        sn_members_receive(members, &(sn_route){1, {in.frame[0] & 3}}, in.frame + 1, in.length - 1, &incoming);
        g_assert(members->joined <= members->count && members->awaited <= members->count &&
                 members->lost <= members->count);
        if (incoming.kind == SN_ANSWERED) {
            take_answer(batch, collector, &incoming.received);
            answered = true;
        }
        if (incoming.kind == SN_JOINED || incoming.kind == SN_ANSWERED) {
            sn_members_await(members, incoming.place, 1);
            g_free(sn_members_name(members, incoming.place));
            g_free(sn_members_missing(members));
        }
        sn_incoming_clear(&incoming);
    }
    g_assert(batch->running || sn_batch_deliver(batch, &err) == SN_OK);
    g_free(in.frame);
    sn_members_free(members);
    sn_collector_destroy(&collector);
    return answered;
}
