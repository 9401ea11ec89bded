#include "support/page.h"
#include "sweeps.h"

Test(sweep_guide, its_commands_run_and_print_what_it_shows, .timeout = 900)
{
    sn_run_page("docs/study-a-delay.md");
    const sn_csv *rules = sn_csv_read("rules", "sweep.csv");
    cr_assert_eq(rules->rows, 2 * 3 * 5);
    for (size_t row = 0; row < rules->rows; row++) {
        /* The sigmoid rule and fm reach their targets under any bounded stale delay, and one-bit control never rests.
         */
        const bool one_bit = strcmp(sn_csv_text(rules, row, "rule"), "onebit") == 0;
        if (one_bit || strcmp(sn_csv_text(rules, row, "kind"), "stale") == 0) {
            sn_assert_near(sn_csv_number(rules, row, "settled_share"), !one_bit, 0);
        }
    }
    const char *page = sn_read("rules", "report.html");
    sn_assert_holds(page, "<svg");
    sn_assert_holds(page, "onebit");
}
