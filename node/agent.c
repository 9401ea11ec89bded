/* An agent forks a host's nodes, before there is any thread or ZeroMQ context. They share its one random address
 * layout, and so the processor's branch predictions, which makes exchanges faster. The lines that it exchanges with the
 * coordinator, of which the first two are only for an agent that a launcher started:
 *
 *   out: sirnet-key KEY               in: sirnet-admit KEY FIRST_TICKET COUNT
 *   out: sirnet-ended TICKET STATUS   in: sirnet-kill TICKET
 *
 * STATUS is a wait status. srun gives every agent the same input, so each looks for its own key and tickets. Open MPI 5
 * cannot give input to every rank, so under mpirun an agent reads none: its one node calls until its key is admitted.
 */
#include "node/node.h"
#include "wire/heartbeat.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_LINE = 256 };

static sn_status await_admission(sn_node_options *options, const char *key, sn_error *err)
{
    sn_awake_clock clock = {0};
    while (sn_awake_seconds(&clock) < options->wait_s) {
        char line[LONGEST_LINE];
        char named[SN_KEY_TEXT];
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 100) <= 0) {
            continue;
        }
        if (!fgets(line, sizeof line, stdin)) {
            break;
        }
        if (sscanf(line, "sirnet-admit %64s %" SCNu64 " %" SCNu32, named, &options->hello.ticket, &options->forks) ==
                3 &&
            strcmp(named, key) == 0) {
            return SN_OK;
        }
    }
    return sn_fail(err, SN_FAILED,
                   "no word came from the coordinator on standard input; the launcher must pass that on, as 'ssh -n' "
                   "does not");
}

/* The secret half of the key never leaves this host. */
static sn_status introduce(sn_node_options *options, sn_error *err)
{
    char key[SN_KEY_TEXT];
    sn_keys_make(&options->keys);
    sn_key_write(options->keys.public, key);
    dprintf(STDOUT_FILENO, "sirnet-key %s\n", key);
    if (!options->by_rank) {
        return await_admission(options, key, err);
    }
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    if (!rank) {
        return sn_fail(err, SN_FAILED, "OMPI_COMM_WORLD_RANK is not set; --launcher mpirun needs Open MPI's mpirun");
    }
    options->hello.ticket += strtoull(rank, NULL, 10);
    options->forks = 1;
    return SN_OK;
}

/* Returns how many have newly ended, and sets their ids to 0. */
static uint32_t report_ended(pid_t *nodes, uint32_t count, uint64_t first_ticket)
{
    uint32_t reported = 0;
    int status;
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
        for (uint32_t i = 0; i < count; i++) {
            if (nodes[i] == ended) {
                dprintf(STDOUT_FILENO, "sirnet-ended %" PRIu64 " %d\n", first_ticket + i, status);
                nodes[i] = 0;
                reported++;
            }
        }
    }
    return reported;
}

/* Returns once the nodes have all ended, or the input has. That is standard input, or -1 for none. */
static void supervise(pid_t *nodes, uint32_t count, uint64_t first_ticket, int input)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    struct pollfd sources[] = {{input, POLLIN}, {signalfd(-1, &signals, SFD_NONBLOCK), POLLIN}};
    for (uint32_t ended = 0; (ended += report_ended(nodes, count, first_ticket)) < count;) {
        char line[LONGEST_LINE] = "";
        uint64_t ticket;
        poll(sources, SN_COUNT(sources), -1);
        while (read(sources[1].fd, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo)) > 0) {
        }
        if (sources[0].revents && !fgets(line, sizeof line, stdin)) {
            return;
        }
        if (sscanf(line, "sirnet-kill %" SCNu64, &ticket) == 1 && ticket - first_ticket < count &&
            nodes[ticket - first_ticket]) {
            kill(nodes[ticket - first_ticket], SIGKILL);
        }
    }
}

bool sn_node_agent(sn_node_options *options, sn_error *err)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* which ends even a paused agent, when its launcher goes */
    setvbuf(stdin, NULL, _IONBF, 0);  /* poll would miss a line in the buffer */
    if (!options->local && introduce(options, err) != SN_OK) {
        return false;
    }
    const sn_area shared = options->local ? sn_shared_map(SN_SHARED_FILE) : (sn_area){0};
    fflush(stdout);
    const pid_t agent = getpid();
    pid_t *nodes = calloc((size_t)options->forks + 1, sizeof *nodes);
    for (uint32_t i = 0; i < options->forks; i++) {
        if (!nodes || (nodes[i] = fork()) < 0) {
            sn_fail(err, SN_FAILED, "cannot start %u processes: %m; pack the nodes with --processes N", options->forks);
            free(nodes);
            return false;
        }
        if (nodes[i] == 0) {
            free(nodes);
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            dup2(STDERR_FILENO, STDOUT_FILENO); /* what a plug-in prints is not for the coordinator */
            options->hello.wish_case = SIRNET__HELLO__WISH_TICKET;
            options->hello.ticket += i;
            options->hello.shares = shared.size > 0;
            options->broadcasts = sn_broadcast_area(shared);
            options->answers = sn_answer_area(shared, i, options->forks);
            return getppid() == agent;
        }
    }
    supervise(nodes, options->forks, options->hello.ticket, options->by_rank ? -1 : STDIN_FILENO);
    for (uint32_t i = 0; i < options->forks; i++) {
        if (nodes[i] && kill(nodes[i], SIGKILL) == 0) {
            waitpid(nodes[i], NULL, 0);
        }
    }
    free(nodes);
    return false;
}
