#include "support/cases.h"
#include "support/command.h"

/* Its target needs 1 mW, which is 0 dBm. */
#define ONE_LINK "{model: power-control, network: {gains: 1, noise_mw: 1, target_sir: 1}, start: {power_dbm: 3}}"
#define LIMITED SN_FOUR_LINKS, "--in-process --set network.min_power_mw=0.001 --set network.max_power_mw=1000"

TestSuite(loop_delay, .timeout = 240);

static sn_ran run_with(const char *scenario, const char *options, const char *more)
{
    return sn_run(scenario, sn_textf("%s %s", options, more));
}

Test(loop_delay, an_integrator_at_its_limit_cycles_for_ever)
{
    const sn_ran ran = sn_run(ONE_LINK, "--set 'rule={name: log, beta: 1}' --set links.report_delay=1 --set slots=300");
    const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
    for (size_t slot = 0; slot < 300; slot++) {
        sn_assert_near(sn_csv_number(trace, slot, "sir_db"), ((double[]){3, 0, -3, -3, 0, 3})[slot % 6], 1e-9);
    }
    sn_assert_near(sn_number_at(ran.summary, "period"), 6, 0);
}

Test(loop_delay, one_bit_control_has_period_4d_plus_2_until_compensated)
{
    for (int delay = 0; delay <= 4; delay++) {
        const char *options =
            sn_textf("--in-process --set rule=onebit --set start.power_dbm=5.3 --set links.report_delay=%d", delay);
        const sn_ran ran = sn_run(ONE_LINK, options);
        sn_assert_near(sn_number_at(ran.summary, "period"), 4 * delay + 2, 0);
        sn_assert_near(sn_number_at(ran.summary, "swing"), 2 * delay + 1, 1e-9);
        const sn_ran cured = run_with(ONE_LINK, options, "--set rule.compensate=true");
        sn_assert_near(sn_number_at(cured.summary, "period"), 2, 0);
        sn_assert_near(sn_number_at(cured.summary, "swing"), 1, 1e-9);
    }
}

Test(loop_delay, the_limit_on_beta_parts_stable_from_unstable)
{
    const double limits[] = {1.4901, 0.7080, 0.4361, 0.3137, 0.2447};
    for (int delay = 0; delay <= 4; delay++) {
        const char *late = sn_textf("--set links.report_delay=%d", delay);
        sn_assert_near(sn_number_at(sn_check(ONE_LINK, late), "exact.beta_limit"), 2 * sin(G_PI / (4 * delay + 2)),
                       1e-12);
        for (int over = 0; over < 2; over++) {
            const sn_ran ran = run_with(LIMITED, sn_textf("%s --set record.trials=0 --set rule.beta=%g", late,
                                                          limits[delay] * (over ? 1.05 : 0.95)));
            sn_assert_near(sn_number_at(ran.summary, "exact.beta_limit"), limits[delay], 1e-4);
            sn_assert_near(sn_number_at(ran.summary, "trials.settled"), !over, 0);
        }
    }
}

Test(loop_delay, log_settles_in_30_then_32_then_never)
{
    sn_assert_near(sn_number_at(run_with(LIMITED, "--set rule=log").summary, "settled_slot"), 30, 0);
    sn_assert_near(sn_number_at(run_with(LIMITED, "--set rule=log --set links.report_delay=1").summary, "settled_slot"),
                   32, 0);
    cr_assert(
        isnan(sn_number_at(run_with(LIMITED, "--set rule=log --set links.report_delay=2").summary, "settled_slot")));
}

Test(loop_delay, compensation_gives_the_trace_of_stale_interference)
{
    const sn_csv *stale = sn_csv_read(sn_run(SN_FOUR_LINKS, "--set rule=log --set links.delay=3").folder, "trace.csv");
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--set 'rule={name: log, compensate: true}' --set links.report_delay=3");
    const sn_csv *compensated = sn_csv_read(ran.folder, "trace.csv");
    for (size_t row = 0; row < 1000; row++) {
        sn_assert_near(sn_csv_number(compensated, row, "power_w"), sn_csv_number(stale, row, "power_w"), 1e-15);
    }
    sn_assert_holds(ran.out, "its own SIR: delay 3 slots, compensated");
}

Test(loop_delay, a_falling_step_follows_its_formula_and_cures_the_delay)
{
    const sn_csv *trace = sn_csv_read(
        sn_run(ONE_LINK, "--set 'rule={name: log, decay: {slots: 4, power: 0.5}}' --set slots=20").folder, "trace.csv");
    double error_db = 3;
    for (size_t slot = 0; slot <= 20; slot++) {
        sn_assert_near(sn_csv_number(trace, slot, "sir_db"), error_db, 1e-12);
        error_db *= 1 - 0.5 / sqrt(1 + (double)slot / 4);
    }
    const sn_ran cured = run_with(LIMITED, "--set 'rule={name: log, decay: {slots: 100}}' --set links.report_delay=2");
    cr_assert_str_eq(sn_text_at(cured.summary, "outcome"), "settled");
}

Test(loop_delay, random_loss_leaves_one_bit_control_fluctuating)
{
    const sn_ran ran = run_with(LIMITED, "--set rule=onebit --set links.report_loss=0.3 --set trials=40");
    cr_assert_geq(sn_number_at(ran.summary, "trials.fluctuating"), 38);
    const sn_ran slow = run_with(LIMITED, "--set rule.beta=0.01 --set links.loss=0.3 --set trials=40 --set slots=800");
    sn_assert_near(sn_number_at(slow.summary, "trials.not-settled"), 40, 0);
}
