#include "couplings/coupling.h"

/* WIDE marks those whose file is listed as WIDE in CMakeLists.txt. */
#define COUPLINGS(ROW, WIDE)                                                                                           \
    WIDE(matrix) WIDE(low_rank) ROW(drawn_hebb) ROW(drawn_matrix) ROW(channel) ROW(carriers) WIDE(tour)

#define DECLARE(name) extern const sn_coupling SN_NARROW(sn_coupling_##name);
#define DECLARE_WIDE(name) extern const sn_coupling SN_SIMD(sn_coupling_##name);
#define ADDRESS(name) &SN_NARROW(sn_coupling_##name),
#define ADDRESS_WIDE(name) &SN_SIMD(sn_coupling_##name),

COUPLINGS(DECLARE, DECLARE_WIDE)

const sn_coupling *const SN_SIMD(sn_couplings)[] = {COUPLINGS(ADDRESS, ADDRESS_WIDE) NULL};
