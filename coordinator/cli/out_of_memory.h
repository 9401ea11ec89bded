/* Sizes are checked before the large allocations, but under a cap any small one may be the one that fails. The
 * libraries then abort or crash. This turns that into status 3 and a message. */
#pragma once

void sn_catch_out_of_memory(void);
