/* A comparison changes only what the user varied, and says no more than its trials show. */
#include "sweeps.h"

TestSuite(sweep_comparisons, .timeout = 120);

#define SLOW_LINKS SN_FOUR_LINKS "rule: {beta: 0.01}\ntrials: 8\n"

Test(sweep_comparisons, loss_does_not_help_by_lengthening_the_run)
{
    const sn_ran ran = sn_must("sweep", SLOW_LINKS "sweep: {links.loss: [0, 0.2, 0.5, 0.8]}\n", "");
    const sn_csv *table = sn_csv_read(ran.folder, "sweep.csv");
    const double slots = sn_csv_number(table, 3, "slot_limit");
    sn_assert_near(slots, 1000 / (1 - 0.8), 1);
    for (size_t row = 0; row < table->rows; row++) {
        sn_assert_near(sn_csv_number(table, row, "slot_limit"), slots, 0);
        sn_assert_near(sn_csv_number(table, row, "success_share"), 1, 0);
    }
    sn_assert_holds(sn_read(ran.folder, "scenario.yaml"), sn_textf("slots: %.0f", slots));
}

Test(sweep_comparisons, a_point_a_shard_and_a_rerun_have_the_horizon_of_the_whole)
{
    const char *scenario = SLOW_LINKS "sweep: {links.loss: [0, 0.5], criterion: settled_slot<5}\n";
    const sn_csv *whole = sn_swept(scenario, "");
    const char *fingerprint = sn_csv_text(whole, 0, "fingerprint");
    cr_assert_str_eq(sn_csv_text(sn_swept(scenario, "--shard 0/2"), 0, "fingerprint"), fingerprint);
    cr_assert_str_eq(sn_text_at(sn_run(scenario, "--in-process --point 0").summary, "fingerprint"), fingerprint);
    sn_assert_holds(sn_csv_text(whole, 0, "rerun"), "--set slots=2000 ");
}

Test(sweep_comparisons, the_probes_of_a_limit_share_a_horizon)
{
    const sn_ran ran = sn_must("limit", SN_FOUR_LINKS, "--find links.report_delay=0:3 --max-doublings 0");
    const sn_csv *probes = sn_csv_read(ran.folder, "probes.csv");
    cr_assert_eq(probes->rows, 4);
    for (size_t row = 0; row < probes->rows; row++) {
        sn_assert_near(sn_csv_number(probes, row, "slot_limit"), 4000, 0);
    }
}

Test(sweep_comparisons, rules_share_a_tolerance_and_delays_a_step)
{
    const char *pair = "{model: power-control, network: {gains: [[1, 0.4], [0.4, 1]], noise_mw: 1, target_sir: 2,"
                       " min_power_dbm: -40, max_power_dbm: 23}}";
    const sn_csv *rules = sn_swept(pair, "--vary 'rule=fm,{name: 3gpp, mode: accumulate}'");
    const sn_ran alone = sn_run(pair, "--in-process --set tolerance_db=0.5"); /* the dead zone of 3gpp */
    sn_assert_near(sn_csv_number(rules, 0, "settled_slot_mean"), sn_number_at(alone.summary, "settled_slot"), 0);

    const char *tour = "{model: tsp, network: {random_cities: 4}, slots: 20}";
    sn_assert_holds(sn_read(sn_must("sweep", tour, "--vary links.delay=0,3").folder, "scenario.yaml"), "eta: 0.25");
}

Test(sweep_comparisons, a_rule_keeps_its_parameters_however_names_are_spelt)
{
    const char *network = "network: {gains: [[1]], noise_mw: 1, target_sir: 2}, tolerance_db: 0.01";
    const char *cases[][2] = {{"model: power_control, rule: {beta: 0.2}", "fm"},
                              {"model: Power Control, rule: {name: fm, beta: 0.2}", "FM"},
                              {"model: power-control, rule: {name: dcpc, beta: 0.2}", "fm"}};
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const sn_csv *table =
            sn_swept(sn_textf("{%s, %s}", cases[i][0], network), sn_textf("--vary rule=%s,log", cases[i][1]));
        /* The power is 2 - 0.8^t mW. */
        sn_assert_near(sn_csv_number(table, 0, "settled_slot_mean"), ceil(log(2 - 2 * pow(10, -0.001)) / log(0.8)), 0);
    }
}

