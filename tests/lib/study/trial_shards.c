#include "sweeps.h"

#include <sirnet/sirnet.h>

TestSuite(trial_shards, .timeout = 300);

#define ELEVEN_TRIALS SN_FOUR_LOSSY_LINKS "trials: 11\nslots: 60\n"

static void run_shards(const char *command, int count, const char *options)
{
    cr_assert_eq(sn_shell("rm -rf shards merged").status, 0);
    for (int index = 0; index < count; index++) {
        const sn_ran ran = sn_shell("sirnet %s scenario.yaml %s --threads 1 --shard %d/%d --out shards/%d", command,
                                    options, index, count, index);
        cr_assert_eq(ran.status, 0, "%s", ran.err);
    }
}

static void assert_merges_to_whole(const char *command, const char *scenario, int shards, const char *options)
{
    const sn_ran whole = sn_must(command, scenario, sn_textf("%s --threads 1", options));
    run_shards(command, shards, options);
    const sn_ran ran = sn_shell("sirnet merge shards/* --out merged");
    cr_assert_eq(ran.status, 0, "%s\n%s", ran.err, scenario);
    sn_assert_same_folders(whole.folder, "merged");
    g_autoptr(json_t) expected = json_deep_copy(whole.summary);
    g_autoptr(json_t) merged = json_deep_copy(sn_json_from("cat merged/summary.json"));
    sn_assert_near(sn_number_at(merged, "run.shards"), shards, 0);
    json_object_del(expected, "run");
    json_object_del(merged, "run");
    cr_assert(json_equal(expected, merged), "the summaries differ for %s", scenario);
}

Test(trial_shards, a_run_merges_to_the_unsharded_bytes_with_a_trace_that_spans_shards)
{
    assert_merges_to_whole("run", ELEVEN_TRIALS "record: {trials: 6}", 3, "");
    cr_assert_eq(sn_csv_read("shards/1", "trials.csv")->rows, 4);
    sn_assert_near(sn_csv_number(sn_csv_read("shards/1", "trials.csv"), 0, "trial"), 4, 0);
    assert_merges_to_whole("run", ELEVEN_TRIALS "record: {trials: 11, format: npy}", 2, "");
}

Test(trial_shards, shards_beyond_the_trials_are_empty)
{
    assert_merges_to_whole("run", ELEVEN_TRIALS, 3, "--set trials=2");
    assert_merges_to_whole("sweep", ELEVEN_TRIALS, 4, "--vary trials=1,3");
}

Test(trial_shards, a_sweep_with_more_shards_than_points_splits_them)
{
    assert_merges_to_whole("sweep", ELEVEN_TRIALS "record: {trials: 7}", 5, "--vary rule=fm,log");
    for (int index = 0; index < 5; index++) { /* point 0 has three shards, and point 1 has two */
        cr_assert_eq(sn_csv_read(sn_textf("shards/%d", index), "trials.csv")->rows, ((size_t[]){4, 6, 4, 5, 3})[index]);
    }
}

Test(trial_shards, the_tables_of_other_models_merge_too)
{
    const char *examples[] = {"tour", "cells", "knapsack"};
    for (size_t i = 0; i < SN_COUNT(examples); i++) {
        assert_merges_to_whole("run", sn_shell("sirnet example %s", examples[i]).out, 2,
                               "--set trials=3 --set slots=12");
    }
}

Test(trial_shards, damaged_and_unfinished_shards_are_refused)
{
    sn_write("scenario.yaml", ELEVEN_TRIALS);
    run_shards("run", 2, "");
    const char *cases[][2] = {
        {"truncate -s -1 bad/journal/results.bin", "results.bin is missing, cut short or damaged"},
        {"printf x | dd of=bad/journal/results.bin bs=1 seek=100 conv=notrunc", "damaged"},
        {"truncate -s -1 bad/trace.csv", "trace.csv is missing"},
        {"rm bad/summary.json", "unfinished"},
        {"sed -i 's/loss: 0.3/loss: 0.4/' bad/scenario.yaml", "has changed"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_ran ran = sn_shell("rm -rf bad; cp -r shards/0 bad; %s; sirnet merge bad shards/1 -o merged", cases[i][0]);
        ran.folder = "merged";
        sn_assert_refused(ran, cases[i][1]);
    }
}

Test(trial_shards, the_library_shards_and_merges_into_memory)
{
    sn_scratch();
    sirnet_context *context = sirnet_context_new();
    sirnet_scenario *scenario = sirnet_scenario_parse(context, ELEVEN_TRIALS, NULL);
    const char *folders[] = {"a", "b", NULL};
    cr_assert_null(sirnet_run(scenario, &(sirnet_options){sizeof(sirnet_options), .shards = 2}));
    sn_assert_holds(sirnet_context_error(context), "folder");
    for (uint32_t i = 0; i < 2; i++) {
        const sirnet_options options = {sizeof options, .folder = folders[i], .shard = 1 - i, .shards = 2};
        sirnet_results_free(sirnet_run(scenario, &options));
    }
    sirnet_results *merged = sirnet_merge(context, folders, NULL);
    sirnet_results *whole = sirnet_run(scenario, NULL);
    cr_assert_not_null(merged, "%s", sirnet_context_error(context));
    cr_assert_str_eq(sirnet_results_fingerprint(merged), sirnet_results_fingerprint(whole));
    cr_assert_arr_eq(sirnet_results_array(merged, "final", NULL), sirnet_results_array(whole, "final", NULL),
                     44 * sizeof(double));
    sirnet_results_free(merged);
    sirnet_results_free(whole);
    sirnet_scenario_free(scenario);
    sirnet_context_free(context);
}
