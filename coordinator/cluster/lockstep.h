/* Runs a job on the hub's processes, one exchange after another, and takes them back to a snapshot after a loss. */
#pragma once

#include "cluster/hub.h"

sn_status sn_run_in_lockstep(sn_hub *hub, const sn_job *job, sn_error *err);
