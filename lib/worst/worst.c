/* The order of the search: a certificate, the steepest pattern of a linear form, then the engine's own lanes. */
#include "worst/worst.h"

#include "engine/engine.h"
#include "study/axes.h"
#include "util/limits.h"

#include <string.h>

#define SHRINK_TOLERANCE 0.001
#define SHRINK_SHARE 0.2 /* of the budget */

static void read_count(const char *name, const char *text, uint32_t *count, sn_error *err)
{
    enum { MOST = 1000 };
    if (!sn_parse_count(text, 0, MOST, count)) {
        sn_fail(err, SN_BAD_INPUT, "%s is '%.60s'; write a whole number from 0 to %d", name, text, MOST);
    }
}

sn_status sn_worst_choose(sn_worst_options *options, const char *name, const char *text, sn_error *err)
{
    if (strcmp(name, "criterion") == 0) {
        options->criterion = text;
    } else if (strcmp(name, "maximise") == 0) {
        options->maximise = text;
    } else if (strcmp(name, "max_losses") == 0) {
        read_count("--max-losses", text, &options->most_losses, err);
    } else if (strcmp(name, "max_idle") == 0) {
        read_count("--max-idle", text, &options->most_idle, err);
    } else if (strcmp(name, "budget") != 0) {
        sn_fail(err, SN_BAD_INPUT,
                "worst has no option '%.60s'; it takes criterion, maximise, max_losses, max_idle and budget", name);
    } else if (!sn_parse_number(text, &options->budget) || options->budget < 1e4 || options->budget > 1e14) {
        sn_fail(err, SN_BAD_INPUT, "--budget is '%.60s'; write a number from 1e4 to 1e14; 1e9 takes a second or two",
                text);
    }
    return err->status;
}

/* Whether the criterion asks for nothing but settling and one yes-or-no measure, which may be NULL. */
static bool asks_only(const sn_worst *worst, const char *measure)
{
    const sn_experiment *experiment = worst->space->experiment;
    const bool late = !sn_value_find(experiment->scenario->root, "measure.from_slot");
    bool only = true;
    for (const struct sn_test *test = worst->criterion.tests; test < worst->criterion.tests + worst->criterion.count;
         test++) {
        const bool named = late && g_strcmp0(sn_trial_column_name(test->column, experiment->measures), measure) == 0;
        only &= test->equal && !test->below && !test->above &&
                (test->column == SN_COLUMN_OUTCOME ? test->bound == SN_SETTLED : named && test->bound == 1);
    }
    return only;
}

static sn_status read_goal(sn_worst *worst, sn_error *err)
{
    const sn_experiment *experiment = worst->space->experiment;
    const char *wanted = worst->options.maximise;
    const char *usual = experiment->loose_criterion ? experiment->loose_criterion : experiment->criterion;
    worst->criterion_text =
        worst->options.criterion ? worst->options.criterion : sn_usable_criterion(usual, experiment->measures);
    g_autofree char *remedy = sn_criterion_parse(&worst->criterion, worst->criterion_text, experiment->measures);
    if (remedy) {
        return sn_fail(err, SN_BAD_INPUT, "--criterion is '%.100s': %s", worst->criterion_text, remedy);
    }
    worst->asks_convergence = asks_only(worst, experiment->criterion) && !experiment->plan.varying;
    for (size_t i = 0; i < worst->criterion.count; i++) {
        const struct sn_test *test = &worst->criterion.tests[i];
        if (!worst->margin && test->below != test->above && test->column != SN_COLUMN_GROWTH) {
            worst->margin = test;
        }
        worst->needs_rest |= test->column == SN_COLUMN_SETTLED_SLOT ||
                             (test->column == SN_COLUMN_OUTCOME && test->equal && test->bound == SN_SETTLED);
    }
    worst->column = wanted ? SN_COLUMN_SETTLED_SLOT : SN_COLUMN_GROWTH;
    g_autofree char *known = wanted ? sn_find_trial_column(wanted, experiment->measures, &worst->column) : NULL;
    return known ? sn_fail(err, SN_BAD_INPUT, "--maximise: there is no column '%.60s'; write one of: %s", wanted, known)
                 : SN_OK;
}

