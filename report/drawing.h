/* What the code that draws a report works with: the runs as read back, and the report's figures and facts. */
#pragma once

#include "formats/table_reader.h"
#include "report/plot/plot.h"
#include "scenario/value.h"
#include "util/sink.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

typedef struct sn_saved_run {
    const sn_sink *files;
    char *label; /* distinguishes it from the report's other runs; NULL if it is alone */
    int colour;  /* its own among them, for a style; 0 if it is alone */
    json_t *summary;
    sn_value *scenario; /* scenario.yaml without the lists under `links`; an empty map if there is none */
    json_t *written;    /* all of its settings as text, by dotted key */
    bool is_study; /* a sweep or limit: it has sweep.csv, and each of its other tables starts with a `point` column */
} sn_saved_run;

/* Reads a run's scenario, and its summary unless `summary` gives it. */
sn_status sn_saved_run_open(sn_saved_run *run, const sn_sink *files, const json_t *summary, sn_error *err);
void sn_saved_run_clear(sn_saved_run *run);
/* Names each of several runs by the settings in which they differ, or else by its folder. */
void sn_label_runs(sn_saved_run *runs, size_t count);
/* Every setting, as an object of dotted keys and one-line texts. The caller owns it. */
json_t *sn_run_settings(const sn_saved_run *run);
/* The summary's value at a dotted path with list indices, such as "exact.power_w.2"; or NULL. */
const json_t *sn_run_json(const sn_saved_run *run, const char *path);
/* The same if it is a number; or NAN. */
double sn_run_number(const sn_saved_run *run, const char *path);
/* The same if it is text; or "". */
const char *sn_run_text(const sn_saved_run *run, const char *path);
/* Whether its trials have this measure. */
bool sn_run_measures(const sn_saved_run *run, const char *name);
/* One of its CSV files. The caller closes it. */
sn_table *sn_run_table(const sn_saved_run *run, const char *name);
/* The trace, in whichever format it was saved. Its first columns are these. */
sn_table *sn_run_trace(const sn_saved_run *run);
enum { SN_TRIAL_COLUMN, SN_SLOT_COLUMN, SN_NODE_COLUMN };
/* `label` alone, or after the run's if there are several runs. Either may be NULL. It is for a series's style. */
const char *sn_run_label(sn_plot *plot, const sn_saved_run *run, const char *label);
/* Such as "link"; and the node's name, or else "link 3". */
const char *sn_run_node_word(const sn_saved_run *run);
const char *sn_run_node_label(sn_plot *plot, const sn_saved_run *run, size_t node);

/* Plots are shown in this order. */
typedef enum sn_section { SN_OF_STUDY, SN_OF_MODEL, SN_OF_TRIAL, SN_OF_MESSAGES, SN_OF_SPREAD, SN_SECTIONS } sn_section;

typedef struct sn_report {
    sn_saved_run *runs;
    size_t count;
    size_t current;     /* the run being drawn, */
    sn_section section; /* and where its new plots go */
    GPtrArray *plots;
    json_t *facts;    /* for each run, an object of names and texts */
    json_t *findings; /* for each run, a list of sentences */
    json_t *tables;   /* a list of {name, title, caption, rows} */
} sn_report;

/* Reads the runs, and fills in every plot, finding and table. `summary` may be NULL. Clear it even after a failure. */
sn_status sn_report_open(sn_report *report, const sn_sink *const *sinks, size_t count, const json_t *summary,
                         sn_error *err);
void sn_report_clear(sn_report *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sn_report, sn_report_clear)
/* A sink for each folder. The caller owns the list. */
GPtrArray *sn_folder_sinks(char *const *folders, size_t count);

/* A new plot of the run being drawn. `name` becomes plots/NAME.svg. The report owns the result. */
sn_plot *sn_report_plot(sn_report *report, const char *name, const char *title);
/* A plot that all the report's runs add to: the first call with a name makes it. Give a series the run's colour, and a
 * label from sn_run_label. */
