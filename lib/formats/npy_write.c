#include "formats/npy_write.h"

#include <string.h>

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
