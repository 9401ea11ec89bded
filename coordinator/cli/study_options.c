#include "cli/study_options.h"

#include <string.h>

enum { VARY = 0x400, CRITERION, PRECISION, MAX_TRIALS, SHOW };

void sn_study_options_choose(sn_study_options *options, const char *name, const char *text)
{
    g_ptr_array_add(options->choices, (void *)name);
    g_ptr_array_add(options->choices, (void *)text);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    sn_study_options *options = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = state->child_inputs[1] = state->child_inputs[2] = &options->common;
        state->child_inputs[3] = &options->placement;
        options->varied = g_ptr_array_new();
        options->choices = g_ptr_array_new();
    } else if (key == ARGP_KEY_END) {
        options->placement.quiet = options->common.quiet;
    } else if (key == VARY) {
        g_ptr_array_add(options->varied, text);
    } else if (key >= CRITERION && key <= SHOW) {
        sn_study_options_choose(
            options, (const char *[]){"criterion", "precision", "max_trials", "show"}[key - CRITERION], text);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option study_options[] = {
    {"vary", VARY, "KEY=VALUES", 0, "an axis of the grid: A,B,C as in a YAML list, FROM:TO:STEP or FROM:TO:xFACTOR"},
    {"criterion", CRITERION, "TEST", 0,
     "what counts as success: a yes-or-no measure, an outcome, or tests such as 'settled and rms_error_db<1'"},
    {"precision", PRECISION, "[NAME=]HALF", 0,
     "double each point's trials until the 95% interval of its success share, or of NAME, has this half width"},
    {"max-trials", MAX_TRIALS, "N", 0, "where --precision gives up (default 16384, or 4 times the scenario's)"},
    {"show", SHOW, "NAME,...", 0, "the measures to print in the table; sweep.csv holds them all"},
    {0},
};
static const struct argp_child children[] = {
    {&sn_scenario_argp},
    {&sn_output_argp},
    {&sn_folder_argp},
    {&sn_placement_argp, 0, "Placement, which never changes a result (default: in process):", 1},
    {0},
};
const struct argp sn_study_argp = {study_options, parse, .children = children};

void sn_study_options_clear(sn_study_options *options)
{
    sn_options_clear(&options->common);
    g_clear_pointer(&options->varied, g_ptr_array_unref);
    g_clear_pointer(&options->choices, g_ptr_array_unref);
}

sn_sweep *sn_study_options_sweep(const sn_study_options *options, const char *const *foreign, const char *other,
                                 sn_error *err)
{
    g_autoptr(sn_scenario) scenario = sn_options_scenario(&options->common, err);
    g_autoptr(sn_sweep) sweep = scenario ? sn_sweep_new(scenario, options->varied, err) : NULL;
    if (!sweep) {
        return NULL;
    }
    for (size_t i = 0; i < options->choices->len; i += 2) {
        sn_sweep_choose(sweep, options->choices->pdata[i], options->choices->pdata[i + 1]);
    }
    for (; *foreign; foreign++) {
        if (sn_sweep_option(sweep, *foreign)) {
            sn_sweep_reject(sweep, *foreign, err, "that is for 'sirnet %s'; use that command, or remove it", other);
        }
    }
    for (uint32_t a = 0; a < sweep->axis_count; a++) {
        sn_study_options_leave(options, sweep->axes[a].key, err);
    }
    return err->status == SN_OK ? g_steal_pointer(&sweep) : NULL;
}

sn_status sn_study_options_leave(const sn_study_options *options, const char *key, sn_error *err)
{
    for (size_t i = 0; i < options->common.settings->len; i++) {
        const char *setting = options->common.settings->pdata[i];
        g_autofree char *set = g_strstrip(g_strndup(setting, strcspn(setting, "=")));
        if (g_ascii_strcasecmp(set, key) == 0) {
            sn_fail(err, SN_BAD_INPUT,
                    "--set %.200s: %s is varied, so this would have no effect; remove it, or fix the value with --vary",
                    setting, key);
        }
    }
    return err->status;
}

json_t *sn_study_open_venue(const sn_study_options *options, const sn_study *study, sn_venue *venue, json_t *summary,
                            GString *text, sn_error *err)
{
    sn_say(&options->common, text);
    json_t *run = json_pack("{ss}", "isa", sn_isa_name());
    json_object_set_new(summary, "run", run);
    const double began = sn_seconds();
    if (sn_venue_open(venue, &options->placement, study->most_nodes, run, text, err) != SN_OK) {
        return NULL;
    }
    json_object_set_new(run, "startup_seconds", json_real(sn_seconds() - began));
    return run;
}
