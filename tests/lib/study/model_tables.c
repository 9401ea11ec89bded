#include "sweeps.h"

TestSuite(model_tables, .timeout = 120);

Test(model_tables, each_point_has_the_rows_of_its_own_run_with_or_without_shards)
{
    sn_write("scenario.yaml", SN_FOUR_LOSSY_LINKS "trials: 20\nslots: 8\n");
    const char *grid = "scenario.yaml --vary measure.distributions=false,true --vary links.delay=0,3";
    cr_assert_eq(sn_shell("sirnet sweep %s --out whole", grid).status, 0);
    const sn_ran runs = sn_shell("for point in 2 3; do sirnet run whole/scenario.yaml --point $point --in-process -q "
                                 "--out $point && sed \"1d; s/^/$point,/\" $point/distributions.csv; done");
    cr_assert_gt(strlen(runs.out), 100);
    cr_assert_str_eq(sn_read("whole", "distributions.csv"),
                     sn_textf("point,policy,quantity,value,share,share_lo,share_hi\n%s", runs.out));
    const sn_ran merged = sn_shell(
        "for i in 0 1; do sirnet sweep %s --shard $i/2 --out s$i; done; sirnet merge s0 s1 --out merged", grid);
    cr_assert_eq(merged.status, 0, "%s", merged.err);
    sn_assert_same_folders("whole", "merged");
}
