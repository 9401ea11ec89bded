#include "live/replica.h"

#include "plan/grid.h"

#include <math.h>
#include <string.h>

/* How many boards are kept, since a node may tick on an old one. Saved records need this many: never lower it. */
enum { BOARDS = 4096 };

static void *new_array(sn_replica *replica, size_t count, size_t size)
{
    void *array = g_malloc0_n(count, size);
    g_ptr_array_add(replica->arrays, array);
    return array;
}

sn_board sn_replica_board(const sn_replica *replica, int64_t number)
{
    const size_t place = (size_t)(number % BOARDS);
    return (sn_board){number, replica->board_outputs + place * replica->sent_width * replica->plan.nodes,
                      replica->board_stamps + place * replica->plan.nodes};
}

static void post_board(sn_replica *replica, int64_t number)
{
    const sn_board board = sn_replica_board(replica, replica->board = number);
    memcpy(board.outputs, replica->outputs, (size_t)replica->sent_width * replica->plan.nodes * sizeof *board.outputs);
    memcpy(board.stamps, replica->stamps, replica->plan.nodes * sizeof *board.stamps);
}

static void take_state(sn_replica *replica, uint32_t node, const sn_frame *frame)
{
    sn_live_node_outputs(replica->nodes[node].live_node, replica->outputs + node, replica->plan.nodes);
    for (uint32_t c = 0; c < replica->plan.width; c++) {
        replica->states[c * replica->stride + node] = sn_frame_at(frame, frame->state, c, 0, 0);
    }
}

static sn_status create_nodes(sn_replica *replica, sn_error *err)
{
    const sn_plan *plan = &replica->plan;
    g_autofree double *inputs = sn_batch_inputs(replica->batch);
    for (uint32_t node = 0; node < plan->nodes; node++) {
        sn_live_node *live_node =
            sn_live_node_new(plan, node, replica->batch->first, inputs + node, replica->stride, err);
        if (!live_node) {
            return err->status;
        }
        replica->nodes[node] = (sn_replica_node){live_node, .probe_slot = -1, .informed = -1};
        take_state(replica, node, sn_engine_review(sn_live_node_engine(live_node)));
    }
    post_board(replica, 0);
    for (uint32_t node = 0; node < plan->nodes; node++) {
        sn_live_node_open(replica->nodes[node].live_node, replica->outputs);
    }
    return SN_OK;
}

sn_replica *sn_replica_new(const sn_job *job, sn_error *err)
{
    const sn_plan *plan = &job->experiment->plan;
    g_autoptr(sn_replica) replica = g_new0(sn_replica, 1);
    replica->job = *job;
    replica->job.live_frames = true;
    replica->plan = *plan;
    replica->plan.judge_every = 1;
    replica->network = (sn_stepper){.driven = true, .plan = &replica->plan};
    replica->slot = -1;
    const size_t stride = replica->stride = sn_units(plan->nodes, 1);
    const size_t sent = replica->sent_width = sn_engine_sent_width(plan);
    replica->arrays = g_ptr_array_new_with_free_func(g_free);
    replica->nodes = new_array(replica, plan->nodes, sizeof(sn_replica_node));
    replica->present = new_array(replica, plan->nodes, sizeof(bool));
    replica->outputs = new_array(replica, sent * stride, sizeof(double));
    replica->states = new_array(replica, plan->width * stride, sizeof(double));
    replica->stamps = new_array(replica, stride, sizeof(int32_t));
    replica->board_outputs = new_array(replica, BOARDS * sent * stride, sizeof(double));
    replica->board_stamps = new_array(replica, BOARDS * stride, sizeof(int32_t));
    replica->frame_states = new_array(replica, plan->width * stride, sizeof(double));
    replica->frame_outputs = new_array(replica, sent * stride, sizeof(double));
    replica->frame_seen = new_array(replica, plan->field_width * stride, sizeof(double));
    replica->frame_age = new_array(replica, stride, sizeof(double));
    replica->batch = sn_batch_new(&replica->job, job->first, 1, 1, err);
    if (!replica->batch || sn_stepper_start(&replica->network, replica->batch, err) != SN_OK) {
        return NULL;
    }
    return create_nodes(replica, err) == SN_OK ? g_steal_pointer(&replica) : NULL;
}

