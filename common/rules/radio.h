/* The inputs that power control gives its rules. Besides these, SN_IN_OWN is a mobile's own gain, and SN_IN_BIAS the
 * noise at its receiver. */
#pragma once

#include "plan/plan.h"

/* The loss of a mobile's own path in dB, without fading or processing gain. */
#define SN_IN_PATH_LOSS_DB SN_IN_EXTRA
/* Where the goal is rate: a link's weight as given, and as it is now, which differ under proportional fairness. */
#define SN_IN_GIVEN_WEIGHT SN_IN_EXTRA
#define SN_IN_WEIGHT (SN_IN_EXTRA + 1)
/* Its target SIR, as a ratio. */
#define SN_IN_TARGET (SN_IN_EXTRA + 2)
