#include "support/background.h"

#include <glib/gstdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define WAIT_UNTIL(condition, ...)                                                                                     \
    for (const gint64 deadline = g_get_monotonic_time() + 60 * G_TIME_SPAN_SECOND; !(condition); g_usleep(2000)) {     \
        if (g_get_monotonic_time() > deadline) {                                                                       \
            cr_assert_fail(__VA_ARGS__);                                                                               \
        }                                                                                                              \
    }

static void die_with_test(G_GNUC_UNUSED void *unused)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

sn_background sn_start(const char *format, ...)
{
    static int started;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    sn_background command = {.log = sn_write(sn_textf("log%d", started++), "")};
    char *argv[] = {"/bin/sh", "-c", (char *)sn_textf("exec %s >>%s 2>&1", line, command.log), NULL};
    cr_assert(g_spawn_async(NULL, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, die_with_test, NULL, &command.pid, NULL));
    return command;
}

sn_ran sn_finish(sn_background command)
{
    int status = 0;
    WAIT_UNTIL(waitpid(command.pid, &status, WNOHANG), "it has not ended:\n%s", sn_read(".", command.log));
    const char *log = sn_read(".", command.log);
    return (sn_ran){WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), log, log};
}

static bool file_holds(const char *path, const char *words)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && strstr(text, words);
}

const char *sn_await_words(sn_background command, const char *words)
{
    WAIT_UNTIL(file_holds(command.log, words), "no '%s' in:\n%s", words, sn_read(".", command.log));
    return strstr(sn_read(".", command.log), words) + strlen(words);
}

void sn_await_size(const char *path, size_t bytes)
{
    GStatBuf found;
    WAIT_UNTIL(g_stat(path, &found) == 0 && (size_t)found.st_size >= bytes, "%s has not %zu bytes", path, bytes);
}

const int *sn_children(int pid)
{
    static int pids[64];
    size_t count = 0;
    char *rest = (char *)sn_read("/proc", sn_textf("%d/task/%d/children", pid, pid));
    while (count + 1 < SN_COUNT(pids) && (pids[count] = (int)strtol(rest, &rest, 10))) {
        count++;
    }
    pids[count] = 0;
    return pids;
}

void sn_await_gone(const int *pids)
{
    for (; *pids; pids++) {
        const char *path = sn_textf("/proc/%d/status", *pids);
        WAIT_UNTIL(!file_holds(path, "State:") || file_holds(path, "(zombie)"), "process %d lives on", *pids);
    }
}

const json_t *sn_summary_in(const char *folder)
{
    static GSList *kept;
    kept = g_slist_prepend(kept, json_loads(sn_read(folder, "summary.json"), 0, NULL));
    return kept->data;
}

void sn_expect_same_run(const char *folder, const char *other)
{
    const sn_ran compared = sn_shell("for file in trace.csv trials.csv curves.csv final.npy; do "
                                     "cmp %s/$file %s/$file || exit; done",
                                     folder, other);
    cr_assert_eq(compared.status, 0, "%s%s", compared.out, compared.err);
    const char *keys[] = {"fingerprint", "complete", "final", "trials", "trace", "measures"};
    const json_t *ours = sn_summary_in(folder);
    const json_t *theirs = sn_summary_in(other);
    for (size_t i = 0; i < SN_COUNT(keys); i++) {
        cr_assert(json_equal(sn_at(ours, keys[i]), sn_at(theirs, keys[i])), "the summaries differ in %s", keys[i]);
    }
}
