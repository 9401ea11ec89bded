/* The library inside another program: with its locale, threads, plug-ins and limits. */
#include "lib/api/library.h"
#include "support/own_rule.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

TestSuite(api_host, .timeout = 120);

Test(api_host, a_decimal_comma_and_another_rounding_change_no_file)
{
    const char *text = SN_LOSSY_PAIR "rule: {name: fm, beta: 0.5}\nsweep: {links.loss: [0.125, 0.5]}\n";
    const sn_ran command = sn_try("sweep", text, "");
    sn_write("comma.txt", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    sn_shell("localedef -c -i ./comma.txt ./comma"); /* its status says that the other categories are missing */
    g_setenv("LOCPATH", sn_scratch(), true);
    cr_assert(setlocale(LC_NUMERIC, "comma"));
    fesetround(FE_UPWARD);

    g_autoptr(sirnet_context) context = sirnet_context_new();
    g_autoptr(sirnet_scenario) scenario = sirnet_scenario_parse(context, text, NULL);
    const sirnet_options options = {.size = sizeof options, .threads = 2};
    g_autoptr(sirnet_results) results = sirnet_sweep(scenario, &options);
    sn_assert_works(sirnet_results_save(results, "saved") == SIRNET_OK);
    cr_assert_eq(sirnet_results_array(results, "links.loss", NULL)[0], 0.125);
    sn_assert_holds(sirnet_results_text(results), "0.125");
    cr_assert_str_eq(sn_textf("%.1f", 0.5), "0,5");
    cr_assert_eq(fegetround(), FE_UPWARD);
    const sn_ran differences = sn_shell("diff -r -x summary.json -x report.html saved %s", command.folder);
    cr_assert_eq(differences.status, 0, "%s", differences.out);
}

typedef struct worker {
    sirnet_context *context;
    const char *plugin, *scenario;
    sirnet_results *results;
    pthread_t thread;
} worker;

static void *work(void *argument)
{
    worker *self = argument;
    if (self->plugin) {
        sirnet_context_load_plugin(self->context, self->plugin);
    }
    g_autoptr(sirnet_scenario) scenario = sirnet_scenario_parse(self->context, self->scenario, NULL);
    self->results = sirnet_run(scenario, &(sirnet_options){.size = sizeof(sirnet_options), .threads = 2});
    return NULL;
}

Test(api_host, two_contexts_at_once_each_have_their_own_rule_of_one_name)
{
    worker workers[2];
    for (int i = 0; i < 2; i++) {
        sn_build_plugin(sn_textf("mine%d", i),
                        sn_textf("static void step(const sirnet_block *b) {"
                                 "  for (size_t u = 0; u < b->count; u++) b->next[0][u] = %d; }\n"
                                 "const sirnet_rule sirnet_plugin = {.abi = SIRNET_PLUGIN_ABI, "
                                 ".model = \"power-control\", .name = \"mine\", .step = step};\n",
                                 i + 1));
        workers[i] = (worker){.context = sirnet_context_new(),
                              .plugin = sn_textf("mine%d.so", i),
                              .scenario = SN_LOSSY_PAIR "rule: mine\nslots: 20000\nstop: never\n"};
    }
    for (int i = 0; i < 2; i++) {
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    }
    for (int i = 0; i < 2; i++) {
        pthread_join(workers[i].thread, NULL);
        g_autoptr(sirnet_context) context = workers[i].context;
        g_autoptr(sirnet_results) results = workers[i].results;
        sn_assert_works(results);
        cr_assert_eq(sirnet_results_array(results, "final", NULL)[39], i + 1);
    }
    g_autoptr(sirnet_context) context = sirnet_context_new();
    g_autoptr(sirnet_scenario) scenario = sirnet_scenario_parse(context, workers[0].scenario, NULL);
    sn_assert_refused(!sirnet_check(scenario), "has no rule 'mine'");
    sn_assert_works(sirnet_context_load_plugin(context, "mine0.so") == SIRNET_OK);
    sn_assert_refused(sirnet_context_load_plugin(context, "mine1.so"), "no other rule's");
    sn_shell("mv mine0.so mine1.so");
    workers[1].context = sirnet_context_new();
    work(&workers[1]);
    g_autoptr(sirnet_context) afresh = workers[1].context;
    g_autoptr(sirnet_results) rebuilt = workers[1].results;
    cr_assert(rebuilt, "%s", sirnet_context_error(afresh));
    cr_assert_eq(sirnet_results_array(rebuilt, "final", NULL)[39], 1, "the file now holds the first rule");
}

static void cancel_once_under_way(void *context, double share)
{
    if (share > 0 && share < 1) {
        sirnet_context_cancel(context);
    }
}

Test(api_host, a_listener_hears_of_progress_and_may_cancel)
{
    g_autoptr(sirnet_context) context = sirnet_context_new();
    sirnet_context_on_progress(context, cancel_once_under_way, context);
    worker endless = {.context = context,
                      .scenario = SN_LOSSY_PAIR "slots: 100000000\nstop: never\nrecord: {trials: 0}\n"};
    work(&endless);
    cr_assert_eq(sirnet_context_status(context), SIRNET_CANCELLED);
}

Test(api_host, cancelling_ends_one_call_of_one_context)
{
    const sn_ran command = sn_run(SN_LOSSY_PAIR, "--in-process");
    g_autoptr(sirnet_context) context = sirnet_context_new();
    worker endless = {.context = context,
                      .scenario = SN_LOSSY_PAIR "slots: 100000000\nstop: never\nrecord: {trials: 0}\n"};
    pthread_create(&endless.thread, NULL, work, &endless);
    while (sirnet_context_progress(context) == 0) {
        g_usleep(1000);
    }
    sirnet_context_cancel(context);
    g_autoptr(sirnet_context) other = sirnet_context_new();
    worker brief = {.context = other, .scenario = SN_LOSSY_PAIR};
    work(&brief);
    g_autoptr(sirnet_results) beside = brief.results;
    sn_expect_fingerprint(other, beside, command);
    pthread_join(endless.thread, NULL);
    cr_assert_null(endless.results);
    cr_assert_eq(sirnet_context_status(context), SIRNET_CANCELLED);

    brief.context = context;
    work(&brief);
    g_autoptr(sirnet_results) afterwards = brief.results;
    sn_expect_fingerprint(context, afterwards, command);
    cr_assert_eq(sirnet_context_progress(context), 1);
}

Test(api_host, what_would_not_fit_in_memory_is_an_error)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    cr_skip_test("a sanitizer's allocator takes its address space in advance, and aborts at the limit");
#endif
    enum { LINKS = 2048, SPARE_BYTES = 48 << 20 };
    g_autoptr(sirnet_context) context = sirnet_context_new();
    g_autoptr(sirnet_scenario) pair = sirnet_scenario_parse(context, SN_LOSSY_PAIR, NULL);
    g_autoptr(sirnet_scenario) large = sirnet_scenario_parse(context, SN_PAIR, NULL);
    g_autofree double *gains = g_new0(double, (size_t)LINKS *LINKS);
    const double used = g_ascii_strtod(sn_read("/proc/self", "statm"), NULL) * (double)sysconf(_SC_PAGESIZE);
    cr_assert_eq(setrlimit(RLIMIT_AS, &(struct rlimit){(rlim_t)used + SPARE_BYTES, RLIM_INFINITY}), 0);

    const size_t shape[] = {LINKS, LINKS};
    sn_assert_works(sirnet_scenario_set_array(large, "network.gains", gains, 2, shape) == SIRNET_OK);
    sn_assert_refused(sirnet_scenario_set_array(large, "links.loss", gains, 2, shape), "no memory");
    sn_assert_refused(!sirnet_run(large, NULL), "of memory");
    g_clear_pointer(&large, sirnet_scenario_free);
    sn_assert_refused(!sirnet_env_new(pair, 1000000, NULL), "of memory");

    const char *const too_large[] = {
        "{model: power-control, network: {layout: {name: hex, rings: 10, users_per_cell: 60}}}",
        "{model: tsp, network: {random_cities: 1000}}",
        SN_PAIR "trials: 1000000000\n",
    };
    for (size_t i = 0; i < SN_COUNT(too_large); i++) {
        g_autoptr(sirnet_scenario) scenario = sirnet_scenario_parse(context, too_large[i], NULL);
        sn_assert_refused(!sirnet_run(scenario, NULL), "of memory");
    }
    g_autoptr(sirnet_results) results = sirnet_run(pair, NULL);
    sn_assert_works(results);
}

