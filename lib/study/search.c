#include "study/probes.h"

#include <math.h>

enum { COARSE_GAPS = 8, FINE_GAPS = 32, MOST_DOUBLINGS = 20 };

typedef struct ends {
    double passing, failing;
} ends;

typedef struct bisection {
    sn_limit *limit;
    const sn_search *search;
    sn_prober prober;
    sn_error *err;
    GPtrArray *current; /* the probes that count at the present horizon */
    GPtrArray *ahead;   /* those that were run at it, but that the search has not come to */
    size_t scanned;     /* how many of `current`, from the first, came before the halving */
    ends halved;        /* where the last halving began */
    bool has_halved, ahead_failed, at_most_slots, can_perturb;
} bisection;

const char *const sn_search_options[] = {"find", "share", "tolerance", "max_doublings", NULL};

static double read_option(sn_sweep *sweep, const char *name, const char *fallback)
{
    if (!sn_sweep_option(sweep, name)) {
        sn_sweep_choose(sweep, name, fallback);
    }
    double number;
    return sn_parse_number(sn_sweep_option(sweep, name), &number) ? number : NAN;
}

static void read_range(sn_search *search, sn_sweep *sweep, sn_error *err)
{
    g_auto(GStrv) sides = g_strsplit(sn_sweep_option(sweep, "find"), "=", 2);
    g_auto(GStrv) parts = g_strsplit(g_strv_length(sides) == 2 ? sides[1] : "", ":", 3);
    const bool parsed = g_strv_length(parts) >= 2 && sn_parse_number(parts[0], &search->from) &&
                        sn_parse_number(parts[1], &search->to) &&
                        (!parts[2] || (sn_parse_number(parts[2], &search->step) && search->step > 0));
    if (!parsed || !(search->from < search->to) || !isfinite(search->to - search->from)) {
        sn_sweep_reject(sweep, "find", err, "write KEY=FROM:TO with FROM below TO, such as rule.beta=0.1:2");
        return;
    }
    g_autofree char *key = g_ascii_strdown(g_strstrip(sides[0]), -1);
    search->key = sn_intern(key);
    const double steps = search->step > 0 ? (search->to - search->from) / search->step : 1;
    if (!(fabs(steps - round(steps)) < 1e-6 && steps > 0.5)) {
        sn_sweep_reject(sweep, "find", err, "the step must lead from FROM to TO, as in 0:10:2.5");
    } else if (sn_sweep_axis(sweep, key)) {
        sn_sweep_reject(sweep, "find", err, "%s is varied too; keep one", key);
    }
}

sn_status sn_search_read(sn_search *search, sn_sweep *sweep, sn_error *err)
{
    *search = (sn_search){0};
    if (!sn_sweep_option(sweep, "find")) {
        return sn_fail(err, SN_BAD_INPUT, "say what to search with --find KEY=FROM:TO, such as rule.beta=0.1:2");
    }
    read_range(search, sweep, err);
    const bool sets_horizon = g_strcmp0(search->key, "slots") == 0 || g_strcmp0(search->key, "measure.from_slot") == 0;
    search->share = read_option(sweep, "share", "0.95");
    search->tolerance = read_option(sweep, "tolerance", "0.002");
    read_option(sweep, "max_doublings", sets_horizon ? "0" : "8");
    if (!(search->share > 0 && search->share <= 1)) {
        sn_sweep_reject(sweep, "share", err, "write a number above 0, up to 1, such as 0.95");
    } else if (!(search->tolerance >= 1e-12 && search->tolerance <= 0.5)) {
        sn_sweep_reject(sweep, "tolerance", err, "write a number from 1e-12 to 0.5, such as 0.01 for 1%%");
    } else if (!sn_parse_count(sn_sweep_option(sweep, "max_doublings"), 0, MOST_DOUBLINGS, &search->max_doublings)) {
        sn_sweep_reject(sweep, "max_doublings", err, "write a whole number from 0 to %d", MOST_DOUBLINGS);
    } else if (sets_horizon && search->max_doublings) {
        sn_sweep_reject(sweep, "max_doublings", err, "the search sets the horizon itself; write 0");
    }
    return err->status;
}

char *sn_search_setting(const sn_search *search, double value)
{
    return g_strdup_printf("%s=%.15g", search->key, value + 0.0);
}

static GPtrArray *settings_for(const sn_search *search, double value)
{
    GPtrArray *settings = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(settings, sn_search_setting(search, value));
    return settings;
}

static sn_probe *new_probe(const sn_search *search, double value, uint32_t doublings)
{
    sn_probe *probe = g_new(sn_probe, 1);
    *probe = (sn_probe){value, doublings, .settings = settings_for(search, value)};
    return probe;
}

