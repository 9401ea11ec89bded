#include "cluster/launchers.h"

#include <string.h>

#define NO_PROGRAM "sirnet-node is probably not at that path there: install it, or give --node-program"
#define NO_ROUTE "the host is probably down, or behind a firewall or a jump host"

static const struct {
    const char *words, *cause;
} signs[] = {
    {"Host key verification failed",
     "ssh does not know the key of that host or of a jump host, and cannot ask: log in once by hand"},
    {"Permission denied (",
     "ssh cannot ask for a password: give that host and any jump host a key, as with ssh-copy-id"},
    {"Could not resolve hostname", "check the host's name"},
    {"Connection refused", "no sshd seems to listen there: put any other port in ~/.ssh/config"},
    {"Connection timed out", NO_ROUTE},
    {"No route to host", NO_ROUTE},
    {"Network is unreachable", NO_ROUTE},
    {"step creation", "other steps probably hold the job's CPUs or memory: see 'squeue --steps'"},
    {"Unable to create step", "the job probably lacks what srun asked for: check --processes and --launch-with"},
    {"error while loading shared libraries", "install sirnet's packages on that host"},
    {"orted: ", "Open MPI is probably not on that host's PATH"},
    {"prted: ", "Open MPI is probably not on that host's PATH"},
    {"No such file or directory", NO_PROGRAM},
    {"not found", NO_PROGRAM},
    {"could not access", NO_PROGRAM},
};

const char *sn_cause_in_output(const char *output)
{
    for (size_t i = 0; i < SN_COUNT(signs); i++) {
        if (strstr(output, signs[i].words)) {
            return signs[i].cause;
        }
    }
    return NULL;
}

const char *const sn_cause_of_waiting[] = {
    [SN_SSH] = "the host or a jump host probably does not answer, or the login waits for input: try 'ssh HOST true'",
    [SN_SLURM] = "the step is probably waiting for CPUs or memory: try 'srun --overlap hostname' in this job",
    [SN_MPIRUN] = "it probably cannot log in to a host, or be reached from one: try 'mpirun hostname' on those hosts",
};
