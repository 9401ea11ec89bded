#include "report/report.h"

#include "cli/commands.h"
#include "cli/options.h"
#include "report/paper/paper.h"
#include "util/file.h"
#include "util/text.h"

#include <math.h>

enum { MOST_RUNS = 24 };
enum { STYLE = 256, FORMAT, FIGURE, COLUMNS, PLOT, SERIES, X_LIMITS, Y_LIMITS, X_LABEL, Y_LABEL, TITLE };

typedef struct request {
    sn_options options;
    char **folders;
    size_t count;
    sn_paper paper;
    bool for_paper;
} request;

static void parse_limits(const char *text, double limits[2], struct argp_state *state)
{
    g_auto(GStrv) ends = g_strsplit(text, ":", -1);
    if (g_strv_length(ends) != 2 || !sn_parse_number(ends[0], &limits[0]) || !sn_parse_number(ends[1], &limits[1]) ||
        !(limits[0] < limits[1]) || !isfinite(limits[1] - limits[0])) {
        argp_error(state, "the limits are '%s'; write LOW:HIGH with the lower first, such as 0:40", text);
    }
}

static void parse_panel(int key, const char *text, sn_panel *panel, struct argp_state *state)
{
    if (key == SERIES) {
        const guint count = g_strv_length((char **)panel->series);
        if (count == SN_MOST_CHOSEN_SERIES) {
            argp_error(state, "a plot takes up to %d of --series", SN_MOST_CHOSEN_SERIES);
        }
        panel->series[count] = text;
    } else if (key == X_LIMITS || key == Y_LIMITS) {
        parse_limits(text, key == X_LIMITS ? panel->x_limits : panel->y_limits, state);
    } else if (key == X_LABEL) {
        panel->x_label = text;
    } else if (key == Y_LABEL) {
        panel->y_label = text;
    } else {
        panel->title = text;
    }
}

static void parse_paper(int key, const char *text, sn_paper *paper, struct argp_state *state)
{
    if (key == STYLE) {
        paper->style = sn_paper_style_named(text);
        if (!paper->style) {
            argp_error(state, "there is no style '%s'; write " SN_PAPER_STYLES, text);
        }
    } else if (key == FORMAT) {
        paper->format = text;
        if (!g_strv_contains((const char *[]){"pdf", "png", "svg", NULL}, text)) {
            argp_error(state, "there is no format '%s'; write pdf, png or svg", text);
        }
    } else if (key == FIGURE) {
        paper->figure = text;
        if (!g_regex_match_simple("^[\\w-]+\\z", text, 0, 0)) {
            argp_error(state, "--figure is '%s'; write a name of letters, digits, - and _, with no folder or ending",
                       text);
        }
    } else if (key == COLUMNS) {
        paper->columns = (unsigned)sn_option_count(state, "--columns", text, 1, SN_MOST_PANELS);
    } else if (key == PLOT && paper->count == SN_MOST_PANELS) {
        argp_error(state, "give up to %d of --plot, or none for every plot", SN_MOST_PANELS);
    } else if (key == PLOT) {
        paper->panels[paper->count++].plot = text;
    } else if (paper->count) {
        parse_panel(key, text, &paper->panels[paper->count - 1], state);
    } else {
        argp_error(state, "series, limits, labels and titles belong to a plot; put --plot NAME before them");
    }
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    request *asked = state->input;
    if (key == 'o') {
        asked->options.out = text;
    } else if (key == 'q') {
        asked->options.quiet = true;
    } else if (key >= STYLE && key <= TITLE) {
        asked->for_paper = true;
        parse_paper(key, text, &asked->paper, state);
    } else if (key == ARGP_KEY_END && asked->paper.figure && !asked->paper.count) {
        argp_error(state, "--figure needs panels; add --plot NAME for each");
    } else if (key == ARGP_KEY_END && asked->paper.columns && !asked->paper.figure) {
        argp_error(state, "--columns lays out the panels of one figure; add --figure NAME");
    } else if (key == ARGP_KEY_ARGS) {
        asked->folders = state->argv + state->next;
        asked->count = (size_t)(state->argc - state->next);
    } else if (key == ARGP_KEY_NO_ARGS) {
        argp_error(state, "give the folder of a run, sweep or limit");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option report_options[] = {
    {"out", 'o', "DIR", 0, "a new folder for the report (default: the run's own; for several, runs/overlay-<time>)"},
    {"quiet", 'q', NULL, 0, "print nothing but errors"},
    {NULL, 0, NULL, 0, "Figures for a paper, written to figures/:"},
    {"style", STYLE, "NAME", 0, "ieee (3.5 inches wide, the default), ieee-wide (7.16 inches) or slides"},
    {"format", FORMAT, "KIND", 0, "pdf (the default), png or svg"},
    {"plot", PLOT, "NAME", 0,
     "draw this plot, named as in plots/; repeat it for more (default: all, and the tables as LaTeX)"},
    {"figure", FIGURE, "NAME", 0, "make the plots lettered panels of one figure"},
    {"columns", COLUMNS, "N", 0, "panels side by side (default: 1 for ieee, else 2)"},
    {NULL, 0, NULL, 0, "For the --plot before:"},
    {"series", SERIES, "LABEL[=NEW]", 0, "draw this entry of the legend, and rename it; repeat it for more"},
    {"x-limits", X_LIMITS, "LOW:HIGH", 0, "the range of the x axis"},
    {"y-limits", Y_LIMITS, "LOW:HIGH", 0, "the range of the y axis"},
    {"x-label", X_LABEL, "TEXT", 0, "the label of the x axis"},
    {"y-label", Y_LABEL, "TEXT", 0, "the label of the y axis"},
    {"title", TITLE, "TEXT", 0, "a heading above the plot"},
    {0},
};
static const struct argp report_argp = {
    report_options,
    parse,
    "RUN...",
    "Draws report.html and plots/ again from a run's folder, or lays several runs over each other. It also draws "
    "figures for a paper.\v"
    "Examples:\n"
    "  sirnet report runs/cell\n"
    "  sirnet report runs/fm runs/sigmoid --out runs/both\n"
    "  sirnet report runs/cell --style ieee-wide --figure both --plot sir --plot power",
};

sn_status sn_command_report(int argc, char **argv, sn_error *err)
{
    request asked = {.paper = {sn_paper_style_named("ieee"), "pdf"}};
    argp_parse(&report_argp, argc, argv, 0, NULL, &asked);
    if (asked.count > MOST_RUNS) {
        return sn_fail(err, SN_BAD_INPUT, "a report holds up to %d runs, not %zu; 'sirnet sweep' compares more",
                       MOST_RUNS, asked.count);
    }
    const bool in_place = asked.count == 1 && !asked.options.out;
    g_auto(sn_folder) out = {in_place ? g_strdup(asked.folders[0]) : NULL};
    if (!in_place && sn_folder_make(&out, asked.options.out, "overlay", err) != SN_OK) {
        return err->status;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (asked.for_paper) {
        sn_paper_write(asked.folders, asked.count, &asked.paper, out.path, text, err);
    } else {
        sn_report_redraw(asked.folders, asked.count, out.path, err);
        sn_append_report_path(out.path, text);
    }
    if (err->status == SN_OK) {
        sn_say(&asked.options, "%s", text->str);
    }
    return err->status;
}
