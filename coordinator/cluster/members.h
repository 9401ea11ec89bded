/* Who holds each place, and what each message from a peer means. Knows no socket or clock.
 * A place is one process's part of the network. */
#pragma once

#include "wire/pieces.h"
#include "wire/shared.h"

#include <glib.h>

/* What the hub's socket calls a peer. */
typedef struct sn_route {
    uint8_t length, bytes[255];
} sn_route;

typedef struct sn_member {
    bool joined;
    bool pinned; /* it asked for this place, and so cannot be moved to another */
    bool guest;
    bool shares; /* it has the shared memory */
    sn_route route;
    char host[SN_LONGEST_LABEL + 1], label[SN_LONGEST_LABEL + 1];
    uint32_t pid;
    double quiet_s;  /* since it last spoke */
    double closed_s; /* since its connection was found closed; negative while it is open */
} sn_member;

typedef struct sn_place {
    sn_member member;
    uint64_t ticket;   /* a number that only the process started for it knows; 0 if any may take it */
    uint64_t awaited;  /* the request that it has yet to answer, or 0 */
    char *loss;        /* why its process is lost, as in "exited with status 1"; NULL if it is not */
    zmq_msg_t request; /* the last, to send again if a connection breaks */
    sn_assembly assembly;
} sn_place;

typedef struct sn_members {
    uint32_t nodes; /* of the job under way */
    uint32_t count;
    sn_place *places;
    uint32_t joined, awaited, lost, restarts;
    uint64_t tickets;
    size_t most_bytes;         /* of a message that comes in pieces */
    bool running_free;         /* no member may be moved, and one whose connection has closed gives way to a newcomer */
    const char *why_no_guests; /* NULL if they may join */
    sn_area shared;            /* empty unless all nodes are local */
    GHashTable *by_route;
} sn_members;

/* The first node of a block, when `nodes` are shared among `blocks`; block `blocks` starts past the end. */
static inline uint32_t sn_block_first(uint32_t nodes, uint32_t blocks, uint32_t block)
{
    return (uint32_t)((uint64_t)block * nodes / blocks);
}

static inline uint32_t sn_block_of(uint32_t nodes, uint32_t blocks, uint32_t node)
{
    return (uint32_t)((((uint64_t)node + 1) * blocks - 1) / nodes);
}

typedef struct sn_span {
    uint32_t first, count;
} sn_span;

/* A place's nodes. If there are more places than nodes, the last have none. */
static inline sn_span sn_place_span(const sn_members *members, uint32_t place)
{
    const uint32_t blocks = SN_MIN(members->nodes, members->count);
    const uint32_t first = sn_block_first(members->nodes, blocks, SN_MIN(place, blocks));
    return (sn_span){first, sn_block_first(members->nodes, blocks, SN_MIN(place + 1, blocks)) - first};
}

sn_members *sn_members_new(uint32_t nodes, uint32_t places);
void sn_members_free(sn_members *members);

typedef enum sn_incoming_kind {
    SN_IGNORE,   /* a beat, a piece, a repeat, or the answer to a request since superseded */
    SN_JOINED,   /* welcome it */
    SN_RETURNED, /* welcome it again, and repeat its request */
    SN_ANSWERED,
    SN_UNASKED, /* a member's message that is outside the exchange of requests and answers */
    SN_GAVE_UP, /* a member's Stop */
    SN_REFUSE,  /* send it the reason; if it was a member, it is lost */
} sn_incoming_kind;

typedef struct sn_incoming {
    sn_incoming_kind kind;
    uint32_t place;
    sn_received received;
    char *departed; /* the names of any members that gave way, or NULL */
    char *reason;
} sn_incoming;

void sn_incoming_clear(sn_incoming *incoming);
/* The caller clears `incoming`. */
void sn_members_receive(sn_members *members, const sn_route *route, const void *bytes, size_t length,
                        sn_incoming *incoming);

void sn_members_await(sn_members *members, uint32_t place, uint64_t sequence);
/* Marks a place's process as lost, unless it is already. */
__attribute__((format(printf, 3, 4))) void sn_members_lose(sn_members *members, uint32_t place, const char *format,
                                                           ...);
/* Empties a place, for any process to take. */
void sn_members_vacate(sn_members *members, uint32_t place);
/* Empties these places, and keeps them for processes that we start. Returns the first one's ticket; the rest follow. */
uint64_t sn_members_reserve(sn_members *members, uint32_t first, uint32_t count);
/* The place that is kept for a ticket, or -1. */
int64_t sn_members_ticket_place(const sn_members *members, uint64_t ticket);

/* As in "node 7 (bench3, process 512 on lab2)". The caller frees these. */
char *sn_members_name(const sn_members *members, uint32_t place);
/* The nodes whose processes have not joined, as in "nodes 0, 4-7". */
char *sn_members_missing(const sn_members *members);
uint32_t sn_members_hosts(const sn_members *members);
