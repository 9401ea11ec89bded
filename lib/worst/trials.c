/* Patterns tried on the real engine: one as a scenario of its own, or many at once as the lanes of a batch. */
#include "engine/engine.h"
#include "experiment/own_rule.h"
#include "worst/worst.h"

#include <string.h>

enum { MOST_LANES = 32, LONGER = 4, MOST_LONGER = 256 };
/* Scores: a failure beats a trial that is undecided, which beats one that succeeds without settling. */
#define FAILS 3e9
#define UNDECIDED 2e9
#define RESTLESS 1e9

double sn_slot_work(const sn_worst *worst)
{
    const sn_plan *plan = &worst->space->experiment->plan;
    return (double)plan->field_width * (4.0 * (double)sn_plan_links(plan) + 20.0 * plan->nodes) + 20;
}

sn_status sn_worst_run(const sn_worst *worst, sn_job *job, sn_error *err)
{
    const sn_player *player = &worst->options.player;
    return sn_function_of(job->experiment) ? player->run(player->context, job, err) : sn_run_in_process(job, 1, err);
}

static double score_of(const sn_worst *worst, const sn_trial_end *end)
{
    const double *values = end->row.values;
    if (worst->column != SN_COLUMN_GROWTH) {
        const bool never = worst->column == SN_COLUMN_SETTLED_SLOT && (end->fails || end->undecided);
        return !isnan(values[worst->column]) ? values[worst->column] : never ? FAILS + end->fails : -INFINITY;
    }
    if (worst->margin && !isnan(values[worst->margin->column])) {
        const double value = CLAMP(values[worst->margin->column], -1e8, 1e8);
        return (end->fails ? FAILS : end->undecided ? UNDECIDED : 0) + (worst->margin->below ? value : -value);
    }
    const double growth = isnan(values[SN_COLUMN_GROWTH]) ? 1 : SN_MIN(values[SN_COLUMN_GROWTH], 100);
    if (values[SN_COLUMN_OUTCOME] == SN_SETTLED && !end->fails) { /* a steadier guide than the growth of a short run */
        return values[SN_COLUMN_SLOTS] + values[SN_COLUMN_SETTLED_SLOT];
    }
    return (end->fails ? FAILS : end->undecided ? UNDECIDED : RESTLESS) + 1e6 * growth;
}

typedef struct trials {
    sn_worst *worst;
    const sn_experiment *experiment;
    sn_pattern *const *patterns;
    uint32_t count, ended;
    sn_trial_end *ends;
    double *state;
} trials;

static sn_status take_result(void *context, const sn_result *result, G_GNUC_UNUSED sn_error *err)
{
    trials *self = context;
    const sn_worst *worst = self->worst;
    sn_trial_end *end = &self->ends[self->ended++];
    *end = (sn_trial_end){.slots = self->experiment->plan.slots};
    sn_trial_row_fill(&end->row, result, self->experiment, worst->space->experiment->measures);
    const bool met = sn_criterion_met(&worst->criterion, &end->row);
    const bool waits =
        worst->asks_convergence || (sn_criterion_can_wait(&worst->criterion, result->slots) && worst->needs_rest);
    end->undecided = !met && waits && result->outcome == SN_NOT_SETTLED && result->course != SN_STALLED;
    end->fails = !met && !end->undecided;
    end->score = score_of(worst, end);
    if (self->state) {
        memcpy(self->state, sn_result_state(result), sn_state_length(self->experiment) * sizeof *self->state);
    }
    return SN_OK;
}

sn_trial_end sn_run_pattern(sn_worst *worst, const sn_pattern *pattern, uint32_t slots, double *state, sn_error *err)
{
    enum { BUILD_SLOTS = 300, BUILD_WORK = 100000, ALONE = 2 };
    sn_trial_end end = {0};
    g_autoptr(sn_experiment) experiment =
        err->status == SN_OK ? sn_witness_experiment(worst->space, pattern, slots, err) : NULL;
    if (experiment) {
        trials self = {.worst = worst, .experiment = experiment, .ends = &end, .state = state};
        sn_worst_run(worst, &(sn_job){experiment, pattern->trial, 1, .deliver = take_result, .context = &self}, err);
    }
    sn_spend(&worst->budget,
             BUILD_WORK + ALONE * (BUILD_SLOTS + end.row.values[SN_COLUMN_SLOTS]) * sn_slot_work(worst));
    return end;
}

