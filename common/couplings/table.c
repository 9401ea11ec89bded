#include "couplings/coupling.h"

#define COUPLINGS(ROW) ROW(matrix) ROW(low_rank) ROW(drawn_hebb) ROW(drawn_matrix) ROW(channel) ROW(carriers) ROW(tour)

#define DECLARE(name) extern const sn_coupling SN_SIMD(sn_coupling_##name);
#define ADDRESS(name) &SN_SIMD(sn_coupling_##name),

COUPLINGS(DECLARE)

const sn_coupling *const SN_SIMD(sn_couplings)[] = {COUPLINGS(ADDRESS) NULL};