static void free_probe(void *probe)
{
    g_ptr_array_unref(((sn_probe *)probe)->settings);
    g_free(probe);
}

sn_experiment *sn_search_build(const sn_search *search, const sn_study *study, uint32_t point, double value,
                               sn_error *err)
{
    g_autoptr(GPtrArray) settings = settings_for(search, value);
    return err->status == SN_OK ? sn_study_build(study, point, settings, err) : NULL;
}

void sn_search_learn_step(sn_search *search, const sn_study *study)
{
    const bool whole_ends = search->from == floor(search->from) && search->to == floor(search->to);
    for (uint32_t point = 0; whole_ends && search->step == 0 && point < study->sweep->points; point++) {
        g_autoptr(sn_experiment) between = sn_search_build(search, study, point, search->from + 0.5, &(sn_error){0});
        search->step = between ? 0 : 1;
    }
}

static bool stands(const bisection *own, const sn_probe *probe)
{
    return probe && (probe->lasting || probe->doublings == own->limit->doublings);
}

static sn_probe *last_at(const GPtrArray *probes, double value)
{
    for (size_t i = probes->len; i-- > 0;) {
        if (((sn_probe *)probes->pdata[i])->value == value) {
            return probes->pdata[i];
        }
    }
    return NULL;
}

/* What was last seen at the value, at any horizon; or NULL. */
static sn_probe *latest_at(const bisection *own, double value)
{
    sn_probe *ahead = last_at(own->ahead, value);
    return ahead ? ahead : last_at(own->limit->probes, value);
}

/* After a failure it gives probes that do not pass, so that the search winds down without a test at each step. */
static const sn_probe *probe_at(bisection *own, double value)
{
    sn_limit *limit = own->limit;
    sn_probe *probe = last_at(limit->probes, value);
    if (!stands(own, probe)) {
        guint place;
        if (g_ptr_array_find(own->ahead, last_at(own->ahead, value), &place)) {
            probe = g_ptr_array_steal_index(own->ahead, place);
        } else {
            probe = new_probe(own->search, value, limit->doublings);
            sn_run_probes(&own->prober, &probe, 1, 0, own->err);
        }
        g_ptr_array_add(limit->probes, probe);
        limit->most_slots = probe->most_slots;
        own->at_most_slots |= probe->at_most_slots;
        own->can_perturb = probe->can_perturb;
    }
    g_ptr_array_add(own->current, probe);
    return probe;
}

/* A value within `slack` of the wanted one that the key can take, and that is short to write. */
static double tidy(const sn_search *search, double wanted, double slack)
{
    if (search->step > 0) {
        wanted = search->from + floor((wanted - search->from) / search->step + 0.5) * search->step;
        slack = search->step * 1e-9;
    }
    double value = 0;
    for (int digits = 1; digits <= 15 && fabs(value - wanted) > slack; digits++) {
        char text[SN_NUMBER_ROOM];
        g_snprintf(text, sizeof text, "%.*g", digits, wanted);
        value = g_ascii_strtod(text, NULL);
    }
    return value;
}

/* It fails now, but would pass if its trials that are still improving got there. */
static bool is_slow(const bisection *own, const sn_probe *probe)
{
    return !probe->passes &&
           sn_reaches_share(own->search, probe->score.successes[SN_SUCCESS] + (double)probe->score.slow, &probe->score);
}

/* False if the bracket is narrow enough. */
static bool halve(const sn_search *search, ends bracket, double *middle)
{
    const double a = bracket.passing;
    const double b = bracket.failing;
    const double width = fabs(a - b);
    const double enough = SN_MAX(search->tolerance * SN_MIN(fabs(a), fabs(b)), 1e-12 * (search->to - search->from));
    *middle = tidy(search, (a + b) / 2, width / 10);
    return *middle != a && *middle != b && (search->step > 0 || width > enough);
}

static void expect(const bisection *own, GPtrArray *probes, double value)
{
    if (!stands(own, latest_at(own, value)) && !last_at(probes, value)) {
        g_ptr_array_add(probes, new_probe(own->search, value, own->limit->doublings));
    }
}

/* Follows the halving as it went at a shorter horizon. Where that is no guide, it adds both halves to `forks`. */
static void expect_halving(const bisection *own, GPtrArray *probes, ends bracket, GArray *forks)
{
    double middle;
    while (halve(own->search, bracket, &middle)) {
        const sn_probe *seen = latest_at(own, middle);
        expect(own, probes, middle);
        if (!seen || (!stands(own, seen) && is_slow(own, seen))) {
            g_array_append_vals(forks, (ends[]){{middle, bracket.failing}, {bracket.passing, middle}}, 2);
            return;
        }
        *(seen->passes ? &bracket.passing : &bracket.failing) = middle;
    }
}