sn_worst *sn_worst_new(const sn_experiment *experiment, const sn_worst_options *options, sn_error *err)
{
    enum { LINK_BYTES = 80 };
    const size_t links = experiment->plan.links->per_sender ? experiment->plan.nodes : sn_plan_links(&experiment->plan);
    if (sn_require_memory(LINK_BYTES * (double)links, (sn_where){experiment->scenario->file, 0}, "the search",
                          "use fewer links", err) != SN_OK) {
        return NULL;
    }
    g_autoptr(sn_worst) worst = g_new(sn_worst, 1);
    *worst = (sn_worst){
        .options = *options,
        .space = sn_space_new(experiment, options->most_losses, options->most_idle),
        .budget = {.total = options->budget, .progress = options->progress, .context = experiment->scenario->context},
        .local_bound = NAN,
        .steepest = NAN,
        .found = NAN};
    if (read_goal(worst, err) != SN_OK) {
        return NULL;
    }
    worst->form = sn_global_form(worst->space, &worst->obstacle);
    if (worst->form) {
        worst->certificate = sn_certify(worst->form, options->budget / 2);
        worst->covered = worst->certificate.holds && asks_only(worst, worst->form->slopes.goal);
        worst->obstacle = !worst->certificate.holds
                              ? "the slopes were not shown to have a spectral radius below 1 without their signs"
                          : !worst->covered ? "every pattern converges, but the criterion asks for more than that shows"
                                            : NULL;
    }
    return g_steal_pointer(&worst);
}

void sn_worst_free(sn_worst *worst)
{
    g_free(worst->certificate.v);
    sn_form_free(worst->form);
    g_free(worst->space);
    g_free(worst->pattern);
    g_free(worst->undelayed);
    g_free(worst->fixed_point);
    g_free(worst);
}

sn_status sn_worst_check(const sn_worst *worst, sn_error *err)
{
    enum { LANE_LINK_BYTES = 600 };
    const sn_experiment *experiment = worst->space->experiment;
    const sn_links *links = experiment->plan.links;
    const sn_where where = {experiment->scenario->file, 0};
    if (links->script || sn_value_find(experiment->scenario->root, "links.report_script")) {
        return sn_fail_at(err, SN_BAD_INPUT, where,
                          "a script is one pattern already; in its place give the bounds to search, as in "
                          "links: {delay: {uniform: [0, 4]}}");
    }
    if (sn_refuse_free_schedule(experiment, err) != SN_OK) {
        return err->status;
    }
    return sn_require_memory((double)LANE_LINK_BYTES * (double)worst->space->count +
                                 4.0 * (double)sn_engine_bytes(&experiment->plan, 1),
                             where, "the search", "use fewer links, or set links.per to sender", err);
}

/* Whether a form says what a pattern does to the scenario's small errors. */
static bool forms_hold(const sn_space *space)
{
    const sn_plan *plan = &space->experiment->plan;
    return !sn_form_obstacle(space) && !plan->links->in_order &&
           !(plan->links->on_update && space->varies[SN_FIRING_FATES]) &&
           (plan->schedule->kind == SN_SYNC || plan->schedule->kind == SN_RANDOM);
}

static bool form_is_exact(const sn_worst *worst)
{
    return worst->form && worst->form->slopes.exact && forms_hold(worst->space);
}

static void allow(sn_worst *worst, double share)
{
    worst->budget.limit = worst->budget.spent + share * worst->options.budget;
}

static void start_from_earliest(sn_worst *worst, sn_error *err)
{
    const sn_experiment *experiment = worst->space->experiment;
    g_autofree double *state = g_new0(double, sn_state_length(experiment));
    worst->pattern = sn_seed_pattern(worst->space, 0);
    worst->end = sn_run_pattern(worst, worst->pattern, experiment->plan.slots, state, err);
    if (worst->end.row.values[SN_COLUMN_OUTCOME] == SN_SETTLED) {
        worst->fixed_point = g_steal_pointer(&state);
        worst->rests = worst->end.row.values[SN_COLUMN_SLOTS] < experiment->plan.slots;
    }
    if (worst->end.fails || worst->end.undecided) {
        worst->end = sn_judge_pattern(worst, worst->pattern, err);
    }
    worst->saw_failure = worst->end.fails;
}

