/* A model that exists only to cross every seam at once: two-wide outputs, a lagged term, weights on a node's own
 * output, and gains that drift by trial and slot. */
#pragma once

enum { SN_DRIFT_NODES = 5, SN_DRIFT_LAG = 3 };

/* The rule and the coupling, which is all that a node needs. */
void sn_drift_register_engine(void);
