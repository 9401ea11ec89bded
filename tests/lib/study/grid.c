#include "sweeps.h"

TestSuite(sweep_grid, .timeout = 300);

static void expect_column(const sn_csv *table, const char *column, const char *wanted)
{
    g_autoptr(GString) got = g_string_new(NULL);
    for (size_t row = 0; row < table->rows; row++) {
        g_string_append_printf(got, "%s%s", row ? "|" : "", sn_csv_text(table, row, column));
    }
    cr_assert_str_eq(got->str, wanted);
}

static const char *fingerprint_of_run(const char *scenario, const char *options)
{
    return sn_text_at(sn_run(scenario, sn_textf("--in-process %s", options)).summary, "fingerprint");
}

Test(sweep_grid, four_links_settle_in_the_slots_that_theory_gives_with_the_rate_beside_them)
{
    const sn_csv *table = sn_swept(SN_FOUR_LINKS, "--vary links.delay=0,1:8:x2");
    expect_column(table, "links.delay", "0|1|2|4|8");
    expect_column(table, "settled_slot_mean", "14|27|40|66|118");
    for (size_t row = 0; row < table->rows; row++) {
        sn_assert_near(sn_csv_number(table, row, "exact_rate_per_slot"),
                       pow(0.834630, 1 / (sn_csv_number(table, row, "links.delay") + 1)), 1e-6);
    }
}

Test(sweep_grid, ranges_give_clean_decimals_and_the_last_key_varies_fastest)
{
    const sn_csv *table = sn_swept(SN_FOUR_LINKS, "--vary seed=2:1 --vary start.power_dbm=-0.3:0.15:0.1");
    expect_column(table, "seed", "2|2|2|2|2|1|1|1|1|1");
    expect_column(table, "start.power_dbm", "-0.3|-0.2|-0.1|0|0.1|-0.3|-0.2|-0.1|0|0.1");
}

Test(sweep_grid, each_point_is_the_run_of_its_settings_on_any_number_of_threads)
{
    const char *grid = "--vary rule=fm,log --vary trials=1,7,600 --vary links.loss=0.1,0.5";
    const sn_ran one = sn_must("sweep", SN_FOUR_LOSSY_LINKS, sn_textf("%s --threads 1", grid));
    sn_assert_same_folders(one.folder, sn_must("sweep", SN_FOUR_LOSSY_LINKS, sn_textf("%s --threads 5", grid)).folder);
    const sn_ran run = sn_run(SN_FOUR_LOSSY_LINKS, "--in-process --set rule=log --set trials=7 --set links.loss=0.5");
    cr_assert_str_eq(sn_csv_text(sn_csv_read(one.folder, "sweep.csv"), 9, "fingerprint"),
                     sn_text_at(run.summary, "fingerprint"));
    const sn_ran same = sn_shell("for t in curves trace; do tail -n +2 %s/$t.csv > run.txt; "
                                 "sed -n 's/^9,//p' %s/$t.csv | cmp - run.txt || exit 1; done",
                                 run.folder, one.folder);
    cr_assert_eq(same.status, 0, "%s", same.out);
    const sn_ran shapes = sn_shell("/usr/bin/python3 -c \"import numpy as n; a = n.load('%s/final.npy'); "
                                   "print(a.shape, (a[1225:1232] == n.load('%s/final.npy')).all())\"",
                                   one.folder, run.folder);
    cr_assert_str_eq(shapes.out, "(2432, 4) True\n", "%s%s", shapes.out, shapes.err);
}

Test(sweep_grid, points_whose_rows_outgrow_the_buffer_still_come_out_in_order)
{
    const char *grid = "--vary seed=1:3 --set slots=12000 --set stop=never --set record.every=1";
    sn_assert_same_folders(sn_must("sweep", SN_FOUR_LOSSY_LINKS, sn_textf("%s --threads 1", grid)).folder,
                           sn_must("sweep", SN_FOUR_LOSSY_LINKS, sn_textf("%s --threads 3", grid)).folder);
}

Test(sweep_grid, a_rule_name_keeps_only_its_own_parameters_and_what_all_rules_share)
{
    const char *scenario = SN_FOUR_LINKS "rule: {name: sigmoid, alpha: 0.2, decay: {slots: 500}}\n";
    const sn_ran ran = sn_must("sweep", scenario, "--vary rule=fm,sigmoid");
    const sn_csv *table = sn_csv_read(ran.folder, "sweep.csv");
    cr_assert_str_eq(sn_csv_text(table, 0, "fingerprint"),
                     fingerprint_of_run(scenario, "--set 'rule={name: fm, decay: {slots: 500}}'"));
    cr_assert_str_eq(sn_csv_text(table, 1, "fingerprint"), fingerprint_of_run(scenario, ""));
    sn_assert_holds(ran.out, "start from their defaults");
}

