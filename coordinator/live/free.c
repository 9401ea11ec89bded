/* The hub of a free run. It waits for nobody: it notes each tick as it comes, and passes the newest outputs on. */
#include "live/live.h"
#include "live/mirror.h"
#include "live/question.h"
#include "realtime/clock.h"

#include <math.h>

#define MS 1000000

typedef enum phase {
    EMPTY,
    PLANNING,
    PLANNED, /* or out of step: it needs a Go */
    STARTING,
    TICKING,
    IDLE, /* these two are a guest's */
    THINKING,
} phase;

typedef struct party {
    phase phase;
    sn_route route;
    size_t asked; /* a guest: how many of its nodes, */
    int64_t asked_ns;
} party;

typedef struct free_run {
    sn_hub *hub;
    const sn_job *job;
    json_t *facts;
    sn_error *err;
    sn_mirror *mirror;
    uint32_t places, width;
    party *parties;
    sn_asked *asked; /* each guest's start at its first node */
    double *inputs;
    int64_t slot_ns, origin_ns, clock_ns;

    /* Outputs go out together, once as many have come as lately do in a slot, or else after a short wait. */
    int64_t gather_ns, post_by_ns;
    uint32_t came, usual;
    uint64_t taken;    /* messages */
    bool chores;       /* a slot has begun, or a party needs something */
    int64_t chores_ns; /* when they were last done */
} free_run;

/* Returns false, and does nothing, if the event cannot come next. */
static bool note(free_run *self, sn_event *event)
{
    if (self->err->status != SN_OK || sn_mirror_objection(self->mirror, event)) {
        return false;
    }
    event->time_ms = round((double)self->clock_ns / 1e3) / 1e3;
    sn_mirror_apply(self->mirror, event, self->err);
    sn_events_write(&self->job->live->events, event, self->err);
    return true;
}

static void note_each(free_run *self, uint32_t place, sn_event_kind kind)
{
    const sn_span span = sn_place_span(self->hub, place);
    for (uint32_t node = span.first; node < span.first + span.count; node++) {
        const int32_t slot = SN_MAX(SN_MAX(sn_mirror_slot(self->mirror), 0), sn_mirror_next_tick(self->mirror, node));
        sn_event event = sn_event_of(kind, slot, (int32_t)node);
        note(self, &event);
    }
}

static void read_clock(free_run *self)
{
    self->clock_ns = sn_now_ns() - self->origin_ns;
    for (int32_t next; (next = sn_mirror_slot(self->mirror) + 1) * self->slot_ns <= self->clock_ns;) {
        sn_event event = sn_event_of(SN_EVENT_SLOT, next, -1);
        if (!note(self, &event)) {
            return;
        }
        self->usual = SN_MAX(self->came, self->usual - (self->usual > 0));
        self->came = 0;
        self->chores = true;
    }
}

static void count_arrival(free_run *self)
{
    self->came++;
    self->post_by_ns = SN_MIN(self->post_by_ns, self->clock_ns + (self->came == self->usual ? 0 : self->gather_ns));
}

static void send_board(const free_run *self, uint32_t first, uint32_t count)
{
    const sn_board board = sn_mirror_board(self->mirror);
    Sirnet__Board body = SIRNET__BOARD__INIT;
    body.number = (uint64_t)board.number;
    body.clock_ns = sn_now_ns() - self->origin_ns;
    body.n_stamps = self->job->experiment->plan.nodes;
    body.stamps = (int32_t *)board.stamps;
    const size_t bytes = self->width * body.n_stamps * sizeof *board.outputs;
    sn_hub_tell(self->hub, first, count, &SN_MESSAGE(BOARD, board, &body), sn_payload_copy(board.outputs, bytes),
                bytes);
}

static void post_board(free_run *self)
{
    sn_event event = sn_event_of(SN_EVENT_BOARD, -1, -1);
    event.board = sn_mirror_board(self->mirror).number + 1;
    self->post_by_ns = INT64_MAX;
    if (!note(self, &event)) {
        return;
    }
    for (uint32_t first = 0, end = 0; end <= self->places; end++) { /* neighbours share one buffer */
        if (end == self->places || (self->parties[end].phase != STARTING && self->parties[end].phase != TICKING)) {
            if (end > first) {
                send_board(self, first, end - first);
            }
            first = end + 1;
        }
    }
}

static void send_go(free_run *self, uint32_t place)
{
    const sn_span span = sn_place_span(self->hub, place);
    note_each(self, place, SN_EVENT_JOIN);
    size_t bytes = 0;
    for (uint32_t node = span.first; node < span.first + span.count; node++) {
        bytes += SN_INPUTS * sizeof(double) + sn_station_bytes(sn_mirror_station(self->mirror, node));
    }
    unsigned char *payload = sn_payload_new(bytes);
    unsigned char *end = payload;
    for (uint32_t node = span.first; node < span.first + span.count; node++) {
        for (size_t input = 0; input < SN_INPUTS; input++) {
            end = mempcpy(end, &self->inputs[input * self->job->experiment->plan.nodes + node], sizeof(double));
        }
        sn_station_save(sn_mirror_station(self->mirror, node), end);
        end += sn_station_bytes(sn_mirror_station(self->mirror, node));
    }
    Sirnet__Go go = SIRNET__GO__INIT;
    go.trial = self->job->first;
    go.slot_ns = (uint64_t)self->slot_ns;
    go.clock_ns = sn_now_ns() - self->origin_ns;
    sn_hub_ask(self->hub, place, 1, &SN_MESSAGE(GO, go, &go), payload, bytes);
    send_board(self, place, 1);
    self->parties[place].phase = STARTING;
}

