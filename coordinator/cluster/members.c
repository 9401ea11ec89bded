#include "cluster/members.h"

#include "plugin/program.h"

#include <xxhash.h>

enum { LONGEST_HELLO = 1024, MOST_RANGES = 12 };

static guint hash_route(const void *route)
{
    return (guint)XXH3_64bits(route, 1 + (size_t)((const sn_route *)route)->length);
}

static gboolean same_route(const void *a, const void *b)
{
    return memcmp(a, b, 1 + (size_t)((const sn_route *)a)->length) == 0;
}

sn_members *sn_members_new(uint32_t nodes, uint32_t places)
{
    const sn_members members = {nodes, places, g_new0(sn_place, places), .most_bytes = SN_MOST_MESSAGE_BYTES,
                                .by_route = g_hash_table_new(hash_route, same_route)};
    for (uint32_t place = 0; place < places; place++) {
        zmq_msg_init(&members.places[place].request);
    }
    return g_memdup2(&members, sizeof members);
}

void sn_members_free(sn_members *members)
{
    for (uint32_t place = 0; place < members->count; place++) {
        g_free(members->places[place].loss);
        zmq_msg_close(&members->places[place].request);
        sn_assembly_clear(&members->places[place].assembly);
    }
    sn_shared_unmap(members->shared);
    g_hash_table_unref(members->by_route);
    g_free(members->places);
    g_free(members);
}

static void set_member(sn_members *members, sn_place *place, const sn_member *member)
{
    if (place->member.joined) {
        g_hash_table_remove(members->by_route, &place->member.route);
        members->joined--;
    }
    place->member = *member;
    sn_assembly_clear(&place->assembly);
    if (member->joined) {
        g_hash_table_insert(members->by_route, &place->member.route, place);
        members->joined++;
    }
}

void sn_members_await(sn_members *members, uint32_t place, uint64_t sequence)
{
    members->awaited += (sequence != 0) - (members->places[place].awaited != 0);
    members->places[place].awaited = sequence;
}

void sn_members_lose(sn_members *members, uint32_t place, const char *format, ...)
{
    if (!members->places[place].loss) {
        va_list arguments;
        va_start(arguments, format);
        members->places[place].loss = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        members->lost++;
    }
}

void sn_members_vacate(sn_members *members, uint32_t index)
{
    sn_place *place = &members->places[index];
    set_member(members, place, &(sn_member){0});
    sn_members_await(members, index, 0);
    members->lost -= place->loss != NULL;
    g_clear_pointer(&place->loss, g_free);
    place->ticket = 0;
}

uint64_t sn_members_reserve(sn_members *members, uint32_t first, uint32_t count)
{
    const uint64_t base = ++members->tickets * members->count;
    for (uint32_t index = first; index < first + count; index++) {
        sn_members_vacate(members, index);
        members->places[index].ticket = base + index;
    }
    return base + first;
}

int64_t sn_members_ticket_place(const sn_members *members, uint64_t ticket)
{
    const int64_t place = (int64_t)(ticket % members->count);
    return ticket && members->places[place].ticket == ticket ? place : -1;
}

__attribute__((format(printf, 2, 3))) static sn_place *refuse(sn_incoming *incoming, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    incoming->reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    incoming->kind = SN_REFUSE;
    return NULL;
}

static sn_place *free_place(const sn_members *members)
{
    for (sn_place *place = members->places; place < members->places + members->count; place++) {
        if (!place->member.joined && !place->ticket) {
            return place;
        }
    }
    return NULL;
}