/* A trial that rested or overflowed would do the same in a longer run. */
static bool ended_early(const sn_trial_end *end)
{
    return end->row.values[SN_COLUMN_SLOTS] < end->slots;
}

sn_trial_end sn_judge_pattern(sn_worst *worst, const sn_pattern *pattern, sn_error *err)
{
    const sn_experiment *experiment = worst->space->experiment;
    const double most = fmin((double)MOST_LONGER * experiment->plan.slots, experiment->most_slots);
    const double affordable = worst->options.budget / sn_slot_work(worst);
    sn_trial_end end = sn_run_pattern(worst, pattern, experiment->plan.slots, NULL, err);
    while ((end.undecided || (end.fails && worst->asks_convergence && !ended_early(&end))) && err->status == SN_OK) {
        const double slots = (double)LONGER * SN_MAX(end.slots, 1);
        const bool closes_in = end.row.values[SN_COLUMN_GROWTH] < 1 &&
                               (worst->covered || end.slots > experiment->plan.slots) &&
                               worst->column != SN_COLUMN_SETTLED_SLOT;
        if (slots > most || (end.undecided && (closes_in || slots > affordable))) {
            break;
        }
        const sn_trial_end longer = sn_run_pattern(worst, pattern, (uint32_t)slots, NULL, err);
        if (end.fails && longer.fails &&
            (!worst->covered || slots > affordable)) { /* against a proof, look to the end */
            break;
        }
        end = longer;
    }
    return end;
}

static void choose_fates(void *context, sn_fate_kind kind, int32_t slot, int32_t *fates)
{
    const trials *self = context;
    const size_t begin = self->worst->space->first[kind];
    const size_t count = self->worst->space->first[kind + 1] - begin;
    for (size_t lane = 0, lanes = self->count; lane < lanes; lane++) {
        const int32_t *chosen = sn_fates_in(self->patterns[lane], (uint32_t)slot) + begin;
        for (size_t fate = 0; fate < count; fate++) {
            fates[fate * lanes + lane] = chosen[fate];
        }
    }
}

/* A scenario with a script wherever patterns can differ, and room for every delay. */
static sn_experiment *scripted_experiment(const sn_space *space, sn_error *err)
{
    g_autofree sn_pattern *extremes = sn_pattern_new(space, 3);
    sn_pattern_fill(extremes, 1, 2, 0, space->count, SN_MAX_DELAY);
    sn_pattern_fill(extremes, 2, 3, 0, space->count, SN_LOST);
    sn_pattern_confine(space, extremes);
    return sn_witness_experiment(space, extremes, space->experiment->plan.slots, err);
}

/* Patterns that repeat and those that do not are improved apart. */
typedef struct climber {
    sn_pattern *pattern;
    double score;
} climber;

typedef struct climbing {
    sn_worst *worst;
    sn_experiment *experiment;
    uint32_t lanes, trials;
    uint32_t seeds_taken, switches_taken;
    uint32_t first_trial, next_trial; /* the second counts on from the first */
    uint32_t switch_length;           /* what `length` was when the switched patterns began */
    uint32_t length;                  /* of a pattern that does not repeat */
    sn_rng rng;
    climber climbers[2]; /* [repeats] */
} climbing;

static bool is_done(const sn_worst *worst)
{
    return worst->end.fails && (worst->column == SN_COLUMN_GROWTH || worst->column == SN_COLUMN_SETTLED_SLOT);
}

