/* What the couplings share that draw patterns for each trial. */
#pragma once

#include "couplings/coupling.h"
#include "math/storage.h"

/* The term's data. */
enum { SN_DRAWN_PATTERNS, SN_DRAWN_STORAGE, SN_DRAWN_DATA };

static inline bool sn_drawn_accepts(const sn_plan *plan, const sn_term *term)
{
    return !plan->n_row_start && plan->nodes <= SN_MAX_PATTERN_NODES && term->n_data == SN_DRAWN_DATA &&
           term->data[SN_DRAWN_PATTERNS] >= 1 && term->data[SN_DRAWN_PATTERNS] <= SN_MAX_PROTOTYPES &&
           term->data[SN_DRAWN_STORAGE] >= 0 && term->data[SN_DRAWN_STORAGE] < SN_STORAGES;
}
