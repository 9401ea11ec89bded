#include "cluster/lockstep.h"

#include "channel/stack_part.h"
#include "cluster/sequential.h"
#include "engine/window.h"
#include "plan/grid.h"
#include "run/batch.h"
#include "wire/heartbeat.h"

enum { WIDE_BATCH = 256, MOST_FAILURES = 5, HEADER_ROOM = 1024 };
#define SNAPSHOT_EVERY_S 1.0

/* Lane l of the batch as it is now was lane keep[l] of `lanes`. */
typedef struct lane_map {
    uint32_t lanes;
    uint32_t keep[SN_MAX_LANES];
} lane_map;

typedef struct lockstep {
    sn_hub *hub;
    const sn_members *members;
    const sn_job *job;
    sn_plan plan;
    uint32_t blocks;
    char layout[64];          /* a checkpoint resumes only with the same blocks and window */
    bool planned;             /* every process has its plan */
    GPtrArray *neighbours;    /* NULL if every block gets the whole broadcast */
    sn_sequential sequential; /* used if its stride is not 0 */

    sn_batch *batch;
    double *inputs;
    int32_t observed; /* slots that the batch has seen; after a rollback the nodes repeat some, to the same bits */
    sn_collector *collector;
    double *down;   /* the next broadcast */
    lane_map nodes; /* the lanes of the nodes, the collector and the broadcast */

    sn_checkpoint *snapshot; /* NULL: go back to the batch's start */
    lane_map saved;
    double next_snapshot;
} lockstep;

static void reset_map(lane_map *map, uint32_t lanes)
{
    map->lanes = lanes;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        map->keep[lane] = lane;
    }
}

static void extend_map(lane_map *map, const uint32_t *keep, uint32_t lanes)
{
    const lane_map before = *map;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        map->keep[lane] = before.keep[keep[lane]];
    }
}

static size_t down_bytes(const lockstep *self, sn_round round)
{
    return sn_round_down_length(&self->plan, self->nodes.lanes, round) * sizeof(double);
}

/* Whether the messages fit, and the engines and the hub's buffers stay within about a gigabyte. */
static bool fits(const lockstep *self, uint32_t lanes, double *total_bytes)
{
    /* The most that a node reports of one slot: inputs, state, two outputs and fields each, age and time of sending. */
    const double components = (double)sn_plan_inputs(&self->plan) + self->plan.width +
                              2 * (self->plan.output_width + self->plan.field_width + 1);
    sn_slice slice;
    const sn_span largest = sn_place_span(self->members, self->blocks - 1);
    sn_plan_slice(&self->plan, largest.first, largest.count, &slice);
    const double window_bytes = (double)self->plan.window * lanes * sizeof(double);
    const double down = window_bytes * sn_engine_sent_width(&self->plan) * self->plan.nodes;
    const double up = window_bytes * (components * slice.plan.count + 1 + SN_TALLIES);
    *total_bytes = self->blocks * ((double)sn_engine_bytes(&slice.plan, lanes) + down + up);
    return SN_MAX(up, down) + HEADER_ROOM <= (double)self->members->most_bytes;
}

/* An exchange costs much the same however little it carries, so make each as full as memory allows. */
static uint32_t choose_shape(lockstep *self)
{
    double bytes;
    /* Above about this size, copying a broadcast costs more than sending it, so a wider batch gains little. */
    const size_t full_bytes = (size_t)192 << 10;
    const size_t lane_bytes =
        sn_round_down_length(&self->plan, 1, (sn_round){.heard_count = (int32_t)self->plan.window}) * sizeof(double);
    const uint32_t widest = (uint32_t)CLAMP(full_bytes / lane_bytes / SN_CHUNK * SN_CHUNK, WIDE_BATCH, SN_MAX_LANES);
    uint32_t lanes = sn_lanes_for(SN_MIN(self->job->count, widest));
    while (lanes > 1 && (!fits(self, lanes, &bytes) || bytes > 1e9)) {
        lanes = lanes > SN_CHUNK ? (uint32_t)sn_round_up(lanes / 2, SN_CHUNK) : 1;
    }
    while (self->plan.window > 1 && !fits(self, lanes, &bytes)) {
        self->plan.window /= 2;
    }
    return lanes;
}

