/* Random patterns, the three storages, and the error of the SIR. */
#include "lib/models/neurons/cases.h"
#include "math/storage.h"
#include "support/in_memory.h"

TestSuite(capacity, .timeout = 300);

#define LETTERS                                                                                                        \
    "model: sir-network\nrule: hopfield\nstart: {probes: {distance: 2, count: 6}}\nnetwork:\n  hebb:\n"                \
    "    prototypes:\n"                                                                                                \
    "    - ['......#......', '.....#.#.....', '....#...#....', '....#####....', '....#...#....', '.............']\n"   \
    "    - ['....#...#....', '.....#.#.....', '......#......', '.....#.#.....', '....#...#....', '.............']\n"   \
    "    - ['.....###.....', '....#...#....', '....#...#....', '....#...#....', '.....###.....', '.............']\n"

static const char *drawn(int patterns, int neurons, const char *storage)
{
    return sn_textf("model: sir-network\nrule: hopfield\nstart: {probes: {distance: 0}}\n"
                    "network: {hebb: {random: %d, neurons: %d, storage: %s}}\n",
                    patterns, neurons, storage);
}

/* A trial's random patterns under seed 1, written out as prototypes. */
static const char *written_out(uint32_t trial, uint32_t patterns, size_t neurons, const char *storage)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    g_autofree double *signs = g_new(double, neurons);
    for (uint32_t p = 0; p < patterns; p++) {
        sn_draw_pattern(1, trial, p, neurons, signs);
        g_string_append(rows, p ? "', '" : "");
        for (size_t i = 0; i < neurons; i++) {
            g_string_append_c(rows, signs[i] > 0 ? '+' : '-');
        }
    }
    return sn_textf("model: sir-network\nnetwork: {hebb: {prototypes: ['%s'], storage: %s}}\n", rows->str, storage);
}

Test(capacity, one_step_from_a_pattern_errs_as_the_binomial_says)
{
    enum { N = 41, P = 12, TERMS = (N - 1) * (P - 1), TRIALS = 4000 };
    double chance = 0;
    for (int plus = 0; N - 1 + 2 * plus - TERMS < 0; plus++) {
        chance += exp(lgamma(TERMS + 1) - lgamma(plus + 1) - lgamma(TERMS - plus + 1) - TERMS * log(2));
    }
    const sn_ran ran = sn_run(drawn(P, N, "hebb"), sn_textf(SN_QUICKLY "--set slots=1 --set trials=%d", TRIALS));
    sn_assert_near(sn_number_at(ran.summary, "exact.one_step_error"), chance, 1e-12);
    const double wrong = sn_number_at(ran.summary, "trials.wrong_signs.mean");
    sn_assert_near(wrong, N * chance, 3.5 * sn_number_at(ran.summary, "trials.wrong_signs.sd") / sqrt(TRIALS));
    sn_assert_near(sn_number_at(ran.summary, "trials.overlap.mean"), 1 - 2 * wrong / N, 1e-12);
}

Test(capacity, a_trial_with_random_patterns_is_one_with_those_patterns_given)
{
    const char *storages[] = {"hebb", "hebb", "hebb", "projection", "storkey"};
    const char *links[] = {"", "links: {loss: 0.2}\n", "schedule: shuffle\n", "links: {delay: 2}\n", ""};
    for (size_t i = 0; i < SN_COUNT(storages); i++) {
        const char *rest = sn_textf("slots: %d\ntrials: 8\n%s", i == 2 ? 300 : 8, links[i]);
        g_autoptr(sn_experiment) random = sn_test_experiment(sn_textf(
            "model: sir-network\nnetwork: {hebb: {random: 35, neurons: 141, storage: %s}}\n%s", storages[i], rest));
        g_autoptr(sn_experiment) given =
            sn_test_experiment(sn_textf("%s%s", written_out(5, 35, 141, storages[i]), rest));
        g_autofree unsigned char *all = sn_test_results(random, 0, 8, 1);
        g_autofree sn_result *expected = (sn_result *)sn_test_results(given, 5, 1, 1);
        const sn_result *got = (sn_result *)(all + 5 * sn_result_bytes(random));
        for (size_t node = 0; node < 141; node++) {
            sn_assert_near(sn_result_state(got)[node], sn_result_state(expected)[node], 1e-9);
        }
        for (size_t m = 0; given->measures[m].name; m++) {
            const double wanted = expected->measures[m];
            cr_assert(isnan(wanted) ? isnan(got->measures[m]) : fabs(got->measures[m] - wanted) <= 1e-6 * fabs(wanted),
                      "%s differs in case %zu", given->measures[m].name, i);
        }
    }
}

