#include "cluster/slurm.h"

#include <glib-unix.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { MOST_COMPONENTS = 128 }; /* Slurm's own limit */

static uint32_t number_in(const char *variable)
{
    guint64 number = 0;
    const char *text = g_getenv(variable);
    return text && g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX, &number, NULL) ? (uint32_t)number : 0;
}

uint32_t sn_slurm_components(void)
{
    return MIN(number_in("SLURM_HET_SIZE"), MOST_COMPONENTS);
}

/* Adds up a list such as "8(x3),4". */
static uint32_t total_in(const char *variable)
{
    g_auto(GStrv) items = g_strsplit(g_getenv(variable) ? g_getenv(variable) : "", ",", -1);
    uint32_t total = 0;
    for (char **item = items; *item; item++) {
        uint32_t each = 0;
        uint32_t times = 1;
        sscanf(*item, "%u(x%u)", &each, &times);
        total += each * times;
    }
    return total;
}

uint32_t sn_slurm_tasks(uint32_t component)
{
    if (sn_slurm_components()) {
        g_autofree char *variable = g_strdup_printf("SLURM_TASKS_PER_NODE_HET_GROUP_%u", component);
        return total_in(variable);
    }
    const uint32_t tasks = number_in("SLURM_NTASKS");
    if (tasks == 1 && g_getenv("SLURM_STEP_ID")) { /* that counts only the shell of 'srun -n1 --pty' */
        return MAX(total_in("SLURM_JOB_CPUS_PER_NODE") / MAX(number_in("SLURM_CPUS_PER_TASK"), 1), 1);
    }
    return tasks;
}

char **sn_slurm_environment(void)
{
    /* These describe the step that we run in, and srun would take them as its options. */
    static const char *const of_our_step[] = {"SLURM_CPU_BIND", "SLURM_CPU_BIND_LIST", "SLURM_CPU_BIND_TYPE",
                                              "SLURM_CPU_BIND_VERBOSE", "SLURM_DISTRIBUTION"};
    char **environment = g_get_environ();
    for (size_t i = 0; g_getenv("SLURM_STEP_ID") && i < G_N_ELEMENTS(of_our_step); i++) {
        environment = g_environ_unsetenv(environment, of_our_step[i]);
    }
    /* Unlike --overlap, this also reaches the srun that mpirun starts, and an old srun ignores it. */
    return g_environ_setenv(environment, "SLURM_OVERLAP", "1", false);
}

static void end_with_parent(void *unused)
{
    (void)unused;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void sn_slurm_ask(sn_slurm_query *query)
{
    const char *job = g_getenv("SLURM_JOB_ID");
    const char *argv[] = {"squeue", "--noheader", "--format=%T", "--jobs", job, NULL};
    if (job && !query->pid) {
        g_spawn_async_with_pipes(NULL, (char **)argv, NULL,
                                 G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL,
                                 end_with_parent, NULL, &query->pid, NULL, &query->output, NULL, NULL);
    }
}

bool sn_slurm_said_suspended(sn_slurm_query *query)
{
    if (!query->pid || waitpid(query->pid, NULL, WNOHANG) == 0) {
        return false;
    }
    char states[4096] = "";
    g_unix_set_fd_nonblocking(query->output, true, NULL);
    const bool answered = read(query->output, states, sizeof states - 1) > 0;
    close(query->output);
    query->pid = 0;
    return answered && (strstr(states, "SUSPENDED") || strstr(states, "STOPPED"));
}

void sn_slurm_query_clear(sn_slurm_query *query)
{
    if (query->pid) {
        kill(query->pid, SIGKILL);
        waitpid(query->pid, NULL, 0);
        close(query->output);
        query->pid = 0;
    }
}
