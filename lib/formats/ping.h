/* Saved output of ping (Linux, BSD, macOS, BusyBox and Windows, in any language) and of fping -C. */
#pragma once

#include "base/basics.h"
#include "base/error.h"

#include <glib.h>

typedef struct sn_pings {
    GArray *times_ms; /* a double for each round trip, in the order of sending; -1 if there was no reply */
    size_t runs;
} sn_pings;

void sn_pings_clear(sn_pings *pings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sn_pings, sn_pings_clear)

/* Gives no times after a fault, and also, with no error, if the file is no such log. `format_1` is for the files of a
 * format-1 run folder. */
sn_pings sn_pings_read(const char *path, bool format_1, sn_error *err);
/* Whether the file looks like the output of irtt, mtr, traceroute or the like. */
bool sn_is_other_log(const char *path);
