/* The hub of a free run. It waits for nobody: it notes each tick as it comes, and passes the newest outputs on. */
#include "base/clock.h"
#include "live/live.h"
#include "live/replica.h"

#include <math.h>

#define MS 1000000

typedef enum phase {
    EMPTY,
    PLANNING, /* it has yet to answer its Plan */
    PLANNED,  /* it needs a Go: the first, or another because it is out of step */
    STARTING, /* it has yet to answer its Go */
    TICKING,
    IDLE,  /* a guest with no question */
    ASKED, /* a guest that has yet to answer one */
} phase;

typedef struct peer {
    phase phase;
    sn_route route;
    size_t asked;     /* a guest: how many of its nodes were last asked, */
    int64_t asked_ns; /* and when */
} peer;

typedef struct free_run {
    sn_hub *hub;
    sn_members *members;
    const sn_job *job;
    bool *guests;
    sn_error *err;
    sn_replica *replica;
    peer *peers;
    sn_asked *asked; /* [node]; each guest's part starts at its first node */
    double *inputs;
    int64_t slot_ns, origin_ns, clock_ns;

    /* A board is sent once the usual number of ticks has come in this slot, or else `gather_ns` after the first. */
    int64_t gather_ns, post_by_ns;
    uint32_t came, usual;
    uint64_t taken; /* messages */
    bool peers_due; /* a slot has begun, or a peer needs something */
    int64_t peers_updated_ns;
} free_run;

/* Returns false, and does nothing, if the event cannot come next. */
static bool record(free_run *self, sn_live_event *event)
{
    if (self->err->status != SN_OK || sn_replica_why_invalid(self->replica, event)) {
        return false;
    }
    event->time_ms = round((double)self->clock_ns / 1e3) / 1e3;
    sn_replica_apply(self->replica, event, self->err);
    sn_events_write(&self->job->live->events, event, self->err);
    return true;
}

static void record_each(free_run *self, uint32_t place, sn_event_kind kind)
{
    const sn_span span = sn_place_span(self->members, place);
    for (uint32_t node = span.first; node < span.first + span.count; node++) {
        const int32_t slot = SN_MAX(SN_MAX(self->replica->slot, 0), self->replica->nodes[node].next_tick);
        sn_live_event event = sn_event_of(kind, slot, (int32_t)node);
        record(self, &event);
    }
}

static void read_clock(free_run *self)
{
    self->clock_ns = sn_now_ns() - self->origin_ns;
    for (int32_t next; (next = self->replica->slot + 1) * self->slot_ns <= self->clock_ns;) {
        sn_live_event event = sn_event_of(SN_EVENT_SLOT, next, -1);
        if (!record(self, &event)) {
            return;
        }
        self->usual = SN_MAX(self->came, self->usual - (self->usual > 0));
        self->came = 0;
        self->peers_due = true;
    }
}

static void count_arrival(free_run *self)
{
    self->came++;
    self->post_by_ns = SN_MIN(self->post_by_ns, self->clock_ns + (self->came == self->usual ? 0 : self->gather_ns));
}

static void send_board(const free_run *self, uint32_t first, uint32_t count)
{
    const sn_board board = sn_replica_board(self->replica, self->replica->board);
    Sirnet__Board body = SIRNET__BOARD__INIT;
    body.number = (uint64_t)board.number;
    body.clock_ns = sn_now_ns() - self->origin_ns;
    body.n_stamps = self->job->experiment->plan.nodes;
    body.stamps = board.stamps;
    const size_t bytes = self->replica->sent_width * body.n_stamps * sizeof *board.outputs;
    sn_hub_send(self->hub, first, count, &SN_MESSAGE(BOARD, board, &body), sn_payload_copy(board.outputs, bytes),
                bytes);
}

static void post_board(free_run *self)
{
    sn_live_event event = sn_event_of(SN_EVENT_BOARD, -1, -1);
    event.board = self->replica->board + 1;
    self->post_by_ns = INT64_MAX;
    if (!record(self, &event)) {
        return;
    }
    for (uint32_t first = 0, end = 0; end <= self->members->count; end++) { /* consecutive places share one buffer */
        if (end == self->members->count || (self->peers[end].phase != STARTING && self->peers[end].phase != TICKING)) {
            if (end > first) {
                send_board(self, first, end - first);
            }
            first = end + 1;
        }
    }
}

