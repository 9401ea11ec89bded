#include "coordinator/live/scenarios.h"

TestSuite(guests, .timeout = 300);

/* Runs the scenario into `run`, with one guest. */
static sn_ran run_with_guest(const char *scenario, const char *expression, const char *options, sn_ran *guest)
{
    const sn_background started = sn_start("%s --connect ipc://hub", sn_write_guest("guest.py", expression));
    const sn_ran ran = sn_shell("rm -rf run; sirnet run %s --listen ipc://hub --guests 1 --out run %s",
                                sn_write("cell.yaml", scenario), options);
    *guest = sn_finish(started);
    return ran;
}

Test(guests, the_python_example_agrees_with_the_built_in_rule_over_curve)
{
    const char *scenario = SN_FOUR_LINKS SN_LOSSY_LINKS "rule: {name: fm, beta: 0.6, decay: {slots: 9}}\n"
                                                        "schedule: random\ntrials: 3\nrecord: {trials: 3}\n";
    sn_write_guest("unused.py", "fm");
    sn_shell("sirnet keygen keys");
    const sn_background run = sn_start("sirnet run %s --listen 'tcp://127.0.0.1:*' --key keys/coordinator.key "
                                       "--guests 2 --out run",
                                       sn_write("cell.yaml", scenario));
    const long port = strtol(sn_await_words(run, "s on tcp://127.0.0.1:"), NULL, 10);
    const char *command = sn_textf("/usr/bin/python3 node.py --connect tcp://127.0.0.1:%ld --key keys/node.key", port);
    const sn_background guests[] = {sn_start("%s --node 1", command), sn_start("%s --node 3", command)};
    sn_expect_ending(sn_finish(run), 0, "2 of the nodes took their steps from guests");
    cr_assert(sn_finish(guests[0]).status == 0 && sn_finish(guests[1]).status == 0);
    sn_expect_same_trace("run", sn_run(scenario, "--in-process").folder, "power_w");
    sn_assert_near(sn_number_at(sn_summary_in("run"), "live.guests.1"), 3, 0);
    cr_assert_lt(strtol(sn_shell("wc -l < node.py").out, NULL, 10), 80);
}

Test(guests, their_own_answers_are_used_within_the_limits_and_replay_without_them)
{
    sn_ran guest;
    sn_expect_ending(run_with_guest(SN_FOUR_LINKS SN_LOSSY_LINKS, "1 + os.urandom(1)[0]",
                                    "--processes 2 --set network.max_power_mw=7", &guest),
                     0, "packed");
    sn_assert_near(sn_number_at(sn_summary_in("run"), "final.power_w.0"), 7e-3, 0);
    sn_assert_near(sn_number_at(sn_summary_in("run"), "final.power_w.1"), 7e-3, 0);
    sn_expect_exact_replay("run", "");
    sn_expect_ending(sn_shell("sed -i 9d run/live.csv && sirnet replay run"), 3,
                     "live.csv:9: the record departs here: node 1's answer in slot 3 of trial 0 should come next");
}

Test(guests, a_neuron_gets_its_field_and_the_rules_output)
{
    const char *scenario = SN_THREE_NEURONS SN_LOSSY_LINKS;
    const char *rule =
        "node.state[0] + parameters['alpha'] * __import__('math').tanh(5 * (node.field[0] - node.own * node.state[0]))";
    sn_ran guest;
    sn_expect_ending(run_with_guest(scenario, rule, "", &guest), 0, "");
    sn_expect_same_trace("run", sn_run(scenario, "--in-process").folder, "output");
}