sn_status sn_send_plan(sn_hub *hub, uint32_t place, const sn_plan *plan, uint32_t window, sn_error *err)
{
    const sn_span span = sn_place_span(sn_hub_members(hub), place);
    sn_slice slice;
    sn_plan_slice(plan, span.first, span.count, &slice);
    slice.plan.window = window;
    sn_channel parts[SN_MAX_TERMS] = {0};
    for (size_t i = 0; i < plan->n_terms; i++) {
        if (slice.terms[i].channel && !plan->rates) { /* for rates, a block works out the whole network's gains */
            sn_stack_part(slice.terms[i].channel, plan->nodes, span.first, span.count, &parts[i]);
            slice.terms[i].channel = &parts[i];
        }
    }
    if (sirnet__plan__get_packed_size(&slice.plan) > SN_MOST_MESSAGE_BYTES) {
        sn_fail(err, SN_FAILED,
                "one process's part of the network takes over 2 GB; raise --processes, or use --in-process");
    } else {
        sn_hub_ask(hub, place, 1, &SN_MESSAGE(PLAN, plan, &slice.plan), NULL, 0);
    }
    for (size_t i = 0; i < plan->n_terms; i++) {
        sn_stack_part_clear(&parts[i]);
    }
    return err->status;
}

void sn_send_start(sn_hub *hub, uint32_t place, const sn_plan *plan, Sirnet__Start *start, const double *inputs,
                   size_t stride)
{
    const sn_span span = sn_place_span(sn_hub_members(hub), place);
    const size_t row_bytes = span.count * start->n_trials * sizeof *inputs;
    char *payload = sn_payload_new(sn_plan_inputs(plan) * row_bytes);
    for (size_t input = 0; input < sn_plan_inputs(plan); input++) {
        memcpy(payload + input * row_bytes, inputs + input * stride + span.first * start->n_trials, row_bytes);
    }
    sn_hub_ask(hub, place, 1, &SN_MESSAGE(START, start, start), payload, sn_plan_inputs(plan) * row_bytes);
}

static bool take_outputs(void *context, uint32_t block, const sn_received *answer)
{
    lockstep *self = context;
    const sn_span span = sn_place_span(self->members, block);
    const size_t length = sn_round_up_length(&self->plan, span.count, self->nodes.lanes, self->batch->traced,
                                             sn_collector_round(self->collector));
    if (!span.count || answer->payload_bytes != length * sizeof(double)) {
        return false;
    }
    sn_collector_take(self->collector, span.first, span.count, answer->payload, self->down);
    return true;
}

/* Gathers the answers to the round under way, straight into the next broadcast. */
static sn_status collect(lockstep *self, sn_round *ended, sn_error *err)
{
    const sn_round round = sn_collector_round(self->collector);
    self->down = sn_payload_new(down_bytes(self, sn_round_next(&self->plan, round)));
    if (sn_hub_gather(self->hub, take_outputs, self, err) == SN_OK) {
        *ended = sn_collector_close(self->collector);
    }
    return err->status;
}

static void start_block(lockstep *self, uint32_t block)
{
    Sirnet__Start start = SIRNET__START__INIT;
    start.trials = self->batch->trials;
    start.n_trials = self->nodes.lanes;
    start.traced = self->batch->traced > 0;
    start.restore = self->snapshot != NULL;
    if (self->neighbours) {
        const GArray *heard = self->neighbours->pdata[block];
        start.heard = (uint32_t *)heard->data;
        start.n_heard = heard->len;
    }
    if (!start.restore) {
        sn_send_start(self->hub, block, &self->plan, &start, self->inputs,
                      sn_units(self->plan.nodes, self->nodes.lanes));
        return;
    }
    GBytes *saved = sn_checkpoint_part(self->snapshot, "engine", block);
    size_t bytes = 0;
    const void *state = saved ? g_bytes_get_data(saved, &bytes) : NULL;
    sn_hub_ask(self->hub, block, 1, &SN_MESSAGE(START, start, &start), sn_payload_copy(state, bytes), bytes);
}

static void drop_round(lockstep *self)
{
    sn_collector_destroy(&self->collector);
    g_clear_pointer(&self->down, sn_payload_free);
}

/* Brings every block to the last snapshot, or else to the batch's start, with a broadcast ready to go. */
static sn_status begin(lockstep *self, sn_error *err)
{
    drop_round(self);
    self->nodes = self->saved;
    if (!self->planned) {
        for (uint32_t block = 0; block < self->blocks && err->status == SN_OK; block++) {
            sn_send_plan(self->hub, block, &self->plan, self->plan.window, err);
        }
        if (sn_hub_gather(self->hub, NULL, NULL, err) != SN_OK) {
            return err->status;
        }
        self->planned = true;
    }
    for (uint32_t block = 0; block < self->blocks; block++) {
        start_block(self, block);
    }
    self->collector = sn_collector_new(&self->plan, self->nodes.lanes, self->inputs, self->batch->traced, err);
    if (!self->collector) {
        return err->status;
    }
    if (!self->snapshot) {
        return collect(self, &(sn_round){0}, err);
    }
    size_t bytes;
    unsigned char *state = sn_collector_snapshot(self->collector, &bytes);
    sn_checkpoint_take(self->snapshot, "collector", 0, state, bytes, err);
    bytes = down_bytes(self, sn_collector_round(self->collector));
    self->down = sn_payload_new(bytes);
    sn_checkpoint_take(self->snapshot, "broadcast", 0, self->down, bytes, err);
    return sn_hub_gather(self->hub, NULL, NULL, err);
}

