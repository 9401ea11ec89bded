/* The one clock. It never steps. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t sn_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static inline double sn_seconds(void)
{
    return 1e-9 * (double)sn_now_ns();
}
