/* The library on many threads, in a host whose address space is capped. */
#include "lib/api/library.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(api_memory_caps, .timeout = 120);

typedef sirnet_results *work(const sirnet_scenario *scenario, const sirnet_options *options);
enum { FINISHED, REFUSED, FAILED_OTHERWISE };

/* In a process of its own. Returns how that ended, as `waitpid` tells it. */
static int try_with_spare(work *call, const char *text, int megabytes)
{
    const double used = g_ascii_strtod(sn_read("/proc/self", "statm"), NULL) * (double)sysconf(_SC_PAGESIZE);
    const pid_t child = fork();
    if (child == 0) {
        sirnet_context *context = sirnet_context_new();
        setrlimit(RLIMIT_AS, &(struct rlimit){(rlim_t)used + ((rlim_t)megabytes << 20), RLIM_INFINITY});
        const sirnet_options options = {.size = sizeof options, .threads = 8};
        if (call(sirnet_scenario_parse(context, text, NULL), &options)) {
            _exit(FINISHED);
        }
        _exit(strstr(sirnet_context_error(context), "memory") ? REFUSED : FAILED_OTHERWISE);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

/* The caps lie around the multiples of a thread's stack (8 MB) and arena (64 MB). */
static void scan_caps(work *call, const char *text)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    cr_skip_test("a sanitizer's allocator takes its address space in advance, and aborts at the limit");
#endif
    const int spare_mb[] = {0, 1, 9, 18, 26, 34, 50, 68, 90, 140, 170, 210, 290, 450};
    bool has_finished = false;
    for (size_t i = 0; i < SN_COUNT(spare_mb); i++) {
        const int status = try_with_spare(call, text, spare_mb[i]);
        cr_assert(WIFEXITED(status), "with %d MB to spare: %s", spare_mb[i], strsignal(WTERMSIG(status)));
        cr_assert_neq(WEXITSTATUS(status), FAILED_OTHERWISE, "with %d MB to spare", spare_mb[i]);
        cr_assert(!has_finished || WEXITSTATUS(status) == FINISHED, "%d MB is refused, but less did", spare_mb[i]);
        has_finished = WEXITSTATUS(status) == FINISHED;
    }
    cr_assert(has_finished);
}

Test(api_memory_caps, the_stacks_and_arenas_of_threads_count)
{
    scan_caps(sirnet_sweep, SN_LOSSY_PAIR "sweep: {rule.beta: [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1]}");
    scan_caps(sirnet_limit, SN_LOSSY_PAIR "sweep: {find: 'rule.beta=0.5:2', tolerance: 0.2, seed: [1, 2, 3, 4]}");
}

Test(api_memory_caps, each_thread_has_room_for_its_exact_answers)
{
    scan_caps(sirnet_run, "{model: power-control, network: {layout: {pairs: 400, side_m: 2000}}, trials: 8, slots: 1}");
}

Test(api_memory_caps, later_points_may_be_larger_than_the_first)
{
    scan_caps(sirnet_sweep, "{model: power-control, network: {layout: {pairs: 4, side_m: 2000}}, trials: 1, slots: 1,"
                            " sweep: {network.layout.pairs: [4, 400, 401, 402]}}");
}

static sirnet_results *check(const sirnet_scenario *scenario, G_GNUC_UNUSED const sirnet_options *options)
{
    return sirnet_check(scenario);
}

Test(api_memory_caps, reading_a_long_scenario_counts)
{
    enum { EVENTS = 30000 };
    g_autoptr(GString) text = g_string_new(
        "{model: power-control, slots: 40000, network: {gains: [[1]], noise_w: 1, target_sir: 2, events: [");
    for (int i = 0; i < EVENTS; i++) {
        g_string_append_printf(text, "{slot: %d, %s: 0}, ", i + 1, i % 2 ? "join" : "leave");
    }
    scan_caps(check, g_string_append(text, "]}}")->str);
}
