/* Hebb's design, probes and starts. */
#include "formats/table_reader.h"
#include "lib/models/neurons/cases.h"

TestSuite(design, .timeout = 120);

static const char *matrix_text(const int *values, size_t rows, size_t columns)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < rows * columns; i++) {
        g_string_append_printf(text, "%d%c", values[i], (i + 1) % columns ? ',' : '\n');
    }
    return sn_textf("%s", text->str);
}

/* Writes random prototypes as s.csv, and the weights that Hebb's rule makes of them as w.csv. */
static void write_design(GRand *dice, size_t count, size_t nodes)
{
    g_autofree int *signs = g_new(int, count *nodes);
    g_autofree int *weights = g_new0(int, nodes *nodes);
    for (size_t i = 0; i < count * nodes; i++) {
        signs[i] = g_rand_boolean(dice) ? 1 : -1;
    }
    for (size_t i = 0; i < nodes * nodes; i++) {
        for (size_t p = 0; p < count && i / nodes != i % nodes; p++) {
            weights[i] += signs[p * nodes + i / nodes] * signs[p * nodes + i % nodes];
        }
    }
    sn_write("s.csv", matrix_text(signs, count, nodes));
    sn_write("w.csv", matrix_text(weights, nodes, nodes));
}

#define BY_HEBB "model: sir-network\nnetwork: {hebb: {prototypes: s.csv}}\n"
#define PROBES "start: {probes: {distance: [5, 25], count: 11}}\n"

/* Large designs are kept as factors. The discrete rule's sums are whole numbers, so the order cannot matter. */
Test(design, hebb_equals_the_same_weights_written_out)
{
    const char *settings[] = {"", "--set schedule=round-robin --set slots=1000", "--set links.delay=3",
                              "--set schedule=random --set 'links={loss: 0.3, per: sender}'",
                              "--set links.loss=0.3 --set slots=40"};
    g_autoptr(GRand) dice = g_rand_new_with_seed(5);
    for (size_t i = 0; i < SN_COUNT(settings); i++) {
        const size_t count = i == 2 ? 70 : (size_t)g_rand_int_range(dice, 2, 9);
        write_design(dice, count, i == 2 ? 283 : (size_t)g_rand_int_range(dice, 65, 100));
        const char *written =
            sn_textf("model: sir-network\nnetwork: {weights: w.csv, a: %zu, prototypes: s.csv}\n" PROBES, count);
        const char *options = sn_textf(SN_QUICKLY "--set rule=hopfield %s", settings[i]);
        const sn_ran hebb = sn_run(BY_HEBB PROBES, options);
        cr_assert_str_eq(sn_read(hebb.folder, "trials.csv"), sn_read(sn_run(written, options).folder, "trials.csv"));
        sn_assert_near(sn_number_at(sn_check(BY_HEBB, ""), "exact.weakest_a_needed"),
                       sn_number_at(sn_check(written, ""), "exact.weakest_a_needed"), 0);
    }
}

Test(design, factors_give_one_result_wherever_they_run)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(6);
    write_design(dice, 5, 77);
    const char *scenario = BY_HEBB PROBES "slots: 30\nlinks: {delay: {uniform: [0, 2]}, per: sender}\n";
    const sn_ran here = sn_run(scenario, "--in-process");
    const sn_ran apart = sn_run(scenario, "--processes 3");
    const sn_ran plain =
        sn_shell("SIRNET_ISA=baseline sirnet run %s/scenario.yaml --in-process --out plain", here.folder);
    cr_assert_eq(plain.status, 0, "%s", plain.err);
    cr_assert_str_eq(sn_read(here.folder, "trials.csv"), sn_read(apart.folder, "trials.csv"));
    cr_assert_str_eq(sn_read(here.folder, "trials.csv"), sn_read("plain", "trials.csv"));
    cr_assert_str_eq(sn_read(here.folder, "trace.csv"), sn_read(apart.folder, "trace.csv"));
    const char *alone = sn_read(sn_run(scenario, "--processes 2 --trial 13").folder, "trials.csv");
    sn_assert_holds(sn_read(here.folder, "trials.csv"), strchr(alone, '\n'));
}

/* Which of the eight signs of each trial's start differ from all +, as bits. */
static void count_flips(const char *probes, size_t trials, unsigned counts[256])
{
    const sn_ran ran = sn_run(
        sn_textf("{model: sir-network, network: {hebb: {prototypes: '++++++++'}}, slots: 0, start: {probes: %s}}",
                 probes),
        SN_QUICKLY);
    g_autoptr(sn_array) finals = sn_array_from_stream(fopen(sn_textf("%s/final.npy", ran.folder), "re"));
    cr_assert_eq(finals->shape[0], trials);
    for (size_t trial = 0; trial < trials; trial++) {
        const double *state = sn_array_row(finals, trial);
        unsigned flips = 0;
        for (size_t node = 0; node < 8; node++) {
            flips |= (unsigned)(state[node] < 0) << node;
        }
        counts[flips]++;
    }
}

Test(design, all_probes_are_every_set_of_signs_once)
{
    unsigned counts[256] = {0};
    count_flips("{distance: [0, 1, 2, 3, 4, 5, 6, 7, 8]}", 256, counts);
    for (size_t set = 0; set < 256; set++) {
        cr_assert_eq(counts[set], 1);
    }
}