/* Moves on to a trial that succeeds under the earliest pattern, if one comes soon. */
static void pass_over_failures(sn_worst *worst, sn_error *err)
{
    enum { MOST_TRIED = 32 };
    const uint32_t trials = SN_MIN(worst->space->experiment->trials, MOST_TRIED);
    g_autofree sn_pattern *earliest = sn_pattern_copy(worst->pattern);
    allow(worst, 0.2);
    for (earliest->trial = 1; earliest->trial < trials && sn_can_spend(&worst->budget); earliest->trial++) {
        const sn_trial_end end = sn_judge_pattern(worst, earliest, err);
        if (!end.fails) {
            worst->undelayed = worst->pattern;
            worst->undelayed_end = worst->end;
            worst->pattern = g_steal_pointer(&earliest);
            worst->end = end;
            worst->rests = false;
            return;
        }
    }
}

/* A start may lack the very mode that grows. */
static void judge_steepest(sn_worst *worst, sn_pattern *pattern, double growth, sn_error *err)
{
    sn_trial_end end = sn_judge_pattern(worst, pattern, err);
    if (growth > 1 && !end.fails && !end.undecided && worst->space->experiment->perturbation) {
        pattern->perturbed = true;
        const sn_trial_end perturbed = sn_judge_pattern(worst, pattern, err);
        pattern->perturbed = perturbed.fails;
        end = perturbed.fails ? perturbed : end;
    }
    if (end.undecided && growth > 1 + SHRINK_TOLERANCE && !(end.row.values[SN_COLUMN_GROWTH] < 1) &&
        forms_hold(worst->space) && !worst->certificate.holds && end.slots > worst->space->experiment->plan.slots) {
        /* It is not merely slow: under this pattern the fixed point repels. */
        const sn_trial_end brief = sn_run_pattern(worst, pattern, worst->space->experiment->plan.slots, NULL, err);
        end.row = brief.undecided ? brief.row : end.row;
        end.slots = brief.undecided ? brief.slots : end.slots;
        end.fails = true;
        end.undecided = false;
    }
    worst->saw_failure |= end.fails;
    const bool exactly = form_is_exact(worst) && worst->column == SN_COLUMN_GROWTH && end.fails >= worst->end.fails;
    if (exactly || end.score > worst->end.score ||
        (end.fails && !worst->end.fails && worst->column == SN_COLUMN_GROWTH)) {
        sn_pattern_replace(&worst->pattern, sn_pattern_copy(pattern));
        worst->end = end;
    }
}

/* To show a failure, a few rows serve better than a long pattern that grows only a little faster. */
static void prefer_readable(sn_worst *worst, const sn_linear_form *form, sn_pattern **pattern, double *growth)
{
    enum { FEW_ROWS = 3 };
    const double steepest = *growth;
    double to_beat = fmax(steepest - 0.02, 1 + SHRINK_TOLERANCE);
    if (worst->options.maximise || steepest <= to_beat || sn_witness_rows(worst->space, *pattern) <= FEW_ROWS) {
        return;
    }
    sn_pattern *seed;
    for (uint32_t index = 0; (seed = sn_seed_pattern(worst->space, index)); index++) {
        const double own = sn_witness_rows(worst->space, seed) <= FEW_ROWS
                               ? sn_pattern_growth(form, seed, SN_CLOSE, &worst->budget)
                               : 0;
        if (own > to_beat + 1e-5) {
            sn_pattern_replace(pattern, g_steal_pointer(&seed));
            to_beat = *growth = own;
            worst->steepest = form_is_exact(worst) && steepest > own + SHRINK_TOLERANCE ? steepest : NAN;
        }
        g_free(seed);
    }
}

