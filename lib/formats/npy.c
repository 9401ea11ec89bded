/* NumPy's .npy: every version, either order and byte order; bool, integer, float and complex. */
#include "formats/npy.h"

#include "formats/readers.h"

#include <math.h>
#include <string.h>

static uint64_t read_bits(const char *bytes, size_t size, bool big_endian)
{
    uint64_t bits = 0;
    if (size == sizeof bits) {
        memcpy(&bits, bytes, sizeof bits);
        return big_endian ? GUINT64_FROM_BE(bits) : GUINT64_FROM_LE(bits);
    }
    for (size_t i = 0; i < size; i++) {
        bits = bits << 8 | (unsigned char)bytes[big_endian ? i : size - 1 - i];
    }
    return bits;
}

const char *sn_npy_parse_header(const char *bytes, size_t length, sn_npy_layout *array)
{
    *array = (sn_npy_layout){0};
    const size_t start = length > 6 && bytes[6] == 1 ? 10 : 12;
    array->length = start + (length < start ? 0 : read_bits(bytes + 8, start - 8, false));
    g_autofree char *text = array->length <= length ? g_strndup(bytes + start, array->length - start) : g_strdup("");
    g_autofree char *order = sn_first_group(text, "'fortran_order': *(True|False)", G_REGEX_RAW);
    g_autofree char *shape = sn_first_group(text, "'shape': *\\(([0-9L, ]*)\\)", G_REGEX_RAW);
    g_autofree char *type = sn_first_group(text, "'descr': *'([<>|=](b1|[iu][1248]|f[248]|c8|c16))'", G_REGEX_RAW);
    if (!order || !shape) {
        return "its header is damaged; save it again with numpy.save";
    }
    if (!type) {
        return "it holds objects, text, records or long doubles; save a plain array, as by array.astype(float)";
    }
    array->big_endian = type[0] == '>';
    array->kind = type[1];
    array->size = g_ascii_strtoull(type + 2, NULL, 10) / (array->kind == 'c' ? 2 : 1);
    array->fortran = *order == 'T';
    array->is_native = strchr("fc", array->kind) && array->size == sizeof(double) && !array->big_endian &&
                       !array->fortran && array->length % sizeof(double) == 0;
    for (size_t axis = 0; axis < SN_MAX_RANK; axis++) {
        array->shape[axis] = 1;
    }
    for (char *at = shape; *(at += strspn(at, "L, ")); array->axes++) {
        if (array->axes == SN_MAX_RANK) {
            return SN_TOO_MANY_AXES;
        }
        memmove(array->shape, array->shape + 1, (SN_MAX_RANK - 1) * sizeof(size_t));
        array->shape[SN_MAX_RANK - 1] = g_ascii_strtoull(at, &at, 10);
    }
    return NULL;
}

static double from_half(uint64_t bits)
{
    const int exponent = (int)(bits >> 10 & 31);
    const double fraction = (double)(bits & 1023);
    const double size = exponent == 31 ? (fraction != 0 ? NAN : INFINITY)
                                       : ldexp(fraction + (exponent ? 1024 : 0), SN_MAX(exponent, 1) - 25);
    return bits >> 15 ? -size : size;
}

static double read_number(const sn_npy_layout *array, const char *bytes)
{
    const uint64_t bits = read_bits(bytes, array->size, array->big_endian);
    if (array->kind == 'i') {
        const size_t spare = 64 - 8 * array->size;
        return (double)((int64_t)(bits << spare) >> spare);
    }
    if (array->kind == 'u' || array->kind == 'b') {
        return (double)bits;
    }
    const union {
        uint64_t bits;
        double wide;
        float narrow; /* the low half, as every supported machine is little-endian */
    } number = {bits};
    return array->size == 8 ? number.wide : array->size == 4 ? number.narrow : from_half(bits);
}

sn_matrix *sn_read_npy(const char *bytes, size_t length, const char *path, sn_error *err)
{
    sn_npy_layout array;
    const char *fault = sn_npy_parse_header(bytes, length, &array);
    const size_t *shape = array.shape;
    const size_t stride = array.size * (array.kind == 'c' ? 2 : 1);
    const double promised = (double)shape[0] * (double)shape[1] * (double)shape[2] * (double)shape[3] * (double)stride;
    if (!fault && promised != (double)(length - array.length)) {
        fault = "its length is not what its header says, so it is cut short or holds several arrays; save it again";
    }
    if (fault) {
        return sn_refuse_file(path, err, "%s", fault);
    }
    const size_t layers = shape[0] * shape[1];
    sn_matrix *matrix = sn_matrix_sized(layers, shape[2], shape[3], array.kind == 'c', path, err);
    if (!matrix) {
        return NULL;
    }
    matrix->stacks = array.axes == SN_MAX_RANK ? shape[0] : 0;
    for (size_t layer = 0, at = 0; layer < layers; layer++) {
        const size_t fortran_layer = layer % shape[1] * shape[0] + layer / shape[1];
        for (size_t row = 0; row < shape[2]; row++) {
            for (size_t column = 0; column < shape[3]; column++, at++) {
                const size_t index = array.fortran ? (column * shape[2] + row) * layers + fortran_layer : at;
                const char *item = bytes + array.length + index * stride;
                matrix->values[at] = read_number(&array, item);
                if (matrix->imaginary) {
                    matrix->imaginary[at] = read_number(&array, item + array.size);
                }
            }
        }
    }
    return matrix;
}

sn_matrix *sn_share_npy(GBytes *file, const char *path)
{
    size_t length;
    const char *bytes = g_bytes_get_data(file, &length);
    sn_npy_layout array;
    if (sn_npy_parse_header(bytes, length, &array) || !array.is_native || array.kind != 'f') {
        return NULL;
    }
    const size_t *shape = array.shape;
    const sn_matrix matrix = {.layers = shape[0] * shape[1],
                              .rows = shape[2],
                              .columns = shape[3],
                              .count = (length - array.length) / sizeof(double),
                              .values = (double *)(bytes + array.length),
                              .shared = g_bytes_ref(file),
                              .file = g_strdup(path),
                              .stacks = array.axes == SN_MAX_RANK ? shape[0] : 0};
    return g_memdup2(&matrix, sizeof matrix);
}

void sn_npy_header(char header[SN_NPY_HEADER], const size_t *shape, size_t axes, bool is_complex)
{
    const char preamble[] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, SN_NPY_HEADER - 10, 0};
    g_autoptr(GString) text = g_string_new_len(preamble, sizeof preamble);
    g_string_append_printf(text, "{'descr': '%s', 'fortran_order': False, 'shape': (", is_complex ? "<c16" : "<f8");
    for (size_t axis = 0; axis < axes; axis++) {
        g_string_append_printf(text, "%zu,", shape[axis]);
    }
    g_string_append(text, "), }");
    memset(header, ' ', SN_NPY_HEADER);
    memcpy(header, text->str, text->len);
    header[SN_NPY_HEADER - 1] = '\n';
}

sn_status sn_npy_close(sn_stream_file *stream, const size_t *shape, size_t axes, bool is_complex, sn_error *err)
{
    if (stream->file) {
        char header[SN_NPY_HEADER];
        sn_npy_header(header, shape, axes, is_complex);
        if (fseek(stream->file, 0, SEEK_SET) != 0) { /* it flushes, so this is where a full disk shows */
            sn_fail(err, SN_FAILED, "cannot write %s: %m; free some space, or choose another folder with --out",
                    stream->path);
        } else {
            sn_file_write(stream, header, sizeof header, err);
        }
    }
    return sn_file_close(stream, err);
}