Test(sweep_comparisons, a_diverged_trial_fails_every_test_of_its_numbers)
{
    const char *tests[] = {"outage<2", "sum_rate_bps_hz>-1", "slots>0", "mean_age<9", "diverging"};
    for (size_t i = 0; i < SN_COUNT(tests); i++) {
        const sn_csv *table = sn_swept(SN_FOUR_LINKS, sn_textf("--vary rule.beta=3 --criterion '%s'", tests[i]));
        sn_assert_near(sn_csv_number(table, 0, "diverging"), 1, 0);
        sn_assert_near(sn_csv_number(table, 0, "success_share"), i == SN_COUNT(tests) - 1, 0);
    }
}

Test(sweep_comparisons, a_mean_of_some_trials_says_how_many_wherever_it_stands)
{
    const sn_ran ran = sn_must("sweep", SN_FOUR_LOSSY_LINKS, "--vary slots=65,400 --set trials=100 --compare slots");
    const double settled = sn_csv_number(sn_csv_read(ran.folder, "sweep.csv"), 0, "settled");
    cr_assert(settled > 0 && settled < 100);
    const char *count = sn_textf("[%.0f of 100]", settled);
    sn_assert_holds(strstr(ran.out, "Paired differences"), count);
    cr_assert_lt(strstr(ran.out, count), strstr(ran.out, "Paired differences"));
    sn_assert_holds(sn_read(ran.folder, "report.html"), sn_textf("did not settle: %.0f of 100", 100 - settled));
}

Test(sweep_comparisons, the_default_criterion_is_one_that_can_be_met)
{
    const char *fading = "{model: power-control, rule: {name: log, beta: 0.5}, slot_ms: 1, slots: 400, trials: 4,"
                         " network: {gains: [[1]], noise_mw: 1, target_sir_db: 5, fading: rayleigh, speed_kmh: 1}}";
    const sn_ran runs[] = {sn_must("sweep", fading, "--vary seed=1,2"),
                           sn_must("sweep", SN_FOUR_LINKS, "--vary rule=fm,onebit"),
                           sn_must("sweep", SN_FOUR_LINKS, "--vary links.report_noise_db=0,0.2")};
    for (size_t i = 0; i < SN_COUNT(runs); i++) {
        sn_assert_holds(runs[i].out, "A trial succeeds if: rms_error_db<3");
        cr_assert_geq(sn_csv_number(sn_csv_read(runs[i].folder, "sweep.csv"), 1, "success_share"), 0.75);
    }
    sn_assert_holds(sn_must("sweep", SN_FOUR_LINKS, "--vary rule=fm,log").out, "A trial succeeds if: targets_met");
}

Test(sweep_comparisons, few_rerun_commands_are_printed_and_no_setting_is_ignored_in_silence)
{
    const sn_ran ran =
        sn_must("sweep", SN_FOUR_LINKS, "--vary seed=1:20 --set slots=4 --set measure.distributions=true");
    g_auto(GStrv) pieces = g_strsplit(ran.out, "  sirnet run ", -1);
    cr_assert_eq(g_strv_length(pieces), 1 + 3);
    sn_assert_holds(ran.out, "17 more in the rerun column");
    cr_assert_gt(sn_csv_read(ran.folder, "distributions.csv")->rows, 0);
}