Test(sweep_grid, a_parameter_outlives_the_rule_whatever_the_order_of_the_keys)
{
    const sn_csv *table = sn_swept(SN_FOUR_LINKS, "--vary rule.beta=0.5 --vary rule.name=fm,log");
    expect_column(table, "settled_slot_mean", "29|30");
}

Test(sweep_grid, a_block_gives_labels_settings_and_names_of_its_own)
{
    const char *scenario = SN_FOUR_LINKS "sweep:\n"
                                         "  rule: [{label: Half, name: log, beta: 0.5}]\n"
                                         "  kind:\n"
                                         "    - {label: Stale, set: {links.delay: $late, rule.beta: 1}}\n"
                                         "    - {label: Loop, set: {links.report_delay: $late}}\n"
                                         "  late: [0, 5]\n"
                                         "  criterion: settled\n";
    const sn_ran ran = sn_must("sweep", scenario, "--vary late=1,2");
    const sn_csv *table = sn_csv_read(ran.folder, "sweep.csv");
    expect_column(table, "rule", "Half|Half|Half|Half");
    expect_column(table, "kind", "Stale|Stale|Loop|Loop");
    expect_column(table, "success_share", "1|1|1|0");
    expect_column(table, "settled_slot_mean", "27|40|32|");
    cr_assert_str_eq(sn_text_at(ran.summary, "sweep.keys.2"), "late");
    cr_assert_str_eq(sn_text_at(ran.summary, "sweep.criterion"), "settled");
    sn_assert_near(sn_number_at(sn_run(scenario, "--in-process --point 1 --set late=4").summary, "settled_slot"), 66,
                   0);
}

Test(sweep_grid, the_saved_scenario_runs_again_with_its_files_and_without_frozen_defaults)
{
    sn_write("two.csv", "1,0.1\n0.2,1\n");
    sn_write("three links.csv", "1,0.1,0.1\n0.2,1,0.1\n0.1,0.1,1\n");
    const char *scenario = "{model: power-control, network: {noise_mw: 0.1, target_sir: 2}, trials: 3}";
    const sn_ran ran = sn_must("sweep", scenario,
                               "--vary 'network.gains=two.csv,three links.csv' --vary rule=fm,onebit "
                               "--vary 'links.delay=0,{uniform: [0, 2]}' --criterion 'rms_error_db<0.5'");
    const sn_ran again = sn_shell("rm *.csv && sirnet sweep %s/scenario.yaml --out again", ran.folder);
    cr_assert_eq(again.status, 0, "%s", again.err);
    cr_assert_str_eq(sn_read(ran.folder, "sweep.csv"), sn_read("again", "sweep.csv"));
    const sn_csv *table = sn_csv_read("again", "sweep.csv");
    cr_assert_str_eq(sn_csv_text(table, 7, "network.gains"), "three links.csv");
    cr_assert_eq(sn_csv_number(table, 1, "slot_limit"), sn_csv_number(table, 0, "slot_limit"));
    const char *saved = sn_read(ran.folder, "scenario.yaml");
    sn_assert_holds(saved, "tolerance_db: 0.01");
    cr_assert(strstr(saved, "slots:") && !strstr(saved, "beta:"), "%s", saved);
}

Test(sweep_grid, the_printed_command_reruns_the_failing_trial_from_any_folder_name)
{
    sn_write("scenario.yaml", SN_FOUR_LOSSY_LINKS "trials: 40\nrecord: {trials: 0}\n");
    const sn_ran ran = sn_shell("sirnet sweep scenario.yaml --vary links.loss=0,0.6 --criterion 'settled_slot<75' "
                                "--out \"it's \\$(touch gone); here\" && ln -s it* link");
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    const sn_csv *table = sn_csv_read("link", "sweep.csv");
    cr_assert_str_empty(sn_csv_text(table, 0, "rerun"));
    const sn_csv *trials = sn_csv_read("link", "trials.csv");
    size_t row = 40;
    while (sn_csv_number(trials, row, "settled_slot") < 75) {
        row++;
    }
    sn_assert_near(sn_csv_number(table, 1, "failing_trial"), (double)row - 40, 0);
    const char *printed = strstr(ran.out, "  sirnet run ");
    const char *lines[] = {sn_textf("%.*s --out alone0", (int)strcspn(printed, "\n"), printed),
                           sn_textf("cd link && %s --out ../alone1", sn_csv_text(table, 1, "rerun"))};
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(sn_shell("%s", lines[i]).status, 0, "%s", lines[i]);
        const char *alone = sn_textf("alone%d", i);
        cr_assert_str_eq(sn_csv_text(sn_csv_read(alone, "trials.csv"), 0, "digest"),
                         sn_csv_text(trials, row, "digest"));
        cr_assert_eq(sn_csv_read(alone, "trace.csv")->rows, 4 * (sn_csv_number(trials, row, "slots") + 1));
    }
    cr_assert_not(g_file_test("gone", G_FILE_TEST_EXISTS));
}

