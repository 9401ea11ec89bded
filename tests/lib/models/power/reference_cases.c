/* Published and independently computed cases, through the real command and its default placement. */
#include "support/cases.h"
#include "support/command.h"

#define CVXPY_LINKS                                                                                                    \
    "model: power-control\n"                                                                                           \
    "network:\n"                                                                                                       \
    "  gains: [[1, .1, .2, .1, .05], [.1, 1, .1, .1, .05], [.2, .1, 1, .2, .2], [.1, .1, .2, 1, .1], [.05, .05, .2, "  \
    ".1, 1]]\n"                                                                                                        \
    "  noise_w: 0.5\n  min_power_w: 0.1\n  max_power_w: 5\n  target_sir: 0.2\n"

TestSuite(reference_cases, .timeout = 240);

static void assert_list(const json_t *summary, const char *path, double scale, const double *expected, size_t count)
{
    cr_assert_eq(json_array_size(sn_at(summary, path)), count);
    for (size_t i = 0; i < count; i++) {
        sn_assert_near(scale * sn_number_at(summary, sn_textf("%s.%zu", path, i)), expected[i], 1e-6);
    }
}

static void assert_powers(const json_t *summary, double scale, const double *expected, size_t count)
{
    assert_list(summary, "final.power_w", scale, expected, count);
    assert_list(summary, "exact.power_w", scale, expected, count);
}

Test(reference_cases, each_rule_takes_its_first_steps_and_settles_at_the_optimum)
{
    const struct {
        const char *options;
        size_t slot;
        double power_mw[4];
        int settled;
    } rules[] = {
        {"rule=fm", 2, {1.23, 1.3375, 0.8775, 0.88}, 14},
        {"schedule=round-robin", 1, {1.4, 1, 1, 1}, 15},
        {"rule.beta=0.5", 1, {1.2, 1.125, 0.875, 0.9}, 29},
        {"rule=log", 1, {1.183216, 1.118034, 0.866025, 0.894427}, 30},
        {"rule=sigmoid", 2, {1.240388, 1.310309, 0.854322, 0.866042}, 15},
        {"'rule={name: sigmoid-abs, alpha_mw: 0.5, sigma_per_mw: 4}'", 2, {1.240835, 1.310083, 0.854906, 0.866166}, 15},
        {"rule=second-order --set network.min_power_dbm=-40", 1, {1.666667, 1.416667, 0.583333, 0.666667}, 9},
    };
    for (size_t r = 0; r < SN_COUNT(rules); r++) {
        const sn_ran ran = sn_run(SN_FOUR_LINKS, sn_textf("--set %s", rules[r].options));
        const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
        for (size_t link = 0; link < 4; link++) {
            sn_assert_near(sn_csv_number(trace, link, "sir"), ((double[]){1 / 0.7, 2, 2, 2.5})[link], 1e-12);
            sn_assert_near(1e3 * sn_csv_number(trace, 4 * rules[r].slot + link, "power_w"), rules[r].power_mw[link],
                           1e-6);
        }
        sn_assert_near(sn_number_at(ran.summary, "settled_slot"), rules[r].settled, 0);
        sn_assert_near(sn_number_at(ran.summary, "exact.spectral_radius"), 0.834630, 1e-6);
        sn_assert_near(sn_number_at(ran.summary, "measures.total_power_w"), 4.844156e-3, 1e-9);
        sn_assert_near(sn_number_at(ran.summary, "measures.sum_rate_bps_hz"), log2(3 * 3.5 * 2.5 * 3), 1e-7);
        assert_powers(ran.summary, 1e3, (double[]){1.457431, 1.460317, 0.952381, 0.974026}, 4);
    }
}