void sn_replica_free(sn_replica *replica)
{
    for (uint32_t node = 0; node < replica->plan.nodes; node++) {
        sn_live_node_destroy(&replica->nodes[node].live_node);
    }
    sn_batch_free(replica->batch);
    sn_stepper_clear(&replica->network);
    g_ptr_array_unref(replica->arrays);
    g_free(replica);
}

const char *sn_replica_why_invalid(const sn_replica *replica, const sn_live_event *event)
{
    if (sn_replica_ended(replica)) {
        return "the run has ended";
    }
    if (event->kind == SN_EVENT_SLOT) {
        return event->slot == replica->slot + 1 ? NULL : "this slot does not follow the last";
    }
    if (event->kind == SN_EVENT_BOARD) {
        return event->board == replica->board + 1 ? NULL : "this board does not follow the last";
    }
    if ((uint32_t)event->node >= replica->plan.nodes) {
        return "there is no such node";
    }
    const sn_replica_node *own = &replica->nodes[event->node];
    if (event->kind == SN_EVENT_JOIN) {
        return event->slot == SN_MAX(SN_MAX(replica->slot, 0), own->next_tick) ? NULL : "it is not that slot";
    }
    if (!replica->present[event->node]) {
        return "the node is away";
    }
    if (event->kind == SN_EVENT_ANSWER) {
        return own->asked && event->slot == own->next_tick - 1 ? NULL : "nothing was asked for that slot";
    }
    if (event->kind == SN_EVENT_LEAVE) {
        return NULL;
    }
    if (event->slot < own->next_tick || event->slot >= (int32_t)replica->plan.slots) {
        return "the node has passed that slot";
    }
    /* Clocks drift, but not by this much. */
    if (event->slot > replica->slot + 2 + replica->slot / 1000) {
        return "the node's clock is ahead of the hub's";
    }
    return event->board >= 0 && event->board <= replica->board && event->board > replica->board - BOARDS
               ? NULL
               : "that is no recent board";
}

/* A value sent for a later slot than the node's own counts as fresh. */
static void observe(sn_replica *replica, sn_live_event *event)
{
    const uint32_t node = (uint32_t)event->node;
    sn_replica_node *own = &replica->nodes[node];
    const sn_board board = sn_replica_board(replica, event->board);
    const sn_frame *frame = sn_live_node_look(own->live_node, event->slot, board.outputs);
    const sn_plan *plan = sn_engine_plan(sn_live_node_engine(own->live_node));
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
    for (uint32_t c = 0; c < replica->plan.width; c++) {
        event->seen[c] = own->seen[c] = sn_frame_at(frame, frame->seen, c, 0, 0);
    }
}

