/* The header of a NumPy .npy file. */
#pragma once

#include "formats/matrix.h"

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
