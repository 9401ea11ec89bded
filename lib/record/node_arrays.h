/* A summary stays small however large the network: its long lists of numbers go into files. */
#pragma once

#include "util/sink.h"

#include <jansson.h>

enum { SN_MOST_NUMBERS_IN_SUMMARY = 50000 }; /* in one list */

/* Writes each longer list, such as final.power_w, to nodes/final_power_w.npy, and leaves {"file": NAME} in its place.
 */
sn_status sn_move_node_arrays(json_t *summary, sn_sink *sink, sn_error *err);
