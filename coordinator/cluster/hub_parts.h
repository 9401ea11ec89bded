/* What hub.c (the exchange) and join.c (its beginning and end) share. */
#pragma once

#include "cluster/hub.h"
#include "cluster/supervisor.h"
#include "wire/heartbeat.h"

/* A socket in a folder that only we can enter. It goes once its nodes are in, so that no crash leaves it behind. */
typedef struct sn_ipc_endpoint {
    char *folder, *endpoint;
} sn_ipc_endpoint;

struct sn_hub {
    const sn_placement *placement;
    zsock_t *socket;
    void *raw; /* the same, as libzmq knows it */
    int wait_ms;
    sn_members *members;
    sn_listener *listener; /* NULL if all nodes are local */
    sn_supervisor *supervisor;
    sn_ipc_endpoint ipc; /* for those restarted during a free run */
    sn_heartbeat heartbeat;
    zmq_msg_t *requests; /* [place]: the last, to send again if a connection breaks */
    uint64_t sequence;
    uint32_t nodes, restarts, last_joined;
    double checked, beaten; /* times */
    bool gave_up;           /* a node did, so another in its place would too */
};

enum { SN_CHECK_MS = 100 };

/* All of these need the heartbeat's lock. Sends a copy; returns false if the peer's connection is closed. */
bool sn_hub_send(sn_hub *hub, const sn_route *route, zmq_msg_t *frame);
/* Waits for one message and acts on it. Returns false if none came. */
bool sn_hub_receive(sn_hub *hub, int wait_ms, sn_take *take, bool answers_only, void *context, sn_error *err);
/* Looks for the dead, if that is due. */
void sn_hub_check_liveness(sn_hub *hub);
/* Keeps the outside world answered: the heartbeat's beat. */
void sn_hub_beat(void *hub);
/* Fails on an interrupt, or with the first loss. */
sn_status sn_hub_check(const sn_hub *hub, sn_error *err);
