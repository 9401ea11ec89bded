/* The coordinator's one socket, with a process in each of its places. */
#pragma once

#include "cluster/members.h"
#include "cluster/placement.h"

typedef struct sn_hub sn_hub;

/* Starts or awaits the processes for a network of this size, and returns when all have joined. It borrows the
 * placement. Returns NULL and fills err on failure. */
sn_hub *sn_hub_open(const sn_placement *placement, uint32_t nodes, sn_error *err);
/* Tells the nodes that the run has ended, well if `failure` is NULL, and ends every process that it started. */
void sn_hub_close(sn_hub *hub, const char *failure);

sn_members *sn_hub_members(const sn_hub *hub);
const sn_placement *sn_hub_placement(const sn_hub *hub);

/* Sends one request to `count` places from `first`, in one shared buffer. It takes over the payload, which may be NULL.
 * Whatever they were asked before no longer counts. */
void sn_hub_ask(sn_hub *hub, uint32_t first, uint32_t count, sn_message *request, void *payload, size_t payload_bytes);
/* The same for a message that wants no answer, and is not sent again if a connection breaks. */
void sn_hub_send(sn_hub *hub, uint32_t first, uint32_t count, const sn_message *message, void *payload,
                 size_t payload_bytes);

/* Takes a member's message, and returns false if it is not what was due: that process is then lost. */
typedef bool sn_take(void *context, uint32_t place, const sn_received *received);

/* Hands each answer to `take` (which may be NULL), until none is awaited. Fails on an interrupt, when a node gives up
 * and when a process is lost: an exit, a closed connection or silence. */
sn_status sn_hub_gather(sn_hub *hub, sn_take *take, void *context, sn_error *err);
/* For a free run. Waits up to `wait_ms` for one message, and hands it on if it is a member's: an answer or not. A lost
 * process is no failure: its place is opened to any that comes, or filled from here if the placement says restart.
 * Fails on an interrupt, or if no process is left and none can come. */
sn_status sn_hub_poll(sn_hub *hub, int wait_ms, sn_take *take, void *context, sn_error *err);

/* After a failure, whose cause is in `err`: if processes were lost and the placement allows it, replaces them on this
 * machine and clears `err`. Every node must then be given its plan again. */
sn_status sn_hub_recover(sn_hub *hub, sn_error *err);