Test(design, drawn_probes_favour_no_set)
{
    unsigned counts[256] = {0};
    count_flips("{distance: 3, count: 11200}", 11200, counts);
    double chi_square = 0;
    for (unsigned set = 0; set < 256; set++) {
        cr_assert(__builtin_popcount(set) == 3 || !counts[set]);
        chi_square += __builtin_popcount(set) == 3 ? pow(counts[set] - 200.0, 2) / 200 : 0;
    }
    cr_assert_lt(chi_square, 93.2); /* the 99.9th percentile, at 55 degrees of freedom */
}

Test(design, drawn_probes_are_even_over_sources_and_distances)
{
    const sn_ran ran = sn_run(SN_EXAMPLE_2 "start: {probes: {distance: [2, 5], count: 20}}\nslots: 0", SN_QUICKLY);
    const sn_csv *trials = sn_csv_read(ran.folder, "trials.csv");
    int counts[2][4] = {0};
    for (size_t row = 0; row < trials->rows; row++) {
        counts[sn_csv_number(trials, row, "distance") == 5][(size_t)sn_csv_number(trials, row, "source")]++;
    }
    for (size_t i = 0; i < 8; i++) {
        cr_assert_eq(counts[i / 4][i % 4], 5);
    }
}

Test(design, a_given_start_should_recall_the_nearest_prototype)
{
    const sn_ran ran = sn_run(SN_EXAMPLE_1 "start: {state: ['+-+-+-++', '-+--++--']}", SN_QUICKLY);
    const sn_csv *trials = sn_csv_read(ran.folder, "trials.csv");
    sn_assert_near(sn_csv_number(trials, 0, "source"), 2, 0);
    sn_assert_near(sn_csv_number(trials, 1, "source"), 1, 0);
    sn_assert_near(sn_count_of(ran, "recalled"), 2, 0);
}

#define PAIR "model: sir-network\nnetwork: {weights: [[0, 0.5], [0.5, 0]]}\n"

Test(design, rows_of_starts_are_never_reused_or_dropped_in_silence)
{
    const char *scenario = PAIR "start: {state: [[1, 2], [3, 4], [5, 6]]}\n";
    sn_expect_refusal(scenario, "--set trials=4", "a multiple of 3");
    sn_assert_holds(sn_text_at(sn_check(scenario, "--set trials=6"), "notes.0"), "3 rows of start.state 2 times");
    sn_assert_holds(sn_text_at(sn_check(scenario, "--set trials=2"), "notes.0"), "only the first 2");
}

Test(design, a_sparse_file_of_starts_has_zeros_between)
{
    sn_write("x.mtx", "%%MatrixMarket matrix coordinate real general\n3 2 2\n1 1 7\n3 2 9\n");
    const sn_ran ran = sn_run(PAIR "start: {state: x.mtx}\nslots: 0", SN_QUICKLY);
    g_autoptr(sn_array) finals = sn_array_from_stream(fopen(sn_textf("%s/final.npy", ran.folder), "re"));
    const double expected[3][2] = {{7, 0}, {0, 0}, {0, 9}};
    for (size_t i = 0; i < 6; i++) {
        sn_assert_near(sn_array_row(finals, i / 2)[i % 2], expected[i / 2][i % 2], 0);
    }
}

Test(design, without_prototypes_success_is_balance)
{
    const sn_ran ran = sn_try("sweep", PAIR, "--vary slots=2,500");
    const sn_csv *points = sn_csv_read(ran.folder, "sweep.csv");
    cr_assert_str_eq(sn_text_at(ran.summary, "sweep.criterion"), "balanced");
    sn_assert_near(sn_csv_number(points, 0, "success_share"), 0, 0);
    sn_assert_near(sn_csv_number(points, 1, "success_share"), 1, 0);
}

Test(design, bad_designs_are_refused_with_a_remedy)
{
    const char *cases[][2] = {
        {"network.hebb.prototypes=[[1, -1], [0, 1]]", "entry 0 of prototype 1 is 0"},
        {"network.hebb.prototypes=[++--, ++-]", "make them one size"},
        {"network.hebb.prototypes=[++--, 3]", "is not like the first"},
        {"network.hebb.prototypes=[nowhere.png]", "there is no file"},
        {"network.hebb.prototypes=[\"#.\", \"#x\"]", "line 1 is not like the first"},
        {"network.hebb.rho=-3", "raise it above -3"},
        {"network.a=2", "has no effect"},
        {"network={weights: [[0, 1], [1, 2]]}", "the diagonal must be 0"},
        {"network={weights: [[0, 1], [1, 0]]}", "probes are made from prototypes"},
        {"network={weights: [[0, 1], [1, 0]], prototypes: +++}", "there are 2 neurons"},
        {"start.probes.distance=9", "only 8 signs"},
        {"start={state: [1, 2, 3]}", "the 8 neurons need 8"},
        {"trials=10", "there are 24 probes"},
        {"network.hebb.prototypes=++++++++++++++++++++++++++++++++++++++++' --set 'start.probes.distance=20",
         "draw some instead"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_expect_refusal(SN_EXAMPLE_1 "start: {probes: {distance: 1}}", sn_textf("--set '%s'", cases[i][0]),
                          cases[i][1]);
    }
}