static sn_place *place_of_node(sn_members *members, uint32_t node, sn_incoming *incoming)
{
    if (node >= members->nodes) {
        return refuse(incoming, "there is no node %u; they run from 0 to %u", node, members->nodes - 1);
    }
    sn_place *place = &members->places[sn_block_of(members->nodes, members->count, node)];
    sn_place *spare = free_place(members);
    if (place->ticket || (place->member.joined && (place->member.pinned || !spare || members->running_free))) {
        g_autofree char *holder = sn_members_name(members, (uint32_t)(place - members->places));
        return refuse(incoming, "node %u is taken already, by %s", node, holder);
    }
    if (place->member.joined) { /* its holder asked for no place and has no work yet, so it can move */
        const sn_member moved = place->member;
        set_member(members, place, &(sn_member){0});
        set_member(members, spare, &moved);
    }
    return place;
}

static void vacate_closed(sn_members *members, sn_incoming *incoming)
{
    for (uint32_t place = 0; place < members->count; place++) {
        const sn_place *held = &members->places[place];
        if (held->member.joined && held->member.closed_s >= 0 && !held->ticket) {
            g_autofree char *name = sn_members_name(members, place);
            g_autofree char *before = incoming->departed;
            incoming->departed = before ? g_strconcat(before, " and ", name, NULL) : g_strdup(name);
            sn_members_vacate(members, place);
        }
    }
}

static sn_place *choose_place(sn_members *members, const sn_hello *hello, sn_incoming *incoming)
{
    if (hello->protocol != SN_PROTOCOL) {
        return refuse(incoming, "the node speaks protocol version %u, and the coordinator %d; install the same release",
                      hello->protocol, SN_PROTOCOL);
    }
    if (hello->guest && members->why_no_guests) {
        return refuse(incoming, "%s", members->why_no_guests);
    }
    if (!hello->guest && hello->numerics != SN_NUMERICS) {
        return refuse(incoming, "the node has numerics version %u, and the coordinator %d; install the same release",
                      hello->numerics, SN_NUMERICS);
    }
    const sn_plugin *lacking =
        hello->guest ? NULL : sn_plugin_lacking(&sn_program_context, hello->plugins, hello->n_plugins);
    if (lacking) {
        return refuse(
            incoming,
            "the node lacks the coordinator's plug-in %s, whose SHA-256 is %s; give it that file with --plugin",
            lacking->rule.name, lacking->sha256);
    }
    if (members->running_free) {
        vacate_closed(members, incoming);
    }
    if (hello->wish_case == SIRNET__HELLO__WISH_NODE) {
        return place_of_node(members, hello->node, incoming);
    }
    if (hello->wish_case == SIRNET__HELLO__WISH_TICKET) {
        const int64_t kept = sn_members_ticket_place(members, hello->ticket);
        return kept >= 0 && !members->places[kept].member.joined ? &members->places[kept]
                                                                 : refuse(incoming, "its place has gone to another");
    }
    sn_place *place = free_place(members);
    return place ? place : refuse(incoming, "all %u places are taken", members->count);
}

static void receive_hello(sn_members *members, const sn_route *route, const sn_hello *hello, sn_incoming *incoming)
{
    sn_place *place = choose_place(members, hello, incoming);
    if (place) {
        sn_member member = {.joined = true,
                            .pinned = hello->wish_case != SIRNET__HELLO__WISH__NOT_SET,
                            .guest = hello->guest,
                            .shares = hello->shares,
                            .route = *route,
                            .pid = hello->pid,
                            .closed_s = -1};
        sn_wire_printable(member.host, sizeof member.host, hello->host);
        sn_wire_printable(member.label, sizeof member.label, hello->label);
        set_member(members, place, &member);
        incoming->kind = SN_JOINED;
        incoming->place = (uint32_t)(place - members->places);
    }
}

static sn_incoming_kind meaning_of(sn_members *members, uint32_t place, const sn_message *message)
{
    switch (message->body_case) {
    case SN_BODY(BEAT):
        return SN_IGNORE;
    case SN_BODY(HELLO):
        return SN_RETURNED;
    case SN_BODY(STOP):
        return SN_GAVE_UP;
    case SN_BODY(ANSWER):
        if (!message->sequence || message->sequence != members->places[place].awaited) {
            return SN_IGNORE;
        }
        sn_members_await(members, place, 0);
        return SN_ANSWERED;
    default:
        return SN_UNASKED;
    }
}

