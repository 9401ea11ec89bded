/* sirnet-read-mat FILE [VARIABLE]: reads a MAT-file of any version for sirnet. G(:, :, k) is layer k of a stack. */
#include "formats/mat.h"
#include "formats/readers.h"
#include "util/limits.h"

#include <matio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mat_t, Mat_Close)

/* matio reports damage only in its log, and may then return a variable with part of its data. */
static bool damaged;

static void note_damage(int level, G_GNUC_UNUSED char *message)
{
    damaged |= level <= MATIO_LOG_LEVEL_CRITICAL;
}

static bool is_numeric(const matvar_t *variable)
{
    return variable->rank >= 2 && variable->dims && variable->class_type >= MAT_C_SPARSE &&
           variable->class_type <= MAT_C_UINT64;
}

static double number_at(const matvar_t *variable, const void *data, size_t index, bool imaginary)
{
    const mat_complex_split_t *parts = data;
    if (imaginary && !variable->isComplex) {
        return 0;
    }
    data = !variable->isComplex ? data : imaginary ? parts->Im : parts->Re;
#define AS(name, type)                                                                                                 \
    case MAT_T_##name:                                                                                                 \
        return (double)((const type *)data)[index]
    switch (data ? variable->data_type : MAT_T_UNKNOWN) {
        AS(DOUBLE, double);
        AS(SINGLE, float);
        AS(INT8, int8_t);
        AS(UINT8, uint8_t);
        AS(INT16, int16_t);
        AS(UINT16, uint16_t);
        AS(INT32, int32_t);
        AS(UINT32, uint32_t);
        AS(INT64, int64_t);
        AS(UINT64, uint64_t);
    default:
        damaged = true;
        return 0;
    }
}

static sn_matrix *from_dense(const matvar_t *variable, const char *path, sn_error *err)
{
    const size_t rows = variable->dims[0];
    const size_t columns = variable->dims[1];
    const size_t stacks = variable->rank > 3 ? variable->dims[3] : 0;
    const size_t layers = (variable->rank > 2 ? variable->dims[2] : 1) * (variable->rank > 3 ? stacks : 1);
    damaged |= variable->nbytes < rows * columns * layers * Mat_SizeOf(variable->data_type);
    sn_matrix *matrix = damaged ? NULL : sn_matrix_sized(layers, rows, columns, variable->isComplex, path, err);
    if (!matrix) {
        return NULL;
    }
    matrix->stacks = stacks;
    for (size_t at = 0; at < matrix->count; at++) {
        const size_t index = at - at % (rows * columns) + at % columns * rows + at / columns % rows;
        matrix->values[at] = number_at(variable, variable->data, index, false);
        if (matrix->imaginary) {
            matrix->imaginary[at] = number_at(variable, variable->data, index, true);
        }
    }
    return matrix;
}

static sn_matrix *from_sparse(const matvar_t *variable, const char *path, sn_error *err)
{
    const mat_sparse_t *sparse = variable->data;
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(sn_triplet));
    damaged |= !sparse || !sparse->jc || sparse->njc != variable->dims[1] + 1;
    for (uint32_t column = 0; !damaged && column + 1 < sparse->njc; column++) {
        damaged |= sparse->jc[column] > sparse->jc[column + 1];
        for (size_t i = sparse->jc[column]; !damaged && i < sparse->jc[column + 1]; i++) {
            damaged |= !sparse->ir || i >= sparse->nir || i >= sparse->ndata || sparse->ir[i] >= variable->dims[0];
            if (!damaged) {
                const sn_triplet entry = {sparse->ir[i], column, 0, number_at(variable, sparse->data, i, false),
                                          number_at(variable, sparse->data, i, true)};
                g_array_append_val(entries, entry);
            }
        }
    }
    return damaged ? NULL : sn_matrix_from_triplets(variable->dims[0], variable->dims[1], entries, path, err);
}

/* Adds the variable if it is an array of numbers, or else those among its fields, as sim.G or sim(2).G. */
static void list_arrays(matvar_t *variable, const char *name, int depth, GPtrArray *arrays)
{
    if (is_numeric(variable)) {
        sn_arrays_add(arrays, name, variable->dims, (size_t)variable->rank, depth > 0, variable);
    }
    const size_t fields = variable->class_type == MAT_C_STRUCT ? Mat_VarGetNumberOfFields(variable) : 0;
    if (!fields || !variable->data || depth == SN_MAX_NESTING) {
        return;
    }
    const size_t elements = variable->nbytes / sizeof(matvar_t *) / fields;
    for (size_t i = 0; i < elements * fields; i++) {
        matvar_t *field = ((matvar_t **)variable->data)[i];
        if (field && field->name) {
            g_autofree char *inner = elements == 1 ? g_strdup_printf("%s.%s", name, field->name)
                                                   : g_strdup_printf("%s(%zu).%s", name, i / fields + 1, field->name);
            list_arrays(field, inner, depth + 1, arrays);
        }
    }
}

