#include "study/score.h"

#include <inttypes.h>
#include <xxhash.h>

void sn_fingerprint_add(uint64_t fingerprint[2], uint64_t digest)
{
    const uint64_t chain[3] = {fingerprint[0], fingerprint[1], digest};
    const XXH128_hash_t hash = XXH3_128bits(chain, sizeof chain);
    fingerprint[0] = hash.high64;
    fingerprint[1] = hash.low64;
}

char *sn_fingerprint_text(const uint64_t fingerprint[2])
{
    return g_strdup_printf("%016" PRIx64 "%016" PRIx64, fingerprint[0], fingerprint[1]);
}

static sn_sample empty_sample(const sn_measure *measure)
{
    return measure->range.known ? (sn_sample){.low = measure->range.low, .high = measure->range.high}
                                : (sn_sample){.low = -INFINITY, .high = INFINITY};
}

sn_score sn_score_new(const sn_study *study, uint32_t point, const sn_experiment *experiment)
{
    sn_score score = {.point = point,
                      .drawn = sn_sampling_of(experiment) == SN_DRAWN,
                      .failing_trial = -1,
                      .slot_limit = experiment->plan.slots};
    for (size_t q = 0; q < SN_FIRST_MEASURE; q++) {
        score.samples[q] = empty_sample(&study->quantities[q]);
    }
    for (const sn_measure *measure = experiment->measures; measure->name; measure++) {
        score.samples[sn_quantity_named(study, measure->name)] = empty_sample(measure);
    }
    return score;
}

bool sn_score_add(sn_score *score, const sn_criterion *criterion, const sn_result *result, const sn_trial_row *row)
{
    const bool success = sn_criterion_met(criterion, row);
    const double *values = row->values;
    const double own[SN_FIRST_MEASURE] = {success,
                                          result->outcome == SN_SETTLED,
                                          values[SN_COLUMN_SETTLED_SLOT],
                                          values[SN_COLUMN_MEAN_AGE],
                                          values[SN_COLUMN_REPORT_AGE],
                                          values[SN_COLUMN_GROWTH]};
    for (size_t q = 0; q < SN_FIRST_MEASURE + row->count - SN_COLUMN_MEASURES; q++) {
        const double value = q < SN_FIRST_MEASURE ? own[q] : values[SN_COLUMN_MEASURES + q - SN_FIRST_MEASURE];
        sn_sample_add(&score->samples[q], value);
        score->successes[q] += value == 1;
    }
    if (!success && score->failing_trial < 0) {
        score->failing_trial = result->trial;
    }
    score->slow += !success && result->course == SN_ON_ITS_WAY && sn_criterion_can_wait(criterion, result->slots);
    sn_fingerprint_add(score->fingerprint, result->digest);
    score->trials++;
    score->outcomes[result->outcome]++;
    for (size_t t = 0; t < SN_TALLY_INFORMED; t++) {
        score->tally[t] += result->tally[t];
    }
    score->longest = SN_MAX(score->longest, (uint64_t)result->slots);
    return success;
}

sn_interval sn_score_estimate(const sn_score *score, const sn_study *study, size_t quantity)
{
    const sn_sample *sample = &score->samples[quantity];
    sn_interval estimate = study->quantities[quantity].yes_no
                               ? sn_share_interval(score->successes[quantity], sample->moments.count)
                               : sn_mean_interval(sample);
    if (quantity == SN_SETTLED_SLOT && estimate.hi > (double)score->slot_limit) {
        estimate.hi = (double)score->slot_limit;
    }
    /* Equal values that lie on neither bound show no rare event. Allowing for one at the far bound could stretch the
     * interval of a power a millionfold, so only --precision, which needs something to stop on, does that. */
    const double value = sample->moments.least;
    const bool level = value == sample->moments.most && value > sample->low && value < sample->high &&
                       !study->quantities[quantity].yes_no && !(study->precision > 0 && quantity == study->precise);
    return score->drawn && !level ? estimate : sn_no_interval(estimate.value);
}

bool sn_score_is_precise(const sn_score *score, const sn_study *study)
{
    const sn_interval estimate = sn_score_estimate(score, study, study->precise);
    return !(study->precision > 0) || !score->drawn || estimate.hi - estimate.lo <= 2 * study->precision;
}

bool sn_score_next_trials(const sn_score *score, const sn_study *study, sn_job *job)
{
    uint64_t goal = study->precision > 0 ? study->first_round : job->experiment->trials;
    while (study->precision > 0 &&
           (goal < score->trials || (goal == score->trials && !sn_score_is_precise(score, study)))) {
        goal *= 2;
    }
    job->first = (uint32_t)score->trials;
    job->count = (uint32_t)SN_MIN(goal, job->experiment->trials) - job->first;
    return job->count > 0;
}

void sn_score_total(sn_score *total, const sn_score *score)
{
    total->trials += score->trials;
    total->successes[SN_SUCCESS] += score->successes[SN_SUCCESS];
    for (size_t outcome = 0; outcome < SN_OUTCOMES; outcome++) {
        total->outcomes[outcome] += score->outcomes[outcome];
    }
    sn_fingerprint_add(total->fingerprint, score->fingerprint[0]);
    sn_fingerprint_add(total->fingerprint, score->fingerprint[1]);
}

json_t *sn_summary_add_counts(json_t *summary, const sn_score *score)
{
    json_t *trials = json_pack("{sI}", "count", (json_int_t)score->trials);
    for (size_t outcome = 0; outcome < SN_OUTCOMES; outcome++) {
        json_object_set_new(trials, sn_outcome_names[outcome], json_integer((json_int_t)score->outcomes[outcome]));
    }
    g_autofree char *fingerprint = sn_fingerprint_text(score->fingerprint);
    json_object_update_new(summary, json_pack("{ss so}", "fingerprint", fingerprint, "trials", trials));
    return trials;
}

void sn_summary_add_score(json_t *summary, const sn_score *total)
{
    json_object_set_new(sn_summary_add_counts(summary, total), "successes",
                        json_integer((json_int_t)total->successes[SN_SUCCESS]));
}

static void gather_scalars(json_t *scalars, json_t *object, const char *prefix)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        json_t *value = json_object_iter_value(at);
        g_autofree char *name = g_strconcat(prefix, *prefix ? "_" : "", json_object_iter_key(at), NULL);
        if (json_is_object(value)) {
            gather_scalars(scalars, value, name);
        } else if (!json_is_array(value) && !json_is_null(value)) {
            json_object_set(scalars, name, value);
        }
    }
}

json_t *sn_scalar_answers(const sn_experiment *experiment)
{
    g_autoptr(json_t) exact = json_object();
    experiment->model->exact(experiment, exact);
    json_t *scalars = json_object();
    gather_scalars(scalars, exact, "");
    return scalars;
}
