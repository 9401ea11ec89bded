/* The stepping environment, held against the command. */
#include "lib/api/library.h"
#include "support/random_scenario.h"

TestSuite(api_env, .timeout = 120);

/* With `quantity` as the next states; NULL leaves them to the rule. */
static sirnet_results *play(sirnet_context *context, sirnet_env *env, const char *quantity)
{
    sn_assert_works(sirnet_env_reset(env) == SIRNET_OK);
    const size_t count = sirnet_env_trials(env) * sirnet_env_nodes(env) * sirnet_env_width(env);
    g_autofree double *next = quantity ? g_new(double, count) : NULL;
    bool works = true;
    while (works && !sirnet_env_done(env)) {
        works = (!quantity || sirnet_env_read(env, quantity, next, count) == SIRNET_OK) &&
                sirnet_env_step(env, next, count) == SIRNET_OK;
    }
    sn_assert_works(works);
    return sirnet_env_result(env);
}

static void expect_the_commands_fingerprint(const char *text, const char *trials)
{
    g_autoptr(sirnet_context) context = sirnet_context_new();
    g_autoptr(sirnet_scenario) scenario = sirnet_scenario_parse(context, text, sn_scratch());
    sirnet_scenario_set(scenario, "trials", trials);
    g_autoptr(sirnet_env) env = sirnet_env_new(scenario, 0, NULL);
    sn_assert_works(env);
    g_autoptr(sirnet_results) results =
        play(context, env, g_strv_contains(sirnet_env_quantities(env), "answer") ? "answer" : NULL);
    const sn_ran command = sn_run(text, sn_textf("--threads 1 --set trials=%s --set record.trials=0", trials));
    sn_assert_works(results);
    cr_assert_str_eq(sirnet_results_fingerprint(results), sn_text_at(command.summary, "fingerprint"), "%s", text);
    g_autoptr(json_t) summary = json_loads(sirnet_results_summary(results), 0, NULL);
    cr_assert(json_equal(sn_at(summary, "trials"), sn_at(command.summary, "trials")), "%s", text);
    cr_assert(json_equal(sn_at(summary, "final"), sn_at(command.summary, "final")), "%s", text);
}

Test(api_env, every_models_own_answers_give_the_commands_fingerprint)
{
    const char *const names[] = {"complex",      "gqkp",          "hebb",        "neurons",
                                 "power-fading", "power-formula", "power-links", "tsp"};
    for (size_t i = 0; i < SN_COUNT(names); i++) {
        expect_the_commands_fingerprint(sn_read(SN_SOURCE_DIR "/tests/portable", sn_textf("%s.yaml", names[i])),
                                        i % 2 ? "3" : "65");
    }
}

Test(api_env, so_do_those_of_random_scenarios)
{
    for (uint32_t seed = 1; seed <= 20; seed++) {
        expect_the_commands_fingerprint(sn_random_scenario(seed), seed % 2 ? "1" : "9");
    }
}

Test(api_env, the_needed_power_is_foschini_miljanic_and_each_reset_takes_the_next_trials)
{
    const char *text = SN_LOSSY_PAIR "slots: 8\nstop: never\n";
    g_autoptr(sirnet_context) context = sirnet_context_new();
    g_autoptr(sirnet_scenario) scenario = sirnet_scenario_parse(context, text, NULL);
    g_autoptr(sirnet_results) whole = sirnet_run(scenario, NULL);
    const double *expected = sirnet_results_array(whole, "final", NULL);
    g_autoptr(sirnet_env) env = sirnet_env_new(scenario, 10, NULL);
    for (size_t first = 0; first < 20; first += 10) {
        g_autoptr(sirnet_results) part = play(context, env, "needed");
        const double *final = sirnet_results_array(part, "final", NULL);
        sn_assert_works(expected && final);
        cr_assert_arr_eq(final, expected + 2 * first, 20 * sizeof *final);
        cr_assert_eq(sirnet_results_array(part, "trial", NULL)[9], (double)first + 9);
        sn_assert_holds(sirnet_results_summary(part), "A program gave the next states");
    }
}

Test(api_env, nodes_see_old_reports_and_the_truth_is_of_now)
{
    g_autoptr(sirnet_context) context = sirnet_context_new();
    g_autoptr(sirnet_scenario) scenario = sirnet_scenario_parse(
        context, SN_PAIR "start: {power_w: 0.4}\nlinks: {report_delay: 2}\nslots: 5\nstop: never\n", NULL);
    g_autoptr(sirnet_env) env = sirnet_env_new(scenario, 1, NULL);
    sn_assert_works(sirnet_env_reset(env) == SIRNET_OK);
    for (int slot = 1; slot <= 5; slot++) {
        double seen[2];
        double truth[2];
        sn_assert_works(sirnet_env_step(env, (double[]){1, 2}, 2) == SIRNET_OK);
        sn_assert_works(sirnet_env_read(env, "interference", seen, 2) == SIRNET_OK);
        sn_assert_works(sirnet_env_truth(env, "sir_db", truth, 2) == SIRNET_OK);
        sn_assert_near(seen[0], 0.1 + 0.25 * (slot < 3 ? 0.4 : 2), 1e-12);
        sn_assert_near(truth[1], 10 * log10(2 / 0.35), 1e-9);
    }
    cr_assert(sirnet_env_done(env));
}

Test(api_env, a_wrong_call_is_refused_and_changes_nothing)
{
    g_autoptr(sirnet_context) context = sirnet_context_new();
    g_autoptr(sirnet_scenario) scenario = sirnet_scenario_parse(context, SN_PAIR "slots: 1\n", NULL);
    g_autoptr(sirnet_env) env = sirnet_env_new(scenario, 1, NULL);
    double values[2] = {1, NAN};
    sn_assert_refused(sirnet_env_step(env, values, 2), "reset the environment first");
    sirnet_env_reset(env);
    sn_assert_refused(sirnet_env_step(env, values, 2), "[0][1] is NaN");
    sn_assert_refused(sirnet_env_step(env, values, 1), "1 trials by 2 nodes");
    sn_assert_refused(sirnet_env_read(env, "q", values, 2), "one of: p, r, sir");
    sn_assert_refused(!sirnet_env_result(env), "not done");
    sirnet_context_cancel(context);
    cr_assert_eq(sirnet_env_step(env, NULL, 0), SIRNET_CANCELLED);
    cr_assert_eq(sirnet_env_slot(env), 0);
    sn_assert_works(sirnet_env_step(env, NULL, 0) == SIRNET_OK);
    sn_assert_refused(sirnet_env_step(env, NULL, 0), "is the last");
}
