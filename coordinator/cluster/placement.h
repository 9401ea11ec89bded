/* Where the nodes run. It is never part of the scenario, and never changes a result. */
#pragma once

#include "run/job.h"

#include <argp.h>

/* Beyond this many nodes, the default is to pack them. */
enum { SN_PROCESS_PER_NODE_UP_TO = 256 };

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

    const char *process_option; /* one that was given and has no meaning in process, or NULL */
    bool quiet;                 /* the command sets this: no word of joins, refusals and restarts */
} sn_placement;

/* Fills the sn_placement that is its input. */
extern const struct argp sn_placement_argp;

/* Tells the user, on standard error, of something that does not end the run. */
__attribute__((format(printf, 2, 3))) void sn_notice(const sn_placement *placement, const char *format, ...);

/* Runs any number of jobs, one after another. */
typedef struct sn_runner sn_runner;

/* Starts whatever the placement needs for a network of this size; jobs may be larger or smaller. With no placement
 * given, a `study` runs in process. Returns NULL and fills err on failure. Local nodes die with the calling thread. */
sn_runner *sn_runner_open(const sn_placement *placement, uint32_t nodes, bool study, sn_error *err);
sn_status sn_runner_run(sn_runner *runner, const sn_job *job, sn_error *err);
/* Adds "processes" and "hosts" to the summary's "run", and says in one line where the nodes are. */
void sn_runner_describe(const sn_runner *runner, json_t *run, GString *text);
/* Adds "restarts": how many lost processes have been replaced. */
void sn_runner_account(const sn_runner *runner, json_t *run);
/* Ends every process that it started. Takes NULL. */
void sn_runner_close(sn_runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_runner, sn_runner_close)
