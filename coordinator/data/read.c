/* Reads a matrix from comma-separated text. */
#include "data/matrix.h"
#include "text/text.h"

sn_matrix *sn_matrix_read(const char *path, sn_error *err)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) failure = NULL;
    if (!g_file_get_contents(path, &text, NULL, &failure)) {
        sn_fail(err, SN_BAD_INPUT, "%s", failure->message);
        return NULL;
    }
    g_auto(GStrv) lines = g_strsplit(g_strstrip(text), "\n", -1);
    g_autoptr(sn_matrix) matrix = NULL;
    for (size_t row = 0; lines[row]; row++) {
        g_auto(GStrv) fields = g_strsplit(lines[row], ",", -1);
        if (!matrix) {
            matrix = sn_matrix_new(1, g_strv_length(lines), g_strv_length(fields));
            matrix->file = g_strdup(path);
        }
        for (size_t column = 0; column < matrix->columns; column++) {
            if (g_strv_length(fields) != matrix->columns ||
                !sn_parse_number(g_strstrip(fields[column]), &matrix->values[row * matrix->columns + column])) {
                sn_fail_at(err, SN_BAD_INPUT, (sn_where){path, (int)row + 1}, "expected %zu numbers", matrix->columns);
                return NULL;
            }
        }
    }
    if (!matrix) {
        sn_fail_at(err, SN_BAD_INPUT, (sn_where){path, 0}, "it holds no numbers");
    }
    return g_steal_pointer(&matrix);
}