Test(capacity, storkeys_weights_follow_his_formula)
{
    enum { N = 9, P = 4 };
    double w[N][N] = {0};
    for (uint32_t p = 0; p < P; p++) {
        double s[N];
        double h[N][N] = {0};
        sn_draw_pattern(1, 0, p, N, s);
        for (int i = 0; i < N * N * N; i++) {
            const int row = i / (N * N);
            const int column = i / N % N;
            h[row][column] += i % N == row || i % N == column ? 0 : w[row][i % N] * s[i % N];
        }
        for (int i = 0; i < N; i++) {
            for (int j = 0; j < N; j++) {
                w[i][j] += i == j ? 0 : (s[i] * s[j] - s[i] * h[j][i] - h[i][j] * s[j]) / N;
            }
        }
    }
    g_autoptr(sn_experiment) experiment = sn_test_experiment(written_out(0, P, N, "storkey"));
    for (int i = 0; i < N * N; i++) {
        sn_assert_near(experiment->plan.terms[0]->weights[i], N * w[i / N][i % N], 1e-13);
    }
}

/* For patterns s and t of overlap c, the projector is (N (s s' + t t') - c (s t' + t s')) / (N^2 - c^2). */
Test(capacity, projection_is_n_times_the_projector_even_with_repeated_patterns)
{
    const double s[] = {1, 1, 1, 1, -1, -1, -1};
    const double t[] = {1, 1, -1, 1, -1, 1, -1};
    g_autoptr(sn_experiment) experiment = sn_test_experiment(
        "model: sir-network\nnetwork: {hebb: {prototypes: ['++++---', '----+++', '++-+-+-'], storage: projection}}");
    for (int at = 0; at < 49; at++) {
        const int i = at / 7;
        const int j = at % 7;
        const double projector = (7 * (s[i] * s[j] + t[i] * t[j]) - 3 * (s[i] * t[j] + t[i] * s[j])) / (49 - 9);
        sn_assert_near(experiment->plan.terms[0]->weights[at], i == j ? 0 : 7 * projector, 1e-14);
    }
}

Test(capacity, projection_holds_patterns_at_any_load_and_names_a_neuron_that_it_cannot_hold)
{
    for (int patterns = 10; patterns <= 25; patterns += 15) {
        cr_assert_eq(sn_count_of(sn_run(drawn(patterns, 24, "projection"), SN_QUICKLY "--set slots=4"), "recalled"),
                     100);
    }
    const char *alike =
        "model: sir-network\nnetwork: {hebb: {prototypes: ['+++--+-', '++---+-'], storage: projection}}";
    cr_assert_eq(sn_number_at(sn_check(alike, ""), "exact.isolated_neuron"), 2);
    sn_assert_holds(sn_shell("sirnet check %s", sn_write("alike.yaml", alike)).out, "diagonal is 1 at neuron 2");
    cr_assert_null(
        json_object_get(sn_at(sn_check(LETTERS, "--set network.hebb.storage=projection"), "exact"), "isolated_neuron"));
}

Test(capacity, letters_that_defeat_hebbs_rule_are_recalled_by_projection)
{
    cr_assert_eq(sn_count_of(sn_run(LETTERS, SN_QUICKLY), "recalled"), 0);
    sn_assert_holds(sn_shell("sirnet check %s", sn_write("letters.yaml", LETTERS)).out,
                    "network.hebb.storage set to projection");
    const char *rules[] = {"hopfield", "sigmoid", "onebit"};
    for (size_t i = 0; i < SN_COUNT(rules); i++) {
        const char *options = sn_textf(SN_QUICKLY "--set network.hebb.storage=projection --set rule=%s", rules[i]);
        cr_assert_eq(sn_count_of(sn_run(LETTERS, options), "recalled"), 6, "under %s", rules[i]);
    }
}

/* Leaving a pattern can look like growth, and a trial that was called diverging would drop out of the mean overlap. */
Test(capacity, a_trial_that_loses_its_pattern_keeps_its_overlap)
{
    const sn_ran ran =
        sn_run(drawn(34, 200, "hebb"), SN_QUICKLY "--set rule=onebit --set links.delay=4 --set slots=200");
    const sn_csv *trials = sn_csv_read(ran.folder, "trials.csv");
    for (size_t row = 0; row < trials->rows; row++) {
        cr_assert_str_neq(sn_csv_text(trials, row, "outcome"), "diverging");
        cr_assert(fabs(sn_csv_number(trials, row, "overlap")) <= 1);
    }
    cr_assert_lt(sn_count_of(ran, "retrieved"), 60);
}