/* Unless it fails, a pattern that does not repeat has no growth of its own. */
static void judge_climber(climbing *self, climber *best, sn_error *err)
{
    sn_worst *worst = self->worst;
    const sn_trial_end end = sn_judge_pattern(worst, best->pattern, err);
    if (best->score >= FAILS && !end.fails) { /* a false alarm must not hide the true ones */
        best->score = end.score;
    }
    worst->saw_failure |= end.fails;
    if (end.score > worst->end.score && (best->pattern->repeats || end.fails || worst->column != SN_COLUMN_GROWTH)) {
        sn_pattern_replace(&worst->pattern, sn_pattern_copy(best->pattern));
        worst->end = end;
    }
}

/* Frees the patterns, which are all for one trial. Ties go to the newcomer only if `drifts`, to cross plateaus.
 * Otherwise lane 0 has the earliest pattern, and a trial that fails even under that is passed over. */
static void run_lanes(climbing *self, sn_pattern **patterns, bool drifts, sn_error *err)
{
    sn_worst *worst = self->worst;
    sn_trial_end ends[MOST_LANES];
    trials batch = {worst, self->experiment, patterns, self->lanes, .ends = ends};
    sn_job job = {self->experiment,       patterns[0]->trial, self->lanes,
                  .deliver = take_result, .context = &batch,  .chooser = {&batch, choose_fates}};
    sn_worst_run(worst, &job, err);
    const bool hopeless = !drifts && batch.ended && ends[0].fails && worst->column == SN_COLUMN_GROWTH;
    if (hopeless && !worst->undelayed) {
        worst->undelayed_end = sn_judge_pattern(worst, patterns[0], err);
        worst->undelayed = worst->undelayed_end.fails ? sn_pattern_copy(patterns[0]) : NULL;
        worst->saw_failure |= worst->undelayed_end.fails;
    }
    double slots = 0;
    bool rose[2] = {false, false};
    for (uint32_t lane = 0; lane < self->lanes; lane++) {
        climber *best = &self->climbers[patterns[lane]->repeats];
        if (!hopeless && lane < batch.ended &&
            (!best->pattern || ends[lane].score > best->score ||
             (drifts && ends[lane].score == best->score && best->score < UNDECIDED))) {
            rose[patterns[lane]->repeats] |= !best->pattern || ends[lane].score > best->score;
            best->score = ends[lane].score;
            sn_pattern_replace(&best->pattern, sn_pattern_copy(patterns[lane]));
        }
        slots = fmax(slots, lane < batch.ended ? ends[lane].row.values[SN_COLUMN_SLOTS] : 0);
        sn_spend(&worst->budget, 10.0 * patterns[lane]->length * (double)patterns[lane]->count + 2000);
        g_free(patterns[lane]);
    }
    sn_spend(&worst->budget, self->lanes * slots * sn_slot_work(worst));
    for (int repeats = 1; repeats >= 0; repeats--) {
        if (rose[repeats] && !is_done(worst)) {
            judge_climber(self, &self->climbers[repeats], err);
        }
    }
}

/* The next trial, under the seeds and then random patterns. */
static void explore(climbing *self, sn_error *err)
{
    const sn_space *space = self->worst->space;
    sn_pattern *patterns[MOST_LANES] = {0};
    const bool first_trial = self->next_trial == 0;
    uint32_t seed = 1 + (first_trial ? self->seeds_taken : 0);
    bool has_seeds = true;
    const uint32_t trial = (self->first_trial + self->next_trial) % self->trials;
    patterns[0] = sn_seed_pattern(space, 0);
    patterns[0]->trial = trial;
    for (uint32_t lane = 1; lane < self->lanes; lane++) {
        const bool seeded = first_trial || (self->next_trial < self->trials && lane < self->lanes / 2);
        patterns[lane] = seeded && has_seeds ? sn_seed_pattern(space, seed++) : NULL;
        has_seeds = patterns[lane];
        if (!has_seeds) {
            const bool repeats = lane % 2;
            patterns[lane] =
                sn_random_pattern(space, repeats ? 1 + sn_rng_below(&self->rng, 3 * space->oldest + 4) : self->length,
                                  repeats, &self->rng);
            sn_spend(&self->worst->budget, 20.0 * patterns[lane]->length * (double)space->count);
        }
        patterns[lane]->trial = trial;
    }
    self->seeds_taken = seed - 1;
    self->next_trial += !has_seeds;
    run_lanes(self, patterns, false, err);
}

