/* What the tests of processes run. */
#pragma once

#include "support/background.h"
#include "support/cases.h"

/* It never rests, so any slip in any slot shows in the trace. */
#define SN_RESTLESS SN_FOUR_LINKS "rule: onebit\nlinks: {delay: {uniform: [1, 4]}, loss: 0.2}\nstop: never\n"
#define SN_ENDLESS SN_RESTLESS "slots: 100000000\n"
/* Its trials end between about slots 900 and 3,000, so that the batch narrows several times. */
#define SN_STRAGGLERS                                                                                                  \
    SN_FOUR_LINKS "links: {delay: 1, loss: 0.6, report_loss: 0.9}\nslots: 6000\ntrials: 70\nrecord: {trials: 3}\n"

/* In a fault's action: the id of the coordinator, which is the parent of the node's agent. */
#define SN_COORDINATOR "$(cut -d' ' -f4 /proc/$(cut -d' ' -f4 /proc/$PPID/stat)/stat)"

/* Has sirnet start sirnet-faulty-node (main.c) with these faults. */
static inline void sn_plan_faults(const char *faults)
{
    g_setenv("SIRNET_NODE", SN_BIN_DIR "/sirnet-faulty-node", true);
    g_setenv("FAULTS", faults, true);
}