Test(capacity, a_sweep_of_patterns_is_drawn_against_the_load_with_the_theory_that_applies)
{
    const char *sweep = "--set trials=8 --vary network.hebb.random=2,6 --vary links.delay=0,1,2";
    const sn_ran hebb = sn_try("sweep", drawn(2, 30, "hebb"), sweep);
    sn_assert_holds(sn_read(hebb.folder, "plots/load-recalled.svg"), "one-step theory, N = 30");
    sn_assert_holds(sn_read(hebb.folder, "plots/load-overlap.svg"), "load 0.138");
    const sn_ran storkey = sn_try("sweep", drawn(2, 30, "storkey"), sweep);
    cr_assert_null(strstr(sn_read(storkey.folder, "plots/load-overlap.svg"), "one-step theory"));
}

Test(capacity, the_theories_of_two_sizes_differ_in_colour)
{
    const sn_ran ran = sn_try("sweep", drawn(2, 30, "hebb"),
                              "--set trials=8 --vary network.hebb.random=2,6 --vary network.hebb.neurons=20,30");
    sn_assert_holds(sn_read(ran.folder, "report.html"), "not that errors are corrected");
    g_autoptr(GRegex) thin = g_regex_new("stroke=\"(#\\w+)\" stroke-width=\"0.84\"", 0, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(thin, sn_read(ran.folder, "plots/load-overlap.svg"), 0);
    cr_assert_eq(g_strv_length(parts), 9); /* the colours of two lines, each in the legend too, and the text around */
    cr_assert_str_neq(parts[1], parts[3]);
}

Test(capacity, projection_at_a_load_of_1_says_that_it_corrects_nothing)
{
    const char *file = sn_write("full.yaml", drawn(24, 24, "projection"));
    const char *says = "no flipped sign is corrected";
    sn_assert_holds(sn_shell("sirnet check %s", file).out, says);
    cr_assert_null(strstr(sn_shell("sirnet check %s --set network.hebb.random=12", file).out, says));
    const sn_ran ran = sn_run(drawn(24, 24, "projection"), SN_QUICKLY "--set start.probes.distance=1");
    sn_assert_near(sn_number_at(ran.summary, "trials.wrong_signs.mean"), 1, 0);
}

/* In 200 slots the delayed network has not finished leaving its pattern, and its overlap is about 0.05 higher. */
Test(capacity, the_example_runs_until_delay_no_longer_seems_to_help)
{
    double overlap[2];
    for (int late = 0; late < 2; late++) {
        const char *options =
            sn_textf(SN_QUICKLY "--set network.hebb.random=50 --set trials=32 --set links.delay=%d", 4 * late);
        overlap[late] = sn_number_at(sn_run(sn_read(SN_SOURCE_DIR, "examples/capacity.yaml"), options).summary,
                                     "trials.overlap.mean");
    }
    sn_assert_near(overlap[1], overlap[0], 0.02);
}

Test(capacity, designs_that_cannot_be_made_are_refused)
{
    sn_expect_refusal(drawn(1000, 5000, "hebb"), "", "4194304 in all");
    sn_expect_refusal(drawn(100, 20000, "storkey"), "", "too many for storage storkey");
    sn_expect_refusal(drawn(2, 20000, "hebb"), "--set links.loss=0.1", "a weight on each link");
    sn_expect_refusal(SN_EXAMPLE_1, "--set network.hebb.random=3 --set network.hebb.neurons=8", "prototypes");
}

/* Counts the steps in which the firing neuron's |1 - SIR| rose, and those in which the network's mean did. */
static void count_rises(const char *options, int *own, int *network)
{
    const sn_ran ran = sn_run(SN_FROM_P "schedule: round-robin\nslots: 400\nmeasure: {every: 1}\n", options);
    const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
    *own = *network = 0;
    for (size_t slot = 0; slot < 400; slot++) {
        double sum = 0;
        for (size_t node = 0; node < 8; node++) {
            sum += fabs(1 - sn_traced(ran, trace, slot, node, "sir"));
        }
        const double mean = sn_traced(ran, trace, slot, 0, "sir_error");
        sn_assert_near(mean, sum / 8, 1e-12 * (1 + sum));
        *network += sn_traced(ran, trace, slot + 1, 0, "sir_error") > mean + 1e-9;
        *own += fabs(1 - sn_traced(ran, trace, slot + 1, slot % 8, "sir")) >
                fabs(1 - sn_traced(ran, trace, slot, slot % 8, "sir")) + 1e-9;
    }
    sn_assert_near(sn_number_at(ran.summary, "measures.sir_error"), sn_traced(ran, trace, 400, 0, "sir_error"), 0);
}

Test(capacity, a_small_step_lowers_the_firing_neurons_sir_error_but_not_the_networks)
{
    int own;
    int network;
    count_rises("--in-process", &own, &network);
    cr_assert(own == 0 && network > 0);
    count_rises("--in-process --set rule.alpha=0.03", &own, &network);
    cr_assert(own == 0 && network > 0);
    count_rises("--in-process --set rule.alpha=0.15", &own, &network); /* a alpha sigma1/2 is over 2 */
    cr_assert_gt(own, 0);
}
