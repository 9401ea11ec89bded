#include "cluster/roster.h"

#include "plugin/plugin.h"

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

sn_roster *sn_roster_new(uint32_t nodes, uint32_t places)
{
    const sn_roster roster = {nodes, places, g_new0(sn_place, places),
                              .by_route = g_hash_table_new(hash_route, same_route)};
    return g_memdup2(&roster, sizeof roster);
}

void sn_roster_free(sn_roster *roster)
{
    for (uint32_t place = 0; place < roster->count; place++) {
        g_free(roster->places[place].loss);
    }
    g_hash_table_unref(roster->by_route);
    g_free(roster->places);
    g_free(roster);
}

static void seat(sn_roster *roster, sn_place *place, const sn_member *member)
{
    if (place->member.joined) {
        g_hash_table_remove(roster->by_route, &place->member.route);
        roster->joined--;
    }
    place->member = *member;
    if (member->joined) {
        g_hash_table_insert(roster->by_route, &place->member.route, place);
        roster->joined++;
    }
}

void sn_roster_await(sn_roster *roster, uint32_t place, uint64_t sequence)
{
    roster->awaited += (sequence != 0) - (roster->places[place].awaited != 0);
    roster->places[place].awaited = sequence;
}

void sn_roster_lose(sn_roster *roster, uint32_t place, const char *format, ...)
{
    if (!roster->places[place].loss) {
        va_list arguments;
        va_start(arguments, format);
        roster->places[place].loss = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        roster->lost++;
    }
}

void sn_roster_vacate(sn_roster *roster, uint32_t index)
{
    sn_place *place = &roster->places[index];
    seat(roster, place, &(sn_member){0});
    sn_roster_await(roster, index, 0);
    roster->lost -= place->loss != NULL;
    g_clear_pointer(&place->loss, g_free);
    place->ticket = 0;
}

uint64_t sn_roster_reserve(sn_roster *roster, uint32_t first, uint32_t count)
{
    const uint64_t base = ++roster->tickets * roster->count;
    for (uint32_t index = first; index < first + count; index++) {
        sn_roster_vacate(roster, index);
        roster->places[index].ticket = base + index;
    }
    return base + first;
}

int64_t sn_roster_ticket_place(const sn_roster *roster, uint64_t ticket)
{
    return ticket && roster->places[ticket % roster->count].ticket == ticket ? (int64_t)(ticket % roster->count) : -1;
}

__attribute__((format(printf, 2, 3))) static sn_place *refuse(sn_hearing *hearing, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(hearing->reason, sizeof hearing->reason, format, arguments);
    va_end(arguments);
    hearing->verdict = SN_REFUSE;
    return NULL;
}

static sn_place *free_place(const sn_roster *roster)
{
    for (sn_place *place = roster->places; place < roster->places + roster->count; place++) {
        if (!place->member.joined && !place->ticket) {
            return place;
        }
    }
    return NULL;
}

static sn_place *place_of_node(sn_roster *roster, uint32_t node, sn_hearing *hearing)
{
    if (node >= roster->nodes) {
        return refuse(hearing, "there is no node %u; they run from 0 to %u", node, roster->nodes - 1);
    }
    sn_place *place = &roster->places[sn_block_of(roster->nodes, roster->count, node)];
    sn_place *spare = free_place(roster);
    if (place->ticket || (place->member.joined && (place->member.placed || !spare || roster->running_free))) {
        g_autofree char *holder = sn_roster_name(roster, (uint32_t)(place - roster->places), roster->nodes);
        return refuse(hearing, "node %u is taken already, by %s", node, holder);
    }
    if (place->member.joined) { /* by one that would take any, and has been given no work yet */
        const sn_member moved = place->member;
        seat(roster, place, &(sn_member){0});
        seat(roster, spare, &moved);
    }
    return place;
}

static sn_place *choose_place(sn_roster *roster, const sn_hello *hello, sn_hearing *hearing)
{
    if (hello->protocol != SN_PROTOCOL) {
        return refuse(hearing, "the node speaks protocol version %u, and the coordinator %d; install the same release",
                      hello->protocol, SN_PROTOCOL);
    }
    if (!hello->guest && hello->numerics != SN_NUMERICS) {
        return refuse(hearing, "the node has numerics version %u, and the coordinator %d; install the same release",
                      hello->numerics, SN_NUMERICS);
    }
    const sn_plugin *lacking = hello->guest ? NULL : sn_plugin_lacking(hello->plugins, hello->n_plugins);
    if (lacking) {
        return refuse(
            hearing,
            "the node lacks the coordinator's plug-in %s, whose SHA-256 is %s; give it that file with --plugin",
            lacking->rule.name, lacking->sha256);
    }
    for (uint32_t place = 0; roster->running_free && place < roster->count; place++) {
        const sn_place *held = &roster->places[place];
        if (held->member.joined && held->member.closed_s >= 0 && !held->ticket) {
            sn_roster_vacate(roster, place);
        }
    }
    if (hello->wish_case == SIRNET__HELLO__WISH_NODE) {
        return place_of_node(roster, hello->node, hearing);
    }
    if (hello->wish_case == SIRNET__HELLO__WISH_TICKET) {
        const int64_t kept = sn_roster_ticket_place(roster, hello->ticket);
        return kept >= 0 && !roster->places[kept].member.joined ? &roster->places[kept]
                                                                : refuse(hearing, "its place has gone to another");
    }
    sn_place *place = free_place(roster);
    return place ? place : refuse(hearing, "all %u places are taken", roster->count);
}

