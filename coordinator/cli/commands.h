/* The commands. A new one is a file here and one row below. */
#pragma once

#include "base/error.h"

/* clang-format off */
#define SN_COMMANDS(ROW) \
    ROW(run, "run one experiment, with a process for each node") \
    ROW(replay, "recompute a run, and check it to the last bit") \
    ROW(check, "validate a scenario and give the exact answers, without running") \
    ROW(sweep, "run a grid of settings, with confidence intervals") \
    ROW(limit, "find the delay, loss or step size at which trials stop succeeding") \
    ROW(worst, "find the pattern of delays that breaks a rule, or prove that none can") \
    ROW(merge, "join the shards of a sweep") \
    ROW(report, "draw a run's plots again, or lay several runs over each other") \
    ROW(keygen, "make the keys for nodes that are started by hand") \
    ROW(example, "list the example scenarios, or print one") \
    ROW(keys, "list the keys of a scenario") \
    ROW(rules, "list the update rules and their parameters")
/* clang-format on */

/* Each gets the arguments from its own name on. */
#define SN_DECLARE_COMMAND(name, summary) sn_status sn_command_##name(int argc, char **argv, sn_error *err);
SN_COMMANDS(SN_DECLARE_COMMAND)
