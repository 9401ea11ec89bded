/* The run folder's promises. */
#include "support/cases.h"
#include "support/command.h"

#define NOISY "--in-process --set 'links={delay: {uniform: [0, 5]}, loss: 0.2}' --set schedule=shuffle"

TestSuite(run_folder, .timeout = 120);

Test(run_folder, its_scenario_runs_again_to_the_same_fingerprint_without_the_original_files)
{
    sn_write("my gains.csv", "1,0.1\n0.3,1\n");
    const sn_ran first =
        sn_run("{model: power-control, network: {gains: my gains.csv, noise_dbm: -10, target_sir_db: 3}}",
               NOISY " --set trials=5");
    const sn_ran again =
        sn_shell("rm 'my gains.csv' scenario.yaml && sirnet run %s/scenario.yaml --json", first.folder);
    cr_assert_eq(again.status, 0, "%s", again.err);
    sn_assert_holds(again.out, sn_text_at(first.summary, "fingerprint"));
    sn_assert_holds(sn_read(first.folder, "scenario.yaml"), "beta: 1\n");
}

Test(run_folder, is_never_written_over)
{
    const sn_ran first = sn_run(SN_FOUR_LINKS, "--in-process");
    const char *before = sn_read(first.folder, "summary.json");
    const sn_ran second = sn_shell("sirnet run scenario.yaml --set seed=2 --out %s", first.folder);
    cr_assert_eq(second.status, 2);
    cr_assert_str_eq(sn_read(first.folder, "summary.json"), before);
    const sn_ran many = sn_shell(
        "for i in 1 2 3; do sirnet run scenario.yaml --quiet & done; wait; ls runs/scenario-*/summary.json | wc -l");
    cr_assert_str_eq(many.out, "3\n");
}

Test(run_folder, json_on_standard_output_is_the_summary_and_nothing_else)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--json");
    cr_assert_str_eq(ran.out, sn_read(ran.folder, "summary.json"));
    cr_assert_str_empty(ran.err);
    cr_assert(sn_number_at(ran.summary, "complete") == 1 && sn_number_at(ran.summary, "format") == 2);
    cr_assert_str_empty(sn_run(SN_FOUR_LINKS, "--quiet").out);
}

Test(run_folder, numpy_finds_its_files_in_agreement)
{
    const sn_ran ran =
        sn_run(SN_FOUR_LINKS,
               NOISY " --set trials=201 --set record.trials=201 --set record.every=1 --set slots=60 --threads 2");
    sn_write(
        "agree.py",
        "import numpy as np\n"
        "read = lambda name: np.genfromtxt(name, delimiter=',', names=True)\n"
        "trace, curves = read('trace.csv').reshape(201, 61, 4), read('curves.csv')\n"
        "assert (trace['trial'] == np.arange(201)[:, None, None]).all()\n"
        "assert (trace['power_w'][:, -1] == np.load('final.npy')).all()\n"
        "error = abs(trace['sir_db'] - trace['target_sir_db']).max(axis=2)[:, curves['slot'].astype(int)]\n"
        "assert np.allclose(curves['mean'], error.mean(axis=0), rtol=1e-9)\n"
        "assert np.allclose(curves['max'], error.max(axis=0), rtol=1e-9)\n"
        "for name in 'p05', 'p50', 'p95':\n"
        "    exact = np.quantile(error, int(name[1:]) / 100, axis=0, method='inverted_cdf')\n"
        "    assert np.allclose(curves[name], exact, rtol=1 / 16), name\n"
        "late = (trace['sir_db'] - trace['target_sir_db'])[:, 45:]\n"
        "assert np.allclose(read('trials.csv')['rms_error_db'], np.sqrt((late**2).mean(axis=(1, 2))), rtol=1e-9)\n");
    const sn_ran checked = sn_shell("cd %s && /usr/bin/python3 ../agree.py", ran.folder);
    cr_assert_eq(checked.status, 0, "%s", checked.err);
}

Test(run_folder, a_long_trace_thins_but_keeps_its_start_and_end)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--in-process --set stop=never --set slots=300001");
    const int rows = atoi(sn_shell("wc -l <%s/trace.csv", ran.folder).out);
    cr_assert(rows > 100000 && rows <= 200010, "%d rows", rows);
    cr_assert_str_eq(sn_shell("sed -n '4002p;$p' %s/trace.csv | cut -d, -f2", ran.folder).out, "1000\n300001\n");
    sn_assert_holds(ran.out, "The trace thins out from slot");
    cr_assert_str_eq(
        sn_shell("tail -n 400 %s/trace.csv | head -n 200 | awk -F, '{odd += $2 %% 2} END {print odd}'", ran.folder).out,
        "100\n", "odd and even slots must both show");
}

Test(run_folder, what_is_recorded_changes_no_result)
{
    const char *neurons =
        "{model: sir-network, trials: 19, network: {weights: [[0, 1, -.5], [.25, 0, 2], [-1, .5, 0]], a: 3}}";
    const char *scenarios[] = {SN_FOUR_LINKS "trials: 19\n", neurons};
    for (size_t i = 0; i < SN_COUNT(scenarios); i++) {
        const char *shuffled = "--in-process --set schedule=shuffle --set links.delay=2 --set";
        const sn_ran none = sn_run(scenarios[i], sn_textf("%s record.trials=0", shuffled));
        const sn_ran some = sn_run(scenarios[i], sn_textf("%s 'record={trials: 11, every: 2}'", shuffled));
        cr_assert_str_eq(sn_read(none.folder, "trials.csv"), sn_read(some.folder, "trials.csv"));
        cr_assert_str_eq(sn_read(none.folder, "curves.csv"), sn_read(some.folder, "curves.csv"));
    }
}

Test(run_folder, usage_errors_have_status_2_and_leave_no_folder)
{
    sn_write("a.yaml", SN_FOUR_LINKS);
    const char *lines[] = {"",
                           "rnu a.yaml",
                           "run",
                           "run a.yaml b.yaml",
                           "run none.yaml",
                           "run a.yaml --trial 1",
                           "run a.yaml --threads 0",
                           "run a.yaml --set slots"};
    for (size_t i = 0; i < SN_COUNT(lines); i++) {
        const sn_ran ran = sn_shell("sirnet %s", lines[i]);
        cr_assert(ran.status == 2 && *ran.err && !*ran.out, "sirnet %s: status %d", lines[i], ran.status);
    }
    cr_assert_not(g_file_test("runs", G_FILE_TEST_EXISTS));
    sn_assert_holds(sn_shell("sirnet --version").out, "sirnet " SN_VERSION);
    sn_assert_holds(sn_shell("sirnet rules").out, "second-order");
}

Test(run_folder, a_binary_trace_holds_the_same_numbers_and_draws_the_same_plots)
{
    const char *options = NOISY " --set trials=9 --set record.trials=3";
    const sn_ran text = sn_run(SN_FOUR_LINKS, options);
    const sn_ran binary = sn_run(SN_FOUR_LINKS, sn_textf("%s --set record.format=npy", options));
    const sn_ran same = sn_shell("/usr/bin/python3 -c \"import numpy as np; np.testing.assert_array_equal("
                                 "np.load('%s/trace.npy'), np.genfromtxt('%s/trace.csv', delimiter=',')[1:])\"",
                                 binary.folder, text.folder);
    cr_assert_eq(same.status, 0, "%s", same.err);
    cr_assert_str_eq(sn_text_at(binary.summary, "trace.columns.5"), "power_w");
    cr_assert_eq(sn_shell("diff -r %s/plots %s/plots", text.folder, binary.folder).status, 0);
}
