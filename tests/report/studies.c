#include "report/reports.h"

#include <string.h>

TestSuite(report_studies, .timeout = 120);

static sn_ran study(const char *command, const char *options)
{
    const sn_ran ran = sn_try(command, SN_FOUR_LINKS, options);
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    sn_assert_holds(ran.out, "The plots are in ");
    sn_expect_sound_svgs(ran.folder);
    return ran;
}

Test(report_studies, a_delay_sweep_is_drawn_in_order_with_the_rate_beside_theory)
{
    const sn_ran ran = study("sweep", "--vary links.delay=8,0,1,4,2");
    const double delays[] = {0, 1, 2, 4, 8};
    const double settled[] = {14, 27, 40, 66, 118};
    const sn_csv *drawn = sn_measure_svg(ran.folder, "sweep-settled_slot_mean");
    const json_t *rates = sn_plotted(ran.folder, "sweep-rate");
    cr_assert_eq(drawn->rows, SN_COUNT(delays));
    for (size_t i = 0; i < SN_COUNT(delays); i++) {
        sn_assert_near(sn_csv_number(drawn, i, "x"), delays[i], 0.01);
        sn_assert_near(sn_csv_number(drawn, i, "y"), settled[i], 0.1);
        const double rate = pow(0.8346302228, 1 / (delays[i] + 1));
        sn_assert_near(sn_plotted_at(sn_plotted_series(rates, "theory"), "y", delays[i]), rate, 1e-9);
        sn_assert_near(sn_plotted_at(sn_plotted_series(rates, "measured"), "y", delays[i]), rate, 0.05 * (1 - rate));
    }
}

Test(report_studies, rules_get_bands_a_heat_map_and_paired_differences_that_match_the_tables)
{
    const sn_ran ran = study("sweep", "--vary links.loss=0.2,0.4,0.6 --vary rule=fm,log --set trials=30");
    const sn_csv *sweep = sn_csv_read(ran.folder, "sweep.csv");
    const json_t *curves = sn_plotted(ran.folder, "sweep-settled_slot_mean");
    const json_t *heat = sn_at(sn_plotted(ran.folder, "heat-settled_slot_mean"), "heat");
    for (size_t row = 0; row < 6; row++) {
        const json_t *line = sn_plotted_series(curves, sn_csv_text(sweep, row, "rule"));
        const double loss = sn_csv_number(sweep, row, "links.loss");
        const double mean = sn_csv_number(sweep, row, "settled_slot_mean");
        sn_assert_near(sn_plotted_at(line, "y", loss), mean, 0);
        sn_assert_near(sn_plotted_at(line, "low", loss), sn_csv_number(sweep, row, "settled_slot_mean_lo"), 0);
        sn_assert_near(sn_plotted_at(line, "high", loss), sn_csv_number(sweep, row, "settled_slot_mean_hi"), 0);
        sn_assert_near(sn_number_at(heat, sn_textf("z.%zu", row % 2 * 3 + row / 2)), mean, 0);
    }
    const sn_csv *pairs = sn_csv_read(ran.folder, "pairs.csv");
    const json_t *difference = sn_plotted_series(sn_plotted(ran.folder, "pairs-settled_slot"), "log \u2212 fm");
    for (size_t row = 0; row < 3; row++) {
        const double loss = sn_csv_number(pairs, row, "links.loss");
        sn_assert_near(sn_plotted_at(difference, "y", loss), sn_csv_number(pairs, row, "settled_slot_diff"), 0);
        sn_assert_near(sn_plotted_at(difference, "high", loss), sn_csv_number(pairs, row, "settled_slot_diff_hi"), 0);
    }
    sn_plotted_series(sn_plotted(ran.folder, "cdf-settled_slot"), "loss 0.6, log");
}

Test(report_studies, rules_alone_stand_side_by_side_and_those_that_never_settle_are_shown)
{
    const sn_ran ran = study("sweep", "--vary rule=fm,onebit --criterion 'rms_error_db<2'");
    const json_t *share = sn_plotted(ran.folder, "sweep-settled_share");
    cr_expect_str_eq(sn_text_at(share, "x.names.1"), "onebit");
    cr_expect_eq(sn_plotted_at(sn_plotted_series(share, ""), "y", 0), 1);
    cr_expect_eq(sn_plotted_at(sn_plotted_series(share, ""), "y", 1), 0);
}

Test(report_studies, theory_marks_where_stability_and_feasibility_end)
{
    const sn_ran gain = study("sweep", "--vary rule.beta=0.2:1:0.2 --set links.report_delay=1");
    const json_t *edge = sn_plotted_series(sn_plotted(gain.folder, "sweep-success_share"), "theory: edge of stability");
    sn_assert_near(sn_number_at(edge, "x.0"), 0.708, 0.001);
    const sn_ran map = study("sweep", "--vary rule.beta=0.1:1.4:0.1 --vary links.report_delay=1,2 --set slots=50");
    edge = sn_plotted_series(sn_plotted(map.folder, "heat-rms_error_db_mean"), "theory: edge of stability");
    sn_assert_near(sn_number_at(edge, "x.1"), 0.436, 0.001);
    sn_assert_near(sn_number_at(edge, "y.1"), 1, 0);
    const sn_ran target = study("sweep", "--vary network.target_sir_db=0:6:2");
    edge = sn_plotted_series(sn_plotted(target.folder, "sweep-success_share"), "theory: edge of feasibility");
    sn_assert_near(sn_number_at(edge, "x.0"), 10 * log10(2.3521936), 1e-5);
}

Test(report_studies, a_limit_shows_its_bracket_beside_theory)
{
    const sn_ran ran = study("limit", "--find rule.beta=0.1:2 --vary links.report_delay=1,2 --tolerance 0.02");
    const json_t *brackets = sn_plotted(ran.folder, "limit-rule-beta");
    const double exact[] = {0.708, 0.436};
    for (size_t point = 0; point < 2; point++) {
        const double low = sn_number_at(ran.summary, sn_textf("limits.%zu.lo", point));
        const double high = sn_number_at(ran.summary, sn_textf("limits.%zu.hi", point));
        sn_assert_near(sn_plotted_at(sn_plotted_series(brackets, "measured"), "low", 1.0 + point), low, 0);
        sn_assert_near(sn_plotted_at(sn_plotted_series(brackets, "measured"), "high", 1.0 + point), high, 0);
        sn_assert_near(sn_plotted_at(sn_plotted_series(brackets, "theory"), "y", 1.0 + point), exact[point], 0.001);
        const json_t *search = sn_plotted(ran.folder, sn_textf("search-%zu", point));
        const json_t *span = sn_plotted_series(search, sn_textf("limit: %.6g to %.6g", low, high));
        sn_assert_near(sn_number_at(span, "x.1"), high, 0);
    }
}

Test(report_studies, a_convergence_condition_is_marked_where_it_holds)
{
    const sn_ran ran = sn_try("sweep",
                              "{model: sir-network, start: {state: [0.3, -0.2]},"
                              " network: {a: 2, weights: [[0, 1], [1, 0]], bias: [0.5, 0.5]}}",
                              "--vary rule.alpha=0.001,100");
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    const json_t *marks =
        sn_plotted_series(sn_plotted(ran.folder, "sweep-success_share"), "Uykan's condition 14 holds");
    cr_expect_eq(sn_plotted_at(marks, "y", 0.001), 1);
    cr_expect_eq(sn_plotted_at(marks, "y", 100), 0);
}
