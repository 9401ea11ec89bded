/* report.html and plots/, drawn from a run's saved files alone, so that any run can be redrawn or laid over others. */
#pragma once

#include "util/sink.h"

#include <jansson.h>

/* Draws the report of a run, sweep or limit whose other files are written, and puts it beside them. `summary` is what
 * summary.json is about to hold. It does what it can for an incomplete run. Returns err->status. */
sn_status sn_report_write(sn_sink *run, const json_t *summary, sn_error *err);
/* The same from saved folders, laid over each other, into the folder `out`. */
sn_status sn_report_redraw(char *const *folders, size_t count, const char *out, sn_error *err);
/* The text of a saved run's report.html, drawn afresh. The caller frees it with g_free. NULL on failure. */
char *sn_report_page(const sn_sink *run, sn_error *err);
/* What summary.json holds, if this version can read it. The caller owns it. NULL on failure. */
json_t *sn_saved_summary(const sn_sink *run, sn_error *err);
/* Appends the line that says where the plots are. */
void sn_append_report_path(const char *folder, GString *text);
