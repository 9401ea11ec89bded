/* What the files of the report share. */
#pragma once

#include "report/report.h"

/* Plots are shown in this order. */
typedef enum sn_section { SN_OF_STUDY, SN_OF_MODEL, SN_OF_TRIAL, SN_OF_MESSAGES, SN_OF_SPREAD, SN_SECTIONS } sn_section;

typedef struct sn_figure {
    sn_plot *plot;
    sn_section section;
} sn_figure;

struct sn_report {
    sn_saved_run *runs;
    size_t count;
    size_t current;     /* the run being drawn, */
    sn_section section; /* and where its new plots go */
    GArray *figures;
    json_t *facts; /* for each run, an object of names and texts */
};

/* Reads a folder's scenario, and its summary unless `summary` gives it. */
sn_status sn_saved_run_open(sn_saved_run *run, const char *folder, const json_t *summary, sn_error *err);
void sn_saved_run_clear(sn_saved_run *run);
/* Names each of several runs by the settings in which they differ, or else by its folder. */
void sn_label_runs(sn_saved_run *runs, size_t count);
/* Every setting, as an object of dotted keys and one-line texts. The caller owns it. */
json_t *sn_run_settings(const sn_saved_run *run);
/* "link" or "neuron". */
const char *sn_run_node_word(const sn_saved_run *run);
/* A column's name in words, and its unit in brackets. The caller frees it. */
char *sn_column_words(const char *name);
/* "Settled slot against delay", from two such names. The caller frees it. */
char *sn_title_against(const char *y_name, const char *x_name);
/* Writes a value, or the start of a list of them, into an empty text; nothing for null or a deeper structure. */
void sn_describe(GString *text, const json_t *value);

/* The default plots and facts. */
void sn_plot_trace(sn_report *report, const sn_saved_run *run);
void sn_plot_trials(sn_report *report, const sn_saved_run *run);
void sn_plot_study(sn_report *report, const sn_saved_run *run);
void sn_state_outcome(sn_report *report, const sn_saved_run *run);
/* An upright line where the first trial settled. */
void sn_plot_mark_settling(sn_plot *plot, const sn_saved_run *run);
/* Whether a measure, summed up as in the summary's "trials", took both 0 and 1 and nothing else. */
bool sn_is_yes_no(const json_t *moments);
/* Whether a column's range is more than rounding, and so worth a plot. */
bool sn_varies(const char *name, double least, double most);
/* The shared plot of a column of trials.csv, with its axes, and what its caption should say. */
sn_plot *sn_open_cdf(sn_report *report, const char *name);
extern const char sn_cdf_caption[];

/* Writes report.html and plots/. */
sn_status sn_page_write(const sn_report *report, const char *out, sn_error *err);