/* Mat_VarFree alone would leak what a function handle holds, at any depth. */
static void free_variable(matvar_t *variable)
{
    const enum matio_classes kind = variable ? variable->class_type : MAT_C_EMPTY;
    matvar_t **parts = kind == MAT_C_FUNCTION || kind == MAT_C_STRUCT || kind == MAT_C_CELL ? variable->data : NULL;
    for (size_t i = 0; parts && i < variable->nbytes / sizeof(matvar_t *); i++) {
        free_variable(g_steal_pointer(&parts[i]));
    }
    Mat_VarFree(variable);
}

/* Reads the description of each variable into `variables`, which owns them. */
static void list_file(mat_t *file, GPtrArray *variables, GPtrArray *arrays)
{
    for (matvar_t *variable; !damaged && (variable = Mat_VarReadNextInfo(file));) {
        g_ptr_array_add(variables, variable);
        if (variable->name && *variable->name) { /* MATLAB keeps its functions' workspace in one without a name */
            list_arrays(variable, variable->name, 0, arrays);
        }
    }
}

/* In version 5, matio reads past the end of a file as zeros. Each variable there starts with its type and length. */
static bool is_cut_short(const char *path)
{
    enum { HEADER = 128, TAG = 8 };
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    const size_t length = file ? g_mapped_file_get_length(file) : 0;
    size_t at = HEADER;
    while (at + TAG <= length) {
        const char *bytes = g_mapped_file_get_contents(file);
        uint32_t size;
        memcpy(&size, bytes + at + TAG - sizeof size, sizeof size);
        at += TAG + (size_t)(bytes[HEADER - 1] == 'M' ? GUINT32_FROM_LE(size) : GUINT32_FROM_BE(size));
    }
    return at > length;
}

static sn_matrix *read_variable(const char *path, const char *name, sn_error *err)
{
    Mat_LogInitFunc("sirnet", note_damage);
    g_autoptr(mat_t) file = Mat_Open(path, MAT_ACC_RDONLY);
    damaged |= !file || (Mat_GetVersion(file) == MAT_FT_MAT5 && is_cut_short(path));
    g_autoptr(GPtrArray) variables = g_ptr_array_new_with_free_func((GDestroyNotify)free_variable);
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func(g_free);
    list_file(file, variables, arrays);
    if (!damaged && !arrays->len) {
        return sn_refuse_file(path, err,
                              "it holds no matrix; save one by itself or in a struct, not in a cell, table or object");
    }
    const sn_named_array *chosen = damaged ? NULL : sn_arrays_choose(arrays, name, path, err);
    matvar_t *variable = chosen ? chosen->handle : NULL;
    g_autoptr(sn_matrix) matrix = NULL;
    const bool sparse = variable && variable->class_type == MAT_C_SPARSE;
    if (variable && variable->rank > SN_MAX_RANK) {
        sn_refuse_file(path, err, SN_TOO_MANY_AXES);
    } else if (variable && (sparse || sn_require_room(chosen->count, path, err) == SN_OK) &&
               Mat_VarReadDataAll(file, variable) == 0) {
        matrix = sparse ? from_sparse(variable, path, err) : from_dense(variable, path, err);
    }
    if (!matrix || damaged) {
        return sn_refuse_file(path, err, SN_MAT_DAMAGED);
    }
    matrix->remark = sn_cell_text(sn_cell_of(chosen->name));
    return g_steal_pointer(&matrix);
}

static void send_array(const void *items, size_t size, size_t count)
{
    if (items) {
        fwrite(items, size, count, stdout);
    }
}

int main(int argc, char **argv)
{
    enum { GRACE_SECONDS = 20, SLOWEST_BYTES_PER_SECOND = 1 << 18 };
    struct stat info;
    if (argc < 2 || stat(argv[1], &info) != 0) {
        return SN_BAD_INPUT;
    }
    alarm((unsigned)(GRACE_SECONDS + info.st_size / SLOWEST_BYTES_PER_SECOND));
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    sn_mat_reply reply = {0};
    g_autoptr(sn_matrix) matrix = read_variable(argv[1], argv[2], &reply.error);
    if (matrix) {
        reply.matrix = *matrix;
        g_strlcpy(reply.name, matrix->remark, sizeof reply.name);
    }
    send_array(&reply, sizeof reply, 1);
    send_array(reply.matrix.values, sizeof(double), reply.matrix.count);
    send_array(reply.matrix.imaginary, sizeof(double), reply.matrix.count);
    send_array(reply.matrix.row_of, sizeof(uint32_t), reply.matrix.count);
    send_array(reply.matrix.column_of, sizeof(uint32_t), reply.matrix.count);
    return reply.error.status;
}
