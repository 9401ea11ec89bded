/* The secret half of the agent's key never leaves its host. The lines that it exchanges with the coordinator:
 *
 *   out: sirnet-key KEY               in: sirnet-admit KEY FIRST_TICKET COUNT
 *   out: sirnet-ended TICKET STATUS   (a wait status)
 *
 * srun and mpirun give every agent the same input, so each looks for its own key. */
#include "node/node.h"

#include "wire/heartbeat.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void sn_node_die_with(int parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) {
        _exit(SN_FAILED);
    }
}

static bool await_admission(const sn_node_options *options, uint64_t *first_ticket, uint32_t *count)
{
    char key[SN_KEY_TEXT];
    sn_key_write(options->keys.public, key);
    dprintf(STDOUT_FILENO, "sirnet-key %s\n", key);
    alarm((unsigned)options->wait_s + 1);
    char line[256];
    char admitted[SN_KEY_TEXT] = "";
    while (strcmp(admitted, key) != 0 && fgets(line, sizeof line, stdin)) {
        if (sscanf(line, "sirnet-admit %64s %" SCNu64 " %" SCNu32, admitted, first_ticket, count) != 3) {
            admitted[0] = '\0';
        }
    }
    alarm(0);
    return strcmp(admitted, key) == 0;
}

static void notice(int signal_number)
{
    (void)signal_number; /* it only interrupts poll */
}

/* If someone stopped this process, it could never clear up. So the kernel continues it each second. */
static timer_t keep_awake(void)
{
    timer_t timer = 0;
    signal(SIGCONT, notice); /* a timer whose signal is ignored may not repeat */
    if (timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGCONT},
                     &timer) == 0) {
        timer_settime(timer, 0, &(struct itimerspec){{1, 0}, {1, 0}}, NULL);
    }
    return timer;
}

/* Returns once they have all ended, or standard input has: then they die with this process. */
static void watch(const pid_t *children, uint32_t count, uint64_t first_ticket)
{
    signal(SIGCHLD, notice);
    for (uint32_t left = count; left;) {
        int status;
        const pid_t ended = waitpid(-1, &status, WNOHANG);
        char ignored[256];
        if (ended <= 0 && poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 200) > 0 &&
            read(STDIN_FILENO, ignored, sizeof ignored) <= 0) {
            return;
        }
        for (uint32_t i = 0; ended > 0 && i < count; i++) {
            if (children[i] == ended) {
                dprintf(STDOUT_FILENO, "sirnet-ended %" PRIu64 " %d\n", first_ticket + i, status);
                left--;
            }
        }
    }
}

bool sn_node_agent(sn_node_options *options, sn_error *err)
{
    uint64_t first_ticket = 0;
    uint32_t count = 0;
    const timer_t timer = keep_awake();
    sn_keys_make(&options->keys);
    if (!await_admission(options, &first_ticket, &count)) {
        timer_delete(timer);
        sn_fail(err, SN_FAILED, "the launcher's standard input closed before the coordinator admitted this host");
        return false;
    }
    const pid_t agent = getpid();
    pid_t *children = calloc((size_t)count + 1, sizeof *children);
    for (uint32_t i = 0; i < count; i++) {
        const pid_t child = children ? fork() : -1;
        if (child <= 0) {
            free(children);
            if (child < 0) {
                sn_fail(err, SN_FAILED, "cannot start %u processes: %m", count);
                timer_delete(timer);
                return false;
            }
            sn_node_die_with(agent);
            options->hello.wish_case = SIRNET__HELLO__WISH_TICKET;
            options->hello.ticket = first_ticket + i;
            return true;
        }
        children[i] = child;
    }
    watch(children, count, first_ticket);
    _exit(SN_OK); /* with the timer still set, which would hang a leak checker's attempt to stop us at exit */
}
