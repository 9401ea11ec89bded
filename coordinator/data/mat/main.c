/* sirnet-read-mat FILE [VARIABLE]: reads a MAT-file of any version for sirnet. G(:, :, k) is layer k of a stack. */
#include "data/formats.h"
#include "data/mat.h"

#include <matio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mat_t, Mat_Close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(matvar_t, Mat_VarFree)

/* matio tells of damage only in its log, and may then return a variable with part of its data. */
static bool damaged;

static void note_damage(int level, G_GNUC_UNUSED char *message)
{
    damaged |= level <= MATIO_LOG_LEVEL_CRITICAL;
}

static bool is_numeric(const matvar_t *variable)
{
    return variable->name && variable->rank >= 2 && variable->dims && variable->class_type >= MAT_C_SPARSE &&
           variable->class_type <= MAT_C_UINT64;
}

static double count_values(const matvar_t *variable)
{
    double count = 1;
    for (int axis = 0; axis < variable->rank; axis++) {
        count *= (double)variable->dims[axis];
    }
    return count;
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
    const size_t stacks = variable->rank > 3 ? variable->dims[3] : 1;
    const size_t layers = stacks * (variable->rank > 2 ? variable->dims[2] : 1);
    damaged |= variable->nbytes < rows * columns * layers * Mat_SizeOf(variable->data_type);
    sn_matrix *matrix = damaged ? NULL : sn_matrix_sized(layers, rows, columns, variable->isComplex, path, err);
    if (matrix) {
        matrix->stacks = stacks;
    }
    for (size_t at = 0; matrix && at < matrix->count; at++) {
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

/* The variable of that name. With no name, the one that is more than a scalar, or else the only one. */
static matvar_t *choose(mat_t *file, const char *name, const char *path, sn_error *err)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)Mat_VarFree);
    for (matvar_t *variable; !damaged && (variable = Mat_VarReadNextInfo(file));) {
        g_ptr_array_add(all, variable);
    }
    g_autoptr(GString) list = g_string_new(NULL);
    guint chosen = 0;
    size_t matches = 0;
    for (guint i = 0; i < all->len; i++) {
        const matvar_t *variable = all->pdata[i];
        if (!is_numeric(variable)) {
            continue;
        }
        g_autofree char *shown = sn_cell_text((sn_cell){variable->name, strlen(variable->name)});
        g_string_append_printf(list, "%s%s (%zu by %zu)", list->len ? ", " : "", shown, variable->dims[0],
                               variable->dims[1]);
        if (name ? strcmp(name, variable->name) == 0 : count_values(variable) > 1 || all->len == 1) {
            chosen = i;
            matches++;
        }
    }
    const sn_where where = {path, 0};
    if (damaged || matches == 1) {
        return damaged ? NULL : g_ptr_array_steal_index(all, chosen);
    }
    if (!list->len) {
        sn_fail_at(err, SN_BAD_INPUT, where, "it holds no matrix; save one by itself, not in a struct, cell or table");
    } else if (name) {
        sn_fail_at(err, SN_BAD_INPUT, where, "it has no matrix '%.60s'; name one of: %.600s", name, list->str);
    } else {
        sn_fail_at(err, SN_BAD_INPUT, where, "it holds %.600s; name one, as FILE.mat:NAME", list->str);
    }
    return NULL;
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
    damaged |= file && Mat_GetVersion(file) == MAT_FT_MAT5 && is_cut_short(path);
    g_autoptr(matvar_t) variable = file ? choose(file, name, path, err) : NULL;
    g_autoptr(sn_matrix) matrix = NULL;
    const bool sparse = variable && variable->class_type == MAT_C_SPARSE;
    if (variable && variable->rank > 4) {
        sn_fail_at(err, SN_BAD_INPUT, (sn_where){path, 0},
                   "it has more than 4 dimensions; save a vector, a matrix or a stack of matrices");
    } else if (variable && (sparse || sn_require_room(count_values(variable), path, err) == SN_OK) &&
               Mat_VarReadDataAll(file, variable) == 0) {
        matrix = sparse ? from_sparse(variable, path, err) : from_dense(variable, path, err);
    }
    if (!matrix || damaged) {
        sn_fail_at(err, SN_BAD_INPUT, (sn_where){path, 0}, SN_MAT_DAMAGED);
        return NULL;
    }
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
    static sn_mat_reply reply;
    g_autoptr(sn_matrix) matrix = read_variable(argv[1], argv[2], &reply.error);
    if (matrix) {
        reply = (sn_mat_reply){reply.error,   matrix->layers,    matrix->rows,   matrix->columns,
                               matrix->count, matrix->imaginary, matrix->row_of, matrix->stacks};
    }
    send_array(&reply, sizeof reply, 1);
    if (matrix) {
        send_array(matrix->values, sizeof(double), matrix->count);
        send_array(matrix->imaginary, sizeof(double), matrix->count);
        send_array(matrix->row_of, sizeof(uint32_t), matrix->count);
        send_array(matrix->column_of, sizeof(uint32_t), matrix->count);
    }
    return reply.error.status;
}