Test(sweep_grid, labels_stay_text_in_a_spreadsheet)
{
    const sn_ran ran = sn_must("sweep", SN_FOUR_LINKS,
                               "--vary 'rule={label: \"=1+1\", value: fm},{label: \"a,\\\"b\\\"\\nc\", value: log}'");
    expect_column(sn_csv_read(ran.folder, "sweep.csv"), "rule", "'=1+1|a,\"b\"\nc");
    expect_column(sn_csv_read(ran.folder, "pairs.csv"), "baseline", "'=1+1");
}

Test(sweep_grid, criteria_count_what_they_say)
{
    const char *cases[][2] = {
        {"settled", "1|1|0"},          {"outcome != settled", "0|0|1"},          {"oscillating", "0|0|1"},
        {"settled_slot<=14", "1|0|0"}, {"settled_slot != 14", "0|1|0"},          {"rms_error_db > 0.1", "0|0|1"},
        {"targets_met", "1|1|0"},      {"settled and settled_slot>14", "0|1|0"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        expect_column(sn_swept(SN_FOUR_LINKS, sn_textf("--vary rule=fm,log,onebit --criterion '%s'", cases[i][0])),
                      "success_share", cases[i][1]);
    }
}

Test(sweep_grid, bad_input_is_refused_before_anything_runs)
{
    const char *cases[][2] = {
        {"", "nothing is varied"},
        {"--vary links.loss=0,0.5,1.5", "at point 2: links.loss=1.5"},
        {"--vary links.dleay=1,2", "did you mean 'links.delay'"},
        {"--vary rule=fm,onebit --vary rule.beta=1", "at point 1: rule=onebit, rule.beta=1"},
        {"--vary links.delay", "KEY=A,B,C"},
        {"--vary schedule=sync,free", "real time"},
        {"--vary links.delay=", "no values"},
        {"--vary links.delay=1,1", "twice"},
        {"--vary links.delay=1 --vary links.delay=2", "varied twice"},
        {"--vary links.delay=0:8:0", "does not lead"},
        {"--vary links.delay=8:0:1", "does not lead"},
        {"--vary links.delay=0:8:x2", "does not lead"},
        {"--vary links.loss=0:0.9", "FROM:TO:STEP"},
        {"--vary seed=0:1e12", "more than 100000"},
        {"--vary seed=1:1000 --vary slots=1:1000", "at most 100000"},
        {"--vary network.noise_w=1 --vary network.noise_mw=1", "undoes"},
        {"--vary links.delay=1,2 --set links.delay=3", "no effect"},
        {"--vary 'seed={label: a}'", "labelled value"},
        {"--vary 'settled={label: a, set: {seed: 2}}'", "column"},
        {"--vary seed=1,2 --criterion outage", "no yes or no"},
        {"--vary seed=1,2 --criterion 'error<1'", "rms_error_db"},
        {"--vary seed=1,2 --criterion 'outage<one'", "with a number"},
        {"--vary seed=1,2 --criterion 'outage=>1'", "compare with"},
        {"--vary seed=1,2 --precision 0", "above 0"},
        {"--vary seed=1,2 --precision speed=1", "name one of"},
        {"--vary seed=1,2 --max-trials 10", "caps --precision"},
        {"--vary seed=1,2 --compare rule", "name a key that is varied"},
        {"--vary seed=1,2 --shard 2/2", "from 0 to 1"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_assert_refused(sn_try("sweep", SN_FOUR_LINKS, cases[i][0]), cases[i][1]);
    }
    sn_assert_refused(sn_try("sweep", SN_FOUR_LINKS "sweep:\n  links:\n    loss:\n    - 0\n    - 2\n", ""),
                      "scenario.yaml:11: links.loss");
    sn_assert_refused(sn_try("run", SN_FOUR_LINKS "sweep: {seed: [1, 2]}", "--point 2"), "points 0 to 1");
}