static void receive_from_member(sn_members *members, sn_place *place, sn_incoming *incoming)
{
    const sn_assembled assembled = sn_assembly_add(&place->assembly, &incoming->received, members->most_bytes);
    const sn_message *message = incoming->received.message;
    place->member.quiet_s = 0;
    if (!message) {
        refuse(incoming, "the message is malformed");
        sn_members_lose(members, incoming->place, "sent a malformed message");
    } else if (assembled == SN_TOO_LONG) {
        sn_members_lose(members, incoming->place, "sent a message of %.0f MB, for which there is no room",
                        (double)message->piece->length / 1e6);
    } else if (assembled == SN_WHOLE) {
        sn_area_find_payload(sn_answer_area(members->shared, incoming->place, members->count), &incoming->received);
        incoming->kind = meaning_of(members, incoming->place, message);
    }
}

void sn_incoming_clear(sn_incoming *incoming)
{
    sn_received_clear(&incoming->received);
    g_free(incoming->departed);
    g_free(incoming->reason);
}

void sn_members_receive(sn_members *members, const sn_route *route, const void *bytes, size_t length,
                        sn_incoming *incoming)
{
    sn_place *place = g_hash_table_lookup(members->by_route, route);
    *incoming = (sn_incoming){SN_IGNORE, .place = place ? (uint32_t)(place - members->places) : 0};
    if (!place && length > LONGEST_HELLO) {
        refuse(incoming, "an oversized message of %zu bytes came before any greeting", length);
        return;
    }
    incoming->received = sn_wire_unpack(bytes, length);
    const sn_message *message = incoming->received.message;
    if (place) {
        receive_from_member(members, place, incoming);
    } else if (!message) {
        refuse(incoming, "the message is malformed");
    } else if (message->body_case == SN_BODY(HELLO) && !message->hello->again) {
        receive_hello(members, route, message->hello, incoming);
    } else if (message->body_case != SN_BODY(STOP)) {
        refuse(incoming, "the process is not part of this run, or no longer");
    }
}

static void append_range(GString *text, uint32_t first, uint32_t end)
{
    g_string_append_printf(text, end - first == 1 ? "%u" : "%u-%u", first, end - 1);
}

char *sn_members_name(const sn_members *members, uint32_t place)
{
    const sn_span span = sn_place_span(members, place);
    GString *name = g_string_new(!span.count ? "an idle process" : span.count == 1 ? "node " : "nodes ");
    if (span.count) {
        append_range(name, span.first, span.first + span.count);
    }
    const sn_member *member = &members->places[place].member;
    if (member->joined) {
        g_string_append_printf(name, " (%s%sprocess %u on %s)", member->label, *member->label ? ", " : "", member->pid,
                               member->host);
    }
    return g_string_free(name, false);
}

char *sn_members_missing(const sn_members *members)
{
    GString *text = g_string_new(NULL);
    uint32_t ranges = 0;
    uint32_t nodes = 0;
    for (uint32_t place = 0; place < members->count; place++) {
        const uint32_t from = place;
        while (place < members->count && !members->places[place].member.joined) {
            place++;
        }
        const uint32_t first = sn_place_span(members, from).first;
        const uint32_t end = sn_place_span(members, place).first;
        nodes += end - first;
        if (end > first && ++ranges <= MOST_RANGES) {
            append_range(g_string_append(text, ranges > 1 ? ", " : ""), first, end);
        }
    }
    g_string_append(text, ranges > MOST_RANGES ? " and more" : "");
    return g_string_free(g_string_prepend(text, nodes == 1 ? "node " : "nodes "), false);
}

uint32_t sn_members_hosts(const sn_members *members)
{
    g_autoptr(GHashTable) hosts = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t place = 0; place < members->count; place++) {
        g_hash_table_add(hosts, members->places[place].member.host);
    }
    return g_hash_table_size(hosts);
}
