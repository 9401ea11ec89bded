/* Runs, sweeps and limits through the library, held against the command and against theory. */
#include "lib/api/library.h"

TestSuite(api_results, .timeout = 120);

Test(api_results, a_run_in_memory_writes_nothing_and_saves_the_commands_folder)
{
    sn_scratch();
    g_autoptr(sirnet_context) context = sirnet_context_new();
    g_autoptr(sirnet_scenario) scenario = sirnet_scenario_parse(context, SN_LOSSY_PAIR, NULL);
    g_autoptr(sirnet_results) results = sirnet_run(scenario, NULL);
    sn_assert_works(sirnet_results_report(results));
    sn_assert_holds(sirnet_results_report(results), "<svg");
    cr_assert_str_empty(sn_shell("ls -A").out);

    sirnet_shape shape;
    const double *final = sirnet_results_array(results, "final", &shape);
    cr_assert(final && shape.axes == 2 && shape.lengths[0] == 20 && shape.lengths[1] == 2);
    sn_assert_near(final[39], 0.4, 1e-6); /* p = 2 (p / 4 + 0.1) */
    cr_assert_str_eq(sirnet_results_labels(results, "outcome")[19], "settled");
    cr_assert_null(sirnet_results_labels(results, "trials.outcome")[20]);
    cr_assert_str_eq(sirnet_results_characters(results, "outcome", &shape) + 19 * sizeof "settled", "settled");
    cr_assert(shape.axes == 2 && shape.lengths[0] == 20 && shape.lengths[1] == sizeof "settled");
    cr_assert_str_eq(sirnet_results_labels(results, "trial")[19], "19");
    cr_assert(!sirnet_results_is_text(results, "trial") && isnan(sirnet_results_array(results, "outcome", NULL)[0]));
    sn_assert_refused(!sirnet_results_array(results, "nothing", NULL), "no 'nothing'");

    const sn_ran command = sn_run(SN_LOSSY_PAIR, "--in-process");
    sn_expect_fingerprint(context, results, command);
    sn_assert_works(sirnet_results_save(results, "saved") == SIRNET_OK);
    const sn_ran differences = sn_shell("diff -r -x summary.json -x report.html saved %s", command.folder);
    cr_assert_eq(differences.status, 0, "%s", differences.out);
    cr_assert_eq(sirnet_results_save(results, "saved"), SIRNET_BAD_INPUT);

    g_autoptr(sirnet_results) loaded = sirnet_results_load(context, command.folder);
    sn_expect_fingerprint(context, loaded, command);
    cr_assert_eq(sirnet_results_array(loaded, "settled_slot", NULL)[7],
                 sn_csv_number(sn_csv_read(command.folder, "trials.csv"), 7, "settled_slot"));
}

Test(api_results, arrays_act_as_numbers_in_the_scenario_and_are_saved_with_it)
{
    const struct {
        const char *scenario, *key, *written;
        double values[8];
        bool is_complex;
    } cases[] = {
        {SN_LOSSY_PAIR, "network.gains", "[[1, 0.1], [0.3, 2]]", {1, 0.1, 0.3, 2}},
        {SN_PAIR "slots: 4\n", "links.delay", "[[0, 1], [3, 0]]", {0, 1, 3, 0}},
        {"model: sir-network\nrule: onebit\nstart: {uniform: [-1, 1]}\n",
         "network.hebb.prototypes",
         "[[1, -1], [-1, 1]]",
         {1, -1, -1, 1}},
        {"model: power-control\nnetwork: {noise_w: 0.1, target_sir: 2}\n",
         "network.coefficients",
         "[[1+1i, 0.5], [0+0.25i, 2]]",
         {1, 1, 0.5, 0, 0, 0.25, 2, 0},
         true},
    };
    g_autoptr(sirnet_context) context = sirnet_context_new();
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const sn_ran command =
            sn_run(cases[i].scenario, sn_textf("--in-process --set '%s=%s'", cases[i].key, cases[i].written));
        g_autoptr(sirnet_scenario) scenario = sirnet_scenario_parse(context, cases[i].scenario, NULL);
        (cases[i].is_complex ? sirnet_scenario_set_complex_array
                             : sirnet_scenario_set_array)(scenario, cases[i].key, cases[i].values, 2, (size_t[]){2, 2});
        g_autoptr(sirnet_results) results = sirnet_run(scenario, NULL);
        sn_expect_fingerprint(context, results, command);
        sn_assert_works(sirnet_results_save(results, sn_textf("saved%zu", i)) == SIRNET_OK);
        sn_assert_holds(sn_shell("sirnet run saved%zu/scenario.yaml --in-process", i).out,
                        sirnet_results_fingerprint(results));
    }
    g_autoptr(sirnet_scenario) scenario = sirnet_scenario_parse(context, SN_PAIR, NULL);
    sirnet_scenario_set_array(scenario, "network.gains", (double[]){1, NAN, 0, 1}, 2, (size_t[]){2, 2});
    sn_assert_refused(!sirnet_check(scenario), "network.gains[0][1] has no value");
}

