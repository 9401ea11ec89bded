/* Weights that are a product of two thin matrices, as Hebb's are. */
#pragma once

#include "experiment/build.h"

/* Adds the term w[i][j] = sum over r of left[r][i] right[r][j], less its diagonal. Call it once the links are read: in
 * a large network whose receivers share one view, the factors are kept, and a slot costs 2 N rank and not N^2. */
sn_term *sn_add_low_rank_term(sn_experiment *experiment, size_t rank, const double *left, const double *right);
