/* Files that NumPy, SciPy, Octave and matio wrote. */
#include "data/matrix.h"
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
    const sn_ran wrote = sn_shell("/usr/bin/python3 '%s/tests/files/written.py'", SN_SOURCE_DIR);
    cr_assert_eq(wrote.status, 0, "%s", wrote.err);
    cr_assert_eq(expect_arrays("."), 37);
    expect_array("several.mat:G", 0);
    expect_error("several.mat", "it holds G (2 by 3), noise (1 by 2); name one");
    expect_error("several.mat:H", "it has no matrix 'H'; name one of: G (2 by 3)");
    expect_error("objects.npy", "it holds objects");
    expect_error("cut-matrix-0.npy", "cut short");
    expect_error("cut-complex.mat", "cut short");
    expect_error("cut-matrix-v7.mat", "cut short");
}

Test(array_files, from_octave)
{
    cr_assert_eq(expect_arrays(SN_SOURCE_DIR "/tests/files/octave"), 10);
    expect_error(SN_SOURCE_DIR "/tests/files/octave/other-text.mat", "save it with save -v7");
}

/* Whatever matio makes of a damaged file, sirnet gets a matrix or a message. */
Test(array_files, damaged_mat_files_never_crash)
{
    g_autofree char *bytes = NULL;
    size_t length;
    cr_assert(g_file_get_contents(SN_SOURCE_DIR "/tests/files/octave/matrix-v6.mat", &bytes, &length, NULL));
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
    Mat_Close(file);
    expect_array("hdf5.mat", 0);
    expect_array("hdf5.mat:G", 0);
}
