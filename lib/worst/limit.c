#include "worst/limit.h"

#include "study/describe.h"
#include "study/rows.h"

#include <string.h>

/* A range of up to MOST_STEPS steps is checked at every one. A point seldom needs more than SEARCHES whole budgets. */
enum { SCANNED = 16, MOST_STEPS = 64, SEARCHES = 16 };

typedef struct bracketing {
    const sn_search *search;
    const sn_study *study;
    uint32_t point;
    const sn_worst_options *options;
    sn_error *err;
    const sn_limit *limit;
    json_t *proved_at;
} bracketing;

static double work_before(const sn_worst_options *options, uint32_t point)
{
    return (double)point * SEARCHES * options->budget;
}

double sn_worst_limits_work(const sn_study *study, const sn_worst_options *options)
{
    return work_before(options, study->sweep->points);
}

/* A certificate holds for unlimited slots and exact arithmetic. So it says nothing of a limit on slots, nor where
 * random trials came to rest too early for the tolerance. */
static bool is_beyond_proof(const bracketing *self, double value)
{
    const sn_limit *limit = self->limit;
    if (strcmp(self->search->key, "slots") == 0) {
        return true;
    }
    if (limit->undecided || limit->succeeds == SN_EVERYWHERE) {
        return false;
    }
    return limit->succeeds == SN_NOWHERE ||
           (limit->succeeds == SN_ABOVE ? value <= limit->failing->value : value >= limit->failing->value);
}

static bool has_verdict(const bracketing *self, double value, sn_verdict verdict)
{
    if (verdict == SN_PROVED && is_beyond_proof(self, value)) {
        return false;
    }
    sn_worst_options options = *self->options;
    if (options.progress && (double)*options.progress + options.budget > work_before(&options, self->point + 1)) {
        options.progress = NULL;
    }
    g_autoptr(sn_experiment) experiment = sn_search_build(self->search, self->study, self->point, value, self->err);
    g_autoptr(sn_worst) worst =
        experiment ? sn_worst_new(experiment, &options, options.proof_only ? &(sn_error){0} : self->err) : NULL;
    if (!worst || (verdict == SN_PROVED && !worst->covered)) {
        return false;
    }
    return options.proof_only || (sn_worst_check(worst, self->err) == SN_OK &&
                                  sn_worst_search(worst, self->err) == SN_OK && worst->verdict == verdict);
}

/* A share of the way from one value to another, on the search's steps or else with few digits. */
static double between(const sn_search *search, double from, double to, double share)
{
    const double value = from + share * (to - from);
    if (search->step > 0) {
        return CLAMP(search->step * round(value / search->step), fmin(from, to), fmax(from, to));
    }
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return share == 1 ? to : g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.7g", value), NULL);
}

/* From a value that has the verdict and one that lacks it, finds the last that has it. */
static double bisect(const bracketing *self, double having, double *lacking, sn_verdict verdict, double tolerance)
{
    enum { MOST_HALVINGS = 40 };
    for (int i = 0;
         i < MOST_HALVINGS && fabs(having - *lacking) > tolerance * fabs(having) && self->err->status == SN_OK; i++) {
        const double middle = between(self->search, having, *lacking, 0.5);
        if (!((middle - having) * (middle - *lacking) < 0)) {
            break;
        }
        if (has_verdict(self, middle, verdict)) {
            having = middle;
            if (verdict == SN_PROVED) {
                json_array_append_new(self->proved_at, json_real(middle));
            }
        } else {
            *lacking = middle;
        }
    }
    return having;
}

/* Walks from the safe end, so that a proof beyond a gap is never taken to cover the gap. `*unproved` becomes the first
 * value without one, or NAN. */
static double find_proved(const bracketing *self, double safe, double far, double *unproved)
{
    double proved = NAN;
    const double steps = self->search->step > 0 ? round(fabs(far - safe) / self->search->step) : INFINITY;
    const int scanned = steps <= MOST_STEPS ? (int)steps : SCANNED;
    for (int i = 0; i <= scanned; i++) {
        *unproved = i ? between(self->search, safe, far, (double)i / scanned) : safe;
        if (*unproved == proved) {
            continue;
        }
        if (!has_verdict(self, *unproved, SN_PROVED)) {
            return i ? bisect(self, proved, unproved, SN_PROVED, self->search->tolerance / 16) : NAN;
        }
        proved = *unproved;
        json_array_append_new(self->proved_at, json_real(proved));
    }
    *unproved = NAN;
    return proved;
}

/* Where proof and witness meet, a value just past the proof is broken, and one search is enough. */
static double find_broken(const bracketing *self, double unproved, double far, bool has_proof, double failing)
{
    const sn_search *search = self->search;
    const double near = fmin(1, search->tolerance / 2 * fabs(unproved / (far - unproved)));
    const double tries[] = {has_proof && search->step == 0 && far != unproved ? between(search, unproved, far, near)
                                                                              : unproved,
                            failing, far};
    double unbroken = unproved;
    for (size_t i = 0; i < SN_COUNT(tries); i++) {
        if (!((tries[i] - unbroken) * (far - unproved) >= 0)) {
            continue;
        }
        if (has_verdict(self, tries[i], SN_BROKEN)) {
            return bisect(self, tries[i], &unbroken, SN_BROKEN, search->tolerance * 0.75);
        }
        unbroken = tries[i];
    }
    return NAN;
}

