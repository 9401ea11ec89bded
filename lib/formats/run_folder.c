#include "formats/run_folder.h"

const char *const sn_outcome_names[SN_OUTCOMES] = {"settled", "oscillating", "fluctuating", "diverging", "not-settled"};
