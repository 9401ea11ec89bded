#include "support/cases.h"
#include "support/command.h"

TestSuite(stale_delay, .timeout = 240);

Test(stale_delay, holds_each_step_for_d_plus_1_slots)
{
    const size_t delays[] = {0, 1, 2, 4, 8};
    const int slots[] = {14, 27, 40, 66, 118};
    const double rates[] = {0.834630, 0.913581, 0.941524, 0.964492, 0.980115};
    const sn_csv *prompt = sn_csv_read(sn_run(SN_FOUR_LINKS, "").folder, "trace.csv");
    for (size_t i = 0; i < SN_COUNT(delays); i++) {
        const sn_ran ran = sn_run(SN_FOUR_LINKS, sn_textf("--set links.delay=%zu", delays[i]));
        sn_assert_near(sn_number_at(ran.summary, "settled_slot"), slots[i], 0);
        sn_assert_near(sn_number_at(ran.summary, "exact.rate_per_slot"), rates[i], 1e-6);
        const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
        for (size_t row = 0; row < 400; row++) {
            const size_t same = (row / 4 + delays[i]) / (delays[i] + 1) * 4 + row % 4;
            cr_assert_str_eq(sn_csv_text(trace, row, "power_w"), sn_csv_text(prompt, same, "power_w"));
        }
    }
}

Test(stale_delay, the_predicted_rate_holds_below_beta_1)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--in-process --set rule.beta=0.4 --set links.delay=3");
    const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
    const double optimum_w = sn_number_at(ran.summary, "exact.power_w.0");
    const double ratio =
        (sn_csv_number(trace, 4 * 201, "power_w") - optimum_w) / (sn_csv_number(trace, 4 * 200, "power_w") - optimum_w);
    sn_assert_near(ratio, sn_number_at(ran.summary, "exact.rate_per_slot"), 1e-6);
}

Test(stale_delay, the_guarantee_stops_at_beta_1)
{
    const char *eager = "--set rule.beta=1.3 --set network.min_power_mw=0.001 --set network.max_power_mw=1000";
    sn_assert_near(sn_number_at(sn_run(SN_FOUR_LINKS, eager).summary, "settled_slot"), 20, 0);
    cr_assert_str_neq(sn_text_at(sn_run(SN_FOUR_LINKS, sn_textf("%s --set links.delay=1", eager)).summary, "outcome"),
                      "settled");
}

Test(stale_delay, no_trial_is_called_settled_off_target)
{
    const char *hardships[] = {"links.delay=100",
                               "'links.delay={uniform: [50, 100]}'",
                               "links.loss=0.95",
                               "links.report_loss=0.95",
                               "'schedule={name: random, probability: 0.01}'",
                               "'schedule={name: periodic, period: [1, 1, 1, 90]}'",
                               "'links={loss: 0.9, per: sender, send: on-update}' --set schedule=shuffle",
                               "'links.outages=[{slots: [1, 500]}]'",
                               "'links.stalls=[{nodes: 2, slots: [2, 700]}]'"};
    for (size_t i = 0; i < SN_COUNT(hardships); i++) {
        const sn_ran ran = sn_run(
            SN_FOUR_LINKS, sn_textf("--in-process --set trials=48 --set record.trials=0 --set %s", hardships[i]));
        cr_assert_eq(sn_number_at(ran.summary, "trials.settled"), 48, "%s", hardships[i]);
        cr_assert_lt(sn_number_at(ran.summary, "trials.rms_error_db.max"), 1e-7, "%s", hardships[i]);
    }
    const sn_ran deaf = sn_run(SN_FOUR_LINKS, "--in-process --set links.loss=1");
    sn_assert_near(sn_number_at(deaf.summary, "trials.settled"), 0, 0);
}

Test(stale_delay, measuring_less_often_rounds_the_settling_slot_up)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--set links.delay=2 --set measure.every=7");
    sn_assert_near(sn_number_at(ran.summary, "settled_slot"), 42, 0);
    sn_assert_near(sn_number_at(ran.summary, "measures.total_power_w"), 4.844156e-3, 1e-9);
}
