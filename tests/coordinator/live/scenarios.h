/* What the tests of live runs share. None relies on how fast the machine is. */
#pragma once

#include "support/background.h"
#include "support/cases.h"
#include "support/own_rule.h"

/* It goes on until it is at rest. */
#define SN_FREE_LINKS SN_FOUR_LINKS "schedule: free\nslots: 1000000\n"
/* A guest's rule that keeps the network from resting until the file `calm` exists. */
#define SN_RESTLESS_GUEST "fm * (1 if os.path.exists('calm') else 1 + os.urandom(1)[0] / 1e4)"

static inline void sn_expect_ending(sn_ran ran, int status, const char *words)
{
    cr_assert_eq(ran.status, status, "status %d:\n%s%s", ran.status, ran.out, ran.err);
    sn_assert_holds(sn_textf("%s%s", ran.out, ran.err), words);
}

static inline void sn_expect_exact_replay(const char *folder, const char *options)
{
    sn_expect_ending(
        sn_shell("sirnet replay %s --out again %s && for file in trace.csv trials.csv curves.csv final.npy; "
                 "do cmp %s/$file again/$file || exit; done; rm -r again",
                 folder, options, folder),
        0, sn_text_at(sn_summary_in(folder), "fingerprint"));
}

static inline void sn_expect_optimum(const char *folder)
{
    const json_t *summary = sn_summary_in(folder);
    cr_assert_str_eq(sn_text_at(summary, "outcome"), "settled");
    for (int link = 0; link < 4; link++) {
        const double optimum_w = sn_number_at(summary, sn_textf("exact.power_w.%d", link));
        sn_assert_near(sn_number_at(summary, sn_textf("final.power_w.%d", link)), optimum_w, 1e-6 * optimum_w);
    }
}

/* The node's joins and leaves, in order, as in "jlj". */
static inline const char *sn_comings_and_goings(const char *folder, int node)
{
    return sn_shell("awk -F, '$4 == \"%d\" && /^(join|leave)/ {printf \"%%c\", $1}' %s/live.csv", node, folder).out;
}