/* The engine of the cells would fit, but their exact answers would not. The pairs' sparse answers do. */
Test(api_host, the_memory_of_the_exact_answers_counts)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    cr_skip_test("a sanitizer's allocator takes its address space in advance, and aborts at the limit");
#endif
    enum { SPARE_BYTES = 240 << 20 };
    g_autoptr(sirnet_context) context = sirnet_context_new();
    g_autoptr(sirnet_scenario) cells = sirnet_scenario_parse(
        context, "{model: power-control, network: {layout: {name: hex, rings: 10, users_per_cell: 60}}}", NULL);
    g_autoptr(sirnet_scenario) pairs = sirnet_scenario_parse(
        context, "{model: power-control, network: {layout: {pairs: 3000, side_m: 5500}, interferers: 2}}", NULL);
    const double used = g_ascii_strtod(sn_read("/proc/self", "statm"), NULL) * (double)sysconf(_SC_PAGESIZE);
    cr_assert_eq(setrlimit(RLIMIT_AS, &(struct rlimit){(rlim_t)used + SPARE_BYTES, RLIM_INFINITY}), 0);
    sn_assert_refused(!sirnet_check(cells), "MB of memory");
    g_autoptr(sirnet_results) results = sirnet_check(pairs);
    sn_assert_works(results);
}