/* The probe at the first of the values. If it must be run, the others and then the halving of `bracket` (which may be
 * NULL) are run ahead with it, as far as there is room. Those count only once the search comes to them. */
static const sn_probe *next_probe(bisection *own, const double *values, int count, const ends *bracket)
{
    if (own->err->status == SN_OK && !own->ahead_failed && !stands(own, latest_at(own, values[0]))) {
        g_autoptr(GPtrArray) probes = g_ptr_array_new_with_free_func(free_probe);
        g_autoptr(GArray) forks = g_array_new(false, false, sizeof(ends));
        for (int i = 0; i < count; i++) {
            expect(own, probes, values[i]);
        }
        if (bracket) {
            expect_halving(own, probes, *bracket, forks);
        }
        const uint32_t likely = probes->len;
        for (size_t i = 0; i < forks->len && probes->len < SN_CHUNK; i++) {
            expect_halving(own, probes, g_array_index(forks, ends, i), forks);
        }
        own->ahead_failed = !sn_run_ahead(&own->prober, probes, likely, own->err);
        g_ptr_array_extend_and_steal(own->ahead, g_steal_pointer(&probes));
    }
    return probe_at(own, values[0]);
}

/* Fills in the changes. Says whether anything passed. */
static bool scan(bisection *own, int gaps)
{
    const sn_search *search = own->search;
    const double gap = (search->to - search->from) / gaps;
    double values[FINE_GAPS + 1] = {search->from};
    for (int i = 1; i <= gaps; i++) {
        values[i] = i == gaps ? search->to : tidy(search, search->from + i * gap, gap / 10);
    }
    const ends *halved = own->has_halved ? &own->halved : NULL;
    const sn_probe *before = next_probe(own, values, gaps + 1, halved);
    g_ptr_array_set_size(own->limit->changes, 0);
    for (int i = 1; i <= gaps; i++) {
        const sn_probe *probe = next_probe(own, values + i, gaps + 1 - i, halved);
        if (probe->passes != before->passes) {
            g_ptr_array_add(own->limit->changes, (void *)before);
            g_ptr_array_add(own->limit->changes, (void *)probe);
        }
        before = probe;
    }
    return before->passes || own->limit->changes->len;
}

static void narrow(bisection *own)
{
    sn_limit *limit = own->limit;
    ends bracket = own->halved = (ends){limit->passing->value, limit->failing->value};
    own->has_halved = true;
    double middle;
    while (own->err->status == SN_OK && halve(own->search, bracket, &middle)) {
        const sn_probe *probe = next_probe(own, &middle, 1, &bracket);
        *(probe->passes ? &limit->passing : &limit->failing) = probe;
        bracket = (ends){limit->passing->value, limit->failing->value};
    }
}

/* Whether chance could not have put it on the wrong side of the share. */
static bool is_sure(const bisection *own, const sn_probe *probe, bool passes)
{
    const sn_interval share = sn_score_estimate(&probe->score, own->prober.study, SN_SUCCESS);
    if (!probe->score.drawn) {
        return probe->passes == passes;
    }
    return passes ? share.lo >= own->search->share : share.hi < own->search->share;
}

/* The nearest probe from `end` outwards, away from `other`, that is surely on that end's side. */
static const sn_probe *sure_end(const bisection *own, const sn_probe *end, const sn_probe *other, bool may_be_slow)
{
    const sn_probe *nearest = NULL;
    for (size_t i = 0; i < own->current->len; i++) {
        const sn_probe *probe = own->current->pdata[i];
        if (is_sure(own, probe, end->passes) && (may_be_slow || !is_slow(own, probe)) &&
            (probe->value - end->value) * (end->value - other->value) >= 0 &&
            (!nearest || fabs(probe->value - end->value) < fabs(nearest->value - end->value))) {
            nearest = probe;
        }
    }
    return nearest;
}

static void bracket(bisection *own)
{
    sn_limit *limit = own->limit;
    g_ptr_array_set_size(own->current, 0);
    g_ptr_array_set_size(own->ahead, 0);
    const bool any = scan(own, COARSE_GAPS) || scan(own, FINE_GAPS);
    own->scanned = own->current->len;
    const sn_probe **changes = (const sn_probe **)limit->changes->pdata;
    limit->passing = limit->failing = limit->surely_passing = limit->surely_failing = NULL;
    if (!limit->changes->len) {
        limit->succeeds = any ? SN_EVERYWHERE : SN_NOWHERE;
        *(any ? &limit->passing : &limit->failing) = probe_at(own, any ? own->search->to : own->search->from);
        return;
    }
    changes += !changes[0]->passes && limit->changes->len > 2 ? 2 : 0;
    limit->succeeds = changes[0]->passes ? SN_BELOW : SN_ABOVE;
    limit->passing = changes[limit->succeeds == SN_ABOVE];
    limit->failing = changes[limit->succeeds == SN_BELOW];
    narrow(own);
    limit->surely_passing = sure_end(own, limit->passing, limit->failing, true);
    limit->surely_failing = sure_end(own, limit->failing, limit->passing, true);
}

