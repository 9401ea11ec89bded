/* Defaults that depend on what is varied, such as `slots` on the delay, would make a comparison change more than the
 * user asked. So the points share one value of each, which suits them all. */
#pragma once

#include "experiment/experiment.h"
#include "study/axes.h"

typedef struct sn_defaults sn_defaults;

sn_defaults *sn_defaults_new(const sn_sweep *sweep);
void sn_defaults_free(sn_defaults *defaults);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_defaults, sn_defaults_free)

/* Takes note of the defaults that one point chose for itself. */
void sn_defaults_add(sn_defaults *defaults, uint32_t point, const sn_experiment *experiment);
/* Writes the shared values into the sweep. */
void sn_defaults_share(const sn_defaults *defaults, sn_sweep *sweep);
/* The shared `slots`; 0 if every point gives its own. */
uint32_t sn_defaults_slots(const sn_defaults *defaults);
/* Lists the keys whose defaults differ between points, but for those that a study prints anyway. */
void sn_defaults_list(const sn_defaults *defaults, GString *shared, GString *unshared);

/* As sn_point_scenario, with the defaults that the whole sweep would share, which stay in the sweep. */
sn_scenario *sn_point_scenario_as_swept(sn_sweep *sweep, uint32_t point, const GPtrArray *settings, sn_error *err);
