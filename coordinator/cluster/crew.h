/* The processes that the coordinator starts: nodes on this machine, and launchers of nodes on others. It tells the
 * roster of those that end, and the gate of the keys that launched hosts make. None outlives the coordinator. */
#pragma once

#include "cluster/gate.h"
#include "cluster/launchers.h"
#include "cluster/roster.h"

typedef struct sn_crew sn_crew;

/* It borrows all three; `gate` may be NULL if nothing is to be launched. */
sn_crew *sn_crew_new(const sn_placement *placement, sn_roster *roster, sn_gate *gate);
/* Gives the processes this long to end by themselves, then kills them. */
void sn_crew_free(sn_crew *crew, double patience_s);

/* Starts a node on this machine for a place, and kills any that it had here before. */
sn_status sn_crew_start_local(sn_crew *crew, uint32_t place, const char *endpoint, sn_error *err);
void sn_crew_end_local(sn_crew *crew, uint32_t place);
bool sn_crew_is_local(const sn_crew *crew, uint32_t place);
/* Runs each sn_launch of the array, for all the places in order. */
sn_status sn_crew_launch(sn_crew *crew, const GArray *launches, sn_error *err);
/* Looks in on them all, without waiting. */
void sn_crew_tend(sn_crew *crew);
