/* Points and probes that are run together must leave the files that they leave one by one. */
#include "plugin/program.h"
#include "record/pipeline.h"
#include "run/together.h"
#include "study/score.h"
#include "support/in_memory.h"
#include "support/random_scenario.h"
#include "sweeps.h"

TestSuite(groups, .timeout = 300);

static sn_status run_alone(G_GNUC_UNUSED void *context, sn_job *job, sn_error *err)
{
    return sn_run_in_process(job, 1, err);
}

static void close_nothing(G_GNUC_UNUSED void *context, G_GNUC_UNUSED json_t *summary, G_GNUC_UNUSED sn_error *err)
{
}

/* Enough links with random delay that a group of three gains, and that a search guesses. */
static const char *many_links(void)
{
    enum { LINKS = 14 };
    g_autoptr(GString) gains = g_string_new(NULL);
    for (int i = 0; i < LINKS * LINKS; i++) {
        g_string_append_printf(gains, "%s%g%s", i % LINKS ? "" : "[", i % (LINKS + 1) ? 0.01 * (1 + i % 3) : 1,
                               (i + 1) % LINKS ? "," : "],");
    }
    const char *text =
        sn_textf("model: power-control\nrule: fm\nslots: 60\nlinks: {delay: {uniform: [0, 2]}, loss: 0.1}\n"
                 "network: {gains: [%s], noise_mw: 0.1, target_sir: 2}\n",
                 gains->str);
    g_autoptr(sn_experiment) experiment = sn_test_experiment(text);
    cr_assert_eq(sn_grouping_of(experiment).sharing, SN_SHARES_MOST);
    return text;
}

static bool searches(const sn_request *request)
{
    return request->choices && strcmp(request->choices[0], "find") == 0;
}

static sn_sink *swept(const char *text, sn_request request, sn_error *err)
{
    sn_write("scenario.yaml", text);
    g_autoptr(sn_scenario) scenario = sn_scenario_load(&sn_program_context, "scenario.yaml", err);
    request.sink = sn_sink_memory();
    json_decref((searches(&request) ? sn_pipeline_limit : sn_pipeline_sweep)(scenario, &request, err));
    return request.sink;
}

/* An executor is given one point at a time. */
static void expect_same_files(const char *text, sn_request request)
{
    sn_error err = {0};
    g_autoptr(sn_sink) together = swept(text, request, &err);
    request.executor = &(sn_executor){.run = run_alone, .close = close_nothing};
    g_autoptr(sn_sink) alone = swept(text, request, &err);
    cr_assert_eq(err.status, SN_OK, "%s\n%s", err.message, text);
    g_auto(GStrv) names = sn_sink_names(alone);
    cr_assert(g_strv_contains((const char **)names, searches(&request) ? "probes.csv" : "trials.csv"));
    for (char **name = names; *name; name++) {
        g_autoptr(GBytes) expected = sn_sink_bytes(alone, *name);
        g_autoptr(GBytes) got = sn_sink_bytes(together, *name);
        cr_assert(got && (g_bytes_equal(expected, got) || strcmp(*name, "summary.json") == 0), "%s of %s\n%s", *name,
                  searches(&request) ? request.choices[1] : request.varied[0], text);
    }
}

/* The rule's last plain parameter that can be made smaller, or else the length of the run. */
static const char *axis_for(const sn_experiment *experiment, int values)
{
    const char *key = NULL;
    double usual = 0;
    for (size_t i = 0; !experiment->rule->is_formula && i < sn_rule_parameter_count(experiment->rule); i++) {
        const sn_parameter *parameter = &experiment->rule->parameters[i];
        const double value = experiment->plan.rule->parameters[i];
        if (parameter->unit == SN_PLAIN && value > 0 && parameter->low == 0) {
            key = parameter->key;
            usual = value;
        }
    }
    g_autoptr(GString) list = g_string_new(NULL);
    for (int i = 0; i < values; i++) {
        g_string_append_printf(list, ",%g", key ? usual * (1 - 0.02 * i) : experiment->plan.slots - (double)i);
    }
    return sn_textf("%s%s=%s", key ? "rule." : "slots", key ? key : "", list->str + 1);
}