static void search_form(sn_worst *worst, double share, sn_error *err)
{
    const bool exact = worst->form && worst->form->slopes.exact;
    g_autoptr(sn_linear_form) local =
        !exact && worst->fixed_point ? sn_local_form(worst->space, worst->fixed_point) : NULL;
    const sn_linear_form *form = local ? local : worst->form;
    if (!form) {
        return;
    }
    const sn_certificate estimate = local ? sn_certify(local, worst->options.budget / 8) : (sn_certificate){0};
    g_free(estimate.v);
    const double bound = local ? estimate.z : worst->certificate.z;
    const bool paced = worst->space->experiment->plan.schedule->kind == SN_SYNC;
    if (!worst->certificate.holds && (local || exact) && paced && !sn_form_obstacle(worst->space)) {
        worst->local_bound = bound;
    }
    if (worst->covered && worst->options.any_failure) {
        return;
    }
    const double reachable = worst->space->varies[SN_FIRING_FATES] ? INFINITY : bound - 1e-5;
    allow(worst, share);
    g_autofree sn_pattern *pattern =
        sn_steepest_pattern(form, fmin(reachable, worst->options.any_failure ? 1.001 : INFINITY), &worst->budget);
    double growth = sn_pattern_growth(form, pattern, SN_CLOSE, &worst->budget);
    prefer_readable(worst, form, &pattern, &growth);
    pattern->trial = worst->pattern->trial;
    judge_steepest(worst, pattern, growth, err);
}

typedef struct shrinking {
    sn_worst *worst;
    sn_error *err;
    double least;
} shrinking;

static bool keeps_growth(void *context, const sn_pattern *pattern)
{
    const shrinking *self = context;
    sn_worst *worst = self->worst;
    return sn_pattern_growth(worst->form, pattern, SN_ROUGH, &worst->budget) > self->least - 0.005 &&
           sn_pattern_growth(worst->form, pattern, SN_CLOSE, &worst->budget) >= self->least;
}

static bool keeps_result(void *context, const sn_pattern *pattern)
{
    const shrinking *self = context;
    sn_worst *worst = self->worst;
    const sn_trial_end end = sn_run_pattern(worst, pattern, worst->end.slots, NULL, self->err);
    return self->err->status == SN_OK && end.fails == worst->end.fails &&
           (isnan(self->least) ? end.fails || end.score >= worst->end.score
                               : end.row.values[worst->column] >= self->least);
}

static bool is_found_exactly(const sn_worst *worst)
{
    if (!form_is_exact(worst) || worst->column != SN_COLUMN_GROWTH || !worst->pattern->repeats) {
        return false;
    }
    /* A failure that the form does not show comes from far away, or from the criterion. */
    sn_budget uncounted = {.context = worst->budget.context};
    return !worst->end.fails || worst->certificate.holds ||
           sn_pattern_growth(worst->form, worst->pattern, SN_CLOSE, &uncounted) > 1;
}

static void shrink(sn_worst *worst, sn_error *err)
{
    const bool by_growth = is_found_exactly(worst) && (!worst->end.fails || !worst->certificate.holds);
    shrinking self = {worst, err, worst->end.row.values[worst->column] - SHRINK_TOLERANCE};
    if (worst->margin && worst->column == SN_COLUMN_GROWTH) {
        self.least = NAN;
    }
    if (by_growth) {
        const double growth = sn_pattern_growth(worst->form, worst->pattern, SN_CLOSE, &worst->budget);
        self.least = fmax(growth - 0.9 * SHRINK_TOLERANCE, growth > 1 ? (1 + growth) / 2 : 0);
    }
    g_autofree sn_pattern *small = sn_pattern_copy(worst->pattern);
    allow(worst, SHRINK_SHARE);
    sn_shrink(worst->space, &small, by_growth ? keeps_growth : keeps_result, &self, &worst->budget);
    const bool same = small->length == worst->pattern->length &&
                      memcmp(small->fates, worst->pattern->fates, small->length * small->count * sizeof(int32_t)) == 0;
    const sn_trial_end end = same ? worst->end : sn_judge_pattern(worst, small, err);
    if (end.fails >= worst->end.fails) {
        sn_pattern_replace(&worst->pattern, g_steal_pointer(&small));
        worst->end = end;
    }
}

