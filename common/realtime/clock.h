/* The clock of free runs. */
#pragma once

#include <stdint.h>
#include <time.h>

/* It never steps. */
static inline int64_t sn_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}
