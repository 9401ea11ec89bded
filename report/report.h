/* report.html and plots/, drawn from run folders alone, so that any run can be redrawn or laid over others. */
#pragma once

#include "formats/table_reader.h"
#include "report/plot/plot.h"
#include "scenario/value.h"
#include "util/text.h"

/* Draws the report of a run, sweep or limit whose other files are written, into its folder. `summary` is what
 * summary.json is about to hold. It does what it can for an incomplete run. Returns err->status. */
sn_status sn_report_write(const char *folder, const json_t *summary, sn_error *err);
/* The same from saved folders, laid over each other, into the folder `out`. */
sn_status sn_report_redraw(char *const *folders, size_t count, const char *out, sn_error *err);
/* The line that says where the plots are. */
void sn_tell_report(const char *folder, GString *text);

/* The rest is for the code that draws: see report/models/models.h. */

typedef struct sn_saved_run {
    const char *folder;
    char *label; /* tells it from the report's other runs; NULL if it is alone */
    int colour;  /* its own among them, for a style; 0 if it is alone */
    json_t *summary;
    sn_value *scenario; /* scenario.yaml, for sn_value_find; an empty map if there is none */
    bool is_study;      /* a sweep or limit: it has sweep.csv, and its other tables have a `point` column */
} sn_saved_run;

typedef struct sn_report sn_report;

/* A new plot of the run being drawn. `name` becomes plots/NAME.svg. The report owns the result. */
sn_plot *sn_report_plot(sn_report *report, const char *name, const char *title);
/* A plot that all the report's runs add to: the first call with a name makes it. Give a series the run's colour, and a
 * label from sn_run_label. */
sn_plot *sn_report_shared_plot(sn_report *report, const char *name, const char *title);
/* A plot made already, such as "error", to add to it; or NULL. */
sn_plot *sn_report_find(sn_report *report, const char *name);
/* Leaves out a default plot that means nothing for this model. */
void sn_report_drop(sn_report *report, const char *name);
/* Adds a line to the run's results at the top of the page. */
__attribute__((format(printf, 3, 4))) void sn_report_fact(sn_report *report, const char *name, const char *format, ...);

/* `label` alone, or after the run's if there are several runs. Either may be NULL. It lasts as long as the plot. */
const char *sn_run_label(sn_plot *plot, const sn_saved_run *run, const char *label);
/* The node's name, or else "link 3" or "neuron 3". */
const char *sn_run_node_label(sn_plot *plot, const sn_saved_run *run, size_t node);
/* The summary's value at a dotted path with list indices, such as "exact.power_w.2"; or NULL. */
const json_t *sn_run_json(const sn_saved_run *run, const char *path);
/* The same if it is a number; or NAN. */
double sn_run_number(const sn_saved_run *run, const char *path);
/* A column's or key's name as an axis label: "rms_error_db" gives "RMS error (dB)". */
const char *sn_column_label(sn_plot *plot, const char *name);