Test(reference_cases, only_the_relative_sigmoid_is_free_of_units)
{
    const char *scaled =
        "--in-process --set network.processing_gain=1 --set start.power_w=1 --set slots=2000 --set 'network.gains="
        "[[1e-3,1e-4,2e-4,3e-4],[2e-4,1e-3,1e-4,1e-4],[2e-4,1e-4,1e-3,1e-4],[1e-4,1e-4,1e-4,1e-3]]' --set";
    sn_assert_near(sn_number_at(sn_run(SN_FOUR_LINKS, sn_textf("%s rule=sigmoid", scaled)).summary, "settled_slot"), 15,
                   0);
    const char *absolute = sn_textf("%s 'rule={name: sigmoid-abs, alpha_mw: 0.5, sigma_per_mw: 4}'", scaled);
    sn_assert_near(sn_number_at(sn_run(SN_FOUR_LINKS, absolute).summary, "settled_slot"), 905, 0);
}

Test(reference_cases, a_power_limited_network_names_the_links_that_miss)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--set network.max_power_mw=1");
    cr_assert_str_eq(sn_text_at(ran.summary, "exact.verdict"), "power-limited");
    cr_assert_str_eq(sn_text_at(ran.summary, "outcome"), "settled");
    assert_powers(ran.summary, 1e3, (double[]){1, 1, 0.711340, 0.742268}, 4);
    assert_list(ran.summary, "final.sir", 1, (double[]){1.770073, 2.245370, 1.5, 2}, 4);
    sn_assert_holds(ran.out, "miss their target at full power, with the rest at their least: 0, 1.");
    sn_assert_near(sn_number_at(ran.summary, "measures.targets_met"), 0, 0);
    sn_assert_near(sn_number_at(ran.summary, "measures.share_at_max_power"), 0.5, 0);
    sn_assert_near(sn_number_at(ran.summary, "measures.rms_error_db"),
                   hypot(10 * log10(1.770073 / 2), 10 * log10(2.245370 / 2.5)) / 2, 1e-5);
}

Test(reference_cases, an_infeasible_network_saturates_or_diverges)
{
    const char *targets = "--set 'network.target_sir=[2.4, 3, 1.8, 2.4]'";
    const sn_ran capped = sn_run(SN_FOUR_LINKS, sn_textf("%s --set network.max_power_mw=5", targets));
    cr_assert_str_eq(sn_text_at(capped.summary, "exact.verdict"), "infeasible");
    sn_assert_near(sn_number_at(capped.summary, "exact.spectral_radius"), 1.001556, 1e-6);
    assert_powers(capped.summary, 1e3, (double[]){5, 5, 3.506689, 3.481605}, 4);
    cr_assert_str_eq(sn_text_at(sn_run(SN_FOUR_LINKS, targets).summary, "outcome"), "diverging");

    const sn_ran fast = sn_run(SN_FOUR_LINKS, "--set network.target_sir=100");
    cr_assert_str_eq(sn_text_at(fast.summary, "outcome"), "diverging");
    cr_assert(sn_number_at(fast.summary, "slots") < 100 && isfinite(sn_number_at(fast.summary, "final.power_w.0")));
}

Test(reference_cases, maxmin_finds_the_largest_common_sir)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--set rule=maxmin --set network.max_power_mw=1");
    assert_powers(ran.summary, 1e3, (double[]){1, 0.821367, 0.821367, 0.666667}, 4);
    assert_list(ran.summary, "final.sir", 1, (double[]){1.830127, 1.830127, 1.830127, 1.830127}, 4);
    sn_assert_near(sn_number_at(sn_check(SN_FOUR_LINKS, ""), "exact.max_min_sir"), 2.352194, 1e-6);

    const char *even =
        "{model: power-control, rule: maxmin, network: {noise_w: 0.1, max_power_w: 0.8, power_budget_w: 2, gains:"
        " [[.6, .1, .1, .1, .1], [.1, .6, .1, .1, .1], [.1, .1, .6, .1, .1], [.1, .1, .1, .6, .1], [.1, .1, .1, .1, "
        ".6]]}}";
    const sn_ran five = sn_run(even, "");
    assert_powers(five.summary, 1, (double[]){0.8, 0.8, 0.8, 0.8, 0.8}, 5);
    sn_assert_near(sn_number_at(five.summary, "final.sir.3"), 8.0 / 7, 1e-9);
    sn_assert_near(sn_number_at(five.summary, "exact.budget_sir"), 0.6 * 0.4 / (0.1 + 0.4 * 0.4), 1e-9);
}

