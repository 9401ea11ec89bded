/* The inputs that the optimisation models give their rules. */
#pragma once

#include "plan/plan.h"

/* clip: the reciprocal of the sum of the sizes of a neuron's weights. */
#define SN_IN_STEP_SCALE SN_IN_EXTRA

/* adaptive: the field's second component is the pull of the constraints alone. */
#define SN_IN_OBJECTIVE_SIZE SN_IN_EXTRA   /* a bound on the objective's part of the field */
#define SN_IN_PULL_SIZE (SN_IN_EXTRA + 1)  /* the sum of the sizes of the pull's weights */
#define SN_IN_HALF_CURVATURE SN_IN_OWN     /* half the size of the pull's weight on the neuron itself */
#define SN_IN_LEAST_PULL (SN_IN_EXTRA + 2) /* a larger pull means a broken constraint; 0 marks a slack neuron */