Test(api_results, a_sweep_with_an_array_is_the_commands_in_memory_and_in_a_folder)
{
    const sn_ran command = sn_try("sweep", SN_LOSSY_PAIR, "--vary links.delay=0,1,2");
    g_autoptr(sirnet_context) context = sirnet_context_new();
    g_autoptr(sirnet_scenario) scenario = sirnet_scenario_parse(context, SN_LOSSY_PAIR, NULL);
    sirnet_scenario_set_array(scenario, "network.gains", (double[]){1, 0.25, 0.25, 1}, 2, (size_t[]){2, 2});
    sirnet_options options = {.size = sizeof options, .vary = (const char *[]){"links.delay=0,1,2", NULL}};
    g_autoptr(sirnet_results) in_memory = sirnet_sweep(scenario, &options);
    sn_expect_fingerprint(context, in_memory, command);
    cr_assert_eq(sirnet_results_array(in_memory, "links.delay", NULL)[2], 2);
    cr_assert_eq(sirnet_results_array(in_memory, "success_share", NULL)[2], 1);
    options.folder = "kept";
    g_autoptr(sirnet_results) in_folder = sirnet_sweep(scenario, &options);
    sn_expect_fingerprint(context, in_folder, command);
    sn_assert_holds(sn_read("kept", "report.html"), "<svg");
    sn_assert_holds(sn_shell("sirnet sweep kept/scenario.yaml").out, sirnet_results_fingerprint(in_folder));
}

Test(api_results, a_limit_is_where_theory_puts_it)
{
    g_autoptr(sirnet_context) context = sirnet_context_new();
    g_autoptr(sirnet_scenario) scenario =
        sirnet_scenario_parse(context, SN_PAIR "start: {power_w: [0.4, 0.41]}\n", NULL);
    const sirnet_options options = {
        .size = sizeof options, .choices = (const char *[]){"find", "rule.beta=0.5:1.9", "tolerance", "0.01", NULL}};
    g_autoptr(sirnet_results) results = sirnet_limit(scenario, &options);
    const double *limit = sirnet_results_array(results, "value", NULL);
    sn_assert_works(limit);
    sn_assert_near(*limit, 2 / 1.5, 0.02); /* the eigenvalue 1 - 1.5 beta reaches -1 */
}

Test(api_results, a_check_and_its_errors_are_the_commands)
{
    g_autoptr(sirnet_context) context = sirnet_context_new();
    g_autoptr(sirnet_scenario) scenario = sirnet_scenario_load(context, sn_write("pair.yaml", SN_PAIR));
    g_autoptr(sirnet_results) results = sirnet_check(scenario);
    cr_assert_str_eq(sirnet_results_summary(results), sn_shell("sirnet check pair.yaml --json").out);
    cr_assert_str_eq(sirnet_results_text(results), sn_shell("sirnet check pair.yaml").out);
    sn_assert_refused(sirnet_results_save(results, "saved"), "run the scenario");
    sn_assert_refused(!sirnet_run(scenario, &(sirnet_options){0}), "options.size is 0");
    sirnet_scenario_set(scenario, "links.los", "0.1");
    sn_assert_refused(!sirnet_results_array(sirnet_run(scenario, NULL), "final", NULL), "links.los");
    sn_assert_holds(sn_shell("sirnet check pair.yaml --set links.los=0.1").err, sirnet_context_error(context));
}
