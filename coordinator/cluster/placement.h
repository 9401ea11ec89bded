/* Where the nodes run. It is never part of the scenario, and never changes a result. */
#pragma once

#include "run/job.h"

/* Beyond this many nodes, the default is to pack them. */
enum { SN_PROCESS_PER_NODE_UP_TO = 256 };

#define SN_NO_GUESTS "a guest needs a record of its own, so only 'sirnet run' can have one"

typedef enum sn_launcher { SN_NO_LAUNCHER, SN_SSH, SN_SLURM, SN_MPIRUN } sn_launcher;

typedef struct sn_placement {
    bool in_process;
    uint32_t threads;   /* 0: one for each core */
    uint32_t processes; /* 0: by default */
    bool no_lookahead;
    const char *node_program;

    sn_launcher launcher;
    const char *hosts, *launch_with;
    const char *listen, *key, *advertise;
    double join_timeout_s, silence_s; /* 0: by default */
    uint32_t guests;                  /* if not 0, wait for only so many by hand */
    bool fill, restart;
    bool no_guests; /* the command sets this: they are turned away */

    const char *process_option; /* one that was given and has no meaning in process, or NULL */
    bool quiet;                 /* the command sets this: no word of joins, refusals and restarts */
} sn_placement;

/* Tells the user, on standard error, of something that does not end the run. */
__attribute__((format(printf, 2, 3))) void sn_notice(const sn_placement *placement, const char *format, ...);
/* How many have been printed, so that a display that redraws itself does not erase one. */
unsigned sn_notice_count(void);
