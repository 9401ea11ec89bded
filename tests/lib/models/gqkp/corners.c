/* Which corners are stable, against the paper's inequalities and against the network itself. */
#include "support/command.h"

TestSuite(corners, .timeout = 120);

#define TWO "model: gqkp\nrule: clip\nnetwork: {p: [[4, 0], [0, -2]], constraints: [{row: [1, 1], equals: 1}]}\n"

/* The appendix's fields, g1 = -(4 alpha v1 + phi (v1 + v2) + beta + gamma1 (1 - 2 v1)), and g2 with -2 alpha v2. */
static bool is_stable(int v1, int v2, double alpha, double phi, double beta, const double gamma[2])
{
    const double g1 = -(4 * alpha * v1 + phi * (v1 + v2) + beta + gamma[0] * (1 - 2 * v1));
    const double g2 = -(-2 * alpha * v2 + phi * (v1 + v2) + beta + gamma[1] * (1 - 2 * v2));
    return (v1 ? g1 >= 0 : g1 <= 0) && (v2 ? g2 >= 0 : g2 <= 0);
}

Test(corners, the_two_neuron_example_follows_the_appendix)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(23);
    for (int i = 0; i < 24; i++) {
        const double alpha = g_rand_int_range(random, 1, 4);
        const double phi = g_rand_int_range(random, 1, 12);
        const double price = g_rand_int_range(random, -4, 5);
        const double gamma[] = {g_rand_int_range(random, -2, 14), g_rand_int_range(random, -4, 8)};
        const json_t *corners =
            sn_at(sn_check(TWO, sn_textf("--set 'penalty={alpha: %g, phi: %g, multiplier: %g, gamma: [%g, %g]}'", alpha,
                                         phi, price, gamma[0], gamma[1])),
                  "exact.corners");
        bool stable[2][2];
        for (int v = 0; v < 4; v++) {
            stable[v / 2][v % 2] = is_stable(v / 2, v % 2, alpha, phi, price - phi, gamma);
        }
        cr_assert_eq(sn_number_at(corners, "stable_feasible"), stable[0][1] + stable[1][0]);
        cr_assert_eq(sn_number_at(corners, "stable_infeasible"), stable[0][0] + stable[1][1]);
        cr_assert_eq(json_is_true(sn_at(corners, "optimum_stable")), stable[0][1]);
        if (stable[0][0] || stable[1][1]) {
            const int v = (int)sn_number_at(corners, "infeasible_example.0");
            cr_assert(stable[v][v] && sn_number_at(corners, "infeasible_example.1") == v);
        }
    }
}

Test(corners, the_worse_answer_loses_its_stability_at_phi_3)
{
    const char *says[] = {"1 of the 2 feasible ones. The optimum is stable.\nNo infeasible corner is stable.",
                          "In 1 of the stable corners some field is 0", "2 of the 2 feasible ones"};
    for (int phi = 2; phi <= 4; phi++) {
        const char *file = sn_write("two.yaml", sn_textf(TWO "penalty: {phi: %d, multiplier: -0.5}\n", phi));
        sn_assert_holds(sn_shell("sirnet check %s", file).out, says[phi - 2]);
    }
}

/* Started on each corner, with its slack at rest, the network stays just where the check says. */
Test(corners, the_network_stays_on_the_stable_corners_of_a_knapsack)
{
    const char *four = "model: gqkp\nrule: clip\nslots: 1\nnetwork:\n  q: [-6, -5, -8, -3]\n"
                       "  p: [[0, -4, 0, -2], [-4, 0, -6, 0], [0, -6, 0, -2], [-2, 0, -2, 0]]\n"
                       "  constraints: [{row: [2, 3, 4, 5], at_most: 10}]\n";
    const char *penalties[] = {"{kappa: 2.5}", "{kappa: 2.5, alpha: 1.7, gamma: [9, 11, 31, 29]}",
                               "{phi: 1.1, multiplier: -4.3}"};
    double infeasible_in_all = 0;
    for (size_t i = 0; i < SN_COUNT(penalties); i++) {
        const char *scenario = sn_textf("%spenalty: %s\n", four, penalties[i]);
        const json_t *exact = sn_at(sn_check(scenario, ""), "exact");
        g_autoptr(GString) starts = g_string_new(NULL);
        for (int x = 0; x < 16; x++) {
            double pull = sn_number_at(exact, "bias.4");
            g_string_append(starts, x ? ", [" : "[");
            for (int item = 0; item < 4; item++) {
                pull += (x >> item & 1) * sn_number_at(exact, sn_textf("weights.4.%d", item));
                g_string_append_printf(starts, "%d, ", x >> item & 1);
            }
            g_string_append_printf(starts, "%.17g]", CLAMP(-pull / sn_number_at(exact, "weights.4.4"), 0, 1));
        }
        const sn_ran ran = sn_run(sn_textf("%sstart: {state: [%s]}\n", scenario, starts->str),
                                  "--in-process --set trials=16 --set record.trials=16");
        const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
        double stays[2] = {0};
        for (size_t x = 0; x < 16; x++) {
            bool still = true;
            size_t load = 0;
            for (size_t item = 0; item < 4; item++) {
                still &= sn_csv_number(trace, 10 * x + 5 + item, "state") == (double)(x >> item & 1);
                load += (x >> item & 1) * (item + 2);
            }
            stays[load <= 10] += still;
        }
        cr_assert_eq(sn_number_at(exact, "corners.feasible"), 13);
        cr_assert_eq(sn_number_at(exact, "corners.stable_feasible"), stays[1]);
        cr_assert_eq(sn_number_at(exact, "corners.stable_infeasible"), stays[0]);
        infeasible_in_all += stays[0];
    }
    cr_assert_gt(infeasible_in_all, 0);
}

/* With gamma 0 the fields are 0 at v1 = v2 = 3/7, which rounds to an infeasible corner that is not stable. */
Test(corners, a_low_gamma_is_said_to_allow_answers_that_are_not_stable)
{
    const char *two =
        "model: gqkp\nrule: clip\nnetwork: {p: [[1, 0], [0, 1]], constraints: [{row: [1, 1], equals: 1}]}\n";
    const char *low = sn_textf("%spenalty: {phi: 3, gamma: 0}\n", two);
    const char *said = sn_shell("sirnet check %s", sn_write("low.yaml", low)).out;
    sn_assert_holds(said, "No infeasible corner is stable.\nBut penalty.gamma is below its default");
    cr_assert_eq(sn_number_at(sn_run(low, "--in-process --set trials=4").summary, "answers.valid_share"), 0);
    cr_assert(json_is_false(sn_at(sn_check(two, ""), "exact.corners.may_rest_between")));
    cr_assert(json_is_false(sn_at(sn_check(low, "--set penalty.gamma=2"), "exact.corners.may_rest_between")));
}

Test(corners, alpha_and_gamma_enter_the_weights_and_the_bias)
{
    const json_t *exact = sn_at(sn_check(TWO "penalty: {alpha: 3, phi: 10, gamma: [7, 5]}", ""), "exact");
    sn_assert_near(sn_number_at(exact, "weights.0.0"), -(3 * 4 + 10 - 2 * 7), 0);
    sn_assert_near(sn_number_at(exact, "weights.1.1"), -(3 * -2 + 10 - 2 * 5), 0);
    sn_assert_near(sn_number_at(exact, "bias.0"), 10 - 7, 0);
    sn_expect_refusal(TWO "penalty: {gamma: 1}", "--set rule=adaptive", "use rule clip or tanh");
}
