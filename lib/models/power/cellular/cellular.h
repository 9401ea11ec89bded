/* From the scenario's layout, stack or fading to the plan's channel. Faults go into the scenario. */
#pragma once

#include "channel/channel.h"
#include "experiment/build.h"

/* Paths that one trial may hold, and the most that may be looked at to choose among them. */
#define SN_MAX_PATHS 2e8
#define SN_MAX_OFFERED_PATHS 1e10

/* Each of these four sets the nodes, and returns NULL after a fault. layout.c: */
sn_channel *sn_read_layout(sn_experiment *experiment);
/* given.c: a stack, or a mobile-by-site matrix, under the key `path`. */
sn_channel *sn_read_given(sn_experiment *experiment, const char *path);
/* Gains that each trial draws. */
sn_channel *sn_read_random(sn_experiment *experiment);
/* The plan's matrix term and own gains, which it replaces, so that they can fade. */
sn_channel *sn_channel_of_matrix(sn_experiment *experiment);

/* propagation.c */
sn_propagation *sn_read_propagation(sn_scenario *scenario);
/* Gives hexagonal cells the spacing and least distance that go with the path-loss model. */
void sn_default_cell_size(sn_scenario *scenario);

void sn_read_heights(sn_scenario *scenario, sn_propagation *law);
/* What the standard's sites send within a band; all of their power if the band is 0. */
double sn_usual_site_power_dbm(sn_scenario *scenario, double bandwidth_hz);

/* sectors.c: after the sites and the propagation. */
void sn_read_sectors(sn_scenario *scenario, sn_channel *channel);

/* access.c: who interferes with whom; this also sets the plan's graph. */
void sn_read_access(sn_experiment *experiment, sn_channel *channel);

/* motion.c: mobility and handover. */
void sn_read_motion(sn_experiment *experiment, sn_channel *channel);
double sn_slot_s(sn_scenario *scenario);
double sn_speed_m_per_s(sn_scenario *scenario);

/* fading.c */
void sn_read_fading(sn_scenario *scenario, sn_channel *channel);
bool sn_wants_fading(sn_scenario *scenario);
/* The Bessel function, with the same bits on every machine. Its work grows with x. */
double sn_j0(double x);

/* describe.c */
void sn_describe_channel(const sn_experiment *experiment, const sn_channel *channel, GString *text);
