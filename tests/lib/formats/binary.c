/* Files that NumPy, SciPy, Octave and matio wrote. */
#include "experiment/experiment.h"
#include "formats/matrix.h"
#include "record/migrate.h"
#include "support/command.h"

#include <matio.h>
#include <string.h>

TestSuite(array_files, .timeout = 120);

static const struct {
    const char *prefix;
    size_t layers, rows, columns;
    double scale, imaginary_scale; /* of 1, 2, 3... along the rows */
    double values[4];              /* if the scale is 0 */
} kinds[] = {
    {"matrix", 1, 2, 3, 1},
    {"negative", 1, 2, 3, -1},
    {"complex", 1, 2, 3, 1, -2},
    {"stack", 2, 3, 4, 1},
    {"four", 10, 3, 4, 1},
    {"vector", 1, 1, 6, 1},
    {"symmetric", 1, 2, 2, .values = {1, 2, 2, 3}},
    {"skew", 1, 2, 2, .values = {0, -2, 2, 0}},
};

static void expect_array(const char *path, size_t kind)
{
    sn_error err = {0};
    g_autoptr(sn_matrix) matrix = sn_matrix_read(path, &(sn_wanted){0}, &err);
    cr_assert(matrix && sn_matrix_make_dense(matrix, &err) == SN_OK, "%s", err.message);
    cr_assert(matrix->layers == kinds[kind].layers && matrix->rows == kinds[kind].rows &&
                  matrix->columns == kinds[kind].columns,
              "%s has the wrong shape", path);
    for (size_t i = 0; i < matrix->count; i++) {
        const double count = (double)i + 1;
        cr_assert_eq(matrix->values[i], kinds[kind].scale ? kinds[kind].scale * count : kinds[kind].values[i], "%s",
                     path);
        cr_assert_eq(matrix->imaginary ? matrix->imaginary[i] : 0, kinds[kind].imaginary_scale * count, "%s", path);
    }
}

static size_t expect_arrays(const char *folder)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    size_t count = 0;
    for (const char *name; files && (name = g_dir_read_name(files));) {
        for (size_t kind = 0; kind < SN_COUNT(kinds); kind++) {
            if (g_str_has_prefix(name, kinds[kind].prefix)) {
                expect_array(sn_textf("%s/%s", folder, name), kind);
                count++;
            }
        }
    }
    return count;
}

static void expect_error(const char *path, const char *words)
{
    sn_error err = {0};
    cr_assert_null(sn_matrix_read(path, &(sn_wanted){0}, &err), "%s was read", path);
    sn_assert_holds(err.message, words);
}

Test(array_files, from_numpy_and_scipy)
{
    const sn_ran wrote = sn_shell("/usr/bin/python3 '%s/tests/lib/formats/written.py'", SN_SOURCE_DIR);
    cr_assert_eq(wrote.status, 0, "%s", wrote.err);
    cr_assert_eq(expect_arrays("."), 44);
    expect_array("several.mat:G", 0);
    expect_error("several.mat", "it holds G (2 by 3), noise (1 by 2); name one");
    expect_error("several.mat:H", "it has no matrix 'H'; name one of: G (2 by 3)");
    expect_error("shapes.mat", "H (2 by 3 by 4), sim.w (1 by 3), F (5 by 2 by 3 by 4); name one, as shapes.mat:NAME");
    for (int version = 6; version <= 7; version++) {
        expect_array(sn_textf("fields-v%d.mat:sim.G", version), 0);
        expect_array(sn_textf("fields-v%d.mat:sim.inner.S", version), 0);
        expect_array(sn_textf("fields-v%d.mat:runs(2).G", version), 1);
        g_autoptr(sn_matrix) wide =
            sn_matrix_read(sn_textf("fields-v%d.mat:sim.wide", version), &(sn_wanted){0}, &(sn_error){0});
        cr_assert(wide && wide->count == 9801 && wide->values[9800] == 1);
        expect_error(sn_textf("fields-v%d.mat:sim", version), "name one of: sim.n (1 by 1), sim.G (2 by 3)");
    }
    expect_array("several.npz:G", 0);
    expect_error("several.npz", "it holds G (2 by 3), H (2 by 3 by 4), noise (2); name one");
    expect_error("several.npz:g", "it has no matrix 'g'");
    expect_error("sparse.npz", "scipy.io.mmwrite");
    expect_error("book.xlsx", "save the sheet as CSV");
    expect_error("changed.npz:G", "damaged");
    expect_error("cut-matrix.npz", "cut short");
    expect_error("huge.npz:G", "over the limit of 1024 MB");
    expect_error("objects.npy", "it holds objects");
    expect_error("cut-matrix-0.npy", "cut short");
    expect_error("cut-complex.mat", "cut short");
    expect_error("cut-matrix-v7.mat", "cut short");
}

