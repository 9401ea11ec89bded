/* The hub's exchange, and its check for lost processes. */
#include "cluster/hub_parts.h"
#include "plugin/program.h"

sn_members *sn_hub_members(const sn_hub *hub)
{
    return hub->members;
}

const sn_placement *sn_hub_placement(const sn_hub *hub)
{
    return hub->placement;
}

/* Sends a copy. Returns false if the connection is closed. */
static bool send_frame(sn_hub *hub, const sn_route *route, zmq_msg_t *frame)
{
    int sent;
    do {
        sent = zmq_send(hub->raw, route->bytes, route->length, ZMQ_SNDMORE | ZMQ_DONTWAIT);
    } while (sent < 0 && errno == EINTR);
    if (sent < 0) {
        return false;
    }
    zmq_msg_t copy;
    zmq_msg_init(&copy);
    zmq_msg_copy(&copy, frame);
    while (zmq_msg_send(&copy, hub->raw, ZMQ_DONTWAIT) < 0 && errno == EINTR) {
    }
    zmq_msg_close(&copy);
    return true;
}

void sn_hub_send_stop(sn_hub *hub, const sn_route *route, const char *reason)
{
    zmq_msg_t frame;
    sn_wire_pack(&frame, &SN_MESSAGE_OF(STOP, Stop, stop, .reason = (char *)reason), NULL, 0);
    send_frame(hub, route, &frame);
    zmq_msg_close(&frame);
}

static void send_to_member(sn_hub *hub, uint32_t place, zmq_msg_t *frame)
{
    sn_member *member = &hub->members->places[place].member;
    member->closed_s = send_frame(hub, &member->route, frame) ? -1 : SN_MAX(member->closed_s, 0);
}

/* Sends a frame of any length. The places share each piece's buffer. A guest knows no pieces, and shares no message. */
static void send_to_members(sn_hub *hub, uint32_t first, uint32_t count, zmq_msg_t *frame)
{
    const size_t usual = hub->listener ? SN_PIECE_BYTES : SN_LOCAL_PIECE_BYTES;
    const size_t step = hub->members->places[first].member.guest ? SIZE_MAX : usual;
    hub->long_messages++;
    for (size_t offset = 0; offset < zmq_msg_size(frame); offset += step) {
        zmq_msg_t piece;
        sn_wire_pack_piece(&piece, frame, hub->long_messages, offset, step);
        for (uint32_t place = first; place < first + count; place++) {
            send_to_member(hub, place, &piece);
        }
        zmq_msg_close(&piece);
        if (hub->listener && zmq_msg_size(frame) > step) {
            sn_hub_beat(hub); /* the others must hear from us meanwhile */
        }
    }
}

void sn_hub_send(sn_hub *hub, uint32_t first, uint32_t count, const sn_message *message, void *payload,
                 size_t payload_bytes)
{
    zmq_msg_t frame;
    sn_wire_pack(&frame, message, payload, payload_bytes);
    pthread_mutex_lock(&hub->heartbeat.lock);
    send_to_members(hub, first, count, &frame);
    for (uint32_t place = first; message->sequence && place < first + count; place++) {
        sn_members_await(hub->members, place, message->sequence);
        zmq_msg_copy(&hub->members->places[place].request, &frame);
    }
    pthread_mutex_unlock(&hub->heartbeat.lock);
    zmq_msg_close(&frame);
}

static bool all_share(const sn_members *members, uint32_t first, uint32_t count)
{
    bool all = true;
    for (uint32_t place = first; place < first + count; place++) {
        all &= members->places[place].member.shares;
    }
    return all;
}

void sn_hub_ask(sn_hub *hub, uint32_t first, uint32_t count, sn_message *request, void *payload, size_t payload_bytes)
{
    const sn_area area = sn_broadcast_area(hub->members->shared);
    request->sequence = ++hub->sequence;
    if (count > 1 && sn_area_suits(area, payload_bytes) && all_share(hub->members, first, count)) {
        memcpy(area.bytes, payload, payload_bytes);
        request->shared_bytes = payload_bytes;
        g_clear_pointer(&payload, sn_payload_free);
    }
    sn_hub_send(hub, first, count, request, payload, payload_bytes);
}

void sn_hub_beat(void *context)
{
    sn_hub *hub = context;
    sn_listener_serve(hub->listener);
    sn_hub_suspend_if_asked(hub);
    const double now = sn_seconds();
    /* Often enough to find a closed connection quickly, since only sending shows one. */
    if (now - hub->beat_s >= SN_MIN(0.3, hub->placement->silence_s / 10)) {
        hub->beat_s = now;
        zmq_msg_t beat;
        sn_wire_pack(&beat, &SN_MESSAGE_OF(BEAT, Beat, beat), NULL, 0);
        for (uint32_t place = 0; place < hub->members->count; place++) {
            if (hub->members->places[place].member.joined && !sn_supervisor_is_local(hub->supervisor, place)) {
                send_to_member(hub, place, &beat);
            }
        }
        zmq_msg_close(&beat);
    }
}

void sn_hub_check_liveness(sn_hub *hub)
{
    const double now = sn_awake_seconds(&hub->clock);
    const double passed_s = now - hub->checked_s;
    if (passed_s < SN_CHECK_MS / 1e3) {
        return;
    }
    hub->checked_s = now;
    sn_supervisor_poll(hub->supervisor);
    if (hub->listener) {
        sn_hub_beat(hub);
    }
    if (hub->placement->launcher) {
        sn_hub_excuse_suspension(hub);
    }
    for (uint32_t place = 0; place < hub->members->count; place++) {
        sn_member *member = &hub->members->places[place].member;
        if (member->joined && member->closed_s >= SN_RECONNECT_S) {
            sn_members_lose(hub->members, place, "exited, or closed its connection");
        } else if (member->joined && member->quiet_s >= hub->placement->silence_s) {
            sn_members_lose(hub->members, place, "was silent for %g s", hub->placement->silence_s);
        }
        member->quiet_s += passed_s;
        member->closed_s += member->closed_s >= 0 ? passed_s : 0;
    }
}

