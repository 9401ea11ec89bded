/* Reading and writing NumPy's .npy format. */
#pragma once

#include "formats/matrix.h"
#include "util/file.h"

typedef struct sn_npy_layout {
    char kind;   /* b, i, u, f or c */
    size_t size; /* bytes in a real number, or in one part of a complex one */
    bool big_endian, fortran;
    bool is_native; /* aligned doubles, or pairs of them, in C order: they can be used where they lie */
    size_t axes, shape[SN_MAX_RANK]; /* any axes that it lacks come first, with length 1 */
    size_t length;                   /* of the header */
} sn_npy_layout;

/* Reads the header that starts these bytes. Returns what is wrong with it, or NULL. */
const char *sn_npy_parse_header(const char *bytes, size_t length, sn_npy_layout *array);
/* A matrix that shares the bytes of a file that we wrote, if they are real doubles in C order. Otherwise NULL. */
sn_matrix *sn_share_npy(GBytes *file, const char *path);

enum { SN_NPY_HEADER = 128 };

/* The header of a C-ordered array of up to four axes, of doubles or of pairs of them. Its length is fixed, so that a
 * stream can rewrite it once it knows how many rows it holds. */
void sn_npy_header(char header[SN_NPY_HEADER], const size_t *shape, size_t axes, bool is_complex);
/* Puts the true shape at the start of a stream, and closes it. Returns err->status. */
sn_status sn_npy_close(sn_stream_file *stream, const size_t *shape, size_t axes, bool is_complex, sn_error *err);
