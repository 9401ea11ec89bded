#include "plugin/program.h"
#include "record/pipeline.h"
#include "sweeps.h"

TestSuite(pipeline, .timeout = 120);

static void expect_same_files(sn_pipeline *pipeline, sn_request request, const char *folder, const char *table)
{
    sn_error err = {0};
    g_autoptr(sn_scenario) scenario = sn_scenario_load(&sn_program_context, "scenario.yaml", &err);
    g_autoptr(sn_sink) memory = sn_sink_memory();
    g_autoptr(sn_sink) disk = sn_sink_folder(folder);
    sn_sink *sinks[] = {memory, disk};
    for (size_t i = 0; i < SN_COUNT(sinks); i++) {
        request.sink = sinks[i];
        json_decref(pipeline(scenario, &request, &err));
        cr_assert_eq(err.status, SN_OK, "%s", err.message);
    }
    g_auto(GStrv) names = sn_sink_names(memory);
    g_auto(GStrv) on_disk = sn_sink_names(disk);
    cr_assert(g_strv_equal((const char **)names, (const char **)on_disk) &&
              g_strv_contains((const char **)names, table));
    for (char **name = names; *name; name++) {
        g_autoptr(GBytes) held = sn_sink_bytes(memory, *name);
        g_autoptr(GBytes) written = sn_sink_bytes(disk, *name);
        cr_assert(g_bytes_equal(held, written) || strcmp(*name, "summary.json") == 0, "%s/%s", folder, *name);
    }
}

typedef struct stages {
    const atomic_uint_fast64_t *done;
    double total;
    int completed;
} stages;

static void count_stages(void *context, const atomic_uint_fast64_t *done, double total)
{
    stages *seen = context;
    seen->completed += seen->done && (double)*seen->done == seen->total;
    *seen = (stages){done, total, seen->completed};
}

Test(pipeline, a_limit_shows_the_progress_of_its_search_for_patterns_too)
{
    sn_error err = {0};
    g_autoptr(sn_scenario) scenario =
        sn_scenario_load(&sn_program_context, sn_write("scenario.yaml", SN_FOUR_LOSSY_LINKS), &err);
    g_autoptr(sn_sink) sink = sn_sink_memory();
    const char *choices[] = {"find", "rule.beta=1:2:0.5", "max_doublings", "0", "worst", "true", "budget", "1e6", NULL};
    stages seen = {0};
    const sn_request request = {sink, .observer = {&seen, .progress = count_stages}, .choices = choices};
    json_decref(sn_pipeline_limit(scenario, &request, &err));
    cr_assert(err.status == SN_OK && seen.completed == 2 && !seen.done, "%d stages; %s", seen.completed, err.message);
}

Test(pipeline, memory_gets_the_files_that_a_folder_does)
{
    sn_write("scenario.yaml", SN_FOUR_LOSSY_LINKS
             "trials: 12\nslots: 300\nrecord: {trials: 12, every: 1}\nmeasure: {distributions: true}\n");
    expect_same_files(sn_pipeline_run, (sn_request){0}, "run", "distributions.csv");
    expect_same_files(sn_pipeline_sweep, (sn_request){.varied = (const char *[]){"rule=fm,log", NULL}}, "sweep",
                      "pairs.csv");
    const char *choices[] = {"find", "links.report_delay=0:2", "max_doublings", "0", NULL};
    expect_same_files(sn_pipeline_limit, (sn_request){.choices = choices}, "limit", "probes.csv");
}
