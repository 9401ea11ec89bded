/* What the writers and readers of a run folder agree on. */
#pragma once

/* Raised whenever a run folder's files change in a way that a reader must know of. */
enum { SN_FORMAT = 2 };

typedef enum sn_outcome {
    SN_SETTLED,
    SN_OSCILLATING,
    SN_FLUCTUATING,
    SN_DIVERGING,
    SN_NOT_SETTLED,
    SN_OUTCOMES
} sn_outcome;

extern const char *const sn_outcome_names[SN_OUTCOMES];
