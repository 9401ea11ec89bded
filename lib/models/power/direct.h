/* A radio's exact answers by elimination, for where iteration is slow: on rings, paths and grids, and near the edge of
 * feasibility. Each gives up if the network would take too long. */
#pragma once

#include "models/power/radio.h"

/* The most work space that they take for any network of so many links. */
double sn_direct_most_bytes(size_t links);
/* The same for this network. It takes at most `room` to find out, and gives more than that if it cannot. */
double sn_direct_bytes(const sn_radio *radio, double room);
/* Bounds on the spectral radius of F, as sn_perron_root's. */
sn_bracket sn_direct_radius(const sn_radio *radio, double pivot);
/* Solves p = clip(F p + u), from a guess. If that has no finite answer, the powers become infinite. */
bool sn_direct_least_power(const sn_radio *radio, double *power_w);
/* Turns positive powers into some, of any size, at which F p <= radius p. They stay as they are on failure. */
void sn_direct_perron_vector(const sn_radio *radio, double radius, double *power_w);
/* Narrows a bracket of the largest common SIR under noise, within the limits or else the budget. If it closes, the
 * powers become those for its lower end. */
sn_bracket sn_direct_common_sir(const sn_radio *radio, double budget_w, sn_bracket sir, double *power_w);
