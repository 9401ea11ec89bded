#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/study_options.h"
#include "study/crew.h"
#include "study/results.h"
#include "study/search.h"
#include "util/threads.h"

#include <string.h>

enum { FIND = 0x500, SHARE, TOLERANCE, MAX_DOUBLINGS };

/* The searches at all the points, which run side by side if they have few trials. */
typedef struct searches {
    const sn_search *search;
    const sn_study *study;
    sn_venue venue;
    uint32_t threads; /* for each */
    atomic_uint taken;
    sn_limit *limits;
    sn_progress_bar bar;
    GMutex lock;
    sn_error *err;
} searches;

const char *const sn_limit_options[] = {"find", "share", "tolerance", "max_doublings", NULL};

static error_t parse(int key, char *text, struct argp_state *state)
{
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = state->input;
    } else if (key >= FIND && key <= MAX_DOUBLINGS) {
        sn_study_options_choose(state->input, sn_limit_options[key - FIND], text);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option limit_options[] = {
    {"find", FIND, "KEY=FROM:TO", 0, "the key to search, and where; add :STEP to try only multiples of a step"},
    {"share", SHARE, "SHARE", 0, "the share of trials that must succeed (default 0.95)"},
    {"tolerance", TOLERANCE, "SHARE", 0, "the bracket's width, relative to its value (default 0.002)"},
    {"max-doublings", MAX_DOUBLINGS, "N", 0,
     "how often the horizon may double, to tell slow from unstable (default 8)"},
    {0},
};
static const struct argp_child children[] = {{&sn_study_argp}, {0}};
static const struct argp limit_argp = {
    limit_options,
    parse,
    NULL,
    "Finds the value of one key at which trials stop succeeding, as a bracket.\v"
    "Examples:\n"
    "  sirnet limit cell.yaml --find links.report_delay=0:16 --set rule.beta=0.3\n"
    "  sirnet limit cell.yaml --find rule.beta=0.1:2 --vary links.report_delay=0:4",
    children,
};

static void *search_points(void *context)
{
    searches *all = context;
    sn_error err = {0};
    for (uint32_t point; err.status == SN_OK && (point = all->taken++) < all->study->sweep->points;) {
        sn_find_limit(&all->limits[point], all->search, all->study, point, &all->venue, all->threads, &all->bar.done,
                      &err);
    }
    if (err.status != SN_OK) {
        g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&all->lock);
        all->taken = all->study->sweep->points;
        sn_fail(all->err, err.status, "%s", err.message);
    }
    return NULL;
}

static void search_all(searches *all, bool quiet, json_t *run)
{
    const uint32_t points = all->study->sweep->points;
    const uint32_t threads = SN_MAX(all->venue.threads, 1);
    all->threads = sn_threads_for(all->study, all->study->most_trials, points, threads);
    sn_progress_start(&all->bar, (double)points * (double)sn_search_work(all->search), quiet);
    sn_run_on_threads(search_points, all, SN_MIN(threads / all->threads, points));
    json_object_set_new(run, "seconds", json_real(sn_seconds() - all->bar.started));
    sn_progress_stop(&all->bar);
    sn_runner_account(all->venue.runner, run);
}

static void run_searches(const sn_study_options *options, const sn_search *search, const sn_study *study,
                         const char *folder, sn_error *err)
{
    g_autoptr(json_t) summary = sn_study_summary(study);
    g_autoptr(GString) text = g_string_new(NULL);
    sn_tell_study(study, text);
    g_string_append_printf(text, "Searching %s from %.15g to %.15g for where %g%% of the trials succeed.\n",
                           search->key, search->from, search->to, 100 * search->share);
    searches all = {search, study, .err = err};
    json_t *run = sn_study_open_venue(options, study, &all.venue, summary, text, err);
    if (run) {
        sn_say(&options->common, text);
        all.limits = g_new0(sn_limit, study->sweep->points);
        search_all(&all, options->common.quiet, run);
    }
    sn_venue_close(&all.venue);
    if (run && err->status != SN_BAD_INPUT) { /* a value within the range may yet have been refused */
        sn_error saving = {0};
        if (sn_scenario_save(study->saved, folder, &saving) != SN_OK) {
            sn_fail(err, saving.status, "%s", saving.message);
        }
        if (err->status == SN_OK) {
            sn_record_limits(all.limits, search, study, folder, summary, text, err);
        }
        sn_study_close(summary, folder, text, err);
        sn_say(&options->common, text);
        sn_say_json(&options->common, summary);
    }
    for (uint32_t point = 0; all.limits && point < study->sweep->points; point++) {
        sn_limit_clear(&all.limits[point]);
    }
    g_free(all.limits);
}

sn_status sn_command_limit(int argc, char **argv, sn_error *err)
{
    g_auto(sn_study_options) options = {0};
    argp_parse(&limit_argp, argc, argv, 0, NULL, &options);
    g_autoptr(sn_sweep) sweep = sn_study_options_sweep(&options, (const char *[]){"compare", NULL}, "sweep", err);
    sn_search search;
    if (!sweep || sn_search_read(&search, sweep, err) != SN_OK ||
        sn_study_options_leave(&options, search.key, err) != SN_OK) {
        return err->status;
    }
    g_autofree char *from = sn_search_setting(&search, search.from);
    g_autofree char *to = sn_search_setting(&search, search.to);
    g_autoptr(sn_study) study =
        sn_study_new(g_steal_pointer(&sweep), (const char *[]){from, to, NULL}, options.placement.threads, err);
    g_auto(sn_folder) folder = {0};
    if (study && sn_folder_make(&folder, options.common.out, options.common.scenario, err) == SN_OK) {
        sn_search_learn_step(&search, study);
        run_searches(&options, &search, study, folder.path, err);
    }
    /* The values tried go in as --set would put them, but the user wrote --find. */
    g_autofree char *as_set = g_strdup_printf("--set %s=", search.key);
    if (g_str_has_prefix(err->message, as_set)) {
        const sn_error fault = *err;
        *err = (sn_error){0};
        sn_fail(err, fault.status, "--find%s", fault.message + strlen("--set"));
    }
    return err->status;
}