static void send_round(lockstep *self, sn_message *request, sn_round round)
{
    const uint32_t nodes = self->plan.nodes;
    const size_t bytes = down_bytes(self, round);
    if (!self->neighbours) {
        sn_hub_ask(self->hub, 0, self->blocks, request, g_steal_pointer(&self->down), bytes);
        return;
    }
    const size_t rows = bytes / sizeof(double) / nodes / self->nodes.lanes;
    for (uint32_t block = 0; block < self->blocks; block++) {
        const GArray *heard = self->neighbours->pdata[block];
        sn_hub_ask(self->hub, block, 1, request,
                   sn_neighbours_select(heard, self->down, rows, nodes, self->nodes.lanes), bytes / nodes * heard->len);
    }
    g_clear_pointer(&self->down, sn_payload_free);
}

/* Sends the next round, if there is one, after leaving out any lanes that the batch has dropped. */
static sn_status broadcast(lockstep *self, sn_error *err)
{
    const uint32_t lanes = self->batch->lanes;
    const sn_round round = sn_collector_round(self->collector);
    uint32_t *keep = self->nodes.keep;
    const bool narrows = lanes != self->nodes.lanes;
    if (narrows) {
        if (sn_collector_compact(&self->collector, keep, lanes, err) != SN_OK) {
            return err->status;
        }
        const size_t rows = sn_round_down_length(&self->plan, 1, round);
        double *narrow = sn_payload_new(rows * lanes * sizeof *narrow);
        for (size_t i = 0; i < rows * lanes; i++) {
            narrow[i] = self->down[i / lanes * self->nodes.lanes + keep[i % lanes]];
        }
        sn_payload_free(self->down);
        self->down = narrow;
        self->nodes.lanes = lanes;
    }
    if (round.heard_count) {
        send_round(self,
                   &SN_MESSAGE_OF(ROUND, Round, round, .first_slot = (uint32_t)round.heard_first,
                                  .slots = (uint32_t)round.heard_count, .n_keep = narrows ? lanes : 0, .keep = keep),
                   round);
    }
    if (narrows) {
        reset_map(&self->nodes, lanes);
    }
    return SN_OK;
}

/* Has the batch observe any slots of an ended round that it has not yet seen. Returns true if it has trials left, and
 * nothing has failed. */
static bool observe_round(void *context, sn_round ended, sn_error *err)
{
    lockstep *self = context;
    while (self->observed < ended.heard_first + ended.heard_count && self->batch->running && err->status == SN_OK) {
        sn_batch_observe(self->batch, sn_collector_frame(self->collector, self->observed++), err);
    }
    return self->batch->running && err->status == SN_OK;
}

static bool take_engine(void *snapshot, uint32_t block, const sn_received *answer)
{
    if (answer->payload_bytes) {
        sn_checkpoint_put(snapshot, "engine", block, answer->payload, answer->payload_bytes);
    }
    return true;
}

static void drop_snapshot(lockstep *self)
{
    if (self->snapshot != self->job->resumed) {
        sn_checkpoint_free(self->snapshot);
    }
    self->snapshot = NULL;
}

/* Returns false on failure, or if some engine is too large for a message. */
static bool take_snapshot(lockstep *self, sn_error *err)
{
    const double began = sn_seconds();
    const size_t most_bytes = self->members->most_bytes - HEADER_ROOM;
    sn_hub_ask(self->hub, 0, self->blocks, &SN_MESSAGE_OF(SAVE, Save, save, .most_bytes = most_bytes), NULL, 0);
    g_autoptr(sn_checkpoint) snapshot = sn_checkpoint_new();
    size_t bytes;
    const unsigned char *state = sn_collector_snapshot(self->collector, &bytes);
    sn_checkpoint_put(snapshot, "collector", 0, state, bytes);
    sn_checkpoint_put(snapshot, "broadcast", 0, self->down, down_bytes(self, sn_collector_round(self->collector)));
    bool whole = sn_hub_gather(self->hub, take_engine, snapshot, err) == SN_OK;
    const double now = sn_seconds();
    /* At most a fiftieth of the time goes on snapshots. */
    self->next_snapshot = now + SN_MAX(SNAPSHOT_EVERY_S, 50 * (now - began));
    for (uint32_t block = 0; whole && block < self->blocks; block++) {
        whole = sn_checkpoint_part(snapshot, "engine", block) != NULL;
    }
    if (whole) {
        drop_snapshot(self);
        self->snapshot = g_steal_pointer(&snapshot);
        reset_map(&self->saved, self->nodes.lanes);
    }
    return whole;
}

