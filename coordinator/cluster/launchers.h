/* How many processes a placement asks for, and the commands that start them on other hosts. Runs nothing. */
#pragma once

#include "cluster/placement.h"

typedef struct sn_host {
    char *name;     /* perhaps with user@ */
    uint32_t slots; /* 0: not given */
} sn_host;

/* An array of sn_host, in which a repeated name is merged. Returns NULL and fills err on failure. */
GArray *sn_hosts_parse(const char *text, const char *path, sn_error *err);

/* One command, which starts agents (node/agent.c) for the next `places` places. */
typedef struct sn_launch {
    char *name; /* as in "ssh to lab2" */
    char **words;
    bool through_shell; /* what follows the words must be one quoted line */
    uint32_t places, places_per_agent;
    int hostfile; /* open while mpirun may read it; else 0 */
} sn_launch;

/* Chooses the number of processes, and returns an array of sn_launch: empty without a launcher, NULL on failure. */
GArray *sn_launches_new(const sn_placement *placement, uint32_t nodes, uint32_t *processes, sn_error *err);
/* The whole argv that has the launcher run `agent`. The caller frees it. */
char **sn_launch_command(const sn_launch *launch, char *const *agent);

/* causes.c: the likely cause when a launcher's nodes do not join, in words that follow a semicolon. The first goes by
 * what it printed, and may be NULL. The second is for one that still runs, and has not started every sirnet-node. */
const char *sn_cause_in_output(const char *output);
extern const char *const sn_cause_of_waiting[]; /* by sn_launcher */
