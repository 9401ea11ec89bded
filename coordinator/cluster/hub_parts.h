/* What hub.c (the exchange), join.c (joining, replacing and stopping) and suspension.c share. */
#pragma once

#include "cluster/hub.h"
#include "cluster/slurm.h"
#include "cluster/supervisor.h"
#include "wire/heartbeat.h"

struct sn_hub {
    const sn_placement *placement;
    zsock_t *socket;
    void *raw; /* the same, as libzmq knows it */
    int wait_ms;
    sn_members *members;
    sn_listener *listener; /* NULL if all nodes are local */
    sn_supervisor *supervisor;
    char *local_folder, *local_endpoint; /* private; removed once all have joined, so that a crash leaves nothing */
    sn_heartbeat heartbeat;
    uint64_t sequence, long_messages;
    sn_awake_clock clock;
    double checked_s, asked_s; /* by that clock: when liveness was last checked, and Slurm last asked */
    sn_slurm_query query;
    double beat_s; /* when the last went out */
    bool gave_up;  /* a node reported an error, which its replacement would meet too */
};

enum { SN_CHECK_MS = 100 };

/* While this is on, Ctrl-Z takes effect only in sn_hub_suspend_if_asked. */
void sn_defer_suspension(bool deferred);

/* All of these need the heartbeat's lock. */

/* An empty reason means that all went well. */
void sn_hub_send_stop(sn_hub *hub, const sn_route *route, const char *reason);
void sn_hub_send_welcome(sn_hub *hub, uint32_t place, double silence_s);
/* Waits for one message and acts on it. Returns false if none came. */
bool sn_hub_receive(sn_hub *hub, int wait_ms, sn_take *take, bool answers_only, void *context);
/* Marks the processes that have ended or fallen silent as lost, at most once in SN_CHECK_MS. */
void sn_hub_check_liveness(sn_hub *hub);
/* Answers handshakes, and sends the remote members a Beat if one is due. */
void sn_hub_beat(void *hub);
/* After Ctrl-Z, tells the members to wait, and stops this process. Returns once it is continued. */
void sn_hub_suspend_if_asked(sn_hub *hub);
/* If a member has long been quiet, asks Slurm whether the job is suspended, and if so forgives the silence. */
void sn_hub_excuse_suspension(sn_hub *hub);
/* Fails on an interrupt, or with the first loss. */
sn_status sn_hub_check(const sn_hub *hub, sn_error *err);