Test(sweep_comparisons, growth_serves_in_a_criterion_and_in_the_table)
{
    /* The difference of the two powers has the factor 1 - 1.5 beta. */
    const char *pair =
        "{model: power-control, rule: log, network: {gains: [[1, 0.5], [0.5, 1]], noise_mw: 0.6, target_sir: 1},"
        " start: {power_mw: [1.2000001, 1.2]}, slots: 200}";
    const sn_ran ran = sn_must(
        "sweep", pair, "--vary rule.beta=1.32,1.35,1.36 --criterion 'growth_per_slot<1.03' --show growth_per_slot");
    const sn_csv *table = sn_csv_read(ran.folder, "sweep.csv");
    for (size_t row = 0; row < table->rows; row++) {
        sn_assert_near(sn_csv_number(table, row, "growth_per_slot_mean"),
                       1.5 * sn_csv_number(table, row, "rule.beta") - 1, 1e-3);
        sn_assert_near(sn_csv_number(table, row, "success_share"), row < 2, 0);
    }
    sn_assert_holds(ran.out, " 1.04 ");
}

#define FIVE_CITIES "{model: tsp, network: {random_cities: 5}, slots: 300, trials: 2}"

Test(sweep_comparisons, each_rule_keeps_one_step_over_its_delays)
{
    const char *grid = "--vary rule=clip,tanh --vary links.delay=0,3";
    const sn_ran ran = sn_must("sweep", FIVE_CITIES, grid);
    const sn_csv *table = sn_csv_read(ran.folder, "sweep.csv");
    cr_assert_null(strstr(ran.out, "follow what is varied"));
    sn_assert_holds(ran.out, "a lone run may differ, for: rule.eta");
    /* The step is 1 / (delay + 1). */
    cr_assert_str_eq(sn_csv_text(table, 0, "fingerprint"),
                     sn_text_at(sn_run(FIVE_CITIES, "--in-process --set rule.eta=0.25").summary, "fingerprint"));
    const sn_csv *tanh_alone = sn_swept(FIVE_CITIES, "--set rule=tanh --vary links.delay=0,3");
    cr_assert_str_eq(sn_csv_text(table, 2, "fingerprint"), sn_csv_text(tanh_alone, 0, "fingerprint"));
    cr_assert_str_neq(sn_csv_text(table, 2, "fingerprint"),
                      sn_text_at(sn_run(FIVE_CITIES, "--in-process --set rule=tanh").summary, "fingerprint"));

    const char *saved = sn_read(ran.folder, "scenario.yaml");
    cr_assert_str_eq(sn_read(sn_must("sweep", saved, "").folder, "sweep.csv"), sn_read(ran.folder, "sweep.csv"));
    cr_assert_str_eq(sn_text_at(sn_run(saved, "--in-process --point 2").summary, "fingerprint"),
                     sn_csv_text(table, 2, "fingerprint"));
}

Test(sweep_comparisons, the_step_of_a_stiff_penalty_does_not_stall_a_mild_one)
{
    const char *items =
        "{model: gqkp, rule: tanh, network: {p: [[4, 0], [0, -2]], constraints: [{row: 1, equals: 1}]}}";
    cr_assert_str_eq(sn_csv_text(sn_swept(items, "--vary penalty.kappa=2,2000"), 0, "fingerprint"),
                     sn_text_at(sn_run(items, "--in-process --set penalty.kappa=2").summary, "fingerprint"));
}

Test(sweep_comparisons, annealing_does_not_change_the_starts)
{
    sn_assert_holds(sn_read(sn_must("sweep", FIVE_CITIES, "--vary rule.anneal=0,7").folder, "scenario.yaml"),
                    "noise: 1e-04");
}

Test(sweep_comparisons, the_theory_of_one_drop_stands_beside_no_result_of_many)
{
    const char *drops = "{model: power-control, network: {layout: {name: pairs, pairs: 3}}, slots: 200}";
    const char *words = "Thin dashes are the exact answer";
    const char *grid = "--vary network.target_sir_db=0,3";
    sn_assert_holds(sn_read(sn_must("sweep", drops, grid).folder, "report.html"), words);
    const sn_ran many = sn_must("sweep", drops, sn_textf("%s --set trials=4", grid));
    cr_assert_null(strstr(sn_read(many.folder, "report.html"), words));
    const sn_ran limit = sn_must("limit", drops, "--find rule.beta=0.5:3 --set trials=4 --max-doublings 0");
    cr_assert_null(strstr(limit.out, "theory"));
}
