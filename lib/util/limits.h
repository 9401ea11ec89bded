/* The stated limits on input, and the test of whether something fits in memory. Those that the node also enforces
 * (nodes, slots, trials and delay) are in base/basics.h. */
#pragma once

#include "base/basics.h"
#include "base/error.h"

enum {
    SN_MAX_SCENARIO_MB = 32,
    SN_MAX_NESTING = 32,
    SN_MAX_ALIASED_VALUES = 1000000,
    SN_MAX_SECTION_KEYS = 1000,
    SN_MAX_DATA_FILE_MB = 8192,
    SN_MAX_DENSE_NODES = 32768,
    SN_MAX_MATRIX_VALUES = SN_MAX_DENSE_NODES * SN_MAX_DENSE_NODES,
};

/* Under RLIMIT_AS, less a reserve; infinite if there is no such cap. */
double sn_address_space_left(void);
/* What this process may use: the least of the machine's memory, its control group's and what is left of its address
 * space. */
double sn_memory_bytes(void);
/* Status 2 unless `bytes` fit: "<what> needs ... of memory, but there is ...; <remedy>". */
sn_status sn_require_memory(double bytes, sn_where where, const char *what, const char *remedy, sn_error *err);

/* A whole file of at most `max_mb`, with a NUL after its end; the caller frees it. Anything but a regular file or a
 * pipe is refused. Returns NULL and fills err on failure. */
char *sn_read_limited(const char *path, int max_mb, const char *remedy, size_t *length, sn_error *err);
