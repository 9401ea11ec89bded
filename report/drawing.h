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
    const char *label; /* distinguishes it from the report's other runs; NULL if it is alone */
    int colour;        /* its own among them, for a style; 0 if it is alone */
    json_t *summary;
    sn_value *scenario; /* scenario.yaml without the lists under `links`; an empty map if there is none */
    json_t *settings;   /* every setting, as an object of dotted keys and one-line texts */
    GStringChunk *texts;
    bool is_study; /* a sweep or limit: it has sweep.csv, and each of its other tables starts with a `point` column */
} sn_saved_run;

/* Reads a run's scenario, and its summary unless `summary` gives it. */
sn_status sn_saved_run_open(sn_saved_run *run, const sn_sink *files, const json_t *summary, sn_error *err);
void sn_saved_run_clear(sn_saved_run *run);
/* Names each of several runs by the settings in which they differ, or else by its folder. */
void sn_label_runs(sn_saved_run *runs, size_t count);
/* Text that lasts as long as the run, and so as long as any plot. So does all text that these functions return. */
__attribute__((format(printf, 2, 3))) char *sn_run_textf(const sn_saved_run *run, const char *format, ...);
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
const char *sn_run_label(const sn_saved_run *run, const char *label);
/* Such as "link"; and the node's name, or else "link 3". */
const char *sn_run_node_word(const sn_saved_run *run);
const char *sn_run_node_label(const sn_saved_run *run, size_t node);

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
/* A small table under the findings, which the report owns. `headings` are separated by '|'. */
json_t *sn_report_table(sn_report *report, const char *name, const char *title, const char *caption,
                        const char *headings);
/* Starts a row of it, with a first cell unless that is NULL, and adds a cell to its last row. A number that is not
 * finite is shown as a dash. */
void sn_add_row(json_t *table, const char *first);
__attribute__((format(printf, 2, 3))) void sn_add_cell(json_t *table, const char *format, ...);
void sn_add_number(json_t *table, double value, int digits);
/* A summary's {value, lo, hi}, as "2.4 (2.1 to 2.8)". */
void sn_add_estimate(json_t *table, const json_t *estimate);
/* Adds a line to the run's results, which are folded away. `name` is words, or the name of a measure. */
__attribute__((format(printf, 3, 4))) void sn_report_fact(sn_report *report, const char *name, const char *format, ...);
/* Writes report.html and plots/. */
sn_status sn_page_write(const sn_report *report, sn_sink *out, sn_error *err);

typedef struct sn_wording {
    const char *name, *words;
} sn_wording;

/* The table's words for the name, or else `otherwise`. */
const char *sn_look_up(const sn_wording *table, size_t count, const char *name, const char *otherwise);
/* A column's or key's name in words: "rms_error_db" gives "RMS error (dB)". */
char *sn_column_words(const sn_saved_run *run, const char *name);
/* The same without its unit. */
char *sn_bare_words(const sn_saved_run *run, const char *name);
char *sn_capitalised(const sn_saved_run *run, const char *words);
/* What a measure or exact answer means; or NULL. */
const char *sn_meaning(const char *name);
/* The same as a sentence, to go under a plot of it. */
const char *sn_explanation(const sn_saved_run *run, const char *name);
/* To four digits, but never as a power of ten if it is a moderate whole number; a dash if it is not finite. */
const char *sn_number_words(const sn_saved_run *run, double value);
/* "Settled slot against delay", from two such names. */
const char *sn_title_against(const sn_saved_run *run, const char *y_name, const char *x_name);
/* A value, or the start of a list of them; "" for null or a deeper structure. */
const char *sn_describe(const sn_saved_run *run, const json_t *value);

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
/* The shared plot PREFIX + the quantity's name, with its axes. */
sn_plot *sn_open_distribution(sn_report *report, const sn_saved_run *run, const char *prefix, const sn_distributed *of);
/* A bar for the estimate of each policy, or for its `figure` if that is not NULL. */
void sn_plot_policies(sn_plot *plot, const json_t *policies, const char *figure, const char *rule_label);
/* If the run was set beside 3GPP's calibration, draws the companies' results for the quantity and credits them. */
void sn_plot_calibration(sn_plot *plot, const sn_saved_run *run, const char *quantity);

/* An upright line where the first trial settled. */
void sn_plot_mark_settling(sn_plot *plot, const sn_saved_run *run);
/* Whether a measure, summed up as in the summary's "trials", is a yes or no. */
bool sn_is_yes_no(const json_t *moments);
/* Whether a column's range is more than rounding, and so worth a plot. */
bool sn_varies(const char *name, double least, double most);
/* The shared plot of a column of trials.csv, with its axes, and what its caption should say. */
sn_plot *sn_open_cdf(sn_report *report, const sn_saved_run *run, const char *name, size_t panel);
#define SN_CDF_CAPTION "Trials that have no such value count too, so a curve may stop short of 1."