static void check_scenarios(const char *(*scenario_of)(uint32_t), uint32_t end, uint32_t least_grouped)
{
    const int sizes[] = {8, 9, 11, 17};
    uint32_t grouped = 0;
    for (uint32_t seed = 0; seed < end; seed++) {
        g_autoptr(GString) text = g_string_new(scenario_of(seed));
        g_string_replace(text, "record: {trials: 3}", "record: {trials: 2, every: 25}", 1);
        g_autoptr(sn_experiment) experiment = sn_test_experiment(text->str);
        const sn_grouping grouping = sn_grouping_of(experiment);
        if (grouping.most && experiment->trials < 30 && experiment->plan.nodes * experiment->trials < 300) {
            const int values = grouping.least == 2 && seed % 3 ? 3 : sizes[seed / 8 % SN_COUNT(sizes)];
            const char *varied[] = {axis_for(experiment, values), NULL};
            expect_same_files(text->str, (sn_request){.varied = varied, .threads = 1 + (seed % 7 == 0)});
            grouped++;
        }
    }
    cr_assert_geq(grouped, least_grouped);
}

Test(groups, random_scenarios_of_every_model)
{
    check_scenarios(sn_random_scenario, 160, 30);
}

Test(groups, random_scenarios_of_the_sum_rate)
{
    check_scenarios(sn_random_rate_scenario, 20, 5);
}

/* Heavy loss keeps values long after the history has moved on, and the points end at very different slots. */
Test(groups, targets_and_steps_under_heavy_loss_with_any_number_of_trials)
{
    const char *varied[] = {"network.target_sir=0.5,1,2,3,9", "rule.beta=0.1:0.7:0.1", NULL};
    const int trials[] = {1, 3, 33};
    for (size_t i = 0; i < SN_COUNT(trials); i++) {
        expect_same_files(sn_textf("model: power-control\nrule: fm\nslots: 400\ntrials: %d\nrecord: {every: 40}\n"
                                   "network: {gains: [[1, 0.1, 0.2], [0.1, 1, 0], [0.05, 0.1, 1]], noise_w: 0.1}\n"
                                   "links: {delay: {uniform: [0, 3]}, loss: 0.8}\n",
                                   trials[i]),
                          (sn_request){.varied = varied, .threads = 1 + i % 2});
    }
}

Test(groups, a_sparse_network_with_one_lane)
{
    expect_same_files("model: linear\nnetwork: {pagerank: {random: {nodes: 67, degree: 3}}}\nslots: 60\ntrials: 2\n"
                      "links: {delay: 2, loss: 0.5}\nrecord: {every: 30}\n",
                      (sn_request){.varied = (const char *[]){"rule.step=0.1:1:0.1", NULL}, .threads = 1});
}

Test(groups, p0_by_alpha_on_moving_fading_cells)
{
    const char *varied[] = {"rule.p0_dbm=-100,-90,-80", "rule.alpha=0.6,0.8,1", NULL};
    const char *links[] = {"{report_delay: 1}", "{delay: {uniform: [0, 2]}, loss: 0.3}"};
    for (size_t i = 0; i < SN_COUNT(links); i++) {
        expect_same_files(sn_textf("model: power-control\nrule: {name: 3gpp, mode: accumulate}\nslots: 60\ntrials: 9\n"
                                   "network: {layout: {rings: 1, users_per_cell: 2}, propagation: uma, "
                                   "fading: rayleigh, speed_kmh: 900}\nlinks: %s\nrecord: {every: 20}\n"
                                   "measure: {baseline_drops: 1}\n",
                                   links[i]),
                          (sn_request){.varied = varied, .threads = 1});
    }
}

Test(groups, a_few_points_of_a_network_with_many_random_delays)
{
    const char *axes[] = {"rule.beta=0.3,1,2.5", "rule.beta=0.3:2.7:0.4"};
    for (size_t i = 0; i < SN_COUNT(axes); i++) {
        expect_same_files(sn_textf("%strials: %d\nrecord: {every: 20}\n", many_links(), i ? 1 : 9),
                          (sn_request){.varied = (const char *[]){axes[i], NULL}, .threads = 1});
    }
}

Test(groups, points_that_lie_apart_and_stop_at_different_precisions)
{
    const char *varied[] = {"rule.beta=0.1:1.2:0.1", "links.loss=0.1,0.4", NULL};
    const char *choices[] = {"precision", "settled_slot=0.6", "max_trials", "200", NULL};
    expect_same_files(SN_FOUR_LOSSY_LINKS "slots: 150\nrecord: {every: 50}\n",
                      (sn_request){.varied = varied, .choices = choices, .threads = 2});
}

/* Two shards are groups of 10. The cut folder holds some points of a group, as a kill while writing would leave it. */
Test(groups, shards_and_resuming_give_the_whole)
{
    const char *grid = "--vary rule.beta=0.05:1:0.05 --set trials=9 --set slots=80 --set record.every=20 --threads 1";
    const sn_ran whole = sn_must("sweep", SN_FOUR_LOSSY_LINKS, grid);
    const sn_ran ran =
        sn_shell("for i in 0 1; do sirnet sweep scenario.yaml %s --shard $i/2 --out s$i || exit; done && "
                 "rm s1/summary.json && truncate -s $(($(stat -c %%s s1/trials.csv) / 6)) s1/trials.csv && "
                 "sirnet sweep --resume s1 --threads 1 && sirnet merge s0 s1 --out merged",
                 grid);
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    sn_assert_holds(ran.out, "Resuming with 1 of 10 points done");
    sn_assert_same_folders(whole.folder, "merged");
}