static void hear_newcomer(sn_roster *roster, const sn_route *route, sn_hearing *hearing)
{
    const sn_message *message = hearing->received.message;
    if (message->body_case == SN_BODY(STOP)) {
        return;
    }
    if (message->body_case != SN_BODY(HELLO) || message->hello->again) {
        refuse(hearing, "the process is not part of this run, or no longer");
        return;
    }
    const sn_hello *hello = message->hello;
    sn_place *place = choose_place(roster, hello, hearing);
    if (place) {
        sn_member member = {
            true,          hello->wish_case != SIRNET__HELLO__WISH__NOT_SET, hello->guest, *route, .pid = hello->pid,
            .closed_s = -1};
        sn_wire_printable(member.host, sizeof member.host, hello->host);
        sn_wire_printable(member.label, sizeof member.label, hello->label);
        seat(roster, place, &member);
        hearing->verdict = SN_JOINED;
        hearing->place = (uint32_t)(place - roster->places);
    }
}

static sn_verdict hear_member(sn_roster *roster, uint32_t place, const sn_message *message)
{
    switch (message->body_case) {
    case SN_BODY(BEAT):
        return SN_IGNORE;
    case SN_BODY(HELLO):
        return SN_RETURNED;
    case SN_BODY(STOP):
        return SN_GAVE_UP;
    case SN_BODY(ANSWER):
        if (!message->sequence || message->sequence != roster->places[place].awaited) {
            return SN_IGNORE;
        }
        sn_roster_await(roster, place, 0);
        return SN_ANSWERED;
    default:
        return SN_SPOKE;
    }
}

void sn_roster_hear(sn_roster *roster, const sn_route *route, const void *bytes, size_t length, sn_hearing *hearing)
{
    sn_place *place = g_hash_table_lookup(roster->by_route, route);
    hearing->verdict = SN_IGNORE;
    hearing->place = place ? (uint32_t)(place - roster->places) : 0;
    hearing->received = place || length <= LONGEST_HELLO ? sn_wire_unpack(bytes, length) : (sn_received){0};
    if (!place && length > LONGEST_HELLO) {
        refuse(hearing, "an oversized message of %zu bytes came before any greeting", length);
    } else if (!hearing->received.message) {
        refuse(hearing, "the message is malformed");
        if (place) {
            sn_roster_lose(roster, hearing->place, "sent a malformed message");
        }
    } else if (!place) {
        hear_newcomer(roster, route, hearing);
    } else {
        place->member.quiet_s = 0;
        hearing->verdict = hear_member(roster, hearing->place, hearing->received.message);
    }
}

static void append_range(GString *text, uint32_t first, uint32_t end)
{
    g_string_append_printf(text, end - first == 1 ? "%u" : "%u-%u", first, end - 1);
}

char *sn_roster_name(const sn_roster *roster, uint32_t place, uint32_t nodes)
{
    const uint32_t blocks = SN_MIN(nodes, roster->count);
    const uint32_t first = sn_block_first(nodes, blocks, place);
    const uint32_t end = sn_block_first(nodes, blocks, place + 1);
    GString *name = g_string_new(place >= blocks ? "an idle process" : end - first == 1 ? "node " : "nodes ");
    if (place < blocks) {
        append_range(name, first, end);
    }
    const sn_member *member = &roster->places[place].member;
    if (member->joined) {
        g_string_append_printf(name, " (%s%sprocess %u on %s)", member->label, *member->label ? ", " : "", member->pid,
                               member->host);
    }
    return g_string_free(name, false);
}

char *sn_roster_missing(const sn_roster *roster)
{
    GString *text = g_string_new(NULL);
    uint32_t ranges = 0;
    uint32_t nodes = 0;
    for (uint32_t place = 0; place < roster->count; place++) {
        const uint32_t from = place;
        while (place < roster->count && !roster->places[place].member.joined) {
            place++;
        }
        const uint32_t first = sn_block_first(roster->nodes, roster->count, from);
        const uint32_t end = sn_block_first(roster->nodes, roster->count, place);
        nodes += end - first;
        if (end > first && ++ranges <= MOST_RANGES) {
            append_range(g_string_append(text, ranges > 1 ? ", " : ""), first, end);
        }
    }
    g_string_append(text, ranges > MOST_RANGES ? " and more" : "");
    return g_string_free(g_string_prepend(text, nodes == 1 ? "node " : "nodes "), false);
}

uint32_t sn_roster_hosts(const sn_roster *roster)
{
    g_autoptr(GHashTable) hosts = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t place = 0; place < roster->count; place++) {
        g_hash_table_add(hosts, roster->places[place].member.host);
    }
    return g_hash_table_size(hosts);
}
