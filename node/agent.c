/* An agent forks a host's nodes, before there is any thread or ZeroMQ context. They share its one random address
 * layout, and so the processor's branch predictions, which makes exchanges faster. The lines that it exchanges with the
 * coordinator, of which the first two are only for an agent that a launcher started:
 *
 *   out: sirnet-key KEY               in: sirnet-admit KEY FIRST_TICKET COUNT
 *   out: sirnet-ended TICKET STATUS   in: sirnet-kill TICKET
 *
 * STATUS is a wait status. srun and mpirun give every agent the same input, so each looks for its own key and tickets.
 */
#include "node/node.h"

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

/* The secret half of the key never leaves this host. */
static bool await_admission(sn_node_options *options)
{
    char key[SN_KEY_TEXT];
    sn_keys_make(&options->keys);
    sn_key_write(options->keys.public, key);
    dprintf(STDOUT_FILENO, "sirnet-key %s\n", key);
    alarm((unsigned)options->wait_s + 1);
    char line[LONGEST_LINE];
    char named[SN_KEY_TEXT];
    bool admitted = false;
    while (!admitted && fgets(line, sizeof line, stdin)) {
        admitted = sscanf(line, "sirnet-admit %64s %" SCNu64 " %" SCNu32, named, &options->hello.ticket,
                          &options->forks) == 3 &&
                   strcmp(named, key) == 0;
    }
    alarm(0);
    return admitted;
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

/* Returns once the nodes have all ended, or standard input has. */
static void supervise(pid_t *nodes, uint32_t count, uint64_t first_ticket)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    struct pollfd sources[] = {{STDIN_FILENO, POLLIN}, {signalfd(-1, &signals, SFD_NONBLOCK), POLLIN}};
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
    if (!options->local && !await_admission(options)) {
        sn_fail(err, SN_FAILED, "the launcher's standard input closed before the coordinator admitted this host");
        return false;
    }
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
            return getppid() == agent;
        }
    }
    supervise(nodes, options->forks, options->hello.ticket);
    for (uint32_t i = 0; i < options->forks; i++) {
        if (nodes[i] && kill(nodes[i], SIGKILL) == 0) {
            waitpid(nodes[i], NULL, 0);
        }
    }
    free(nodes);
    return false;
}
