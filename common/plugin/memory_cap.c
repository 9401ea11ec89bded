#include "plugin/program.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static const char *message = "";

void sn_exit_out_of_memory(void)
{
    (void)!write(STDERR_FILENO, message, strlen(message));
    _exit(SN_FAILED);
}

/* Any other crash is a bug, and stays a crash. */
static void take_fatal_signal(int signal_number)
{
    enum { NEARLY_FULL = 16 << 20 };
    if (errno == ENOMEM ||
        mmap(NULL, NEARLY_FULL, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED) {
        sn_exit_out_of_memory();
    }
    raise(signal_number);
}

static bool is_capped(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

void sn_catch_memory_cap(const char *words)
{
    message = words;
    if (!is_capped(RLIMIT_AS) && !is_capped(RLIMIT_DATA)) {
        return;
    }
    static char stack[1 << 16]; /* it may be the stack that could not grow */
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    const struct sigaction action = {.sa_handler = take_fatal_signal, .sa_flags = SA_RESETHAND | SA_ONSTACK};
    const int fatal[] = {SIGABRT, SIGSEGV, SIGBUS, SIGTRAP};
    for (size_t i = 0; i < SN_COUNT(fatal); i++) {
        sigaction(fatal[i], &action, NULL);
    }
}
