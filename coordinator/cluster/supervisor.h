/* The processes that the coordinator starts. Each runs agents (node/agent.c), which fork the nodes: directly on this
 * machine, or through a launcher on others. Nodes that end are marked lost. None outlives the coordinator. */
#pragma once

#include "cluster/launchers.h"
#include "cluster/listener.h"
#include "cluster/members.h"

typedef struct sn_supervisor sn_supervisor;

/* It borrows all three; `listener` may be NULL if nothing is to be launched. */
sn_supervisor *sn_supervisor_new(const sn_placement *placement, sn_members *members, sn_listener *listener);
/* Gives the local nodes this long to end by themselves, then ends every process. */
void sn_supervisor_free(sn_supervisor *supervisor, double patience_s);

/* Starts nodes on this machine for `count` places from `first`. */
sn_status sn_supervisor_start_local(sn_supervisor *supervisor, uint32_t first, uint32_t count, const char *endpoint,
                                    sn_error *err);
/* Runs each sn_launch of the array, for all the places in order. */
sn_status sn_supervisor_launch(sn_supervisor *supervisor, const GArray *launches, sn_error *err);
bool sn_supervisor_is_local(const sn_supervisor *supervisor, uint32_t place);
/* Has the place's node killed, if one was started for it. */
void sn_supervisor_kill(const sn_supervisor *supervisor, uint32_t place);
/* What the first launcher with absent nodes has said, and the likely cause. NULL if there is none; the caller frees it.
 */
char *sn_supervisor_why_absent(const sn_supervisor *supervisor);
/* Acts on what the agents have said, and on those that have ended. It does not wait. */
void sn_supervisor_poll(sn_supervisor *supervisor);
