#include "sweeps.h"

TestSuite(sweep_merge, .timeout = 300);

#define FROM_FILE "{model: power-control, network: {gains: gains.csv, noise_mw: 0.1, target_sir: 2}, trials: 40}"
#define GRID "--vary rule=fm,log --vary links.loss=0.1,0.4,0.7 --precision settled_slot=0.5 --max-trials 200"

static void run_shards(const char *prefix, int count, const char *options)
{
    for (int index = 0; index < count; index++) {
        const sn_ran ran =
            sn_shell("sirnet sweep scenario.yaml %s --shard %d/%d --out %s%d", options, index, count, prefix, index);
        cr_assert_eq(ran.status, 0, "%s", ran.err);
    }
}

Test(sweep_merge, shards_in_any_order_merge_to_the_unsharded_folder)
{
    sn_write("gains.csv", "1,0.1\n0.2,1\n");
    const sn_ran whole = sn_must("sweep", FROM_FILE, GRID);
    run_shards("four", 4, GRID);
    run_shards("eight", 8, GRID); /* two have no points, as --precision keeps each whole */
    const sn_ran ran = sn_shell("rm gains.csv; sirnet merge four2 four0 four3 four1 -o a && sirnet merge eight? -o b");
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    sn_assert_same_folders(whole.folder, "a");
    sn_assert_same_folders(whole.folder, "b");
}

Test(sweep_merge, missing_repeated_foreign_and_unfinished_shards_are_refused)
{
    const char *grid = "--vary links.loss=0.1,0.4,0.7";
    sn_write("gains.csv", "1,0.1\n0.2,1\n");
    const sn_ran whole = sn_must("sweep", FROM_FILE, grid);
    run_shards("s", 2, grid);
    run_shards("split", 1, grid);
    run_shards("seed", 2, sn_textf("%s --set seed=2", grid));
    sn_write("gains.csv", "1,0.1\n0.3,1\n");
    run_shards("data", 2, grid);
    cr_assert_eq(sn_shell("cp -r s0 short && truncate -s -1 short/trials.csv").status, 0);
    cr_assert_eq(sn_shell("cp -r s0 edited && sed -i s/0.7/0.8/ edited/scenario.yaml").status, 0);
    const char *cases[][2] = {
        {"s0", "missing (1/2)"},       {"s0 s1 s1", "1/2 is repeated"}, {"s0 seed1", "another sweep"},
        {"s0 data1", "another sweep"}, {"s1 split0", "one split"},      {"short s1", "unfinished"},
        {"edited s1", "has changed"},  {whole.folder, "no shard"},      {"nothing", "no shard"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_ran ran = sn_shell("sirnet merge %s --out merged", cases[i][0]);
        ran.folder = "merged";
        sn_assert_refused(ran, cases[i][1]);
    }
}
