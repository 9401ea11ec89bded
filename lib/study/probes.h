/* Runs a search's probes: one alone, several as a group, or several side by side. Each gets the same score every way.
 */
#pragma once

#include "study/search.h"

typedef struct sn_prober {
    const sn_search *search;
    const sn_study *study;
    uint32_t point;
    const sn_scorer *scorer;
} sn_prober;

static inline bool sn_reaches_share(const sn_search *search, double successes, const sn_score *score)
{
    return successes / (double)score->trials >= search->share;
}

bool sn_starts_settled(const sn_score *score);
/* Fills in up to SN_MAX_MEMBERS new probes, unless `err` holds a failure. `threads` is as the scorer takes it. */
sn_status sn_run_probes(const sn_prober *prober, sn_probe *const *probes, uint32_t count, uint32_t threads,
                        sn_error *err);
/* Runs as many of the new probes as gain by running at once, and removes the others. Those after the first `likely` are
 * guesses. If one fails, it removes all and returns false, since the search may never need that one; only an
 * interruption goes into `err`. */
bool sn_run_ahead(const sn_prober *prober, GPtrArray *probes, uint32_t likely, sn_error *err);