void sn_hub_send_welcome(sn_hub *hub, uint32_t place, double silence_s)
{
    zmq_msg_t frame;
    sn_wire_pack(&frame, &SN_MESSAGE_OF(WELCOME, Welcome, welcome, .silence_ms = (uint32_t)(1e3 * silence_s)), NULL, 0);
    send_to_member(hub, place, &frame);
    zmq_msg_close(&frame);
}

static void welcome(sn_hub *hub, uint32_t place)
{
    sn_hub_send_welcome(hub, place, hub->placement->silence_s);
    if (hub->members->places[place].awaited) {
        send_to_members(hub, place, 1, &hub->members->places[place].request);
    }
}

/* Of processes started by hand, and of any that come while a free run goes on. */
static void report_join(const sn_hub *hub, uint32_t place)
{
    const sn_members *members = hub->members;
    if ((hub->placement->listen && !hub->placement->launcher) || members->running_free) {
        g_autofree char *name = sn_members_name(members, place);
        g_autofree char *missing = sn_members_missing(members);
        const bool all = members->joined == members->count;
        sn_notice(hub->placement, "Joined: %s; %u of %u%s%s.", name, members->joined, members->count,
                  all ? "" : ", missing ", all ? "" : missing);
    }
}

static void refuse(sn_hub *hub, const sn_route *route, const char *address, const char *reason)
{
    sn_hub_send_stop(hub, route, reason);
    if (hub->listener) {
        sn_listener_report_refusal(hub->listener, address, reason);
    } else {
        sn_notice(hub->placement, "Refused a node: %s.", reason);
    }
}

static void take_stop(sn_hub *hub, uint32_t place, const char *reason)
{
    char words[sizeof(sn_error)];
    sn_wire_printable(words, sizeof words, reason);
    hub->gave_up |= *words != '\0';
    sn_members_lose(hub->members, place, "%s%s", *words ? "failed: " : "left the run", words);
}

/* Reads what follows the route, which has arrived with it. Returns false if that is more than one frame. */
static bool receive_body(sn_hub *hub, zmq_msg_t *frame)
{
    size_t frames = 0;
    for (bool more = true; more;) {
        if (zmq_msg_recv(frame, hub->raw, ZMQ_DONTWAIT) >= 0) {
            more = zmq_msg_more(frame);
            frames++;
        } else {
            more = errno == EINTR;
        }
    }
    return frames == 1;
}

bool sn_hub_receive(sn_hub *hub, int wait_ms, sn_take *take, bool answers_only, void *context)
{
    if (wait_ms != hub->wait_ms) {
        zsock_set_rcvtimeo(hub->socket, hub->wait_ms = wait_ms);
    }
    sn_route route;
    const int length = zmq_recv(hub->raw, route.bytes, sizeof route.bytes, 0);
    if (length < 0) {
        return false;
    }
    route.length = (uint8_t)SN_MIN((size_t)length, sizeof route.bytes);
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    const bool whole = receive_body(hub, &frame);
    sn_incoming incoming;
    sn_members_receive(hub->members, &route, zmq_msg_data(&frame), whole ? zmq_msg_size(&frame) : 0, &incoming);
    if (incoming.departed) {
        sn_notice(hub->placement, "Lost %s, which exited, or closed its connection. The others go on.",
                  incoming.departed);
    }
    if (incoming.kind == SN_UNASKED && answers_only) {
        sn_members_lose(hub->members, incoming.place, "sent a message out of turn");
    } else if (incoming.kind == SN_ANSWERED || incoming.kind == SN_UNASKED) {
        if (take && !take(context, incoming.place, &incoming.received)) {
            sn_members_lose(hub->members, incoming.place, "sent an oversized or malformed answer, of %zu bytes",
                            incoming.received.payload_bytes);
        }
    } else if (incoming.kind == SN_JOINED) {
        welcome(hub, incoming.place);
        report_join(hub, incoming.place);
    } else if (incoming.kind == SN_RETURNED) {
        welcome(hub, incoming.place);
    } else if (incoming.kind == SN_GAVE_UP) {
        take_stop(hub, incoming.place, incoming.received.message->stop->reason);
    } else if (incoming.kind == SN_REFUSE) {
        refuse(hub, &route, zmq_msg_gets(&frame, "Peer-Address"), incoming.reason);
    }
    sn_incoming_clear(&incoming);
    zmq_msg_close(&frame);
    return true;
}

sn_status sn_hub_check(const sn_hub *hub, sn_error *err)
{
    if (sn_cancelled(&sn_program_context)) {
        return sn_fail(err, SN_INTERRUPTED, "interrupted");
    }
    for (uint32_t place = 0; hub->members->lost && err->status == SN_OK; place++) {
        if (hub->members->places[place].loss) {
            g_autofree char *name = sn_members_name(hub->members, place);
            sn_fail(err, SN_FAILED, "%s %s", name, hub->members->places[place].loss);
        }
    }
    return err->status;
}

sn_status sn_hub_gather(sn_hub *hub, sn_take *take, void *context, sn_error *err)
{
    pthread_mutex_lock(&hub->heartbeat.lock);
    while (sn_hub_check(hub, err) == SN_OK && hub->members->awaited) {
        sn_hub_receive(hub, SN_CHECK_MS, take, true, context);
        sn_hub_check_liveness(hub);
    }
    pthread_mutex_unlock(&hub->heartbeat.lock);
    return err->status;
}