static void add_limits(const bracketing *self, json_t *found)
{
    const sn_limit *limit = self->limit;
    const sn_search *search = self->search;
    const bool above = limit->succeeds > SN_ABOVE
                           ? !has_verdict(self, search->from, SN_PROVED) && has_verdict(self, search->to, SN_PROVED)
                           : limit->succeeds == SN_ABOVE;
    const double far = above ? search->from : search->to;
    double unproved;
    const double proved = find_proved(self, above ? search->to : search->from, far, &unproved);
    json_object_update_new(found, json_pack("{so sO ss}", "proved", sn_json_number(proved), "proved_at",
                                            self->proved_at, "safe_side", above ? "above" : "below"));
    if (!self->options->proof_only) {
        const double failing = limit->failing ? limit->failing->value : NAN;
        json_object_set_new(
            found, "broken",
            sn_json_number(isnan(unproved) ? NAN : find_broken(self, unproved, far, !isnan(proved), failing)));
    }
}

sn_status sn_check_worst_limits(const sn_search *search, const sn_study *study, sn_error *err)
{
    sn_worst_options options = SN_WORST_DEFAULTS;
    options.budget = 0; /* the certificate is not wanted */
    for (uint32_t point = 0; point < study->sweep->points && err->status == SN_OK; point++) {
        g_autoptr(sn_experiment) experiment = sn_search_build(search, study, point, search->to, err);
        g_autoptr(sn_worst) worst = experiment ? sn_worst_new(experiment, &options, err) : NULL;
        if (worst) {
            sn_worst_check(worst, err);
        }
    }
    return err->status;
}

sn_status sn_add_worst_limits(const sn_limit *limits, const sn_search *search, const sn_study *study,
                              const sn_worst_options *options, json_t *summary, sn_error *err)
{
    for (uint32_t point = 0; point < study->sweep->points && err->status == SN_OK; point++) {
        g_autoptr(json_t) proved_at = json_array();
        const bracketing self = {search, study, point, options, err, &limits[point], proved_at};
        g_autoptr(sn_experiment) experiment = sn_search_build(search, study, point, search->to, err);
        if (experiment && (!options->proof_only || sn_draws_patterns(&experiment->plan))) {
            add_limits(&self, json_array_get(json_object_get(summary, "limits"), point));
        }
        if (options->progress) {
            *options->progress = (uint64_t)fmin(work_before(options, point + 1), INT64_MAX);
        }
    }
    return err->status;
}

static void describe_rerun(const sn_search *search, const sn_study *study, const sn_worst_options *options,
                           uint32_t point, double value, const char *folder, GString *text)
{
    g_autofree char *path = g_build_filename(folder ? folder : "", "scenario.yaml", NULL);
    g_autofree char *criterion = g_shell_quote(options->criterion);
    g_autofree char *setting = sn_search_setting(search, value);
    sn_append_path(g_string_append(text, "To get that witness:\n  sirnet worst"), path);
    sn_append_plugins(text, study);
    g_string_append_printf(text, " --point %u --set %s --criterion %s --max-losses %u --max-idle %u --budget %g\n",
                           point, setting, criterion, options->most_losses, options->most_idle, options->budget);
}

void sn_describe_worst_limits(const sn_search *search, const sn_study *study, const sn_worst_options *options,
                              const json_t *summary, const char *folder, GString *text)
{
    bool said = false;
    bool searched = false;
    for (uint32_t point = 0; point < study->sweep->points; point++) {
        const json_t *found = json_array_get(json_object_get(summary, "limits"), point);
        const double proved = sn_json_get(found, "proved");
        const double broken = sn_json_get(found, "broken");
        searched = json_object_get(found, "broken");
        said |= json_object_get(found, "proved") != NULL;
        if (!searched && isnan(proved)) {
            continue;
        }
        const bool above = g_str_equal(sn_json_text(found, "safe_side"), "above");
        sn_point_describe(study->sweep, point, text);
        g_string_append(text, study->sweep->axis_count ? ": " : "");
        const double safe = above ? search->to : search->from;
        const size_t checked = json_array_size(json_object_get(found, "proved_at"));
        if (checked > 1) {
            g_string_append_printf(text,
                                   "Given enough slots, every pattern is proved safe at the %zu values of %s that were "
                                   "checked from %.15g %s to %.15g.",
                                   checked, search->key, safe, above ? "down" : "up", proved);
        } else {
            g_string_append_printf(text,
                                   checked ? "Given enough slots, every pattern is proved safe at %s=%.15g."
                                           : "There is no proof for every pattern at %s=%.15g, the end of the range.",
                                   search->key, safe);
        }
        if (searched) {
            g_string_append_printf(
                text, isnan(broken) ? " No pattern was found to break it." : " A pattern breaks it at %.15g.", broken);
        }
        g_string_append_c(text, '\n');
        if (!isnan(broken) && !study->facts[point].by_function && point < SN_MOST_RERUNS_SHOWN) {
            describe_rerun(search, study, options, point, broken, folder, text);
        }
    }
    if (said && !searched) {
        g_string_append(
            text,
            "Random trials do not give the limit under every pattern; --worst looks for one that breaks it sooner.\n");
    }
    g_string_append(text, said ? "\n" : "");
}