Test(guests, a_mobile_gets_the_gain_of_its_report_in_virtual_and_in_real_time)
{
    g_autoptr(GString) gains = g_string_new(NULL);
    for (int slot = 0; slot <= 200; slot++) {
        g_string_append_printf(gains, "%s[[%d, 1], [1, %d]]", slot ? ", " : "", slot + 1, slot + 1);
    }
    const char *scenario = sn_textf("model: power-control\nrule: fixed\nstart: {power_w: 2}\nlinks: {report_delay: 3}\n"
                                    "network: {gains: [%s], axes: [slot, receiver, transmitter], noise_w: 1, "
                                    "target_sir: 1}",
                                    gains->str);
    /* It answers with its gain, if the rest of the report agrees. The other link's 2 W and the noise make 3 W. */
    const char *rule = "node.own if node.own == node.reported_gain and node.reported_interference == 3 and "
                       "abs(node.state[0] / node.field[0] * 3 / node.reported_power - 1) < 1e-12 else -1";
    const char *options[] = {"", "--set schedule=free --set slot_ms=5"};
    for (size_t i = 0; i < SN_COUNT(options); i++) {
        sn_ran guest;
        sn_expect_ending(run_with_guest(scenario, rule, options[i], &guest), 0, "");
        cr_assert_eq(guest.status, 0, "%s", guest.out);
        const sn_csv *record = sn_csv_read("run", "live.csv");
        int answers = 0;
        for (size_t row = 0; row < record->rows; row++) {
            if (strcmp(sn_csv_text(record, row, "event"), "answer") == 0) {
                sn_assert_near(sn_csv_number(record, row, "state"), fmax(sn_csv_number(record, row, "slot") - 3, 0) + 1,
                               0);
                answers++;
            }
        }
        cr_assert_gt(answers, 0);
        sn_expect_exact_replay("run", "");
    }
}

Test(guests, one_that_draws_is_not_taken_as_deterministic)
{
    sn_ran guest;
    const char *rule = "fm * __import__('random').Random(repr(fm)).uniform(0.5, 1.5)";
    sn_expect_ending(run_with_guest(SN_FOUR_LINKS "slots: 600", rule, "", &guest), 0, "");
    cr_assert_str_eq(sn_text_at(sn_summary_in("run"), "outcome"), "fluctuating");
    sn_expect_exact_replay("run", "");
}

Test(guests, a_bad_answer_ends_the_run_and_both_ends_are_told_why)
{
    const char *cases[][2] = {{"float('nan')", "with nan; a guest must give a finite number"},
                              {"-1", "with -1; a guest must give a power of 0 W or more"}};
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_ran guest;
        sn_expect_ending(run_with_guest(SN_FOUR_LINKS, cases[i][0], "", &guest), 3, cases[i][1]);
        sn_expect_ending(guest, 1, cases[i][1]);
    }
    sn_ran guest;
    const char *memory = "model: complex-memory\nnetwork: {input: [1, -1, 1, 1], tau: 2}";
    sn_expect_ending(run_with_guest(memory, "0", "", &guest), 3, "with 1 numbers; a guest must give 2");
}

Test(guests, a_free_run_goes_on_without_one_that_answers_badly)
{
    const sn_background guest = sn_start("%s --connect ipc://hub", sn_write_guest("guest.py", "float('inf')"));
    const sn_background run = sn_start("sirnet run %s --listen ipc://hub --guests 1 --out run",
                                       sn_write("cell.yaml", SN_FREE_LINKS "slot_ms: 2"));
    sn_expect_ending(sn_finish(guest), 1, "a guest must give a finite number");
    const sn_background heir = sn_start("sirnet-node --connect ipc://hub");
    sn_expect_ending(sn_finish(run), 0, "The others go on");
    cr_assert_eq(sn_finish(heir).status, 0);
    sn_expect_optimum("run");
    sn_expect_exact_replay("run", "");
}

Test(guests, a_sweep_takes_none)
{
    const sn_ran refused = sn_try("sweep", SN_FOUR_LINKS, "--vary seed=1,2 --listen ipc://hub --guests 1");
    sn_expect_ending(refused, 2, "a guest needs a record");
    cr_assert_null(strstr(refused.err, "Waiting"), "%s", refused.err);

    const sn_background sweep = sn_start("sirnet sweep scenario.yaml --vary seed=1,2 --listen ipc://hub --processes 1");
    sn_expect_ending(sn_shell("%s --connect ipc://hub", sn_write_guest("guest.py", "fm")), 1, "a guest needs a record");
    sn_start("sirnet-node --connect ipc://hub");
    sn_expect_ending(sn_finish(sweep), 0, "Refused a peer");
}
