#include "support/cases.h"
#include "support/command.h"
#include "support/lan.h"
#include "support/own_rule.h"

#include <string.h>

TestSuite(plugin, .timeout = 120);

Test(plugin, fm_agrees_with_the_built_in_rule_in_every_slot)
{
    sn_build_example_plugin("my_fm");
    const char *scenario = SN_FOUR_LINKS SN_LOSSY_LINKS;
    sn_expect_same_trace(sn_run(scenario, "--plugin my_fm.so --set 'rule={name: my-fm, beta: 0.6}'").folder,
                         sn_run(scenario, "--in-process --set rule.beta=0.6").folder, "power_w");
    sn_assert_holds(sn_shell("sirnet rules --plugin my_fm.so").out, "my-fm: move a share beta");
    sn_expect_refusal(scenario, "--plugin my_fm.so --set 'rule={name: my-fm, beta: 3}'", "from 0 to 2");
}

/* Four links are stable under every pattern up to a gain of 1.090138, and at worst shrink by 0.941524 at gain 1. */
Test(plugin, has_its_worst_case_searched_but_never_proved)
{
    sn_build_example_plugin("my_fm");
    const char *scenario = SN_FOUR_LINKS "rule: my-fm\nlinks: {delay: {uniform: [0, 2]}}";
    const sn_ran safe = sn_try("worst", scenario, "--plugin my_fm.so --budget 1e7");
    cr_assert_str_eq(sn_text_at(safe.summary, "worst.verdict"), "open");
    sn_assert_near(sn_number_at(safe.summary, "worst.local_bound"), 0.941524, 1e-5);

    const sn_ran broken = sn_try("worst", scenario, "--plugin my_fm.so --budget 1e7 --set rule.beta=1.2");
    cr_assert_str_eq(sn_text_at(broken.summary, "worst.verdict"), "broken");
    const char *advice = strstr(broken.out, "'sirnet run");
    cr_assert(advice, "%s", broken.out);
    const sn_ran again =
        sn_shell("cd %s && %.*s --processes 2", broken.folder, (int)strcspn(advice + 1, "'"), advice + 1);
    sn_assert_holds(again.out, sn_text_at(broken.summary, "fingerprint"));

    const sn_ran limit = sn_try("limit", scenario,
                                "--plugin my_fm.so --find rule.beta=1:1.2:0.05 --max-doublings 0 --worst --budget 1e7");
    cr_assert(isnan(sn_number_at(limit.summary, "limit.proved")));
    sn_assert_near(sn_number_at(limit.summary, "limit.broken"), 1.1, 1e-12);
}

Test(plugin, is_loaded_only_by_the_option_and_its_hash_is_recorded)
{
    sn_build_example_plugin("my_fm");
    const char *scenario = SN_FOUR_LINKS "rule: my-fm";
    sn_expect_refusal(scenario, "", "--plugin FILE");
    sn_expect_refusal(SN_FOUR_LINKS "plugin: my_fm.so", "", "unknown key 'plugin'");
    const sn_ran ran = sn_run(scenario, "--in-process --plugin my_fm.so");
    sn_assert_holds(sn_shell("sha256sum my_fm.so").out, sn_text_at(ran.summary, "plugin.sha256"));

    const sn_ran other = sn_shell("echo >> my_fm.so && sirnet check %s/scenario.yaml --plugin my_fm.so", ran.folder);
    cr_assert_eq(other.status, 2);
    sn_assert_holds(other.err, sn_text_at(ran.summary, "plugin.sha256"));
}

Test(plugin, with_state_and_draws_gives_one_result_in_every_placement)
{
    sn_build_example_plugin("smoothed");
    const char *scenario = SN_FOUR_LINKS "rule: smoothed\nlinks: {loss: 0.3}\ntrials: 37";
    const sn_ran ran = sn_run(scenario, "--plugin smoothed.so");
    sn_assert_near(sn_number_at(ran.summary, "trials.targets_met.mean"), 1, 0);
    cr_assert_str_eq(sn_text_at(sn_run(scenario, "--plugin smoothed.so --threads 2").summary, "fingerprint"),
                     sn_text_at(ran.summary, "fingerprint"));
    /* With no memory it is a formula, and meets the same draws. */
    const char *lossy = SN_FOUR_LINKS SN_LOSSY_LINKS;
    sn_expect_same_trace(
        sn_run(lossy, "--in-process --plugin smoothed.so --set 'rule={name: smoothed, memory: 0}'").folder,
        sn_run(lossy, "--in-process --set 'rule={formula: \"if(uniform() < 0.9, p * sqrt(r), p)\"}'").folder,
        "power_w");
}

