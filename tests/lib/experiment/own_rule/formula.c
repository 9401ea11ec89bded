#include "experiment/experiment.h"
#include "support/cases.h"
#include "support/command.h"
#include "support/own_rule.h"

#include <string.h>

TestSuite(formula, .timeout = 120);

static void expect_same_states(const char *scenario, const char *rule, const char *other, const char *column)
{
    sn_expect_same_trace(sn_run(sn_textf("%srule: %s", scenario, rule), "--in-process").folder,
                         sn_run(sn_textf("%srule: %s", scenario, other), "--in-process").folder, column);
}

Test(formula, agrees_with_the_built_in_rules_in_every_slot)
{
    const char *scenario = SN_FOUR_LINKS SN_LOSSY_LINKS;
    expect_same_states(scenario, "{formula: 'p * (1 - beta + beta * r)', beta: 0.6}", "{name: fm, beta: 0.6}",
                       "power_w");
    expect_same_states(scenario, "{formula: 'p * target / sir'}", "fm", "power_w");
    expect_same_states(scenario, "{formula: 'p * r^beta', beta: 0.7}", "{name: log, beta: 0.7}", "power_w");
    expect_same_states(scenario, "{formula: 'p * from_db(if(r > 1, 1, -1))'}", "onebit", "power_w");
    expect_same_states(SN_THREE_NEURONS SN_LOSSY_LINKS, "{formula: 'x + alpha * tanh(5 * e)', alpha: 0.1, sigma2: 3}",
                       "{name: sigmoid, sigma2: 3}", "state");
}

Test(formula, descends_as_the_optimisers_own_rule_does)
{
    const char *cities = "model: tsp\nnetwork: {cities: [[0, 0], [3, 1], [1, 4], [5, 5]]}\nslots: 8\n";
    const char *knapsack = "model: gqkp\nnetwork: {q: [-3, -2, -4], p: [[0, -1, 0], [-1, 0, 2], [0, 2, 0]], "
                           "constraints: [{row: [2, 1, 3], at_most: 4}]}\n" SN_LOSSY_LINKS;
    const char *formula = "{formula: v + eta * scale * g, eta: 0.2}";
    expect_same_states(cities, formula, "{name: clip, eta: 0.2}", "state");
    expect_same_states(knapsack, formula, "{name: clip, eta: 0.2}", "state");
}

Test(formula, parameters_sweep_like_any_other)
{
    const char *grid = "--vary rule.beta=0.3,0.6,1";
    const sn_csv *ours =
        sn_csv_read(sn_try("sweep", SN_FOUR_LINKS "rule: {formula: p * r^beta}", grid).folder, "sweep.csv");
    const sn_csv *theirs = sn_csv_read(sn_try("sweep", SN_FOUR_LINKS "rule: log", grid).folder, "sweep.csv");
    cr_assert_eq(ours->rows, 3);
    for (size_t row = 0; row < ours->rows; row++) {
        sn_assert_near(sn_csv_number(ours, row, "settled_slot_mean"), sn_csv_number(theirs, row, "settled_slot_mean"),
                       0);
    }
}

/* The formula's value at x, through the compiler and the rule's own step. */
static double value_of(const char *text, double x)
{
    sn_formula formula = {0};
    cr_assert(sn_formula_compile(text, sn_model_named("sir-network")->quantities, &formula), "%s: %s", text,
              formula.fault);
    sn_rule_plan rule = {.n_data = formula.length, .data = formula.program};
    const sn_plan plan = {.rule = &rule};
    const double state[8] = {x, -x, 0, 1, 2, 0.5, NAN, x};
    double next[8];
    const sn_rule *machine = sn_rule_find("sir-network", "formula");
    cr_assert(sn_rule_accepts(machine, &rule));
    machine->step(&(sn_block){.count = 8, .stride = 8, .plan = &plan, .state = state, .next = next});
    cr_assert(next[0] == next[7] || isnan(next[0]), "%s depends on a neighbour", text);
    return next[0];
}