static void send_go(free_run *self, uint32_t place)
{
    const sn_span span = sn_place_span(self->members, place);
    record_each(self, place, SN_EVENT_JOIN);
    const sn_plan *plan = &self->job->experiment->plan;
    size_t bytes = span.count * sn_plan_inputs(plan) * sizeof(double);
    for (uint32_t node = span.first; node < span.first + span.count; node++) {
        bytes += sn_live_node_bytes(self->replica->nodes[node].live_node);
    }
    unsigned char *payload = sn_payload_new(bytes);
    unsigned char *end = payload;
    for (uint32_t node = span.first; node < span.first + span.count; node++) {
        for (size_t input = 0; input < sn_plan_inputs(plan); input++) {
            end = mempcpy(end, &self->inputs[input * plan->nodes + node], sizeof(double));
        }
        sn_live_node_save(self->replica->nodes[node].live_node, end);
        end += sn_live_node_bytes(self->replica->nodes[node].live_node);
    }
    Sirnet__Go go = SIRNET__GO__INIT;
    go.trial = self->job->first;
    go.slot_ns = (uint64_t)self->slot_ns;
    go.clock_ns = sn_now_ns() - self->origin_ns;
    sn_hub_ask(self->hub, place, 1, &SN_MESSAGE(GO, go, &go), payload, bytes);
    send_board(self, place, 1);
    self->peers[place].phase = STARTING;
}

static bool take_tick(free_run *self, uint32_t place, const sn_received *received)
{
    const Sirnet__Tick *tick = received->message->tick;
    const sn_span span = sn_place_span(self->members, place);
    if (received->payload_bytes != (size_t)span.count * self->replica->sent_width * sizeof(double) ||
        tick->n_delay_ms != tick->n_delay_slots) {
        return false;
    }
    /* A broken connection may have lost a tick. */
    const bool follows = tick->slot - tick->missed == (uint32_t)self->replica->nodes[span.first].next_tick;
    for (uint32_t row = 0; row < span.count; row++) {
        sn_live_event event = sn_event_of(SN_EVENT_UPDATE, (int32_t)tick->slot, (int32_t)(span.first + row));
        event.board = (int64_t)tick->board;
        if (!follows || !record(self, &event)) {
            self->peers[place].phase = PLANNED;
            self->peers_due = true;
            return true;
        }
        double outputs[SN_MAX_COMPONENTS + 1];
        sn_live_node_outputs(self->replica->nodes[span.first + row].live_node, outputs, 1);
        if (memcmp(outputs, (const double *)received->payload + (size_t)row * self->replica->sent_width,
                   self->replica->sent_width * sizeof *outputs) != 0) {
            sn_members_lose(self->members, place, SN_DISAGREED, event.slot);
        }
    }
    for (size_t i = 0; i < tick->n_delay_ms; i++) {
        sn_delays_add(&self->job->live->delays, tick->delay_slots[i], tick->delay_ms[i], self->err);
    }
    count_arrival(self);
    return true;
}

/* A node that was not asked does not fire, and its answer is never used. */
static void record_answers(free_run *self, uint32_t place, const double *states)
{
    const sn_span span = sn_place_span(self->members, place);
    const size_t width = self->job->experiment->plan.width;
    for (uint32_t node = span.first; node < span.first + span.count; node++) {
        sn_live_event event = sn_event_of(SN_EVENT_ANSWER, self->replica->nodes[node].next_tick - 1, (int32_t)node);
        if (states && sn_engine_fires(sn_live_node_engine(self->replica->nodes[node].live_node), 0)) {
            memcpy(event.state, states, width * sizeof *states);
            states += width;
        }
        record(self, &event);
    }
    self->peers[place].phase = IDLE;
    count_arrival(self);
}

static void ask_guest(free_run *self, uint32_t place)
{
    const sn_span span = sn_place_span(self->members, place);
    peer *guest = &self->peers[place];
    guest->asked = 0;
    for (uint32_t node = span.first; node < span.first + span.count; node++) {
        sn_live_event event = sn_event_of(SN_EVENT_ASK, self->replica->slot, (int32_t)node);
        event.board = self->replica->board;
        if (!record(self, &event)) {
            return; /* it has had this slot */
        }
        sn_engine *engine = sn_live_node_engine(self->replica->nodes[node].live_node);
        if (sn_engine_fires(engine, 0)) {
            self->asked[span.first + guest->asked++] = (sn_asked){sn_engine_peek(engine)};
        }
    }
    if (!guest->asked) {
        record_answers(self, place, NULL);
        return;
    }
    guest->phase = ASKED;
    guest->asked_ns = self->clock_ns;
    sn_ask_guest(self->hub, place, self->job->experiment, self->asked + span.first, guest->asked);
}

static bool take_answer(free_run *self, uint32_t place, const sn_message *message)
{
    const peer *guest = &self->peers[place];
    const sn_asked *asked = self->asked + sn_place_span(self->members, place).first;
    const double *states = sn_take_answer(self->hub, place, self->job->experiment, asked, guest->asked, message);
    if (states) {
        sn_delays_add(&self->job->live->delays, (uint32_t)(self->replica->slot - asked->block.slot),
                      (double)(self->clock_ns - guest->asked_ns) / MS, self->err);
        record_answers(self, place, states);
    }
    return states;
}

static bool is_same_process(const free_run *self, uint32_t place)
{
    const sn_member *member = &self->members->places[place].member;
    const sn_route *known = &self->peers[place].route;
    return member->joined && memcmp(&member->route, known, 1 + (size_t)known->length) == 0;
}

