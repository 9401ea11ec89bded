#include "support/cases.h"
#include "support/command.h"

Test(stale_delay, four_links_settle_in_the_slots_that_theory_gives, .timeout = 60)
{
    const int delays[] = {0, 1, 2, 4, 8};
    const int slots[] = {14, 27, 40, 66, 118};
    for (size_t i = 0; i < SN_COUNT(delays); i++) {
        const sn_ran ran = sn_run(SN_FOUR_LINKS, sn_textf("--set links.delay=%d", delays[i]));
        sn_assert_near(sn_number_at(ran.summary, "settled_slot"), slots[i], 0);
    }
}
