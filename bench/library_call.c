/* Times one call of libsirnet, from the scenario's file to its summary, with the results in memory.
 * Usage: library_call check|run|sweep|limit|worst SCENARIO [KEY VALUE]... */
#include <sirnet/sirnet.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static sirnet_results *call(const char *name, const sirnet_scenario *scenario)
{
    if (strcmp(name, "check") == 0) {
        return sirnet_check(scenario);
    }
    if (strcmp(name, "sweep") == 0) {
        return sirnet_sweep(scenario, NULL);
    }
    if (strcmp(name, "limit") == 0) {
        return sirnet_limit(scenario, NULL);
    }
    return strcmp(name, "worst") == 0 ? sirnet_worst(scenario, NULL) : sirnet_run(scenario, NULL);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("Usage: library_call check|run|sweep|limit|worst SCENARIO [KEY VALUE]...\n", stderr);
        return SIRNET_BAD_INPUT;
    }
    const double began = now();
    sirnet_context *context = sirnet_context_new();
    sirnet_scenario *scenario = sirnet_scenario_load(context, argv[2]);
    for (int i = 3; i + 1 < argc; i += 2) {
        sirnet_scenario_set(scenario, argv[i], argv[i + 1]);
    }
    sirnet_results *results = call(argv[1], scenario);
    if (sirnet_results_summary(results)) {
        printf("updates_per_s %g\n", 1 / (now() - began)); /* the line that the harness reads; here, calls */
    } else {
        fprintf(stderr, "%s\n", sirnet_context_error(context));
    }
    const sirnet_status status = sirnet_context_status(context);
    sirnet_results_free(results);
    sirnet_scenario_free(scenario);
    sirnet_context_free(context);
    return status;
}
