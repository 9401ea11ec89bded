#include "live/mirror.h"

#include "plan/grid.h"

#include <math.h>
#include <string.h>

/* How far back a node's board may lie. Records depend on it: it may grow, but not shrink. */
enum { BOARDS = 4096 };

typedef struct seat {
    sn_station *station;
    int32_t next_tick;
    bool asked;     /* it has looked at next_tick - 1, but not fired */
    double age;     /* of that look, */
    double seen[2]; /* and the field that it saw */
    double real_age, real_age_total;
    double tally[SN_TALLIES];
    /* Once the engine has acted on what it heard in `probe_slot`, the node is informed up to `probe_oldest`. */
    int32_t probe_slot, probe_oldest, informed;
    double path; /* since the last slot began */
    int64_t due, made;
} seat;

struct sn_mirror {
    sn_job job;
    const sn_plan *plan;
    uint32_t width, shown;
    size_t stride;
    sn_batch *batch;
    sn_engine *truth; /* of the whole network; it never fires, and only turns outputs into true fields */
    seat *seats;
    bool *present;
    int32_t slot;
    int64_t board;
    double *outputs, *states; /* [component][node], now */
    int32_t *stamps;
    double *board_outputs; /* rings of BOARDS */
    int32_t *board_stamps;

    /* The slot under way: the network as it began, and the updates since. */
    sn_frame frame;
    double moved, tally[SN_TALLIES];
    double *frame_states, *frame_outputs, *frame_seen, *frame_age;
};

static size_t board_length(const sn_mirror *mirror)
{
    return (size_t)mirror->width * mirror->plan->nodes;
}

static sn_board board_at(const sn_mirror *mirror, int64_t number)
{
    const size_t place = (size_t)(number % BOARDS);
    return (sn_board){number, mirror->board_outputs + place * board_length(mirror),
                      mirror->board_stamps + place * mirror->plan->nodes};
}

static void post_board(sn_mirror *mirror, int64_t number)
{
    const sn_board board = board_at(mirror, mirror->board = number);
    memcpy((double *)board.outputs, mirror->outputs, board_length(mirror) * sizeof *board.outputs);
    memcpy((int32_t *)board.stamps, mirror->stamps, mirror->plan->nodes * sizeof *board.stamps);
}

static void take_state(sn_mirror *mirror, uint32_t node, const sn_frame *frame)
{
    sn_station_outputs(mirror->seats[node].station, mirror->outputs + node, mirror->plan->nodes);
    for (uint32_t c = 0; c < mirror->shown; c++) {
        mirror->states[c * mirror->stride + node] = sn_frame_at(frame, frame->state, c, 0, 0);
    }
}

static sn_status seat_nodes(sn_mirror *mirror, sn_error *err)
{
    const sn_plan *plan = mirror->plan;
    g_autofree double *inputs = sn_batch_inputs(mirror->batch);
    sn_engine_start(mirror->truth, mirror->batch->trials, inputs, mirror->stride, false);
    for (uint32_t node = 0; node < plan->nodes; node++) {
        sn_station *station = sn_station_new(plan, node, mirror->batch->first, inputs + node, mirror->stride, err);
        if (!station) {
            return err->status;
        }
        mirror->seats[node] = (seat){station, .probe_slot = -1, .informed = -1};
        take_state(mirror, node, sn_engine_review(sn_station_engine(station)));
    }
    post_board(mirror, 0);
    for (uint32_t node = 0; node < plan->nodes; node++) {
        sn_station_open(mirror->seats[node].station, mirror->outputs);
    }
    return SN_OK;
}

sn_mirror *sn_mirror_new(const sn_job *job, sn_error *err)
{
    const sn_plan *plan = &job->experiment->plan;
    const size_t stride = sn_units(plan->nodes, 1);
    const uint32_t width = sn_engine_sent_width(plan);
    g_autoptr(sn_mirror) mirror = g_new(sn_mirror, 1);
    *mirror = (sn_mirror){
        .job = *job,
        .plan = plan,
        .width = width,
        .shown = sn_rule_shown(job->experiment->rule),
        .stride = stride,
        .truth = sn_engine_new(plan, 1, err),
        .seats = g_new0(seat, plan->nodes),
        .present = g_new0(bool, plan->nodes),
        .slot = -1,
        .outputs = g_new0(double, width *stride),
        .states = g_new0(double, 2 * stride),
        .stamps = g_new0(int32_t, stride),
        .board_outputs = g_new(double, (size_t)BOARDS *width *stride),
        .board_stamps = g_new(int32_t, BOARDS * stride),
        .frame_states = g_new0(double, 2 * stride),
        .frame_outputs = g_new0(double, width *stride),
        .frame_seen = g_new0(double, 2 * stride),
        .frame_age = g_new0(double, stride),
    };
    mirror->job.mirrored = true;
    mirror->batch = sn_batch_new(&mirror->job, job->first, 1, 1, err);
    return err->status == SN_OK && seat_nodes(mirror, err) == SN_OK ? g_steal_pointer(&mirror) : NULL;
}