/* The hub is locked meanwhile, so this sends nothing. */
static bool take(void *context, uint32_t place, const sn_received *received)
{
    free_run *self = context;
    peer *from = &self->peers[place];
    self->taken++;
    read_clock(self);
    if (received->message->body_case == SN_BODY(TICK)) { /* one sent before a Go counts for nothing */
        return from->phase != TICKING || !is_same_process(self, place) || take_tick(self, place, received);
    }
    if (received->message->body_case != SN_BODY(ANSWER)) {
        return false;
    }
    if (from->phase == ASKED) {
        return take_answer(self, place, received->message);
    }
    self->peers_due |= from->phase == PLANNING;
    if (from->phase == PLANNING || from->phase == STARTING) {
        from->phase = from->phase == PLANNING ? PLANNED : TICKING;
    }
    return true;
}

static void track_membership(free_run *self, uint32_t place)
{
    const sn_member *member = &self->members->places[place].member;
    peer *one = &self->peers[place];
    if (one->phase != EMPTY && !is_same_process(self, place)) {
        record_each(self, place, SN_EVENT_LEAVE);
        one->phase = EMPTY;
    }
    if (one->phase == EMPTY && member->joined) {
        *one = (peer){member->guest ? IDLE : PLANNING, member->route};
        if (member->guest) {
            const sn_span span = sn_place_span(self->members, place);
            memset(self->guests + span.first, true, span.count);
            record_each(self, place, SN_EVENT_JOIN);
        } else {
            sn_send_plan(self->hub, place, &self->job->experiment->plan, 1, self->err);
        }
    }
}

static void update_peers(free_run *self)
{
    self->peers_due = false;
    self->peers_updated_ns = self->clock_ns;
    for (uint32_t place = 0; place < self->members->count; place++) {
        track_membership(self, place);
        if (self->peers[place].phase == PLANNED) {
            send_go(self, place);
        } else if (self->peers[place].phase == IDLE) {
            ask_guest(self, place);
        }
    }
}

/* A board costs a message to each process, so a hub that has fallen behind reads a good deal before it sends one. */
static void read_backlog(free_run *self)
{
    for (uint32_t read = 0; read < 4 * self->members->count && self->err->status == SN_OK; read++) {
        const uint64_t before = self->taken;
        sn_hub_poll(self->hub, 0, take, self, self->err);
        if (self->taken == before) {
            return;
        }
    }
}

static void serve(free_run *self)
{
    for (read_clock(self); !sn_replica_ended(self->replica) && self->err->status == SN_OK; read_clock(self)) {
        if (self->clock_ns >= self->post_by_ns) {
            read_backlog(self);
            post_board(self);
        }
        if (self->peers_due || self->clock_ns > self->peers_updated_ns + 50 * (int64_t)MS) {
            update_peers(self);
        }
        const int64_t until_ns = SN_MIN((self->replica->slot + 1) * self->slot_ns, self->post_by_ns);
        sn_hub_poll(self->hub, (int)((until_ns - self->clock_ns + MS - 1) / MS), take, self, self->err);
    }
}

sn_status sn_run_free(sn_hub *hub, const sn_job *job, bool *guests, json_t *facts, sn_error *err)
{
    const sn_plan *plan = &job->experiment->plan;
    const double slot_ms = sn_number(job->experiment->scenario, "slot_ms");
    free_run self = {.hub = hub,
                     .members = sn_hub_members(hub),
                     .job = job,
                     .guests = guests,
                     .err = err,
                     .slot_ns = (int64_t)(slot_ms * MS),
                     .post_by_ns = INT64_MAX,
                     .peers_due = true};
    self.usual = self.members->count;
    self.gather_ns = SN_MIN(self.slot_ns / 2, SN_MAX(MS, self.members->count * INT64_C(30000)));
    json_object_set_new(facts, "slot_ms", json_real(slot_ms));
    g_autoptr(sn_replica) replica = self.replica = sn_replica_new(job, err);
    if (!replica || sn_delays_open(&job->live->delays, job->live->folder, err) != SN_OK) {
        return err->status;
    }
    g_autofree peer *peers = self.peers = g_new0(peer, self.members->count);
    g_autofree sn_asked *asked = self.asked = g_new(sn_asked, plan->nodes);
    g_autofree double *inputs = self.inputs = g_new(double, sn_plan_inputs(plan) * plan->nodes);
    sn_experiment_inputs(job->experiment, job->first, inputs);
    job->live->show.present = replica->present;

    /* All have their plans before the clock starts, and then a moment to be ready for slot 0. */
    const int64_t lead_ns = 20 * MS + self.members->count * (int64_t)MS;
    self.clock_ns = -lead_ns;
    for (uint32_t place = 0; place < self.members->count; place++) {
        track_membership(&self, place);
        peers[place].phase = peers[place].phase == PLANNING ? PLANNED : peers[place].phase;
    }
    if (sn_hub_gather(hub, NULL, NULL, err) == SN_OK) {
        self.origin_ns = sn_now_ns() + lead_ns;
        serve(&self);
    }
    json_object_set_new(facts, "ticks", sn_replica_ticks(replica));
    job->live->show.present = NULL;
    return err->status;
}
