/* Saved output of ping (Linux, BSD, macOS, BusyBox and Windows, in any language) and of fping -C. */
#pragma once

#include "base/basics.h"
#include "base/error.h"

#include <glib.h>

/* A double for each round trip, in ms and in the order of sending; -1 if there was no reply. The caller owns them. NULL
 * after a fault, and also, with no error, if the file is no such log. `format_1` is for a format-1 run folder. */
GArray *sn_pings_read(const char *path, bool format_1, size_t *runs, sn_error *err);
/* Whether the file looks like the output of irtt, mtr, traceroute or the like. */
bool sn_is_other_log(const char *path);