/* Takes a snapshot if one is due, for a restart or for a checkpoint. */
static sn_status snapshot_if_due(lockstep *self, sn_round ended, sn_error *err)
{
    const sn_job *job = self->job;
    const bool checkpoints = job->save && job->save_is_due(job->context);
    const bool due = checkpoints || (sn_hub_placement(self->hub)->restart && sn_seconds() >= self->next_snapshot);
    if (due && self->batch->lanes == self->nodes.lanes && observe_round(self, ended, err)) {
        const bool taken = take_snapshot(self, err);
        if (checkpoints && err->status == SN_OK) {
            sn_batch_save(self->batch, self->layout, self->observed, taken ? self->snapshot : NULL, err);
        }
    }
    return err->status;
}

static sn_status play(lockstep *self, sn_error *err)
{
    sn_batch *batch = self->batch;
    sn_round ended = {0};
    begin(self, err);
    while (err->status == SN_OK && batch->running) {
        uint32_t keep[SN_MAX_LANES];
        if (sn_batch_compact(batch, keep, err)) {
            extend_map(&self->nodes, keep, batch->lanes);
            extend_map(&self->saved, keep, batch->lanes);
        }
        const bool is_sequential = self->sequential.stride && batch->lanes == self->nodes.lanes &&
                                   sn_collector_round(self->collector).heard_first < (int32_t)self->plan.slots;
        if (snapshot_if_due(self, ended, err) != SN_OK) {
            break;
        }
        if (!is_sequential) {
            /* The nodes step the next round while the batch observes the last. */
            if (broadcast(self, err) == SN_OK && observe_round(self, ended, err)) {
                collect(self, &ended, err);
            }
        } else if (observe_round(self, ended, err)) {
            sn_sequential_play(&self->sequential, batch, self->collector, self->down, err);
        }
    }
    return err->status;
}

/* Takes over the batch, which may be NULL after a failure. */
static sn_status run_batch(lockstep *self, sn_batch *given, sn_error *err)
{
    g_autoptr(sn_batch) batch = self->batch = given;
    if (!batch) {
        return err->status;
    }
    g_autofree double *inputs = self->inputs = sn_batch_inputs(batch);
    self->observed = self->snapshot ? self->snapshot->resumed_slot : 0;
    self->next_snapshot = sn_seconds() + SNAPSHOT_EVERY_S;
    reset_map(&self->saved, batch->lanes);
    self->sequential.shuffled = 0;
    /* Give up on a fault that recurs with no progress between. */
    for (int32_t failures = 0, reached = 0; play(self, err) != SN_OK; reached = self->observed) {
        failures = self->observed > reached ? 0 : failures + 1;
        if (failures == MOST_FAILURES || sn_hub_recover(self->hub, err) != SN_OK) {
            break;
        }
        self->planned = false;
    }
    drop_round(self);
    drop_snapshot(self);
    return err->status == SN_OK ? sn_batch_deliver(batch, err) : err->status;
}

sn_status sn_run_in_lockstep(sn_hub *hub, const sn_job *job, sn_error *err)
{
    sn_members *members = sn_hub_members(hub);
    lockstep self = {.hub = hub, .members = members, .job = job, .plan = job->experiment->plan};
    self.blocks = SN_MIN(members->count, self.plan.nodes);
    const bool looks_ahead = !sn_hub_placement(hub)->no_lookahead;
    self.plan.window = looks_ahead ? self.plan.window : 1;

    const uint32_t lanes = choose_shape(&self);
    const uint32_t stride = looks_ahead ? sn_sequential_stride(&self.plan, self.blocks, lanes) : 0;
    g_autofree uint32_t *order = stride ? g_new(uint32_t, self.plan.nodes) : NULL;
    self.sequential =
        (sn_sequential){hub, &self.plan, self.blocks, stride, order, .collected = observe_round, .context = &self};
    self.plan.window = stride ? 1 : self.plan.window;
    g_autoptr(GPtrArray) neighbours = self.neighbours =
        stride ? NULL : sn_neighbours_of_blocks(&self.plan, self.blocks);
    snprintf(self.layout, sizeof self.layout, "%u processes, window %u%s", self.blocks, self.plan.window,
             neighbours ? ", sparse"
             : stride   ? ", sequential"
                        : "");
    uint32_t done = sn_batch_saved_count(job, self.layout);
    if (done) {
        self.snapshot = job->resumed;
        run_batch(&self, sn_batch_restore(job, err), err);
    }
    for (; done < job->count && err->status == SN_OK; done += lanes) {
        const uint32_t count = SN_MIN(lanes, job->count - done);
        run_batch(&self, sn_batch_new(job, job->first + done, count, sn_lanes_for(count), err), err);
    }
    return err->status;
}