static void expect_same_search(const char *text, const char *find, const char *tolerance)
{
    const char *choices[] = {"find", find, "tolerance", tolerance, "max_doublings", "3", NULL};
    for (uint32_t threads = 1; threads <= 3; threads += 2) {
        expect_same_files(text, (sn_request){.choices = choices, .threads = threads});
    }
}

Test(groups, a_search_reports_only_the_probes_that_it_needed)
{
    expect_same_search(sn_textf("%strials: 3\n", many_links()), "rule.beta=0.1:3", "0.002");
    expect_same_search(many_links(), "rule.beta=0.01:1", "0.01"); /* it succeeds above, and slow failures move */
    expect_same_search(many_links(), "rule.beta=2.5:3", "0.01");  /* nowhere, after the fine scan */
    expect_same_search(many_links(), "network.target_sir=1:9:1", "0.01");
    expect_same_search(many_links(), "links.loss=0:0.99", "0.05"); /* no group, as the fates differ */
}

Test(groups, probes_of_few_links_with_and_without_chance)
{
    expect_same_search(SN_FOUR_LOSSY_LINKS "slots: 60\ntrials: 9\n", "rule.beta=0.1:2", "0.01");
    expect_same_search(SN_FOUR_LINKS "slots: 60\n", "rule.beta=0.1:2", "0.002");
}

/* Without delay it starts at rest, so only the disturbed start of a probe shows that it is unstable. */
Test(groups, probes_that_are_run_again_from_a_disturbed_start)
{
    const char *text = "model: power-control\nrule: fm\nslots: 60\nstart: {power_w: 1}\n"
                       "network: {gains: [[1, 0.25], [0.25, 1]], noise_w: 0.25, target_sir: 2}\n";
    expect_same_search(text, "rule.beta=0.1:2", "0.01");
    expect_same_search(sn_textf("%slinks: {delay: {uniform: [0, 2]}}\n", text), "rule.beta=0.1:2", "0.01");
}

static const json_t *search_into(const char *folder, sn_request request)
{
    sn_error err = {0};
    g_autoptr(sn_scenario) scenario = sn_scenario_load(&sn_program_context, "scenario.yaml", &err);
    g_autoptr(sn_sink) sink = request.sink = sn_sink_folder(folder);
    request.varied = (const char *[]){"seed=1,2", NULL};
    request.choices = (const char *[]){"find", "rule.beta=0.1:3", "max_doublings", "2", NULL};
    json_decref(sn_pipeline_limit(scenario, &request, &err));
    cr_assert_eq(err.status, SN_OK, "%s", err.message);
    return sn_json_from(sn_textf("cat %s/summary.json", folder));
}

static sn_status run_nothing(G_GNUC_UNUSED void *context, G_GNUC_UNUSED sn_job *job, sn_error *err)
{
    return sn_fail(err, SN_FAILED, "no shard had this probe");
}

/* The cut journal holds some probes of the first group. */
Test(groups, shards_and_resuming_give_the_whole_search)
{
    sn_write("scenario.yaml", many_links());
    const json_t *whole =
        search_into("whole", (sn_request){.executor = &(sn_executor){.run = run_alone, .close = close_nothing}});
    search_into("s0", (sn_request){.shard = {.index = 0, .count = 2}, .threads = 3});
    sn_request second = {.shard = {.index = 1, .count = 2}, .threads = 1, .resume = true};
    search_into("s1", second);
    const double scored = g_ascii_strtod(sn_shell("cat s?/journal/scores.bin | wc -c").out, NULL) / sizeof(sn_score);
    cr_assert_gt(scored, sn_number_at(whole, "trials.count"), "no probe was guessed in vain");
    cr_assert_eq(sn_shell("rm s1/summary.json && truncate -s %zu s1/journal/scores.bin", 3 * sizeof(sn_score)).status,
                 0);
    cr_assert_eq(sn_number_at(search_into("s1", second), "run.resumed_probes"), 3);

    const char *shards[] = {"s0", "s1", NULL};
    search_into("merged", (sn_request){.shard_folders = shards});
    sn_assert_same_folders("whole", "merged");
    search_into("found", (sn_request){.shard_folders = shards, .executor = &(sn_executor){.run = run_nothing}});
    sn_assert_same_folders("whole", "found");
}
