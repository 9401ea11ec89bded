/* What is said of theory and of odd runs is true, and is said in words and real numbers. */
#include "support/cases.h"
#include "support/command.h"

#define PICK(random, list) (list)[g_rand_int_range(random, 0, SN_COUNT(list))]
#define TWO_LINKS "{model: power-control, network: {gains: [[1, .1], [.1, 1]], noise_mw: 0.1, target_sir: 2}}"

TestSuite(sentences, .timeout = 240);

Test(sentences, a_stable_loop_is_said_to_be_stable_only_near_the_optimum)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--in-process --set rule.beta=0.25 --set links.report_delay=3 "
                                             "--set 'start.power_mw=[100,0.01,1,1]'");
    cr_assert_str_neq(sn_text_at(ran.summary, "outcome"), "settled");
    sn_assert_holds(ran.out, "stable near the optimum for a gain (beta) below 0.3137");
    sn_assert_holds(ran.out, "can still diverge");
    cr_assert_str_eq(sn_text_at(ran.summary, "exact.loop_theory_holds"), "near the optimum");
    sn_assert_holds(sn_read(ran.folder, "report.html"), "beta limit near the optimum");
}

Test(sentences, an_unstable_loop_is_not_said_never_to_settle)
{
    const sn_ran ran = sn_run(TWO_LINKS, "--in-process --set rule.beta=2 --set start.power_mw=0.3");
    sn_assert_near(sn_number_at(ran.summary, "exact.beta_limit"), 2 / 1.2, 1e-12);
    sn_assert_near(sn_number_at(ran.summary, "final.power_w.0"), 0.25e-3, 1e-8);
    cr_assert_null(strstr(ran.out, "will not settle"));
    sn_assert_holds(ran.out, "a start without them can settle");
}

Test(sentences, alp_is_told_where_its_own_goal_leads)
{
    const sn_ran within = sn_run(TWO_LINKS, "--in-process --set rule=alp");
    sn_assert_near(sn_number_at(within.summary, "exact.total_power_w"), 2 * 0.2e-3 / 0.8, 1e-15);
    sn_assert_near(sn_number_at(within.summary, "exact.goal.total_power_w"), 2 * 0.22e-3 / 0.78, 1e-15);
    sn_assert_near(sn_number_at(within.summary, "final.power_w.0"), 0.22e-3 / 0.78, 1e-9);

    const char *beyond = "--in-process --set 'rule={name: alp, delta: 6}'";
    const sn_ran capped = sn_run(TWO_LINKS, sn_textf("%s --set network.max_power_mw=100", beyond));
    cr_assert_str_eq(sn_text_at(capped.summary, "exact.goal.verdict"), "infeasible");
    sn_assert_near(sn_number_at(capped.summary, "final.power_w.0"), 0.1, 0);
    sn_assert_holds(capped.out, "(spectral radius 1.200000): its powers rise until some are at their limit, where the "
                                "total is 200 mW.\nLower rule.delta to below 5.000000");
    sn_assert_holds(sn_read(capped.folder, "report.html"), "verdict infeasible");
    sn_assert_holds(sn_run(TWO_LINKS, beyond).out, "its powers grow without bound");
}

Test(sentences, a_link_at_zero_power_is_below_its_target_at_a_rate_of_0)
{
    const sn_ran ran = sn_run(TWO_LINKS, "--in-process --set 'rule={formula: 0}' --set measure.distributions=true");
    sn_assert_holds(ran.out, "Links below their target in the last slot: 0, 1.");
    sn_assert_holds(ran.out, "no signal");
    sn_assert_holds(ran.out, "below -100");
    sn_assert_near(sn_number_at(ran.summary, "distributions.rule.rate_bps_hz.p50.value"), 0, 0);

    const sn_ran away = sn_run(TWO_LINKS, "--in-process --set 'network.events=[{slot: 5, leave: 1}]'");
    cr_assert_null(strstr(away.out, "below their target"));
}

static const char *odd_power_scenario(GRand *random)
{
    const char *gains[] = {"gains: [[1, .1], [0, 1]]",
                           "gains: [[1, 0], [0, 1]]",
                           "gains: [[1, 1], [1, 1]]",
                           "gains: [[1, .1], [.3, 1]]",
                           "gains: [[1, 1e300], [1e300, 1]]",
                           "gains: [[1e-200, 1], [1, 1]]",
                           "layout: {pairs: 3}, interferers: 1",
                           "gains: [[1, .2], [.2, 1]], fading: rayleigh"};
    const char *targets[] = {"1", "2", "50", "1e10", "1e-9"};
    const char *model_values[] = {"",
                                  ", max_power_mw: 5",
                                  ", max_power_mw: 5, removal: true",
                                  ", power_budget_w: 1",
                                  ", events: [{slot: 3, leave: 0}, {slot: 6, leave: 1}]",
                                  ", max_power_mw: 5, events: [{slot: 9, join: 1}]"};
    const char *rules[] = {"fm",     "{name: fm, beta: 2.5}", "{name: log, beta: 3}", "{name: alp, delta: 3}",
                           "onebit", "{formula: 0}",          "{formula: 1e30*p}",    "maxmin"};
    const char *reports[] = {"", ", report_loss: 1", ", report_delay: 3"};
    const char *losses[] = {"0", "0.3", "1"};
    const char *measures[] = {"", ", measure: {distributions: true, baseline_drops: 2}"};
    const char *rule = PICK(random, rules);
    const char *gain = PICK(random, gains);
    const char *target = PICK(random, targets);
    const char *extra = PICK(random, model_values);
    const char *loss = PICK(random, losses);
    const char *report = PICK(random, reports);
    return sn_textf("model: power-control, rule: %s, network: {%s, noise_mw: 0.1, target_sir: %s%s}, "
                    "links: {loss: %s%s}%s",
                    rule, gain, target, extra, loss, report, PICK(random, measures));
}