static bool take_tick(free_run *self, uint32_t place, const sn_received *received)
{
    const Sirnet__Tick *tick = received->message->tick;
    const sn_span span = sn_place_span(self->hub, place);
    if (received->payload_bytes != (size_t)span.count * self->width * sizeof(double) ||
        tick->n_delay_ms != tick->n_delay_slots) {
        return false;
    }
    /* A broken connection may have lost a tick. */
    const bool follows = tick->slot - tick->missed == (uint32_t)sn_mirror_next_tick(self->mirror, span.first);
    for (uint32_t row = 0; row < span.count; row++) {
        sn_event event = sn_event_of(SN_EVENT_UPDATE, (int32_t)tick->slot, (int32_t)(span.first + row));
        event.board = (int64_t)tick->board;
        if (!follows || !note(self, &event)) {
            self->parties[place].phase = PLANNED;
            return self->chores = true;
        }
        double outputs[SN_MAX_STATES];
        sn_station_outputs(sn_mirror_station(self->mirror, span.first + row), outputs, 1);
        if (memcmp(outputs, (const double *)received->payload + (size_t)row * self->width,
                   self->width * sizeof *outputs) != 0) {
            sn_roster_lose(sn_hub_roster(self->hub), place, SN_DISAGREED, event.slot);
        }
    }
    for (size_t i = 0; i < tick->n_delay_ms; i++) {
        sn_delays_add(&self->job->live->delays, tick->delay_slots[i], tick->delay_ms[i], self->err);
    }
    count_arrival(self);
    return true;
}

/* A node that was not asked does not fire, and its answer is never used. */
static void note_answers(free_run *self, uint32_t place, const double *states)
{
    const sn_span span = sn_place_span(self->hub, place);
    const size_t width = sn_rule_shown(self->job->experiment->rule);
    for (uint32_t node = span.first; node < span.first + span.count; node++) {
        sn_event event = sn_event_of(SN_EVENT_ANSWER, sn_mirror_next_tick(self->mirror, node) - 1, (int32_t)node);
        if (states && sn_engine_fires(sn_station_engine(sn_mirror_station(self->mirror, node)), 0)) {
            memcpy(event.state, states, width * sizeof *states);
            states += width;
        }
        note(self, &event);
    }
    self->parties[place].phase = IDLE;
    count_arrival(self);
}

static void ask_guest(free_run *self, uint32_t place)
{
    const sn_span span = sn_place_span(self->hub, place);
    party *guest = &self->parties[place];
    guest->asked = 0;
    for (uint32_t node = span.first; node < span.first + span.count; node++) {
        sn_event event = sn_event_of(SN_EVENT_ASK, sn_mirror_slot(self->mirror), (int32_t)node);
        event.board = sn_mirror_board(self->mirror).number;
        if (!note(self, &event)) {
            return; /* it has had this slot */
        }
        sn_engine *engine = sn_station_engine(sn_mirror_station(self->mirror, node));
        if (sn_engine_fires(engine, 0)) {
            self->asked[span.first + guest->asked++] = (sn_asked){sn_engine_peek(engine)};
        }
    }
    if (!guest->asked) {
        note_answers(self, place, NULL);
        return;
    }
    guest->phase = THINKING;
    guest->asked_ns = self->clock_ns;
    sn_ask_guest(self->hub, place, self->job->experiment, self->asked + span.first, guest->asked);
}

static bool take_answer(free_run *self, uint32_t place, const sn_message *message)
{
    const party *guest = &self->parties[place];
    const sn_asked *asked = self->asked + sn_place_span(self->hub, place).first;
    const double *states = sn_take_answer(self->hub, place, self->job->experiment, asked, guest->asked, message);
    if (states) {
        sn_delays_add(&self->job->live->delays, (uint32_t)(sn_mirror_slot(self->mirror) - asked->block.slot),
                      (double)(self->clock_ns - guest->asked_ns) / MS, self->err);
        note_answers(self, place, states);
    }
    return states;
}

static bool is_same_process(const free_run *self, uint32_t place)
{
    const sn_member *member = &sn_hub_roster(self->hub)->places[place].member;
    const sn_route *known = &self->parties[place].route;
    return member->joined && memcmp(&member->route, known, 1 + (size_t)known->length) == 0;
}

