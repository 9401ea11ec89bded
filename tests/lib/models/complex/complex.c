/* The complex-valued memory on the letters M and F, against values worked out apart from this program. */
#include "lib/models/neurons/cases.h"

TestSuite(complex_memory, .timeout = 300);

#define OPPOSITE "start: {input_times: -2}\n"
#define RANDOM_STARTS "start: {uniform: [-5, 5]}\n"

static void expect_pair(const json_t *holder, size_t node, double re, double im)
{
    sn_assert_near(sn_number_at(holder, sn_textf("state.%zu", node)), re, 1e-6);
    sn_assert_near(sn_number_at(holder, sn_textf("state_im.%zu", node)), im, 1e-6);
}

/* z_1 after 1 and 100 steps; z*_0, z*_27 and the sum of z*; and the largest error after 2,000 steps. */
static void expect_letter(const char *scenario, const double values[11])
{
    const sn_ran early = sn_run(scenario, "--processes 4 --set slots=100");
    const sn_csv *trace = sn_csv_read(early.folder, "trace.csv");
    sn_assert_near(sn_traced(early, trace, 1, 1, "state"), values[0], 1e-6);
    sn_assert_near(sn_traced(early, trace, 1, 1, "state_im"), values[1], 1e-6);
    expect_pair(sn_at(early.summary, "final"), 1, values[2], values[3]);

    const sn_ran ran = sn_run(scenario, SN_QUICKLY "--set slots=2000 --set stop=never");
    const json_t *rest = sn_at(ran.summary, "exact.equilibria.0");
    expect_pair(rest, 0, values[4], values[5]);
    expect_pair(rest, 27, values[6], values[7]);
    double sums[2] = {0};
    double error = 0;
    for (size_t part = 0; part < 56; part++) {
        const char *path = sn_textf("%s.%zu", part % 2 ? "state_im" : "state", part / 2);
        sums[part % 2] += sn_number_at(rest, path);
        error = fmax(error, fabs(sn_number_at(sn_at(ran.summary, "final"), path) - sn_number_at(rest, path)));
    }
    sn_assert_near(sums[0], values[8], 1e-6);
    sn_assert_near(sums[1], values[9], 1e-6);
    sn_assert_near(error, values[10], 1e-10);
    sn_assert_near(sn_number_at(ran.summary, "measures.residual"), values[10], 1e-10);
    sn_assert_near(sn_number_at(ran.summary, "measures.recall_slot"), 264, 0);
}

Test(complex_memory, m_and_f_follow_their_paths_to_the_equilibrium)
{
    expect_letter(SN_DRIVEN_BY(SN_M) OPPOSITE, (double[]){-1.977111, -1.976675, -0.479038, -0.449724, -1.681746,
                                                          1.726455, 1.660847, -1.674339, 3.418519, 20.411111, 1.93e-8});
    expect_letter(SN_DRIVEN_BY(SN_F) OPPOSITE, (double[]){1.976966, 1.976966, 0.470062, 0.468822, -1.659259, -1.659259,
                                                          1.645767, 1.732011, 17.011111, 17.618519, 1.96e-8});
}

Test(complex_memory, a_new_input_takes_over_from_the_last)
{
    const sn_ran m = sn_run(SN_DRIVEN_BY(SN_M), SN_QUICKLY);
    const sn_ran f = sn_run(SN_DRIVEN_BY(SN_F), sn_textf(SN_QUICKLY "--set start.state=%s/final.npy", m.folder));
    sn_assert_near(sn_number_at(f.summary, "measures.recall_slot"), 260, 0);
}

