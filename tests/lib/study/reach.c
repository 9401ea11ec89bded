/* Sweeps together with placements, other models and the user's own rules. */
#include "support/own_rule.h"
#include "sweeps.h"

TestSuite(sweep_reach, .timeout = 600);

Test(sweep_reach, node_processes_give_the_same_folder_even_as_the_network_grows)
{
    const char *scenario = "{model: power-control, network: {noise_mw: 0.1, target_sir: 2}, trials: 10, slots: 40}";
    const char *grid = "--vary 'network.gains=[[1, .1], [.2, 1]],[[1, .1, .1], [.2, 1, .1], [.1, .1, 1]]' "
                       "--vary links.loss=0,0.3";
    const sn_ran placed = sn_must("sweep", scenario, sn_textf("%s --processes 2", grid));
    sn_assert_near(sn_number_at(placed.summary, "run.processes"), 2, 0);
    sn_assert_same_folders(placed.folder, sn_must("sweep", scenario, grid).folder);
    sn_assert_holds(placed.out, "no final.npy");

    const char *search = "--find links.report_delay=0:2 --set slots=100 --max-doublings 1";
    sn_assert_same_folders(sn_must("limit", SN_FOUR_LINKS, sn_textf("%s --processes 2", search)).folder,
                           sn_must("limit", SN_FOUR_LINKS, search).folder);
}

Test(sweep_reach, points_of_two_models_share_one_table)
{
    const char *scenario = "sweep:\n  criterion: settled\n  compare: case\n  case:\n"
                           "  - {label: neurons, set: {model: sir-network, network: {weights: [[0, .3], [.3, 0]]}}}\n"
                           "  - {label: links, set: {model: power-control,\n"
                           "      network: {gains: [[1, .25], [.25, 1]], noise_w: 0.1, target_sir: 2}}}\n";
    const sn_ran ran = sn_must("sweep", scenario, "");
    const char *tables[][2] = {{"sweep.csv", "total_power_w_mean"}, {"trials.csv", "total_power_w"}};
    for (size_t i = 0; i < SN_COUNT(tables); i++) {
        const sn_csv *table = sn_csv_read(ran.folder, tables[i][0]);
        cr_assert_str_empty(sn_csv_text(table, 0, tables[i][1]));
        sn_assert_near(sn_csv_number(table, 1, tables[i][1]), 0.8, 1e-6);
    }
    sn_assert_holds(ran.out, "no trace.csv");
}

Test(sweep_reach, formulas_replace_the_named_rule_in_the_saved_scenario_too)
{
    const char *grids[] = {"--vary 'rule.formula=p * r,p * r^0.5'", "--set 'rule.formula=p * r^b' --vary rule.b=1,0.5"};
    for (size_t i = 0; i < SN_COUNT(grids); i++) {
        const sn_ran ran = sn_must("sweep", SN_FOUR_LINKS "rule: fm\n", grids[i]);
        const sn_csv *table = sn_csv_read(ran.folder, "sweep.csv");
        sn_assert_near(sn_csv_number(table, 0, "settled_slot_mean"), 14, 0);
        sn_assert_near(sn_csv_number(table, 1, "settled_slot_mean"), 30, 0);
        const json_t *again = sn_json_from(sn_textf("sirnet sweep %s/scenario.yaml --json", ran.folder));
        cr_assert_str_eq(sn_text_at(again, "sweep.identity"), sn_text_at(ran.summary, "sweep.identity"));
    }
}

Test(sweep_reach, a_plug_in_goes_into_rerun_commands_and_tells_shards_apart)
{
    sn_build_example_plugin("my_fm");
    const char *grid = "--vary rule=fm,my-fm --criterion 'settled_slot<5'";
    const sn_ran whole = sn_must("sweep", SN_FOUR_LINKS, sn_textf("%s --plugin ./my_fm.so", grid));
    const char *rerun = sn_csv_text(sn_csv_read(whole.folder, "sweep.csv"), 1, "rerun");
    const json_t *alone = sn_json_from(sn_textf("cd %s && %s --in-process --json -o ../alone", whole.folder, rerun));
    cr_assert_str_eq(sn_text_at(alone, "rule"), "my-fm");
    const char *shard = sn_textf("sirnet sweep scenario.yaml %s", grid);
    cr_assert_eq(sn_shell("(cat my_fm.so; echo) > rebuilt.so && %s --plugin ./my_fm.so --shard 0/2 -o a && "
                          "%s --plugin ./my_fm.so --shard 1/2 -o b && %s --plugin ./rebuilt.so --shard 1/2 -o c && "
                          "sirnet merge a b --plugin ./my_fm.so -o merged",
                          shard, shard, shard)
                     .status,
                 0);
    sn_assert_same_folders(whole.folder, "merged");
    sn_assert_refused(sn_shell("sirnet merge a c --plugin ./my_fm.so"), "another sweep");
}

Test(sweep_reach, listed_starts_get_no_intervals_and_no_added_trials)
{
    const char *scenario = SN_THREE_NEURONS "start: {state: [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}\n";
    sn_assert_holds(sn_must("sweep", scenario, "--vary links.delay=0,1").out, "has no interval");
    sn_assert_refused(sn_try("sweep", scenario, "--vary links.delay=0,1 --precision 0.1"), "fix its 3 trials");
}
