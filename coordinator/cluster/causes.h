/* The likely cause when a launcher's nodes do not join, in words that follow a semicolon. */
#pragma once

#include "cluster/placement.h"

/* From what a launcher printed; NULL if that shows none. */
const char *sn_cause_in_output(const char *output);
/* For a launcher that is still running, and has not started every sirnet-node. */
const char *sn_cause_of_waiting(sn_launcher launcher);