/* Cuts a cycle to its least period, which a small budget may have kept the shrinking from. */
static void drop_repetitions(sn_pattern *pattern)
{
    for (uint32_t period = 1; pattern->repeats && period < pattern->length; period++) {
        if (pattern->length % period == 0 &&
            memcmp(pattern->fates, sn_fates_in(pattern, period),
                   (pattern->length - period) * pattern->count * sizeof(int32_t)) == 0) {
            pattern->length = period;
        }
    }
}

static bool fails_anyway(sn_worst *worst, sn_error *err)
{
    g_autofree sn_pattern *earliest = sn_pattern_new(worst->space, 1);
    earliest->trial = worst->pattern->trial;
    earliest->perturbed = worst->pattern->perturbed;
    const bool same = worst->pattern->length == 1 &&
                      memcmp(earliest->fates, worst->pattern->fates, earliest->count * sizeof(int32_t)) == 0;
    return same || sn_judge_pattern(worst, earliest, err).fails;
}

sn_status sn_worst_search(sn_worst *worst, sn_error *err)
{
    const sn_space *space = worst->space;
    const bool seeks_growth = worst->column == SN_COLUMN_GROWTH;
    /* Where the form is exact and nothing clips it, or a proof covers it, the engine has nothing to add. */
    const bool form_suffices = seeks_growth && form_is_exact(worst) &&
                               (worst->covered || (worst->asks_convergence && !space->experiment->plan.clipped));
    start_from_earliest(worst, err);
    if (worst->end.fails && seeks_growth && !worst->options.any_failure && sn_space_varies(space) &&
        sn_trials_differ(space)) {
        pass_over_failures(worst, err);
    }
    if (err->status == SN_OK && !(worst->end.fails && worst->options.any_failure)) {
        search_form(worst, form_suffices ? 1 - SHRINK_SHARE : 0.2, err);
    }
    const bool settled = (worst->end.fails && seeks_growth) || (worst->covered && worst->options.any_failure);
    if (err->status == SN_OK && !form_suffices && !settled && (sn_space_varies(space) || sn_trials_differ(space))) {
        g_autofree sn_pattern *steepest = sn_pattern_copy(worst->pattern);
        const sn_trial_end end = worst->end;
        worst->budget.limit = (1 - SHRINK_SHARE) * worst->options.budget;
        sn_climb(worst, err);
        if (seeks_growth && form_is_exact(worst) && !worst->end.fails) {
            sn_pattern_replace(&worst->pattern, g_steal_pointer(&steepest));
            worst->end = end;
        }
    }
    if (worst->undelayed && !worst->end.fails) {
        sn_pattern_replace(&worst->pattern, g_steal_pointer(&worst->undelayed));
        worst->end = worst->undelayed_end;
    }
    if (err->status == SN_OK && !worst->options.any_failure) {
        shrink(worst, err);
        drop_repetitions(worst->pattern);
        worst->fails_anyway = worst->end.fails && fails_anyway(worst, err);
        worst->found_exactly = is_found_exactly(worst);
        const uint32_t effort =
            (double)worst->space->count * SN_PRECISE * 1000 < worst->options.budget ? SN_PRECISE : SN_CLOSE;
        worst->found = worst->found_exactly ? sn_pattern_growth(worst->form, worst->pattern, effort, &worst->budget)
                                            : worst->end.row.values[worst->column];
    }
    worst->verdict = worst->end.fails ? SN_BROKEN : worst->covered && !worst->saw_failure ? SN_PROVED : SN_OPEN;
    if (worst->verdict == SN_OPEN && worst->saw_failure) {
        worst->obstacle = "another pattern fails the criterion; search without --maximise to get it";
    }
    return sn_check_cancelled(space->experiment->scenario->context, err);
}
