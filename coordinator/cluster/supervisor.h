/* The processes that the coordinator starts: nodes on this machine, and launchers of nodes on others. It tells the
 * members of those that end, and the listener of the keys that launched hosts make. None outlives the coordinator. */
#pragma once

#include "cluster/launchers.h"
#include "cluster/listener.h"
#include "cluster/members.h"

typedef struct sn_supervisor sn_supervisor;

/* It borrows all three; `listener` may be NULL if nothing is to be launched. */
sn_supervisor *sn_supervisor_new(const sn_placement *placement, sn_members *members, sn_listener *listener);
/* Gives the processes this long to end by themselves, then kills them. */
void sn_supervisor_free(sn_supervisor *supervisor, double patience_s);

/* Starts a node on this machine for a place, and kills any that it had here before. */
sn_status sn_supervisor_start_local(sn_supervisor *supervisor, uint32_t place, const char *endpoint, sn_error *err);
void sn_supervisor_end_local(sn_supervisor *supervisor, uint32_t place);
bool sn_supervisor_is_local(const sn_supervisor *supervisor, uint32_t place);
/* Runs each sn_launch of the array, for all the places in order. */
sn_status sn_supervisor_launch(sn_supervisor *supervisor, const GArray *launches, sn_error *err);
/* Looks in on them all, without waiting. */
void sn_supervisor_poll(sn_supervisor *supervisor);