static void improve(climbing *self, bool repeats, sn_error *err)
{
    const climber *from = &self->climbers[repeats];
    const climber *cycle = &self->climbers[true];
    const bool unrolls = !repeats && (!from->pattern || cycle->score > from->score);
    g_autofree sn_pattern *parent =
        unrolls ? sn_pattern_cut(cycle->pattern, self->length) : sn_pattern_copy(from->pattern);
    parent->repeats = repeats;
    self->switch_length = self->switches_taken ? self->switch_length : self->length;
    sn_pattern *patterns[MOST_LANES] = {0};
    for (uint32_t lane = 0; lane < self->lanes; lane++) {
        /* A sudden change late in a trial can undo what had settled. */
        if (!repeats && self->worst->column != SN_COLUMN_GROWTH) {
            patterns[lane] =
                sn_switched_pattern(self->worst->space, cycle->pattern, self->switch_length, self->switches_taken++);
        }
        patterns[lane] = patterns[lane] ? patterns[lane] : sn_mutated_pattern(self->worst->space, parent, &self->rng);
        patterns[lane]->trial = parent->trial;
    }
    run_lanes(self, patterns, true, err);
}

/* Long enough to cover the part of a trial in which it is decided. */
static uint32_t deciding_slots(const sn_worst *worst)
{
    const sn_experiment *experiment = worst->space->experiment;
    const double settled = worst->end.row.values[SN_COLUMN_SETTLED_SLOT];
    const double slots =
        isnan(settled) ? experiment->plan.slots : 1.25 * settled + experiment->round_slots + 2.0 * worst->space->oldest;
    return (uint32_t)CLAMP(slots, 2, worst->space->longest);
}

void sn_climb(sn_worst *worst, sn_error *err)
{
    enum { LANE_BYTES = 16 << 20, LEAST_BATCHES = 100 };
    const sn_space *space = worst->space;
    g_autoptr(sn_experiment) experiment = scripted_experiment(space, err);
    if (!experiment) {
        return;
    }
    const size_t bytes = sn_engine_bytes(&experiment->plan, 1);
    if (sn_function_of(experiment) && 8 * bytes > LANE_BYTES) {
        sn_fail(err, SN_BAD_INPUT, "this network is too large to search with a function; write the rule as a formula");
        return;
    }
    const bool wide = MOST_LANES * bytes <= LANE_BYTES &&
                      LEAST_BATCHES * MOST_LANES * (worst->end.row.values[SN_COLUMN_SLOTS] * sn_slot_work(worst)) <=
                          worst->options.budget;
    climbing self = {.worst = worst,
                     .experiment = experiment,
                     .lanes = wide ? MOST_LANES : 8,
                     .trials = sn_trials_differ(space) ? space->experiment->trials : 1,
                     .first_trial = worst->pattern->trial,
                     .rng = {space->experiment->plan.seed + 1}};
    for (uint32_t round = 0; (round == 0 || sn_can_spend(&worst->budget)) && !is_done(worst) && err->status == SN_OK;
         round++) {
        self.length = deciding_slots(worst);
        const bool unseen = self.next_trial < self.trials;
        if (self.next_trial == 0 || !self.climbers[true].pattern || !sn_space_varies(space) ||
            (unseen ? round % 8 != 7 : round % 8 == 0)) {
            explore(&self, err);
        } else {
            improve(&self, round % 3 == 0, err);
        }
        if (!sn_space_varies(space) && self.next_trial >= self.trials) {
            break;
        }
    }
    g_free(self.climbers[0].pattern);
    g_free(self.climbers[1].pattern);
}