Test(formula, operators_bind_as_in_mathematics)
{
    const struct {
        const char *text;
        double value;
    } cases[] = {
        {"1 + 2 * x", 7},
        {"10 - x - 2", 5},
        {"12 / x / 2", 2},
        {"-x^2", -9},
        {"2^x^2", 512},
        {"2 ** -x", 0.125},
        {"(-x)^3", -27},
        {"(x - 3)^0", 1},
        {"2^-1 * x", 1.5},
        {"x > 2 + 2", 0},
        {"x >= 3 and x <= 3", 1},
        {"not x < 3", 1},
        {"1 or x and 0", 1},
        {"x != 3 || X == 3", 1},
        {"min(9, x, 4, 5)", 3},
        {"max(1, 2, x, 7)", 7},
        {"clip(x, 0, 2)", 2},
        {"if(x < 1, 1 / 0, 4)", 4},
        {"mod(-x, 2)", 1},
        {"round(x - .5) + round(x + .5)", 6},
        {"sign(-x) + sign(0)", -1},
        {"1e-1 * 10 - -x", 4},
        {"x", 3},
        {"2 + 2", 4},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        cr_assert_eq(value_of(cases[i].text, 3), cases[i].value, "%s gave %g", cases[i].text,
                     value_of(cases[i].text, 3));
    }
    cr_assert(isnan(value_of("max(sqrt(-x), 1)", 3)) && isnan(value_of("min(1, (-x)^0.5)", 3)));
}

Test(formula, functions_agree_with_libm)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 200; i++) {
        const double x = g_rand_double_range(random, -9, 9);
        const double size = fabs(x);
        const struct {
            const char *text;
            double value;
        } cases[] = {
            {"floor(x)", floor(x)},
            {"ceil(x)", ceil(x)},
            {"round(x)", rint(x)},
            {"sqrt(abs(x))", sqrt(size)},
            {"exp(x)", exp(x)},
            {"log(abs(x))", log(size)},
            {"log2(abs(x))", log2(size)},
            {"log10(abs(x))", log10(size)},
            {"sin(x)", sin(x)},
            {"cos(x)", cos(x)},
            {"atan(x)", atan(x)},
            {"tanh(x)", tanh(x)},
            {"db(abs(x))", 10 * log10(size)},
            {"from_db(x)", pow(10, x / 10)},
            {"pow(1.7, x)", pow(1.7, x)},
            {"x * pi", x * M_PI},
        };
        for (size_t c = 0; c < SN_COUNT(cases); c++) {
            sn_assert_near(value_of(cases[c].text, x), cases[c].value, 1e-14 * fabs(cases[c].value));
        }
    }
}

