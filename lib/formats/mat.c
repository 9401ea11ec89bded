/* MAT-files are read by a program of their own. matio and HDF5 would triple the time that every command takes to
 * start, and a damaged file can crash them. */
#include "formats/mat.h"

#include "formats/readers.h"
#include "util/file.h"

#include <stdio.h>
#include <sys/wait.h>

static void *receive(FILE *pipe, size_t count, size_t size, bool *whole)
{
    void *items = g_malloc0_n(count + 1, size);
    *whole &= fread(items, size, count, pipe) == count;
    return items;
}

static sn_matrix *receive_matrix(FILE *pipe, const char *path, sn_error *err)
{
    sn_mat_reply reply;
    if (fread(&reply, sizeof reply, 1, pipe) != 1) {
        return NULL;
    }
    if (reply.error.status != SN_OK) {
        sn_fail(err, reply.error.status, "%s", reply.error.message);
        return NULL;
    }
    bool whole = true;
    g_autoptr(sn_matrix) matrix = g_new0(sn_matrix, 1);
    const sn_matrix *sent = &reply.matrix;
    *matrix =
        (sn_matrix){sent->layers,           sent->rows,         sent->columns, sent->count, .file = g_strdup(path),
                    .stacks = sent->stacks, .layers_last = true};
    sn_matrix_remark(matrix, "variable %s", reply.name);
    matrix->values = receive(pipe, sent->count, sizeof(double), &whole);
    matrix->imaginary = sent->imaginary ? receive(pipe, sent->count, sizeof(double), &whole) : NULL;
    matrix->row_of = sent->row_of ? receive(pipe, sent->count, sizeof(uint32_t), &whole) : NULL;
    matrix->column_of = sent->row_of ? receive(pipe, sent->count, sizeof(uint32_t), &whole) : NULL;
    return whole ? g_steal_pointer(&matrix) : NULL;
}

sn_matrix *sn_read_mat(const char *path, const char *variable, sn_error *err)
{
    g_autofree char *program = sn_installed_path("libexec/sirnet/sirnet-read-mat");
    const char *arguments[] = {program, path, variable, NULL};
    g_autoptr(GError) failure = NULL;
    GPid child;
    int output;
    if (!g_spawn_async_with_pipes(NULL, (char **)arguments, NULL,
                                  G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &child, NULL,
                                  &output, NULL, &failure)) {
        sn_fail(err, SN_FAILED, "%s; install sirnet again", failure->message);
        return NULL;
    }
    FILE *pipe = fdopen(output, "r");
    sn_matrix *matrix = receive_matrix(pipe, path, err); /* the program keeps its own deadline */
    fclose(pipe);
    waitpid(child, NULL, 0);
    if (!matrix) {
        sn_refuse_file(path, err, SN_MAT_DAMAGED);
    }
    return matrix;
}
