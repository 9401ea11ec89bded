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

/* Runs jobs in process, and cancels the work once so many trials have ended, or frames of a first trial have passed. */
typedef struct canceller {
    sn_context context;
    uint32_t at_trial, at_frame;
    uint32_t trials, frames;
    const sn_job *job;
} canceller;

static sn_status count_trial(void *context, const sn_result *result, sn_error *err)
{
    canceller *own = context;
    if (++own->trials == own->at_trial) {
        own->context.cancelled = true;
    }
    return own->job->deliver(own->job->context, result, err);
}

static void count_frame(void *context, G_GNUC_UNUSED const sn_frame *frame, G_GNUC_UNUSED uint32_t lane)
{
    canceller *own = context;
    if (++own->frames == own->at_frame) {
        own->context.cancelled = true;
    }
}

static sn_status run_and_count(void *context, sn_job *job, sn_error *err)
{
    canceller *own = context;
    own->job = job;
    sn_job counted = *job;
    counted.watch = count_frame;
    counted.watcher = own;
    if (!own->at_frame) { /* saving needs the job's own context */
        counted = (sn_job){job->experiment, job->first,           job->count,     .deliver = count_trial,
                           .context = own,  .watch = count_frame, .watcher = own, .resumed = job->resumed};
    }
    return sn_run_in_process(&counted, 1, err);
}

/* Returns run.resumed_trials. */
static double search_into(const char *folder, canceller *own, sn_status expected)
{
    sn_error err = {0};
    g_autoptr(sn_scenario) scenario = sn_scenario_load(&own->context, "scenario.yaml", &err);
    g_autoptr(sn_sink) sink = sn_sink_folder(folder);
    const sn_executor executor = {own, .run = run_and_count};
    const sn_request request = {sink,
                                &executor,
                                .resume = true,
                                .checkpoint_s = 1e-9,
                                .varied = (const char *[]){"seed=1,2", NULL},
                                .choices = (const char *[]){"find", "rule.beta=0.5:1:0.5", "max_doublings", "0", NULL}};
    g_autoptr(json_t) summary = sn_pipeline_limit(scenario, &request, &err);
    cr_assert_eq(err.status, expected, "%s", err.message);
    return sn_json_get(json_object_get(summary, "run"), "resumed_trials");
}

Test(pipeline, an_interrupted_probe_goes_on_from_its_checkpoint)
{
    sn_write("scenario.yaml", SN_FOUR_LOSSY_LINKS "trials: 200\nslots: 40\n");
    canceller whole = {0};
    search_into("whole", &whole, SN_OK);
    cr_assert(whole.trials == 4 * 200 && whole.frames == 4 * 41, "%u, %u", whole.trials, whole.frames);

    canceller before = {.at_trial = 3 * 200 + 1}; /* in the second probe of the second point */
    canceller after = {0};
    search_into("trials", &before, SN_INTERRUPTED);
    cr_assert_lt(before.trials, whole.trials);
    cr_assert_eq(search_into("trials", &after, SN_OK), before.trials - 3 * 200);
    cr_assert_eq(before.trials + after.trials, whole.trials);
    sn_assert_same_folders("whole", "trials");

    canceller first_slots = {.at_frame = 3 * 41 + 36}; /* the last checkpoint is then of slot 32 */
    canceller last_slots = {0};
    search_into("slots", &first_slots, SN_INTERRUPTED);
    search_into("slots", &last_slots, SN_OK);
    cr_assert_eq(last_slots.frames, 41 - 32);
    sn_assert_same_folders("whole", "slots");
}
