/* report.html and plots/, drawn from run folders alone, so that any run can be redrawn or laid over others. */
#pragma once

#include "base/error.h"

#include <glib.h>
#include <jansson.h>

/* Draws the report of a run, sweep or limit whose other files are written, into its folder. `summary` is what
 * summary.json is about to hold. It does what it can for an incomplete run. Returns err->status. */
sn_status sn_report_write(const char *folder, const json_t *summary, sn_error *err);
/* The same from saved folders, laid over each other, into the folder `out`. */
sn_status sn_report_redraw(char *const *folders, size_t count, const char *out, sn_error *err);
/* The line that says where the plots are. */
void sn_tell_report(const char *folder, GString *text);