Test(complex_memory, check_gives_the_guarantee_of_each_case)
{
    const struct {
        const char *options;
        double nodes, threshold, rate, re, im;
    } cases[] = {{"", 28, 0.5, 0.099005, -1.681746, 1.726455},
                 {"--set network.b=0", 28, 0.4, 0.2, -1.688889, 1.740741},
                 {"--set rule=real", 56, 0.5, 0.099005, -1.654870, 0}};
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const sn_ran ran = sn_run(SN_DRIVEN_BY(SN_M) RANDOM_STARTS, sn_textf(SN_QUICKLY "%s", cases[i].options));
        sn_assert_near(sn_number_at(ran.summary, "nodes"), cases[i].nodes, 0);
        sn_assert_near(sn_number_at(ran.summary, "exact.threshold"), cases[i].threshold, 1e-12);
        sn_assert_near(sn_number_at(ran.summary, "exact.rate"), cases[i].rate, 1e-6);
        expect_pair(sn_at(ran.summary, "exact.equilibria.0"), 0, cases[i].re, cases[i].im);
        expect_pair(sn_at(ran.summary, "final"), 0, cases[i].re, cases[i].im);
        cr_assert_str_eq(sn_text_at(ran.summary, "outcome"), "settled");
    }
    const sn_ran many = sn_run(SN_DRIVEN_BY(SN_M) RANDOM_STARTS "trials: 200\nslots: 900", SN_QUICKLY);
    sn_assert_near(sn_number_at(many.summary, "exact.settling_time"), 6.197225, 1e-6);
    sn_assert_near(sn_number_at(many.summary, "exact.settling_slot"), 620, 0);
    sn_assert_near(sn_count_of(many, "recalled"), 200, 0);
    cr_assert_leq(sn_number_at(many.summary, "trials.recall_slot.max"), 620);
}

Test(complex_memory, message_delay_changes_the_path_but_not_the_answer)
{
    const int delays[] = {5, 20, 100, 1000};
    const int exact_from[] = {264, 264, 270, 275};
    for (size_t i = 0; i < SN_COUNT(delays); i++) {
        const sn_ran ran = sn_run(SN_DRIVEN_BY(SN_M) OPPOSITE, sn_textf(SN_QUICKLY "--set links.delay=%d", delays[i]));
        sn_assert_near(sn_number_at(ran.summary, "measures.recall_slot"), exact_from[i], 0);
        expect_pair(sn_at(ran.summary, "final"), 0, -1.681746, 1.726455);
    }
    const sn_ran early = sn_run(SN_DRIVEN_BY(SN_M) OPPOSITE "links: {delay: 20}\nslots: 100", "");
    expect_pair(sn_at(early.summary, "final"), 1, -0.480069, -0.448021);
}

Test(complex_memory, the_largest_step_survives_random_firing_and_delay)
{
    const sn_ran ran = sn_run(SN_DRIVEN_BY(SN_M) "  tau: 1\n" RANDOM_STARTS "rule: {dt: 1}\nschedule: random\n"
                                                 "links: {delay: {uniform: [0, 20]}}\nslots: 150\ntrials: 100",
                              SN_QUICKLY);
    sn_assert_near(sn_count_of(ran, "recalled"), 100, 0);
}

Test(complex_memory, a_flipped_pixel_stays_flipped)
{
    const sn_ran ran = sn_run(SN_DRIVEN_BY(SN_M) "  flip: [0, 9, 30]\nstart: {state: " SN_M "}", SN_QUICKLY);
    sn_assert_near(sn_number_at(ran.summary, "measures.wrong_signs"), 3, 0);
    sn_assert_near(sn_number_at(ran.summary, "measures.recalled"), 0, 0);
    cr_assert_str_eq(sn_read(ran.folder, "pictures/recalled-0.pbm"),
                     "P1\n7 8\n0000001\n1110011\n1010101\n1001001\n1010001\n1000001\n1000001\n1000001\n");
    cr_assert_str_eq(sn_read(ran.folder, "pictures/recalled-0.pbm"), sn_read(ran.folder, "pictures/given-0.pbm"));
}

Test(complex_memory, small_noise_goes_but_no_better_than_by_taking_signs)
{
    const sn_ran ran = sn_try("sweep", SN_DRIVEN_BY(SN_M) RANDOM_STARTS "rule: {dt: 0.1}\nslots: 600\ntrials: 200",
                              "--vary network.noise.uniform=0.49,0.6,0.7,0.8,1,1.2 --set record.trials=0");
    const sn_csv *points = sn_csv_read(ran.folder, "sweep.csv");
    /* Both sides are samples of 200, so each may miss the truth by a few standard errors. */
    const double shares[][2] = {{1, 0}, {1, 0.02}, {0.615, 0.15}, {0.025, 0.05}, {0, 0}, {0, 0}};
    for (size_t i = 0; i < SN_COUNT(shares); i++) {
        sn_assert_near(sn_csv_number(points, i, "success_share"), shares[i][0], shares[i][1]);
        sn_assert_near(sn_csv_number(points, i, "exact_input_condition"), i == 0, 0);
    }
    sn_assert_near(sn_csv_number(points, 4, "wrong_input_signs_mean"), 0, 0);
    sn_assert_near(sn_csv_number(points, 4, "wrong_signs_mean") / 56, 0.0043, 0.003);
    sn_assert_near(sn_csv_number(points, 5, "wrong_input_signs_mean") / 56, 0.2 / 2.4, 0.01);
    sn_assert_near(sn_csv_number(points, 5, "wrong_signs_mean") / 56, 0.2 / 2.4, 0.01);
}

