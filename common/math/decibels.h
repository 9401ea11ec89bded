/* Many ratios to decibels at once. */
#pragma once

#include "base/basics.h"
#include "base/isa.h"

/* In place, with the bits of sn_to_db. */
SN_SIMD_DECLARE(void, sn_all_to_db, (double *values, size_t count));