/* A bracket can stay put for one doubling and still move at the next, as long as its failing end is only slow. */
static bool may_yet_move(const bisection *own)
{
    const sn_limit *limit = own->limit;
    bool slow = limit->failing && is_slow(own, limit->surely_failing ? limit->surely_failing : limit->failing);
    const GPtrArray *doubtful = limit->succeeds == SN_NOWHERE ? own->current : limit->changes;
    for (size_t i = 0; (limit->succeeds == SN_NOWHERE || limit->changes->len > 2) && i < doubtful->len; i++) {
        slow |= is_slow(own, doubtful->pdata[i]);
    }
    return slow;
}

/* Failures run to the horizon, and so cost the most. Those away from any change that are not slow after one doubling
 * are not run again. */
static void retire_far_failures(const bisection *own)
{
    const sn_limit *limit = own->limit;
    for (size_t i = 0; limit->succeeds <= SN_ABOVE && i < own->scanned; i++) {
        sn_probe *probe = own->current->pdata[i];
        probe->lasting |= probe->doublings && !probe->passes && !is_slow(own, probe) &&
                          !g_ptr_array_find(limit->changes, probe, NULL);
    }
}

/* A move within the noise of the trials is no move. */
static bool has_moved(const sn_limit *limit, const sn_limit *before)
{
    if (limit->succeeds != before->succeeds || limit->succeeds > SN_ABOVE) {
        return limit->succeeds != before->succeeds;
    }
    const double a = (before->surely_passing ? before->surely_passing : before->passing)->value;
    const double b = (before->surely_failing ? before->surely_failing : before->failing)->value;
    const double middle = (limit->passing->value + limit->failing->value) / 2;
    return (middle - a) * (middle - b) > 0;
}

static void weigh_evidence(const bisection *own)
{
    sn_limit *limit = own->limit;
    if (limit->succeeds == SN_EVERYWHERE) {
        limit->undecided = !own->can_perturb;
        for (size_t i = 0; i < own->current->len; i++) {
            limit->undecided &= sn_starts_settled(&((const sn_probe *)own->current->pdata[i])->score);
        }
    } else if (limit->succeeds == SN_NOWHERE) {
        limit->undecided = may_yet_move(own);
    } else {
        limit->undecided = is_slow(own, limit->surely_failing ? limit->surely_failing : limit->failing);
        limit->surely_failing = sure_end(own, limit->failing, limit->passing, false);
    }
}

sn_status sn_find_limit(sn_limit *limit, const sn_search *search, const sn_study *study, uint32_t point,
                        const sn_scorer *scorer, sn_error *err)
{
    *limit = (sn_limit){g_ptr_array_new_with_free_func(free_probe), .changes = g_ptr_array_new()};
    g_autoptr(GPtrArray) current = g_ptr_array_new();
    g_autoptr(GPtrArray) ahead = g_ptr_array_new_with_free_func(free_probe);
    bisection own = {limit, search, {search, study, point, scorer}, err, current, ahead};
    bracket(&own);
    uint64_t done = 1;
    *scorer->progress += done;
    while (err->status == SN_OK && !limit->converged && limit->doublings < search->max_doublings &&
           !own.at_most_slots) {
        const sn_limit before = *limit;
        retire_far_failures(&own);
        limit->doublings++;
        bracket(&own);
        limit->converged = !has_moved(limit, &before) && !may_yet_move(&own);
        done += (uint64_t)1 << limit->doublings;
        *scorer->progress += (uint64_t)1 << limit->doublings;
    }
    *scorer->progress += sn_search_work(search) - done;
    limit->converged |= own.at_most_slots && !limit->doublings && !may_yet_move(&own);
    weigh_evidence(&own);
    const sn_probe *end = limit->passing ? limit->passing : limit->failing;
    g_autoptr(sn_experiment) experiment =
        err->status == SN_OK ? sn_study_build(study, point, end->settings, err) : NULL;
    limit->exact = experiment ? sn_scalar_answers(experiment) : NULL;
    return err->status;
}

void sn_limit_clear(sn_limit *limit)
{
    g_clear_pointer(&limit->probes, g_ptr_array_unref);
    g_clear_pointer(&limit->changes, g_ptr_array_unref);
    json_decref(limit->exact);
}
