/* The named arrays in a .mat or .npz file, and which of them the user means. */
#pragma once

#include "formats/matrix.h"

#define SN_TOO_MANY_AXES "it has more than 4 axes; save a vector, a matrix or a stack of matrices"

typedef struct sn_named_array {
    double count;   /* of values */
    bool is_field;  /* of a struct */
    void *handle;   /* the reader's own */
    char shape[61]; /* cut short if it is longer */
    char name[];
} sn_named_array;

/* Adds an sn_named_array to a list that frees its items with g_free. */
void sn_arrays_add(GPtrArray *arrays, const char *name, const size_t *lengths, size_t axes, bool is_field,
                   void *handle);
/* The array of that name. With no name, the one that is more than a scalar, or else the only one; a field only if no
 * variable serves. Otherwise NULL, and err lists them. There must be at least one. */
const sn_named_array *sn_arrays_choose(const GPtrArray *arrays, const char *name, const char *path, sn_error *err);
