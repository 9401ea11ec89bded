/* For the tests of <sirnet/sirnet.h>. */
#pragma once

#include "api/command.h"
#include "support/command.h"

#define SN_PAIR "model: power-control\nnetwork: {gains: [[1, 0.25], [0.25, 1]], noise_w: 0.1, target_sir: 2}\n"
#define SN_LOSSY_PAIR SN_PAIR "links: {delay: {uniform: [0, 3]}, loss: 0.25}\ntrials: 20\n"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sirnet_env, sirnet_env_free)

/* Each needs a variable named `context`. */
#define sn_assert_works(condition) cr_assert(condition, "%s", sirnet_context_error(context))
#define sn_assert_refused(failed, words)                                                                               \
    do {                                                                                                               \
        cr_assert(failed);                                                                                             \
        cr_assert_eq(sirnet_context_status(context), SIRNET_BAD_INPUT);                                                \
        sn_assert_holds(sirnet_context_error(context), words);                                                         \
    } while (0)

static inline void sn_expect_fingerprint(sirnet_context *context, sirnet_results *results, sn_ran command)
{
    cr_assert_eq(command.status, 0, "%s", command.err);
    sn_assert_works(sirnet_results_fingerprint(results));
    cr_assert_str_eq(sirnet_results_fingerprint(results), sn_text_at(command.summary, "fingerprint"));
}
