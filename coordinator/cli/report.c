#include "report/report.h"

#include "cli/commands.h"
#include "cli/options.h"
#include "util/file.h"

enum { MOST_RUNS = 24 };

typedef struct request {
    sn_options options;
    char **folders;
    size_t count;
} request;

static error_t parse(int key, char *text, struct argp_state *state)
{
    request *asked = state->input;
    if (key == 'o') {
        asked->options.out = text;
    } else if (key == 'q') {
        asked->options.quiet = true;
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
    {0},
};
static const struct argp report_argp = {
    report_options,
    parse,
    "RUN...",
    "Draws report.html and plots/ again from a run's folder, or lays several runs over each other.\v"
    "Examples:\n"
    "  sirnet report runs/cell\n"
    "  sirnet report runs/fm runs/sigmoid --out runs/both",
};

sn_status sn_command_report(int argc, char **argv, sn_error *err)
{
    request asked = {0};
    argp_parse(&report_argp, argc, argv, 0, NULL, &asked);
    if (asked.count > MOST_RUNS) {
        return sn_fail(err, SN_BAD_INPUT, "a report holds up to %d runs, not %zu; 'sirnet sweep' compares more",
                       MOST_RUNS, asked.count);
    }
    const bool in_place = asked.count == 1 && !asked.options.out;
    g_auto(sn_folder) out = {in_place ? g_strdup(asked.folders[0]) : NULL};
    if ((!in_place && sn_folder_make(&out, asked.options.out, "overlay", err) != SN_OK) ||
        sn_report_redraw(asked.folders, asked.count, out.path, err) != SN_OK) {
        return err->status;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    sn_append_report_path(out.path, text);
    sn_say(&asked.options, text);
    return SN_OK;
}