Test(array_files, from_octave)
{
    cr_assert_eq(expect_arrays(SN_SOURCE_DIR "/tests/lib/formats/octave"), 10);
    expect_error(SN_SOURCE_DIR "/tests/lib/formats/octave/other-text.mat", "save it with save -v7");
}

/* Whatever matio makes of a damaged file, sirnet gets a matrix or a message. */
Test(array_files, damaged_mat_files_never_crash)
{
    g_autofree char *bytes = NULL;
    size_t length;
    cr_assert(g_file_get_contents(SN_SOURCE_DIR "/tests/lib/formats/octave/matrix-v6.mat", &bytes, &length, NULL));
    sn_scratch();
    size_t refused = 0;
    for (size_t at = 128; at < length; at += 3) {
        bytes[at] ^= 0x5F;
        cr_assert(g_file_set_contents(sn_textf("%zu.mat", at), bytes, (gssize)length, NULL));
        bytes[at] ^= 0x5F;
        sn_error err = {0};
        g_autoptr(sn_matrix) matrix = sn_matrix_read(sn_textf("%zu.mat", at), &(sn_wanted){0}, &err);
        cr_assert_eq(err.status, matrix ? SN_OK : SN_BAD_INPUT);
        refused += !matrix;
    }
    cr_assert_gt(refused, 5);
}

Test(array_files, mat_version_7_3)
{
    sn_scratch();
    mat_t *file = Mat_CreateVer("hdf5.mat", NULL, MAT_FT_MAT73);
    matvar_t *variable =
        Mat_VarCreate("G", MAT_C_DOUBLE, MAT_T_DOUBLE, 2, (size_t[]){2, 3}, (double[]){1, 4, 2, 5, 3, 6}, 0);
    cr_assert_eq(Mat_VarWrite(file, variable, MAT_COMPRESSION_ZLIB), 0);
    Mat_VarFree(variable);
    matvar_t *sim = Mat_VarCreateStruct("sim", 2, (size_t[]){1, 1}, (const char *[]){"N"}, 1);
    Mat_VarSetStructFieldByIndex(
        sim, 0, 0,
        Mat_VarCreate("N", MAT_C_DOUBLE, MAT_T_DOUBLE, 2, (size_t[]){2, 3}, (double[]){-1, -4, -2, -5, -3, -6}, 0));
    cr_assert_eq(Mat_VarWrite(file, sim, MAT_COMPRESSION_NONE), 0);
    Mat_VarFree(sim);
    Mat_Close(file);
    expect_array("hdf5.mat:sim.N", 1);
    expect_array("hdf5.mat", 0);
    expect_array("hdf5.mat:G", 0);
}

#define THREE_LINKS "model: power-control\nnetwork: {noise_mw: 0.1, target_sir_db: 4}"

/* The total is NumPy's solution of (I - F) p = u. */
Test(array_files, gains_in_a_struct_an_archive_or_as_coefficients)
{
    const sn_ran wrote = sn_shell(
        "/usr/bin/python3 -c 'import numpy as np, scipy.io\n"
        "G = np.array([[1, .3, .02], [.01, .5, .1], [.2, .05, 2]])\n"
        "H = np.sqrt(G)[:, :, None] * np.exp(1j * np.arange(45).reshape(3, 3, 5))\n"
        "scipy.io.savemat(\"a.mat\", dict(net=dict(G=G), H=H)); np.savez(\"a.npz\", G=G, H=H[:, :, 1], R=-G**.5)'");
    cr_assert_eq(wrote.status, 0, "%s", wrote.err);
    const char *ways[] = {"gains=a.mat:net.G", "gains=a.npz:G", "coefficients=a.npz:H", "coefficients=a.npz:R"};
    sn_write("s.yaml", THREE_LINKS);
    for (size_t i = 0; i < SN_COUNT(ways); i++) {
        const sn_ran ran = sn_shell("sirnet check s.yaml --set network.%s", ways[i]);
        sn_assert_holds(ran.out, "1.935543 mW");
    }
    const sn_ran stack =
        sn_run(THREE_LINKS,
               "--in-process --set network.coefficients=a.mat:H --set 'network.axes=[receiver, transmitter, drop]'");
    const sn_csv *trials = sn_csv_read(stack.folder, "trials.csv");
    cr_assert_eq(trials->rows, 5);
    sn_assert_near(sn_csv_number(trials, 4, "total_power_w"), 1.935543e-3, 1e-8);
    sn_expect_refusal(THREE_LINKS, "--set network.gains=a.npz:H", "name the key network.coefficients");
    sn_expect_refusal(THREE_LINKS, "--set network.gains=a.npz:G --set network.coefficients=a.npz:H", "keep one");
}

