/* What sirnet-read-mat writes to its standard output: this header, then a matrix's arrays in the order of sn_matrix. */
#pragma once

#include "formats/matrix.h"

typedef struct sn_mat_reply {
    sn_error error;
    sn_matrix matrix; /* its pointers only show which arrays follow */
    char name[128];
} sn_mat_reply;

#define SN_MAT_DAMAGED "this MAT-file is damaged or cut short; save it again, as by save -v7"
