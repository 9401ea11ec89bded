/* A function of the caller as the rule. */
#include "lib/api/library.h"

#define BY_FUNCTION SN_LOSSY_PAIR "rule: {function: \"mine(share=0.5)\"}\nrecord: {trials: 3}"

TestSuite(api_function, .timeout = 60);

typedef struct player {
    int slots; /* after which it gives up */
    sirnet_status status;
} player;

static sirnet_status play_fm(void *self, const char *function, sirnet_env *env)
{
    const player *own = self;
    cr_assert_str_eq(function, "mine(share=0.5)");
    cr_assert_eq(sirnet_env_reset(env), SIRNET_BAD_INPUT);
    const size_t count = sirnet_env_trials(env) * sirnet_env_nodes(env);
    const double share = sirnet_env_parameter(env, "share");
    g_autofree double *power_w = g_new(double, count);
    g_autofree double *needed_w = g_new(double, count);
    while (!sirnet_env_done(env) && sirnet_env_slot(env) < own->slots) {
        sirnet_env_read(env, "p", power_w, count);
        sirnet_env_read(env, "needed", needed_w, count);
        for (size_t i = 0; i < count; i++) {
            power_w[i] = (1 - share) * power_w[i] + share * needed_w[i];
        }
        cr_assert_eq(sirnet_env_step(env, power_w, count), SIRNET_OK);
    }
    return own->status;
}

static sirnet_results *run_by(sirnet_context *context, player by)
{
    g_autoptr(sirnet_scenario) scenario = sirnet_scenario_parse(context, BY_FUNCTION, NULL);
    return sirnet_run(scenario, &(sirnet_options){.size = sizeof(sirnet_options), .play = play_fm, .player = &by});
}

Test(api_function, it_gives_the_bits_of_the_built_in_rule)
{
    g_autoptr(sirnet_context) context = sirnet_context_new();
    g_autoptr(sirnet_results) results = run_by(context, (player){.slots = INT32_MAX});
    sn_expect_fingerprint(context, results, sn_run(SN_LOSSY_PAIR "rule: {name: fm, beta: 0.5}", "--in-process"));
}

Test(api_function, one_that_fails_or_stops_early_ends_the_run)
{
    g_autoptr(sirnet_context) context = sirnet_context_new();
    cr_assert_null(run_by(context, (player){.slots = 5, .status = SIRNET_FAILED}));
    sn_assert_holds(sirnet_context_error(context), "the function mine(share=0.5) failed");
    cr_assert_null(run_by(context, (player){.slots = 5}));
    sn_assert_holds(sirnet_context_error(context), "before its trials were done");
}

Test(api_function, the_command_merges_its_shards)
{
    g_autoptr(sirnet_context) context = sirnet_context_new();
    player by = {.slots = INT32_MAX};
    g_autoptr(sirnet_results) whole = run_by(context, by);
    g_autoptr(sirnet_scenario) scenario = sirnet_scenario_parse(context, BY_FUNCTION, NULL);
    for (uint32_t shard = 0; shard < 2; shard++) {
        const sirnet_options options = {.size = sizeof options,
                                        .folder = sn_textf("%s/shard%u", sn_scratch(), shard),
                                        .shard = shard,
                                        .shards = 2,
                                        .play = play_fm,
                                        .player = &by};
        g_autoptr(sirnet_results) part = sirnet_run(scenario, &options);
        sn_assert_works(part);
    }
    sn_assert_holds(sn_shell("sirnet merge shard0 --out merged shard1").out, sirnet_results_fingerprint(whole));
}