/* The hub is locked meanwhile, so this sends nothing. */
static bool take(void *context, uint32_t place, const sn_received *received)
{
    free_run *self = context;
    party *from = &self->parties[place];
    self->taken++;
    read_clock(self);
    if (received->message->body_case == SN_BODY(TICK)) { /* one sent before a Go counts for nothing */
        return from->phase != TICKING || !is_same_process(self, place) || take_tick(self, place, received);
    }
    if (received->message->body_case != SN_BODY(ANSWER)) {
        return false;
    }
    if (from->phase == THINKING) {
        return take_answer(self, place, received->message);
    }
    self->chores |= from->phase == PLANNING;
    from->phase = from->phase == PLANNING ? PLANNED : from->phase == STARTING ? TICKING : from->phase;
    return true;
}

static void greet(free_run *self, uint32_t place)
{
    const sn_member *member = &sn_hub_roster(self->hub)->places[place].member;
    party *one = &self->parties[place];
    if (one->phase != EMPTY && !is_same_process(self, place)) {
        note_each(self, place, SN_EVENT_LEAVE);
        one->phase = EMPTY;
    }
    if (one->phase == EMPTY && member->joined) {
        *one = (party){member->guest ? IDLE : PLANNING, member->route};
        if (member->guest) {
            sn_note_guest(self->hub, place, self->facts);
            note_each(self, place, SN_EVENT_JOIN);
        } else {
            sn_place_plan(self->hub, place, &self->job->experiment->plan);
        }
    }
}

static void do_chores(free_run *self)
{
    self->chores = false;
    self->chores_ns = self->clock_ns;
    for (uint32_t place = 0; place < self->places; place++) {
        greet(self, place);
        if (self->parties[place].phase == PLANNED) {
            send_go(self, place);
        } else if (self->parties[place].phase == IDLE) {
            ask_guest(self, place);
        }
    }
}

/* A board costs a message to each process, so a hub that has fallen behind reads a good deal before it sends one. */
static void catch_up(free_run *self)
{
    for (uint32_t read = 0; read < 4 * self->places && self->err->status == SN_OK; read++) {
        const uint64_t before = self->taken;
        sn_hub_host(self->hub, 0, take, self, self->err);
        if (self->taken == before) {
            return;
        }
    }
}

static void serve(free_run *self)
{
    for (read_clock(self); !sn_mirror_ended(self->mirror) && self->err->status == SN_OK; read_clock(self)) {
        if (self->clock_ns >= self->post_by_ns) {
            catch_up(self);
            post_board(self);
        }
        if (self->chores || self->clock_ns > self->chores_ns + 50 * (int64_t)MS) {
            do_chores(self);
        }
        const int64_t until_ns = SN_MIN((sn_mirror_slot(self->mirror) + 1) * self->slot_ns, self->post_by_ns);
        sn_hub_host(self->hub, (int)((until_ns - self->clock_ns + MS - 1) / MS), take, self, self->err);
    }
}

sn_status sn_run_free(sn_hub *hub, const sn_job *job, json_t *facts, sn_error *err)
{
    const sn_plan *plan = &job->experiment->plan;
    const double slot_ms = sn_number(job->experiment->scenario, "slot_ms");
    free_run self = {hub,
                     job,
                     facts,
                     err,
                     .places = sn_hub_roster(hub)->count,
                     .width = sn_engine_sent_width(plan),
                     .slot_ns = (int64_t)(slot_ms * MS),
                     .post_by_ns = INT64_MAX,
                     .chores = true};
    self.usual = self.places;
    self.gather_ns = SN_MIN(self.slot_ns / 2, SN_MAX(MS, self.places * INT64_C(30000)));
    json_object_set_new(facts, "slot_ms", json_real(slot_ms));
    g_autoptr(sn_mirror) mirror = self.mirror = sn_mirror_new(job, err);
    if (!mirror || sn_delays_open(&job->live->delays, job->live->folder, err) != SN_OK) {
        return err->status;
    }
    g_autofree party *parties = self.parties = g_new0(party, self.places);
    g_autofree sn_asked *asked = self.asked = g_new(sn_asked, plan->nodes);
    g_autofree double *inputs = self.inputs = g_new(double, (size_t)SN_INPUTS * plan->nodes);
    sn_experiment_inputs(job->experiment, job->first, inputs);
    job->live->show.present = sn_mirror_present(mirror);

    /* All have their plans before the clock starts, and then a moment to be ready for slot 0. */
    const int64_t lead_ns = 20 * MS + self.places * (int64_t)MS;
    self.clock_ns = -lead_ns;
    for (uint32_t place = 0; place < self.places; place++) {
        greet(&self, place);
        parties[place].phase = parties[place].phase == PLANNING ? PLANNED : parties[place].phase;
    }
    if (sn_hub_gather(hub, NULL, NULL, err) == SN_OK) {
        self.origin_ns = sn_now_ns() + lead_ns;
        serve(&self);
    }
    json_object_set_new(facts, "ticks", sn_mirror_ticks(mirror));
    job->live->show.present = NULL;
    return err->status;
}
