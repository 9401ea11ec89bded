/* What a trial's rates come to: their sum, their fairness, and how they compare with the baselines'. */
#include "experiment/build.h"
#include "math/scalar.h"
#include "models/power/rates/rates.h"

/* About as much work as the baselines of SIR targets take. A study's criterion needs them in every trial. */
static uint32_t usual_drops(const sn_experiment *experiment, const sn_rate_goal *goal)
{
    const double gains =
        (double)SN_MAX(sn_plan_links(&experiment->plan), experiment->plan.nodes) * experiment->plan.width;
    if (gains > 1e6) {
        return 0;
    }
    const double affordable = 4e5 / gains / (experiment->plan.varying ? 2 * goal->samples : 1);
    return experiment->scenario->in_study ? SN_MAX_TRIALS : (uint32_t)CLAMP(floor(affordable / 10) * 10, 1, 100);
}

/* Returns whether the best on/off choice is wanted. */
static bool read_baselines(sn_experiment *experiment, sn_rate_goal *goal)
{
    sn_scenario *scenario = experiment->scenario;
    if (experiment->plan.varying) {
        goal->samples = (uint32_t)sn_number(scenario, "measure.baseline_slots");
        goal->late_slots = (uint32_t)sn_number(scenario, "measure.baseline_delay");
    }
    goal->power.baseline_drops =
        (uint32_t)sn_number_or(scenario, "measure.baseline_drops", usual_drops(experiment, goal));
    const bool searches = sn_flag(scenario, "measure.best_on_off");
    if (searches && experiment->plan.nodes > SN_MOST_ON_OFF_LINKS) {
        sn_reject(scenario, "measure.best_on_off",
                  "the best on/off choice tries every set of links, so it takes at most %d, not %u; remove it",
                  SN_MOST_ON_OFF_LINKS, experiment->plan.nodes);
    }
    return searches;
}

static sn_measure baseline(const char *name)
{
    return (sn_measure){name, .range = SN_AT_LEAST(0), .of_network = true};
}

void sn_choose_rate_measures(sn_experiment *experiment, sn_rate_goal *goal)
{
    const bool searches = read_baselines(experiment, goal);
    const bool compares = goal->power.baseline_drops > 0;
    const bool varying = experiment->plan.varying;
    const sn_optional_measure all[SN_RATE_MEASURES] = {
        [SN_RATE_SUM] = {{"sum_rate_bps_hz", .range = SN_AT_LEAST(0)}, true},
        [SN_RATE_WEIGHTED] = {{"weighted_sum_rate_bps_hz", .range = SN_AT_LEAST(0)}, goal->weighted},
        [SN_RATE_LEAST] = {{"least_rate_bps_hz", .range = SN_AT_LEAST(0)}, true},
        [SN_RATE_FAIRNESS] = {{"fairness", .range = SN_BETWEEN(0, 1)}, true},
        [SN_RATE_LOG_SUM] = {{"sum_log_rate"}, experiment->plan.rates->fair_slots > 0},
        [SN_RATE_POWER_W] = {{"total_power_w", .range = SN_AT_LEAST(0)}, true},
        [SN_RATE_MESSAGES] = {{"messages_per_slot", .range = SN_AT_LEAST(0)}, true},
        [SN_RATE_SHARE] = {{"share_of_wmmse", .range = SN_AT_LEAST(0)}, compares},
        [SN_RATE_COMPARED + SN_BY_RULE] = {{"sampled_rate_bps_hz", .range = SN_AT_LEAST(0)}, compares && varying},
        [SN_RATE_COMPARED + SN_BY_WMMSE] = {baseline("baseline_wmmse_bps_hz"), compares},
        [SN_RATE_COMPARED + SN_BY_LATE_WMMSE] = {baseline("baseline_late_wmmse_bps_hz"), compares && varying},
        [SN_RATE_COMPARED + SN_BY_FPLINQ] = {baseline("baseline_fplinq_bps_hz"), compares},
        [SN_RATE_COMPARED + SN_BY_GREEDY] = {baseline("baseline_greedy_bps_hz"), compares},
        [SN_RATE_COMPARED + SN_BY_RANDOM] = {baseline("baseline_random_bps_hz"), compares},
        [SN_RATE_COMPARED + SN_BY_FULL_POWER] = {baseline("baseline_full_power_bps_hz"), compares},
        [SN_RATE_COMPARED + SN_BY_BEST_ON_OFF] = {baseline("baseline_best_on_off_bps_hz"), compares && searches},
    };
    sn_use_measures(experiment, all, SN_COUNT(all));
    experiment->model_values = experiment->plan.nodes;
    experiment->criterion = goal->power.baseline_drops == SN_MAX_TRIALS ? "share_of_wmmse>=0.9" : "settled";
    if (experiment->plan.rates->fair_slots > 0) { /* fairness gives up sum rate on purpose, and never settles */
        experiment->loose_criterion = "least_rate_bps_hz>=0.01";
    }
}

int32_t sn_sample_slot(const sn_experiment *experiment, uint32_t sample)
{
    const sn_plan *plan = &experiment->plan;
    const uint32_t samples = ((const sn_rate_goal *)experiment->data)->samples;
    const uint64_t measured = plan->slots + 1 - (uint32_t)experiment->measure_from;
    const uint32_t slot = plan->slots - (uint32_t)((samples - 1 - sample) * measured / samples);
    return (int32_t)(slot == plan->slots ? slot : slot - slot % plan->judge_every);
}

void sn_finish_rate_measures(const sn_experiment *experiment, double power_w, double sampled, sn_result *result)
{
    const sn_rate_goal *goal = experiment->data;
    const double *rate = sn_result_model_values(result, experiment);
    const double *weight = sn_input_of(experiment, SN_IN_GIVEN_WEIGHT);
    double value[SN_RATE_MEASURES] = {[SN_RATE_LEAST] = INFINITY, [SN_RATE_POWER_W] = power_w};
    double squares = 0;
    double links = 0;
    for (uint32_t link = 0; link < experiment->plan.nodes; link++) {
        if (!isnan(rate[link])) {
            value[SN_RATE_SUM] += rate[link];
            value[SN_RATE_WEIGHTED] += weight[link] * rate[link];
            value[SN_RATE_LEAST] = SN_MIN(value[SN_RATE_LEAST], rate[link]);
            value[SN_RATE_LOG_SUM] += goal->power.column[SN_RATE_LOG_SUM] >= 0 ? weight[link] * sn_log(rate[link]) : 0;
            squares += rate[link] * rate[link];
            links++;
        }
    }
    value[SN_RATE_FAIRNESS] = value[SN_RATE_SUM] * value[SN_RATE_SUM] / (links * squares);
    value[SN_RATE_MESSAGES] =
        result->tally[SN_TALLY_SENT] / (result->slots - (double)sn_plan_least_delay(&experiment->plan));
    double *compared = value + SN_RATE_COMPARED;
    for (sn_policy policy = 0; policy < SN_POLICIES; policy++) {
        compared[policy] = NAN;
    }
    if (result->trial < goal->power.baseline_drops) {
        sn_find_baselines(experiment, result->trial, compared);
        compared[SN_BY_RULE] = experiment->plan.varying ? sampled : value[SN_RATE_WEIGHTED];
    }
    value[SN_RATE_SHARE] = compared[SN_BY_RULE] / compared[SN_BY_WMMSE];
    for (size_t i = 0; i < SN_RATE_MEASURES; i++) {
        sn_put_measure(&goal->power, result, i, isfinite(value[i]) ? value[i] + 0.0 : NAN);
    }
}
