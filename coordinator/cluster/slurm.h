/* What Slurm says of the job that the coordinator runs in. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* How many components the job has if it is heterogeneous, or else 0. */
uint32_t sn_slurm_components(void);
/* The tasks that the job has room for, or those of one of its components; 0 if that is not known. */
uint32_t sn_slurm_tasks(uint32_t component);
/* The environment for a launcher, in which a step may share its CPUs with the one that we run in, as under
 * 'srun --pty'. The caller frees it. */
char **sn_slurm_environment(void);

/* A question to squeue. Starts zeroed. */
typedef struct sn_slurm_query {
    GPid pid; /* 0 if none is under way */
    int output;
} sn_slurm_query;

/* Asks whether the job is suspended. It does nothing outside a job, or while a question is under way. */
void sn_slurm_ask(sn_slurm_query *query);
/* Returns true once if the answer was yes. It does not wait. */
bool sn_slurm_said_suspended(sn_slurm_query *query);
void sn_slurm_query_clear(sn_slurm_query *query);