Test(plugin, is_passed_to_other_hosts_and_one_that_has_another_file_is_refused, .timeout = 600)
{
    sn_build_example_plugin("my_fm");
    const char *scenario = SN_FOUR_LINKS SN_LOSSY_LINKS "rule: my-fm";
    sn_write("cell.yaml", scenario);
    const char *said =
        sn_on_lan("", "run='sirnet run cell.yaml --plugin my_fm.so --hosts '$LAN_HOSTS\n"
                      "$run --out ssh\n"
                      "printf '#!/bin/sh\\necho >> %s\\nexec %s \"$@\"' $PWD/my_fm.so $(which sirnet-node) > node\n"
                      "chmod +x node\n"
                      "$run --node-program ./node || test $? = 3");
    sn_assert_holds(said, "lacks the coordinator's plug-in my-fm");
    sn_expect_same_trace("ssh", sn_run(scenario, "--in-process --set rule=fm").folder, "power_w");
}

Test(plugin, may_set_the_first_state_and_the_output_and_use_vector_maths)
{
    sn_build_plugin(
        "neuron", "static void init(const sirnet_block *b) {\n"
                  "  for (size_t u = 0; u < b->count; u++) b->next[1][u] = 0.1; }\n"
                  "static void step(const sirnet_block *b) {\n"
                  "  double *x = b->next[0];\n"
                  "  for (size_t u = 0; u < b->count; u++)\n"
                  "    x[u] = 5 * (b->field[0][u] - b->own[u] * b->state[0][u]);\n"
                  "  b->math->tanh_all(x, x, b->count);\n"
                  "  b->math->exp_all(x, x, b->count);\n"
                  "  b->math->pow_all(x, x, 0.5, b->count);\n"
                  "  b->math->log_all(x, x, b->count);\n"
                  "  for (size_t u = 0; u < b->count; u++)\n"
                  "    x[u] = b->state[0][u] + 2 * x[u] * (b->next[1][u] = b->state[1][u]); }\n"
                  "static void output(const sirnet_block *b) {\n"
                  "  b->math->tanh_all(b->output[0], b->state[0], b->count - 1); }\n"
                  "const sirnet_rule sirnet_plugin = {SIRNET_PLUGIN_ABI, \"sir-network\", \"mine\", .own_states = 1,\n"
                  "  .init = init, .step = step, .output = output};\n");
    const char *scenario = SN_THREE_NEURONS SN_LOSSY_LINKS;
    sn_expect_same_trace(sn_run(scenario, "--in-process --plugin neuron.so --set rule=mine").folder,
                         sn_run(scenario, "--in-process").folder, "state");
}

