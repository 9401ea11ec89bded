/* Fork and join. */
#pragma once

#include <stdint.h>

/* Calls `work` on up to `count` threads, this one among them, and waits for all. If the system refuses some, fewer
 * share the work. */
void sn_run_on_threads(void *(*work)(void *context), void *context, uint32_t count);