sn_plot *sn_report_shared_plot(sn_report *report, const char *name, const char *title);
/* A plot made already, such as "error", to add to it; or NULL. */
sn_plot *sn_report_find(sn_report *report, const char *name);
/* Leaves out plots that would say nothing. The names are separated by spaces. */
void sn_report_drop(sn_report *report, const char *names);
/* Adds a sentence to the answer at the top of the page. */
__attribute__((format(printf, 2, 3))) void sn_report_finding(sn_report *report, const char *format, ...);
/* A small table under the findings, which the report owns. `headings` are separated by '|', and may be NULL. */
json_t *sn_report_table(sn_report *report, const char *name, const char *title, const char *caption,
                        const char *headings);
/* Starts a row of it, and adds a cell to its last row. A number that is not finite is shown as a dash. */
void sn_add_row(json_t *table);
__attribute__((format(printf, 2, 3))) void sn_add_cell(json_t *table, const char *format, ...);
void sn_add_number(json_t *table, double value, int digits);
/* A summary's {value, lo, hi}, as "2.4 (2.1 to 2.8)". */
void sn_add_estimate(json_t *table, const json_t *estimate);
/* Adds a line to the run's results, which are folded away. `name` is words, or the name of a measure. */
__attribute__((format(printf, 3, 4))) void sn_report_fact(sn_report *report, const char *name, const char *format, ...);
/* Writes report.html and plots/. */
sn_status sn_page_write(const sn_report *report, sn_sink *out, sn_error *err);

/* A column's or key's name in words: "rms_error_db" gives "RMS error (dB)". The caller frees it. */
char *sn_column_words(const char *name);
/* The same, lasting as long as the plot. */
const char *sn_column_label(sn_plot *plot, const char *name);
/* The same without its unit. The caller frees it. */
char *sn_bare_words(const char *name);
/* What a measure or exact answer means; or NULL. */
const char *sn_meaning(const char *name);
/* Puts that under a plot of it. */
void sn_explain(sn_plot *plot, const char *name);
/* To four digits, but never as a power of ten if it is a moderate whole number; a dash if it is not finite. */
const char *sn_number_words(sn_plot *plot, double value);
/* A scenario's key as it is written there; or NULL. */
const char *sn_run_setting(const sn_saved_run *run, const char *path);
/* "Settled slot against delay", from two such names. The caller frees it. */
char *sn_title_against(const char *y_name, const char *x_name);
/* Writes a value, or the start of a list of them, into an empty text; nothing for null or a deeper structure. */
void sn_describe(GString *text, const json_t *value);

/* Draws one group of plots or facts. Any file or value may be absent, as in an incomplete run or another model's. */
typedef void sn_drawer(sn_report *report, const sn_saved_run *run);
/* The defaults, for every model. */
sn_drawer sn_state_outcome, sn_plot_trace, sn_plot_trials, sn_plot_study;
/* For a folder of `sirnet worst`. */
sn_drawer sn_plot_worst;
/* Those in models/, which draw what only some folders hold. */
sn_drawer sn_state_power_control, sn_plot_power_control, sn_plot_memory, sn_plot_optimisation, sn_plot_live;
sn_drawer sn_state_calibration, sn_state_sum_rate, sn_plot_sum_rate;

/* The quantities of distributions.csv. */
typedef struct sn_distributed {
    const char *name, *title, *label;
    bool of_network; /* its rows have the policy `network`, as no rule changes it */
} sn_distributed;

enum { SN_DISTRIBUTED = 6 };
extern const sn_distributed sn_distributed_quantities[SN_DISTRIBUTED];
/* If the run was set beside 3GPP's calibration, draws the companies' results for the quantity and credits them. */
void sn_plot_calibration(sn_plot *plot, const sn_saved_run *run, const char *quantity);

/* An upright line where the first trial settled. */
void sn_plot_mark_settling(sn_plot *plot, const sn_saved_run *run);
/* Whether a measure, summed up as in the summary's "trials", is a yes or no. */
bool sn_is_yes_no(const json_t *moments);
/* Whether a column's range is more than rounding, and so worth a plot. */
bool sn_varies(const char *name, double least, double most);
/* The shared plot of a column of trials.csv, with its axes, and what its caption should say. */
sn_plot *sn_open_cdf(sn_report *report, const char *name, size_t panel);
#define SN_CDF_CAPTION "Trials that have no such value count too, so a curve may stop short of 1."