Test(plugin, that_is_unsound_is_refused_with_the_cause)
{
    const char *cases[][2] = {
        {"1, \"power-control\", \"a\", .step = s", "rebuild it"},
        {"2, \"power-control\", \"a\", .step = s, .traits = 1 << 30", "this sirnet lacks"},
        {"2, \"power-control\", \"a\", .step = s, .reserved[3] = 1", "this sirnet lacks"},
        {"2, \"power\", \"a\", .step = s", ".model is unknown"},
        {"2, \"power-control\", \"fm\", .step = s", "no other rule's"},
        {"2, \"power-control\", \"a\"", "needs a .step"},
        {"2, \"power-control\", \"a\", .step = s, .own_states = 9", "SIRNET_MAX_STATES"},
        {"2, \"power-control\", \"a\", .step = s, .parameters = {{\"Beta\"}}", "lower-case"},
        {"2, \"power-control\", \"a\", .step = s, .parameters = {{\"b\", 0, 3, 0, 2}}", "low <= fallback <= high"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_build_plugin("bad", sn_textf("static void s(const sirnet_block *b) {}\n"
                                        "const sirnet_rule sirnet_plugin = {%s};\n",
                                        cases[i][0]));
        sn_expect_refusal(SN_FOUR_LINKS, "--plugin bad.so", cases[i][1]);
    }
    sn_build_plugin("empty", "int x;");
    sn_expect_refusal(SN_FOUR_LINKS, "--plugin empty.so", "defines no");
    sn_expect_refusal(SN_FOUR_LINKS, "--plugin empty.c", "empty.c: cannot load this plug-in");
    sn_expect_refusal(SN_FOUR_LINKS, "--plugin absent.so", "no such file");
}

/* A plug-in "mine" with one state of its own, which follows fm and then runs the statement for each unit u. */
static void build_fm_and(const char *statement, const char *traits)
{
    sn_build_plugin("mine",
                    sn_textf("#include <math.h>\n#include <stdlib.h>\n"
                             "static void init(const sirnet_block *b) {\n"
                             "  for (size_t u = 0; u < b->count; u++) b->next[1][u] = INFINITY; }\n"
                             "static void step(const sirnet_block *b) {\n"
                             "  for (size_t u = 0; u < b->count; u++) {\n"
                             "    b->next[0][u] = b->target[u] * b->field[0][u] / b->own[u];\n"
                             "    b->next[1][u] = b->state[1][u];\n"
                             "    %s; } }\n"
                             "const sirnet_rule sirnet_plugin = {SIRNET_PLUGIN_ABI, \"power-control\", \"mine\",\n"
                             "  .own_states = 1, .init = init, .step = step, .traits = %s};\n",
                             statement, traits));
}

Test(plugin, counts_as_random_unless_its_traits_say_otherwise)
{
    const char *scenario = SN_FOUR_LINKS "rule: mine\nslots: 100\nstop: never\ntrials: 8";
    for (int deterministic = 0; deterministic < 2; deterministic++) {
        build_fm_and("", deterministic ? "SIRNET_DETERMINISTIC" : "0");
        const sn_ran ran = sn_try("sweep", scenario, "--plugin mine.so --vary network.noise_mw=0.1,0.2");
        cr_assert_eq(ran.status, 0, "%s", ran.err);
        cr_assert_eq(strstr(ran.out, "95% interval") == NULL, deterministic, "%s", ran.out);
    }
    build_fm_and("b->next[0][u] *= 1 + 1e-3 * b->math->normal(b, u, 0)", "SIRNET_DETERMINISTIC");
    const sn_ran ran = sn_run(SN_FOUR_LINKS "rule: mine", "--in-process --plugin mine.so");
    cr_assert_str_eq(sn_text_at(ran.summary, "outcome"), "diverging");
}

Test(plugin, may_project_its_start_and_its_steps)
{
    sn_build_plugin("capped",
                    "static void step(const sirnet_block *b) {\n"
                    "  for (size_t u = 0; u < b->count; u++)\n"
                    "    b->next[0][u] = b->target[u] * b->field[0][u] / b->own[u]; }\n"
                    "static void project(const sirnet_block *b) {\n"
                    "  for (size_t u = 0; u < b->count; u++) if (b->next[0][u] > 5e-4) b->next[0][u] = 5e-4; }\n"
                    "const sirnet_rule sirnet_plugin = {SIRNET_PLUGIN_ABI, \"power-control\", \"mine\",\n"
                    "  .step = step, .project = project};\n");
    const char *scenario = SN_FOUR_LINKS "slots: 30\nstop: never";
    sn_expect_same_trace(
        sn_run(scenario, "--in-process --plugin capped.so --set rule=mine").folder,
        sn_run(scenario, "--in-process --set network.max_power_mw=0.5 --set start.power_mw=0.5").folder, "power_w");
}

Test(plugin, a_fault_in_its_own_state_ends_the_trial)
{
    const char *cases[][2] = {
        {"if (b->slot == 3 && b->node[u] == 2) b->next[1][u] = NAN", "diverging"},
        {"b->next[1][u] = b->slot ? b->state[1][u] * 1e99 : 1", "diverging"},
        {"if (b->slot > 5) b->next[1][u] = fmin(b->state[1][u], b->state[0][u])", "settled"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        build_fm_and(cases[i][0], "0");
        const sn_ran ran = sn_run(SN_FOUR_LINKS "rule: mine", "--in-process --plugin mine.so");
        cr_assert_str_eq(sn_text_at(ran.summary, "outcome"), cases[i][1], "%s", cases[i][0]);
    }
}

Test(plugin, that_crashes_is_reported)
{
    build_fm_and("abort()", "0");
    const sn_ran ran = sn_try("run", SN_FOUR_LINKS "rule: mine", "--plugin mine.so");
    cr_assert_eq(ran.status, 3);
    sn_assert_holds(ran.err, "killed by signal");
}

/* A built plug-in knows only these places, so within one ABI a new field goes at the end. */
Test(plugin, finds_each_field_where_its_abi_has_it)
{
    sn_build_plugin(
        "places",
        "#define AT(field, word) _Static_assert(offsetof(sirnet_block, field) == 8 * word, #field);\n"
        "AT(count, 0) AT(slot, 1) AT(parameters, 2) AT(trial, 3) AT(node, 4) AT(width, 5) AT(field_width, 6)\n"
        "AT(state, 7) AT(next, 8) AT(output, 9) AT(field, 10) AT(bias, 11) AT(own, 12) AT(target, 13)\n"
        "AT(low, 14) AT(high, 15) AT(math, 16) AT(internal, 17) AT(reported_power, 20)\n"
        "_Static_assert(sizeof(sirnet_rule) == 8 * (4 + 6 * 16 + 6 + 16), \"the rule grows into `reserved`\");\n");
}