static const char *odd_other_scenario(GRand *random)
{
    const char *models[] = {
        "sir-network, rule: {name: chopfield, dt: 50}, network: {weights: [[0, 2], [2, 0]]}",
        "sir-network, rule: {name: chopfield, dt: 50}, network: {hebb: {prototypes: ['++--', '+-+-']}}",
        "sir-network, rule: sigmoid, network: {weights: [[0, 1e308], [-1e308, 0]], a: 1e-300}",
        "sir-network, rule: sigmoid, network: {weights: [[0, 0], [0, 0]], a: 1e308}, start: {state: 0}",
        "sir-network, rule: hopfield, network: {hebb: {prototypes: ['++', '+-']}}",
        "sir-network, rule: {formula: 1e30*x}, network: {hebb: {prototypes: ['++--']}}",
        "complex-memory, network: {input: [1, -1, 0, 1], noise: {gaussian: 3}}",
        "complex-memory, network: {input: [1e300, -1e300], b: 0}",
        "complex-memory, network: {input: [1, -1], a: 1e308, b: 1e308}",
        "complex-memory, network: {input: [1, -1], d: 1e-300, a: 0, b: 0}",
        "tsp, network: {cities: [[0, 0], [0, 0], [0, 0], [0, 0]]}",
        "tsp, rule: {dt: 1e6}, network: {cities: [[0, 0], [0, 1], [1, 1], [1, 0]]}",
        "gqkp, network: {q: [1e308, 1e308], p: [[0, 0], [0, 0]], constraints: [{row: 1, equals: 2}]}",
        "gqkp, network: {q: [0, 0], p: [[0, 0], [0, 0]], constraints: [{row: 1, equals: 3}]}",
    };
    const char *links[] = {"{loss: 0}", "{loss: 1}", "{delay: 3, loss: 0.5}"};
    const char *model = PICK(random, models);
    return sn_textf("model: %s, links: %s", model, PICK(random, links));
}

static void expect_plain_numbers(const char *text, const char *scenario)
{
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GRegex) nonsense = g_regex_new("^.*(\\b(nan|inf)\\b|\\d{25}).*$", G_REGEX_MULTILINE, 0, NULL);
    g_regex_match(nonsense, text, 0, &match);
    g_autofree char *line = g_match_info_matches(match) ? g_match_info_fetch(match, 0) : NULL;
    cr_expect_null(line, "%s\nsays: %.300s", scenario, line);
}

Test(sentences, a_cycle_through_zero_power_and_a_run_without_reports_are_told_in_words)
{
    const char *options[] = {"--set rule.beta=2.5 --set network.max_power_mw=5",
                             "--set links.report_loss=1 --set links.loss=0.1"};
    for (size_t i = 0; i < SN_COUNT(options); i++) {
        const sn_ran ran = sn_run(SN_FOUR_LINKS, sn_textf("--in-process %s", options[i]));
        sn_assert_holds(ran.out, i ? "no update used any" : "period of 2 slots");
        expect_plain_numbers(ran.out, options[i]);
    }
}

Test(sentences, baselines_count_their_own_drops_when_the_rule_has_diverged)
{
    const sn_ran ran = sn_run(TWO_LINKS, "--in-process --set 'rule={formula: 0/0}' --set network.max_power_mw=5 "
                                         "--set 'measure={distributions: true, baseline_drops: 1}'");
    sn_assert_holds(ran.out, "on the same 1 drop");
    sn_assert_holds(sn_read(ran.folder, "report.html"), "Means over the same 1 drops");
}

Test(sentences, no_odd_scenario_prints_nan_or_inf)
{
    enum { SCENARIOS = 120 };
    const char *commands[][2] = {{"run", "--in-process"},
                                 {"run", "--in-process --set trials=3"},
                                 {"run", "--in-process --set trials=3"},
                                 {"sweep", "--set trials=2 --vary links.delay=0,1"},
                                 {"limit", "--set trials=2 --find links.delay=0:2 --max-doublings 0"}};
    int ran_count = 0;
    for (uint32_t seed = 0; seed < SCENARIOS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const char *scenario =
            sn_textf("{%s, slots: 120}", seed % 3 ? odd_power_scenario(random) : odd_other_scenario(random));
        const char **command = PICK(random, commands);
        const sn_ran ran = sn_try(command[0], scenario, command[1]);
        cr_assert(ran.status == 0 || ran.status == 2, "%s\nends with %d: %s", scenario, ran.status, ran.err);
        if (ran.status == 0) {
            ran_count++;
            expect_plain_numbers(ran.out, scenario);
            expect_plain_numbers(ran.err, scenario);
            expect_plain_numbers(sn_shell("sed 's/<[^>]*>/ /g' %s/report.html", ran.folder).out, scenario);
        }
    }
    cr_assert_gt(ran_count, SCENARIOS * 3 / 4);
}