Test(reference_cases, the_cvxpy_example_with_its_lower_limit)
{
    const sn_ran ran = sn_run(CVXPY_LINKS, "");
    assert_powers(ran.summary, 1, (double[]){0.110084, 0.107822, 0.115367, 0.111153, 0.109017}, 5);
    sn_assert_near(sn_number_at(ran.summary, "exact.spectral_radius"), 0.100433, 1e-6);
    assert_powers(sn_run(CVXPY_LINKS, "--set network.target_sir=0.1").summary, 1, (double[]){0.1, 0.1, 0.1, 0.1, 0.1},
                  5);
    assert_powers(sn_run(CVXPY_LINKS, "--set network.target_sir=0.185").summary, 1,
                  (double[]){0.101069, 0.1, 0.105568, 0.101979, 0.100153}, 5);
}

Test(reference_cases, zander_balances_two_links_and_grandhi_alternates)
{
    const char *pair = "{model: power-control, rule: zander, network: {gains: [[1, .1], [.4, 1]]}}";
    assert_list(sn_run(pair, "").summary, "final.sir", 1, (double[]){5, 5}, 2);
    const sn_ran ran = sn_run(pair, "--set rule=grandhi");
    cr_assert_str_eq(sn_text_at(ran.summary, "outcome"), "oscillating");
    sn_assert_near(sn_number_at(ran.summary, "period"), 2, 0);
    const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
    for (size_t slot = 0; slot < 1000; slot += 111) {
        sn_assert_near(sn_csv_number(trace, 2 * slot, "sir"), slot % 2 ? 2.5 : 10, 1e-9);
    }
}

Test(reference_cases, one_cdma_cell_holds_26_users_but_not_27)
{
    for (int users = 26; users <= 27; users++) {
        g_autoptr(GString) ones = g_string_new(NULL);
        for (int i = 1; i <= users * users; i++) {
            g_string_append(ones, i % users ? "1," : "1\n");
        }
        sn_write("ones.csv", ones->str);
        const sn_ran ran = sn_run("{model: power-control, slots: 1500, record: {trials: 0}, network: {gains: ones.csv, "
                                  "processing_gain: 128, target_sir_db: 7, noise_mw: 1}}",
                                  "");
        sn_assert_near(sn_number_at(ran.summary, "exact.spectral_radius"), users == 26 ? 0.978881 : 1.018037, 1e-6);
        cr_assert_str_eq(sn_text_at(ran.summary, "outcome"), users == 26 ? "settled" : "diverging");
    }
}

Test(reference_cases, alp_ends_a_margin_above_every_target)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--set rule=alp");
    assert_list(ran.summary, "final.sir", 1, (double[]){2.2, 2.75, 1.65, 2.2}, 4);
    cr_assert_str_eq(sn_text_at(ran.summary, "outcome"), "settled");
}

Test(reference_cases, the_radius_is_right_where_iteration_is_slow)
{
    const char *one_way =
        "{model: power-control, network: {gains: [[1, .5, .5], [0, 1, .5], [0, 0, 1]], noise_w: 1, target_sir: 4}}";
    const json_t *chain = sn_check(one_way, "");
    sn_assert_near(sn_number_at(chain, "exact.spectral_radius"), 0, 1e-9);
    assert_list(chain, "exact.power_w", 1, (double[]){36, 12, 4}, 3);
    const json_t *edge = sn_check(
        "{model: power-control, network: {gains: [[1, .9999999], [.9999999, 1]], noise_w: 1e-7, target_sir: 1}}", "");
    assert_list(edge, "exact.power_w", 1, (double[]){1, 1}, 2);
}