/* The entry at (i, j, k, l) is 1 / (1 + i + 10 j + 100 k + 10000 l). */
static void write_stacks(void)
{
    const sn_ran wrote =
        sn_shell("/usr/bin/python3 -c 'import numpy as np, scipy.io\n"
                 "F = np.fromfunction(lambda i, j, k, l: 1 / (1 + i + 10 * j + 100 * k + 1e4 * l), (6, 3, 20, 2))\n"
                 "np.savez(\"s.npz\", G=F[..., 0], F=F); scipy.io.savemat(\"s.mat\", dict(G=F[..., 0], F=F))'");
    cr_assert_eq(wrote.status, 0, "%s", wrote.err);
}

/* `steps` are what a drop, a slot, a mobile and a site each add to the divisor. */
static void expect_stack(const char *gains, const char *axes, int format, const size_t lengths[4],
                         const double steps[4])
{
    sn_write("scenario.yaml",
             sn_textf("model: power-control\nnetwork: {gains: '%s', axes: [%s], noise_mw: 0.1, target_sir_db: -20}",
                      gains, axes));
    sn_error err = {0};
    g_autoptr(json_t) summary = json_pack("{si}", "format", format);
    g_autoptr(sn_scenario) scenario = sn_saved_scenario(NULL, ".", summary, &err);
    g_autoptr(sn_experiment) experiment = sn_experiment_new(scenario, &err);
    cr_assert(experiment, "%s", err.message);
    const Sirnet__Channel *channel = experiment->plan.terms[0]->channel;
    cr_assert(experiment->trials == lengths[0] && experiment->plan.nodes == lengths[2] && channel->sites == lengths[3],
              "%s", gains);
    cr_assert_eq(channel->n_gains, lengths[0] * lengths[1] * lengths[2] * lengths[3]);
    for (size_t i = 0; i < channel->n_gains; i++) {
        double divisor = 1;
        for (size_t axis = 4, rest = i; axis-- > 0; rest /= lengths[axis]) {
            divisor += steps[axis] * (double)(rest % lengths[axis]);
        }
        cr_assert_eq(channel->gains[i], 1 / divisor, "%s, entry %zu", gains, i);
    }
}

Test(array_files, axes_are_in_the_files_own_order_except_in_a_format_1_folder)
{
    write_stacks();
    const char *three[] = {"s.npz:G", "s.mat:G"};
    const char *four[] = {"s.npz:F", "s.mat:F"};
    for (size_t i = 0; i < 2; i++) {
        expect_stack(three[i], "mobile, site, drop", 2, (size_t[]){20, 1, 6, 3}, (double[]){100, 0, 1, 10});
        expect_stack(four[i], "site, mobile, slot, drop", 2, (size_t[]){2, 20, 3, 6}, (double[]){1e4, 100, 10, 1});
    }
    expect_stack("s.npz:G", "mobile, site, drop", 1, (size_t[]){20, 1, 6, 3}, (double[]){100, 0, 1, 10});
    expect_stack("s.mat:G", "drop, mobile, site", 1, (size_t[]){20, 1, 6, 3}, (double[]){100, 0, 1, 10});
    expect_stack("s.mat:G", "mobile, site, drop", 1, (size_t[]){3, 1, 20, 6}, (double[]){10, 0, 100, 1});
    const sn_ran checked = sn_shell("sirnet check scenario.yaml");
    sn_assert_holds(checked.out, "Read s.mat:G for network.gains: 6 by 3 by 20");
    sn_expect_refusal(THREE_LINKS, "--set network.gains=s.mat:G --set 'network.axes=[mobile, site]'",
                      "6 by 3 by 20; name all three axes, as in network.axes: [mobile, site, drop]");
}
