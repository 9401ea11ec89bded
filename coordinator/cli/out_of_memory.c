#include "cli/out_of_memory.h"

#include "base/basics.h"
#include "base/error.h"

#include <errno.h>
#include <glib.h>
#include <jansson.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static _Noreturn void out_of_memory(void)
{
    static const char words[] =
        "sirnet: out of memory; raise the limit (ulimit -v, or the job's), or use fewer --threads "
        "or a smaller network. If a folder was begun, --resume goes on with it\n";
    (void)!write(STDERR_FILENO, words, sizeof words - 1);
    _exit(SN_FAILED);
}

/* Jansson would leave the value out, and go on. */
static void *allocate_for_json(size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory) {
        out_of_memory();
    }
    return memory;
}

static void take_fatal_message(const char *domain, GLogLevelFlags level, const char *message, void *unused)
{
    if (strstr(message, "failed to allocate")) {
        out_of_memory();
    }
    g_log_default_handler(domain, level, message, unused);
}

/* Any other crash is a bug, and stays a crash. */
static void take_fatal_signal(int signal_number)
{
    enum { NEARLY_FULL = 16 << 20 };
    if (errno == ENOMEM ||
        mmap(NULL, NEARLY_FULL, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED) {
        out_of_memory();
    }
    raise(signal_number);
}

static bool is_capped(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

void sn_catch_out_of_memory(void)
{
    json_set_alloc_funcs(allocate_for_json, free);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, take_fatal_message, NULL);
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
