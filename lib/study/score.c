#include "study/score.h"

#include "experiment/sampling.h"

#include <math.h>
#include <string.h>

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

bool sn_score_add(sn_score *score, const sn_study *study, const sn_experiment *experiment, const sn_result *result,
                  sn_result *row)
{
    *row = *result;
    for (size_t m = 0; study->measures[m].name; m++) {
        row->measures[m] = NAN;
    }
    for (size_t m = 0; experiment->measures[m].name; m++) {
        const char *name = experiment->measures[m].name;
        const bool in_place = g_strcmp0(study->measures[m].name, name) == 0;
        row->measures[in_place ? m : sn_quantity_named(study, name) - SN_FIRST_MEASURE] = result->measures[m];
    }
    const bool success = sn_criterion_met(&study->criterion, row, experiment);
    const bool settled = result->outcome == SN_SETTLED;
    const double own[SN_FIRST_MEASURE] = {success,
                                          settled,
                                          settled ? (double)result->settled_slot : NAN,
                                          sn_result_mean_age(result),
                                          sn_result_report_age(result, experiment),
                                          result->growth_per_slot};
    for (size_t q = 0; q < study->quantity_count; q++) {
        const double value = q < SN_FIRST_MEASURE ? own[q] : row->measures[q - SN_FIRST_MEASURE];
        sn_sample_add(&score->samples[q], value);
        score->successes[q] += value == 1;
    }
    if (!success && score->failing_trial < 0) {
        score->failing_trial = result->trial;
    }
    score->slow +=
        !success && result->course == SN_ON_ITS_WAY && sn_criterion_can_wait(&study->criterion, result->slots);
    score->trials++;
    score->outcomes[result->outcome]++;
    score->longest = SN_MAX(score->longest, (uint64_t)result->slots);
    score->updates += result->tally[SN_TALLY_UPDATES];
    score->capped += result->tally[SN_TALLY_CAPPED];
    sn_fingerprint_add(score->fingerprint, result->digest);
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
    return score->drawn ? estimate : sn_no_interval(estimate.value);
}

bool sn_score_is_precise(const sn_score *score, const sn_study *study)
{
    const sn_interval estimate = sn_score_estimate(score, study, study->precise);
    return !score->drawn || estimate.hi - estimate.lo <= 2 * study->precision;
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

void sn_summary_add_score(json_t *summary, const sn_score *total)
{
    json_t *trials =
        json_pack("{sI sI}", "count", (json_int_t)total->trials, "successes", (json_int_t)total->successes[SN_SUCCESS]);
    for (size_t outcome = 0; outcome < SN_OUTCOMES; outcome++) {
        json_object_set_new(trials, sn_outcome_names[outcome], json_integer((json_int_t)total->outcomes[outcome]));
    }
    g_autofree char *fingerprint = sn_fingerprint_text(total->fingerprint);
    json_object_update_new(summary, json_pack("{ss so}", "fingerprint", fingerprint, "trials", trials));
}