Test(formula, an_error_points_at_the_column)
{
    const char *cases[][2] = {
        {"p * (1 + r", ":7: rule.formula, column 11: expected an operator or ')'"},
        {"p * btea", "column 5: 'btea' has no value"},
        {"p * * r", "column 5: expected a number, a name or '('\n    p * * r\n        ^"},
        {"2 p", "column 3: expected an operator or the end of the formula; to multiply, write *"},
        {"p * tahn(r)", "column 5: there is no function 'tahn'; did you mean 'tanh'"},
        {"if(r > 1, p)", "column 1: if takes 3 arguments, not 2"},
        {"0 < r < 1", "column 7: comparisons do not chain"},
        {"p = r", "column 3"},
        {"p * 1e999", "column 5: this is no finite number"},
        {"p * exp", "column 5: exp is a function"},
        {"p * decay", "column 5: rule.decay means something else"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_expect_refusal(sn_textf(SN_FOUR_LINKS "rule: {formula: '%s'}", cases[i][0]), "", cases[i][1]);
    }
    sn_expect_refusal(SN_FOUR_LINKS "rule: {formula: p * r, beta: 1}", "", "unknown key 'rule.beta'");
    sn_expect_refusal(SN_FOUR_LINKS "rule: {formula: p * r^gain, gain: 1}", "", "give your parameter another name");
    sn_expect_refusal(SN_FOUR_LINKS "rule: {name: fm, formula: p * r}", "", "both a name");
    sn_expect_refusal(SN_FOUR_LINKS "rule: formula", "", "rule.formula is missing");
    g_autofree char *deep = g_strnfill(100000, '(');
    sn_expect_refusal(sn_textf(SN_FOUR_LINKS "rule: {formula: '%s'}", deep), "", "may nest 64 deep");
}

Test(formula, a_parameter_called_send_is_told_to_change_its_name)
{
    const char *rules[] = {"formula: p * r^send", "formula: \"p * r^\\nSend\"",
                           "formula: p * r^k, state: {k: {next: send}}"};
    for (size_t i = 0; i < SN_COUNT(rules); i++) {
        sn_expect_refusal(sn_textf(SN_FOUR_LINKS "rule: {%s, send: 0.5}", rules[i]), "",
                          "no parameter or state can be called send; rename yours");
    }
    sn_expect_refusal(SN_FOUR_LINKS "rule: {formula: p * r^sender, sender: 1, send: 0.5}", "",
                      "the names of a rule with rule.send: price");
}

Test(formula, whatever_compiles_is_a_program_that_the_engine_accepts)
{
    const char *pieces[] = {"p", "r", "b", "1", ".5",   "+",   "-",        "*",     "^",
                            "<", "(", ")", ",", "min(", "if(", "normal()", " not ", " or "};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int compiled = 0;
    for (int i = 0; i < 20000; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 0, 8); count > 0; count--) {
            g_string_append(text, pieces[g_rand_int_range(random, 0, SN_COUNT(pieces))]);
        }
        sn_formula formula = {0};
        if (!sn_formula_compile(text->str, sn_model_named("power-control")->quantities, &formula)) {
            cr_assert_leq(formula.fault_offset, text->len);
            continue;
        }
        compiled++;
        sn_rule_plan plan = {
            .n_parameters = formula.parameter_count, .n_data = formula.length, .data = formula.program};
        cr_assert(sn_rule_accepts(sn_rule_find("power-control", "formula"), &plan), "%s", text->str);
        plan.data += 2; /* one value short */
        plan.n_data -= 2;
        cr_assert_not(sn_rule_accepts(sn_rule_find("power-control", "formula"), &plan), "%s", text->str);
    }
    cr_assert_gt(compiled, 500);
}

Test(formula, draws_have_their_laws)
{
    const sn_ran ran = sn_run(SN_THREE_NEURONS "rule: {formula: 'if(node == 0, uniform(), normal() - normal())'}\n"
                                               "slots: 4000\nstop: never\n",
                              "--in-process");
    const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
    double squares[3] = {0};
    for (size_t row = 3; row < trace->rows; row++) {
        squares[row % 3] += pow(sn_csv_number(trace, row, "state"), 2) / 4000;
    }
    sn_assert_near(squares[0], 1.0 / 3, 0.02);
    sn_assert_near(squares[1], 2, 0.2);
    cr_assert_str_eq(sn_text_at(ran.summary, "outcome"), "fluctuating");
}

Test(formula, gives_one_result_in_every_placement_and_from_its_saved_scenario)
{
    const char *scenario =
        SN_FOUR_LINKS SN_LOSSY_LINKS "trials: 77\nrule: {beta: 0.4, formula: "
                                     "'p * r^(beta + mod(slot, 2) * .6) * from_db(normal() / (1 + node)^3)'}";
    const sn_ran ran = sn_run(scenario, "");
    const char *fingerprint = sn_text_at(ran.summary, "fingerprint");
    cr_assert_str_eq(sn_text_at(sn_run(scenario, "--threads 2").summary, "fingerprint"), fingerprint);
    sn_assert_holds(sn_shell("SIRNET_ISA=baseline sirnet run %s/scenario.yaml --threads 1", ran.folder).out,
                    fingerprint);
    cr_assert_str_eq(sn_csv_text(sn_csv_read(sn_run(scenario, "--trial 70").folder, "trials.csv"), 0, "digest"),
                     sn_csv_text(sn_csv_read(ran.folder, "trials.csv"), 70, "digest"));
}

Test(formula, can_be_set_on_the_command_line_over_a_named_rule)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS "rule: fm", "--in-process --set 'rule.formula=p * r^K' --set rule.k=1");
    sn_assert_holds(ran.out, "rule formula p * r^K (k 1)");
    sn_assert_near(sn_number_at(ran.summary, "settled_slot"), 14, 0);
}