static void fire(sn_replica *replica, sn_live_event *event)
{
    const uint32_t node = (uint32_t)event->node;
    sn_replica_node *own = &replica->nodes[node];
    const bool answered = event->kind == SN_EVENT_ANSWER;
    const sn_frame *frame = sn_live_node_fire(own->live_node, answered ? event->state : NULL);
    take_state(replica, node, frame);
    replica->stamps[node] = own->next_tick;
    replica->frame_age[node] = own->age;
    for (uint32_t c = 0; c < replica->plan.width; c++) {
        replica->frame_seen[c * replica->stride + node] = own->seen[c];
        event->state[c] = answered ? event->state[c] : replica->states[c * replica->stride + node];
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

static void sum_over_nodes(sn_replica *replica)
{
    replica->moved = 0;
    memset(replica->tally, 0, sizeof replica->tally);
    replica->tally[SN_TALLY_INFORMED] = INFINITY;
    for (sn_replica_node *each = replica->nodes; each < replica->nodes + replica->plan.nodes; each++) {
        replica->moved = SN_MAX(replica->moved, each->path);
        each->path = isinf(each->path) ? each->path : 0;
        for (size_t t = 0; t < SN_TALLY_INFORMED; t++) {
            replica->tally[t] += each->tally[t];
        }
        replica->tally[SN_TALLY_AGE] += round(each->real_age_total);
        replica->tally[SN_TALLY_INFORMED] = SN_MIN(replica->tally[SN_TALLY_INFORMED], each->informed);
    }
}

static void begin_frame(sn_replica *replica)
{
    const uint32_t nodes = replica->plan.nodes;
    sum_over_nodes(replica);
    memcpy(replica->frame_states, replica->states, replica->plan.width * replica->stride * sizeof *replica->states);
    for (size_t c = 0; c < replica->sent_width; c++) {
        memcpy(replica->frame_outputs + c * replica->stride, replica->outputs + c * nodes, nodes * sizeof(double));
    }
    for (size_t node = 0; node < nodes; node++) {
        replica->frame_age[node] = NAN;
        for (size_t c = 0; c < replica->plan.field_width; c++) {
            replica->frame_seen[c * replica->stride + node] = NAN;
        }
    }
    sn_stepper_follow(&replica->network, replica->outputs);
    replica->frame = *replica->network.frame;
    sn_frame *frame = &replica->frame;
    frame->detail = sn_plan_detail(&replica->job.experiment->plan, replica->slot, false) | SN_TRACED;
    frame->moved = &replica->moved;
    frame->tally = replica->tally;
    frame->state = replica->frame_states;
    frame->output = replica->frame_outputs;
    frame->seen = replica->frame_seen;
    frame->age = replica->frame_age;
}

/* The batch gets a frame only when its slot is over, since it shows what the slot's updates saw. */
static sn_status next_slot(sn_replica *replica, sn_error *err)
{
    if (replica->slot >= 0) {
        for (uint32_t node = 0; replica->slot < (int32_t)replica->plan.slots && node < replica->plan.nodes; node++) {
            replica->nodes[node].due += replica->present[node];
        }
        if (sn_batch_observe(replica->batch, &replica->frame, err) != SN_OK) {
            return err->status;
        }
    }
    replica->slot++;
    if (sn_replica_ended(replica)) {
        return sn_batch_deliver(replica->batch, err);
    }
    begin_frame(replica);
    return SN_OK;
}

sn_status sn_replica_apply(sn_replica *replica, sn_live_event *event, sn_error *err)
{
    if (event->kind == SN_EVENT_SLOT) {
        return next_slot(replica, err);
    }
    if (event->kind == SN_EVENT_BOARD) {
        post_board(replica, event->board);
    }
    if (event->kind == SN_EVENT_JOIN) {
        sn_replica_node *own = &replica->nodes[event->node];
        sn_live_node_skip(own->live_node, own->next_tick = event->slot);
        own->asked = false;
    }
    if (event->kind == SN_EVENT_JOIN || event->kind == SN_EVENT_LEAVE) {
        replica->present[event->node] = event->kind == SN_EVENT_JOIN;
    }
    if (event->kind == SN_EVENT_UPDATE || event->kind == SN_EVENT_ASK) {
        observe(replica, event);
    }
    if (event->kind == SN_EVENT_UPDATE || event->kind == SN_EVENT_ANSWER) {
        fire(replica, event);
    }
    return SN_OK;
}

bool sn_replica_ended(const sn_replica *replica)
{
    return !replica->batch->running;
}

json_t *sn_replica_ticks(const sn_replica *replica)
{
    const json_int_t slots = CLAMP(replica->slot, 0, (int32_t)replica->plan.slots);
    json_t *by_node = json_array();
    json_int_t due = 0;
    json_int_t missed = 0;
    for (const sn_replica_node *each = replica->nodes; each < replica->nodes + replica->plan.nodes; each++) {
        json_array_append_new(by_node, sn_json_number(SN_MIN((double)each->made / (double)each->due, 1)));
        missed += SN_MAX(each->due - each->made, 0);
        due += each->due;
    }
    return json_pack("{sI sI so sI so}", "due", due, "missed", missed, "missed_share",
                     sn_json_number((double)missed / (double)due), "away", slots * replica->plan.nodes - due,
                     "made_share_by_node", by_node);
}