void sn_mirror_free(sn_mirror *mirror)
{
    if (!mirror) {
        return;
    }
    for (uint32_t node = 0; node < mirror->plan->nodes; node++) {
        sn_station_destroy(&mirror->seats[node].station);
    }
    sn_batch_free(mirror->batch);
    sn_engine_destroy(&mirror->truth);
    void *blocks[] = {mirror->seats,         mirror->present,       mirror->outputs,      mirror->states,
                      mirror->stamps,        mirror->board_outputs, mirror->board_stamps, mirror->frame_states,
                      mirror->frame_outputs, mirror->frame_seen,    mirror->frame_age,    mirror};
    for (size_t i = 0; i < SN_COUNT(blocks); i++) {
        g_free(blocks[i]);
    }
}

const char *sn_mirror_objection(const sn_mirror *mirror, const sn_event *event)
{
    if (sn_mirror_ended(mirror)) {
        return "the run has ended";
    }
    if (event->kind == SN_EVENT_SLOT) {
        return event->slot == mirror->slot + 1 ? NULL : "this slot does not follow the last";
    }
    if (event->kind == SN_EVENT_BOARD) {
        return event->board == mirror->board + 1 ? NULL : "this board does not follow the last";
    }
    if ((uint32_t)event->node >= mirror->plan->nodes) {
        return "there is no such node";
    }
    const seat *own = &mirror->seats[event->node];
    if (event->kind == SN_EVENT_JOIN) {
        return event->slot == SN_MAX(SN_MAX(mirror->slot, 0), own->next_tick) ? NULL : "it is not that slot";
    }
    if (!mirror->present[event->node]) {
        return "the node is away";
    }
    if (event->kind == SN_EVENT_ANSWER) {
        return own->asked && event->slot == own->next_tick - 1 ? NULL : "nothing was asked for that slot";
    }
    if (event->kind == SN_EVENT_LEAVE) {
        return NULL;
    }
    if (event->slot < own->next_tick || event->slot >= (int32_t)mirror->plan->slots) {
        return "the node has passed that slot";
    }
    /* Clocks drift, but not by this much. */
    if (event->slot > mirror->slot + 2 + mirror->slot / 1000) {
        return "the node's clock is ahead of the hub's";
    }
    return event->board >= 0 && event->board <= mirror->board && event->board > mirror->board - BOARDS
               ? NULL
               : "that is no recent board";
}

/* A value sent for a later slot than the node's own counts as fresh. */
static void look(sn_mirror *mirror, sn_event *event)
{
    const uint32_t node = (uint32_t)event->node;
    seat *own = &mirror->seats[node];
    const sn_board board = board_at(mirror, event->board);
    const sn_frame *frame = sn_station_look(own->station, event->slot, board.outputs);
    const sn_plan *plan = sn_engine_plan(sn_station_engine(own->station));
    int64_t total = 0;
    int32_t heard = 0;
    int32_t oldest = event->slot;
    for (size_t link = 0; link < sn_plan_links(plan); link++) {
        const size_t sender = plan->n_row_start ? plan->senders[link] : link;
        if (sender != node) {
            total += SN_MAX(event->slot - board.stamps[sender], 0);
            oldest = SN_MIN(oldest, board.stamps[sender]);
            heard++;
        }
    }
    if (own->probe_slot < 0) {
        own->probe_slot = event->slot;
        own->probe_oldest = oldest;
    }
    own->next_tick = event->slot + 1;
    own->asked = true;
    own->real_age = (double)total / SN_MAX(heard, 1);
    event->age = own->age = frame->age[0] + own->real_age;
    for (uint32_t c = 0; c < mirror->shown; c++) {
        event->seen[c] = own->seen[c] = sn_frame_at(frame, frame->seen, c, 0, 0);
    }
}

static void fire(sn_mirror *mirror, sn_event *event)
{
    const uint32_t node = (uint32_t)event->node;
    seat *own = &mirror->seats[node];
    const bool answered = event->kind == SN_EVENT_ANSWER;
    const sn_frame *frame = sn_station_fire(own->station, answered ? event->state : NULL);
    take_state(mirror, node, frame);
    mirror->stamps[node] = own->next_tick;
    mirror->frame_age[node] = own->age;
    for (uint32_t c = 0; c < mirror->shown; c++) {
        mirror->frame_seen[c * mirror->stride + node] = own->seen[c];
        event->state[c] = answered ? event->state[c] : mirror->states[c * mirror->stride + node];
    }
    own->asked = false;
    own->made++;
    own->path += frame->moved[0];
    own->real_age_total += own->real_age * (frame->tally[SN_TALLY_VALUES_USED] - own->tally[SN_TALLY_VALUES_USED]);
    memcpy(own->tally, frame->tally, sizeof own->tally);
    if (own->tally[SN_TALLY_INFORMED] >= own->probe_slot) {
        own->informed = own->probe_oldest;
        own->probe_slot = -1;
    }
}

