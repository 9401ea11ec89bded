/* Writing NumPy's .npy format. */
#pragma once

#include "util/file.h"

enum { SN_NPY_HEADER = 128 };

/* The header of a C-ordered array of up to four axes, of doubles or of pairs of them. Its length is fixed, so that a
 * stream can rewrite it once it knows how many rows it holds. */
void sn_npy_header(char header[SN_NPY_HEADER], const size_t *shape, size_t axes, bool is_complex);
/* Puts the true shape at the start of a stream, and closes it. Returns err->status. */
sn_status sn_npy_close(sn_stream_file *stream, const size_t *shape, size_t axes, bool is_complex, sn_error *err);