Test(complex_memory, gaussian_noise_turns_the_share_of_signs_that_its_tail_gives)
{
    const sn_ran ran = sn_run(SN_DRIVEN_BY(SN_M) "  noise: {gaussian: 1}\nslots: 1\ntrials: 500", SN_QUICKLY);
    sn_assert_near(sn_number_at(ran.summary, "trials.wrong_input_signs.mean") / 56, 0.158655, 0.008);
    sn_assert_holds(ran.out, "unbounded noise");
}

Test(complex_memory, a_weak_input_gives_the_right_signs_but_no_exact_recall)
{
    const sn_ran ran = sn_run(SN_DRIVEN_BY(SN_M) "  input_scale: 0.15\n", SN_QUICKLY);
    sn_assert_holds(ran.out, "the input condition fails");
    cr_assert_str_eq(sn_text_at(ran.summary, "outcome"), "settled");
    sn_assert_near(sn_number_at(ran.summary, "measures.signs_right"), 1, 0);
    sn_assert_near(sn_number_at(ran.summary, "measures.recalled"), 0, 0);
    for (size_t node = 0; node < 28; node++) {
        sn_assert_near(fabs(sn_number_at(ran.summary, sn_textf("final.state.%zu", node))), 0.495, 0.06);
    }
}

Test(complex_memory, the_threshold_is_sharp)
{
    const sn_ran ran = sn_run(SN_DRIVEN_BY("[0.9, 1.1]") "  a: 2\n  b: 0\nstart: {state: -5}", "");
    sn_assert_near(sn_number_at(ran.summary, "exact.threshold"), 1, 0);
    sn_assert_near(sn_number_at(ran.summary, "final.output.0"), -1, 0);
    sn_assert_near(sn_number_at(ran.summary, "final.output_im.0"), 1, 0);
}

Test(complex_memory, a_step_too_large_is_refused_with_one_that_works)
{
    const char *cases[][3] = {{"", "divides tau is ", "0.1"},
                              {"--set network.b=0", "step that works is ", "1"},
                              {"--set network.a=-2 --set network.tau=0.5", "divides tau is ", "0.25"},
                              {"--set network.d=7 --set network.tau=1", "divides tau is ", "0.142857142857"}};
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_expect_refusal(SN_DRIVEN_BY(SN_M), sn_textf("%s --set rule.dt=2.1", cases[i][0]),
                          sn_textf("%s%s\n", cases[i][1], cases[i][2]));
        const sn_ran ran =
            sn_run(SN_DRIVEN_BY(SN_M), sn_textf(SN_QUICKLY "%s --set rule.dt=%s", cases[i][0], cases[i][2]));
        cr_assert_str_eq(sn_text_at(ran.summary, "outcome"), "settled");
    }
}

Test(complex_memory, bad_settings_are_refused_with_a_remedy)
{
    const char *cases[][2] = {
        {"network.tau=0.105", "as with rule.dt 0.00954545454545"},
        {"network.tau=2000", "shorten tau"},
        {"network.flip=56", "from 0 to 55"},
        {"network.a=[[1, 0], [0, 1]]", "the input makes 28 neurons"},
        {"network={input: [1], a: [[1j]]}' --set 'rule=real", "use rule complex"},
        {"network={input: [1+1j]}' --set 'rule=real", "use rule complex"},
        {"network={tau: 1}", "network.input is missing"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_expect_refusal(SN_DRIVEN_BY(SN_M), sn_textf("--set '%s'", cases[i][0]), cases[i][1]);
    }
}