static void gather_seats(sn_mirror *mirror)
{
    mirror->moved = 0;
    memset(mirror->tally, 0, sizeof mirror->tally);
    mirror->tally[SN_TALLY_INFORMED] = INFINITY;
    for (seat *each = mirror->seats; each < mirror->seats + mirror->plan->nodes; each++) {
        mirror->moved = SN_MAX(mirror->moved, each->path);
        each->path = isinf(each->path) ? each->path : 0;
        for (size_t t = 0; t < SN_TALLY_INFORMED; t++) {
            mirror->tally[t] += each->tally[t];
        }
        mirror->tally[SN_TALLY_AGE] += round(each->real_age_total);
        mirror->tally[SN_TALLY_INFORMED] = SN_MIN(mirror->tally[SN_TALLY_INFORMED], each->informed);
    }
}

static void begin_frame(sn_mirror *mirror)
{
    const uint32_t nodes = mirror->plan->nodes;
    gather_seats(mirror);
    memcpy(mirror->frame_states, mirror->states, mirror->shown * mirror->stride * sizeof *mirror->states);
    for (size_t c = 0; c < mirror->width; c++) {
        memcpy(mirror->frame_outputs + c * mirror->stride, mirror->outputs + c * nodes, nodes * sizeof(double));
    }
    for (size_t node = 0; node < nodes; node++) {
        mirror->frame_age[node] = mirror->frame_seen[node] = mirror->frame_seen[mirror->stride + node] = NAN;
    }
    const double *field = sn_engine_arrive(mirror->truth, mirror->outputs);
    mirror->frame = *sn_engine_observe(mirror->truth);
    sn_frame *frame = &mirror->frame;
    frame->detail = field ? SN_JUDGED | SN_TRACED : 0;
    frame->moved = &mirror->moved;
    frame->tally = mirror->tally;
    frame->state = mirror->frame_states;
    frame->output = mirror->frame_outputs;
    frame->seen = mirror->frame_seen;
    frame->age = mirror->frame_age;
}

/* A frame is whole once its slot is over, since it shows what that slot's updates saw. */
static sn_status turn_slot(sn_mirror *mirror, sn_error *err)
{
    if (mirror->slot >= 0) {
        for (uint32_t node = 0; mirror->slot < (int32_t)mirror->plan->slots && node < mirror->plan->nodes; node++) {
            mirror->seats[node].due += mirror->present[node];
        }
        if (sn_batch_observe(mirror->batch, &mirror->frame, err) != SN_OK) {
            return err->status;
        }
        sn_engine_hold(mirror->truth);
        sn_engine_update(mirror->truth);
    }
    mirror->slot++;
    if (sn_mirror_ended(mirror)) {
        return sn_batch_deliver(mirror->batch, err);
    }
    begin_frame(mirror);
    return SN_OK;
}

sn_status sn_mirror_apply(sn_mirror *mirror, sn_event *event, sn_error *err)
{
    if (event->kind == SN_EVENT_SLOT) {
        return turn_slot(mirror, err);
    }
    if (event->kind == SN_EVENT_BOARD) {
        post_board(mirror, event->board);
    }
    if (event->kind == SN_EVENT_JOIN) {
        seat *own = &mirror->seats[event->node];
        sn_station_skip(own->station, own->next_tick = event->slot);
        own->asked = false;
    }
    if (event->kind == SN_EVENT_JOIN || event->kind == SN_EVENT_LEAVE) {
        mirror->present[event->node] = event->kind == SN_EVENT_JOIN;
    }
    if (event->kind == SN_EVENT_UPDATE || event->kind == SN_EVENT_ASK) {
        look(mirror, event);
    }
    if (event->kind == SN_EVENT_UPDATE || event->kind == SN_EVENT_ANSWER) {
        fire(mirror, event);
    }
    return SN_OK;
}

bool sn_mirror_ended(const sn_mirror *mirror)
{
    return !mirror->batch->running;
}

int32_t sn_mirror_slot(const sn_mirror *mirror)
{
    return mirror->slot;
}

sn_board sn_mirror_board(const sn_mirror *mirror)
{
    return board_at(mirror, mirror->board);
}

sn_station *sn_mirror_station(const sn_mirror *mirror, uint32_t node)
{
    return mirror->seats[node].station;
}

int32_t sn_mirror_next_tick(const sn_mirror *mirror, uint32_t node)
{
    return mirror->seats[node].next_tick;
}

const bool *sn_mirror_present(const sn_mirror *mirror)
{
    return mirror->present;
}

json_t *sn_mirror_ticks(const sn_mirror *mirror)
{
    const json_int_t slots = CLAMP(mirror->slot, 0, (int32_t)mirror->plan->slots);
    json_t *by_node = json_array();
    json_int_t due = 0;
    json_int_t missed = 0;
    for (const seat *each = mirror->seats; each < mirror->seats + mirror->plan->nodes; each++) {
        json_array_append_new(by_node, sn_json_number(SN_MIN((double)each->made / (double)each->due, 1)));
        missed += SN_MAX(each->due - each->made, 0);
        due += each->due;
    }
    return json_pack("{sI sI so sI so}", "due", due, "missed", missed, "missed_share",
                     sn_json_number((double)missed / (double)due), "away", slots * mirror->plan->nodes - due,
                     "made_share_by_node", by_node);
}
