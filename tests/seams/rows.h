/* Rows for test-only models and couplings. The product's tables are constant, so the tests' programs are linked with
 * --wrap around the two functions that read them. */
#pragma once

#include "couplings/coupling.h"
#include "experiment/experiment.h"

/* Each has room for one. Call it before any thread starts. */
void sn_test_add_model(const sn_model *model);
void sn_test_add_coupling(const sn_coupling *coupling);
