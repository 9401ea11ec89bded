#include "models/power/measures.h"

#include "experiment/build.h"
#include "math/scalar.h"
#include "models/power/cellular/geometry.h"
#include "models/power/trial_network.h"

#include <math.h>

enum { WMMSE_ROUNDS = 100 };

double sn_percentile_db(const float cdf[SN_LEVELS], double share)
{
    for (int level = 0; level < SN_LEVELS - 1; level++) {
        if (cdf[level] >= (float)share) {
            return level > 0 ? sn_level_db(level) : -INFINITY;
        }
    }
    return isnan(cdf[0]) ? NAN : INFINITY;
}

void sn_accumulate(const double count[SN_LEVELS], float cdf[SN_LEVELS])
{
    double below[SN_LEVELS];
    double total = 0;
    for (int level = 0; level < SN_LEVELS; level++) {
        below[level] = total += count[level];
    }
    const double scale = 1 / total;
    for (int level = 0; level < SN_LEVELS; level++) {
        cdf[level] = (float)(below[level] * scale);
    }
}

sn_power_values sn_power_values_of(const sn_experiment *experiment, const sn_result *result)
{
    const sn_power *power = experiment->data;
    const size_t links = experiment->plan.nodes;
    double *outage = sn_result_model_values(result, experiment);
    double *cdf = outage + (power->distributions ? links : 0);
    double *geometry = cdf + (power->distributions ? SN_LEVELS : 0);
    double *baselines = geometry + (power->has_geometry ? links * SN_GEOMETRY_KINDS : 0);
    return (sn_power_values){outage, (float(*)[SN_LEVELS])cdf, geometry, baselines};
}

/* A drop's baselines cost about as much as 100 slots of fading, and far more than a still drop that soon rests. */
static uint32_t usual_baseline_drops(const sn_experiment *experiment, const sn_channel *channel)
{
    const double paths = (double)experiment->plan.nodes * channel->sites;
    const double affordable = (experiment->plan.varying ? 4e5 : 8e4) / paths;
    return paths > 1e6 ? 0 : (uint32_t)CLAMP(floor(affordable / 10) * 10, 1, 100);
}

static void read_measure_keys(sn_experiment *experiment, sn_power *power)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_channel *channel = power->channel;
    power->distributions =
        sn_has(scenario, "measure.distributions") ? sn_flag(scenario, "measure.distributions") : channel != NULL;
    if (channel && power->distributions) {
        sn_default(scenario, "measure.baseline_drops", "%u", usual_baseline_drops(experiment, channel));
    }
    power->baseline_drops = (uint32_t)sn_number_or(scenario, "measure.baseline_drops", 0);
}

void sn_use_measures(sn_experiment *experiment, const sn_optional_measure *all, size_t count)
{
    sn_power *power = experiment->data;
    int used = 0;
    for (size_t i = 0; i < count; i++) {
        power->column[i] = all[i].used ? used : -1;
        if (all[i].used) {
            experiment->measures[used++] = all[i].measure;
        }
    }
}

void sn_choose_measures(sn_experiment *experiment, sn_power *power)
{
    read_measure_keys(experiment, power);
    sn_read_geometry(experiment, power);
    const size_t links = experiment->plan.nodes;
    const bool prunes = sn_has(experiment->scenario, "network.interferers");
    const bool capped = isfinite(experiment->inputs[SN_IN_HIGH * links]);
    const bool compares = power->baseline_drops > 0;
    double most_w = 0;
    for (size_t link = 0; link < links; link++) {
        most_w += experiment->inputs[SN_IN_HIGH * links + link];
    }
    const sn_optional_measure all[SN_POWER_MEASURES] = {
        [SN_TARGETS_MET] = {{"targets_met", true}, true},
        [SN_RMS_ERROR_DB] = {{"rms_error_db", .range = SN_AT_LEAST(0)}, true},
        [SN_OUTAGE] = {{"outage", .range = SN_BETWEEN(0, 1)}, true},
        [SN_TOTAL_POWER_W] = {{"total_power_w", .range = SN_BETWEEN(0, most_w)}, true},
        [SN_SUM_RATE] = {{"sum_rate_bps_hz", .range = SN_AT_LEAST(0)}, true},
        [SN_SHARE_AT_MAX] = {{"share_at_max_power", .range = SN_BETWEEN(0, 1)}, true},
        [SN_SIR_P5_DB] = {{"sir_p5_db"}, power->distributions},
        [SN_SIR_MEDIAN_DB] = {{"sir_median_db"}, power->distributions},
        [SN_ADMITTED_SLOT] = {{"admitted_slot", .range = SN_AT_LEAST(0)}, power->event_count > 0},
        [SN_LARGEST_DIP_DB] = {{"largest_dip_db", .range = SN_AT_LEAST(0)}, power->event_count > 0},
        [SN_REMOVED_SHARE] = {{"removed_share", .range = SN_BETWEEN(0, 1), .of_network = true}, power->removes},
        [SN_LEFT_OUT_DB] = {{"left_out_db"}, prunes},
        [SN_LEFT_OUT_BOUND_DB] = {{"left_out_bound_db", .of_network = true}, prunes && capped},
        [SN_FEASIBLE] = {{"feasible", true, .of_network = true}, compares && power->has_targets},
        [SN_POWER_OVER_LEAST_DB] = {{"power_over_least_db"},
                                    compares && power->has_targets && !experiment->plan.varying},
        [SN_MAX_MIN_SIR_DB] = {{"max_min_sir_db", .of_network = true}, compares},
        [SN_WMMSE_SUM_RATE] = {{"wmmse_sum_rate_bps_hz", .range = SN_AT_LEAST(0), .of_network = true},
                               compares && capped},
    };
    sn_use_measures(experiment, all, SN_COUNT(all));
    experiment->model_values = (power->distributions ? links + SN_LEVELS : 0) +
                               (power->has_geometry ? links * SN_GEOMETRY_KINDS : 0) +
                               (compares ? links * SN_BASELINES * SN_CDF_KINDS : 0);
}

static bool solve(const sn_power *power, const sn_radio *radio, sn_baseline baseline, double *power_w,
                  sn_result *result)
{
    const bool capped = isfinite(radio->high_w[0]);
    memset(power_w, 0, radio->links * sizeof *power_w);
    if (baseline == SN_LEAST_POWER) {
        const sn_bracket radius = power->has_targets && !capped ? sn_radio_radius_bounds(radio, 1) : (sn_bracket){0};
        const bool solved = power->has_targets && radius.high < 1 && sn_radio_least_power(radio, power_w);
        const bool known = radius.low >= 1 || (radius.high < 1 && !capped);
        sn_put_measure(power, result, SN_FEASIBLE, known ? radius.high < 1 : NAN);
        return solved;
    }
    if (baseline == SN_MAX_MIN) {
        const sn_bracket sir = sn_radio_max_min(radio, power_w);
        const bool known = sn_is_closed(sir) && isfinite(sir.low);
        sn_put_measure(power, result, SN_MAX_MIN_SIR_DB, known ? sn_to_db(sir.low) : NAN);
    } else if (capped) {
        sn_radio_wmmse(radio, baseline == SN_WMMSE && radio->noise_w[0] > 0 ? WMMSE_ROUNDS : 0, power_w);
    }
    return capped && (baseline != SN_WMMSE || radio->noise_w[0] > 0);
}

/* Fading is stationary, so the gains of slot 0 are as fair a sample as any. */
static void add_baselines(const sn_experiment *experiment, const double *inputs, sn_result *result)
{
    const sn_power *power = experiment->data;
    g_autoptr(sn_trial_network) network = sn_trial_network_new(experiment, result->trial, inputs, true);
    sn_radio *radio = &network->radio;
    radio->rough = true;
    g_autofree double *power_w = sn_radio_array(radio);
    g_autofree double *sir = sn_radio_array(radio);
    for (sn_baseline baseline = 0; baseline < SN_BASELINES; baseline++) {
        if (!solve(power, radio, baseline, power_w, result)) {
            continue;
        }
        sn_radio_sirs(radio, power_w, sir);
        double total_w = 0;
        bool served = true;
        for (size_t link = 0; link < radio->links; link++) {
            sn_baseline_values(experiment, result, baseline, SN_OF_SIR)[link] =
                radio->present[link] > 0 ? sir[link] : NAN;
            sn_baseline_values(experiment, result, baseline, SN_OF_POWER)[link] = power_w[link];
            total_w += power_w[link];
            served &= radio->present[link] == 0 || sir[link] >= radio->target[link] * (1 - 1e-6);
        }
        if (baseline == SN_LEAST_POWER) {
            sn_put_measure(power, result, SN_FEASIBLE, served && total_w > 0);
            sn_put_measure(power, result, SN_POWER_OVER_LEAST_DB,
                           sn_to_db(result->measures[SN_TOTAL_POWER_W] / total_w));
        } else if (baseline == SN_WMMSE) {
            sn_put_measure(power, result, SN_WMMSE_SUM_RATE, sn_sum_rate(sir, radio->links));
        }
    }
}

/* By how much the worst link's SIR is overstated: at the last powers, and at most, whatever the powers. */
static void add_left_out(const sn_experiment *experiment, const double *inputs, sn_result *result)
{
    g_autoptr(sn_trial_network) network = sn_trial_network_new(experiment, result->trial, inputs, false);
    const sn_radio *radio = &network->radio;
    g_autofree double *last_w = sn_radio_array(radio);
    g_autofree double *heard_w = sn_radio_array(radio);
    g_autofree double *left_out_w = g_new(double, 2 * radio->links);
    for (size_t link = 0; link < radio->links; link++) {
        last_w[link] = radio->present[link] * sn_result_state(result)[link];
    }
    sn_radio_cross(radio, last_w, heard_w);
    sn_trial_network_left_out(network, (const double *[]){last_w, radio->high_w}, left_out_w);
    double at_last = 0;
    double at_most = 0;
    for (size_t link = 0; link < radio->links; link++) {
        const double share = left_out_w[2 * link] / (radio->noise_w[link] + heard_w[link]);
        at_last = radio->present[link] > 0 ? SN_MAX(at_last, share) : at_last;
        at_most = SN_MAX(at_most, left_out_w[2 * link + 1] / radio->noise_w[link]);
    }
    const bool measures_all = sn_left_out_links(&network->channel, experiment->plan.nodes) == experiment->plan.nodes;
    const bool bounded = measures_all && isfinite(radio->high_w[0]);
    sn_put_measure(experiment->data, result, SN_LEFT_OUT_DB, sn_to_db(1 + at_last));
    sn_put_measure(experiment->data, result, SN_LEFT_OUT_BOUND_DB, bounded ? sn_to_db(1 + at_most) : NAN);
}

static void use_inputs(const sn_watch *watch, uint32_t lane, sn_result *result)
{
    const sn_experiment *experiment = watch->experiment;
    const sn_power *power = experiment->data;
    const size_t links = experiment->plan.nodes;
    g_autofree double *inputs = g_new(double, sn_plan_inputs(&experiment->plan) * links);
    double removed = 0;
    for (uint32_t link = 0; link < links; link++) {
        for (uint32_t input = 0; input < sn_plan_inputs(&experiment->plan); input++) {
            inputs[input * links + link] = sn_frame_at(watch->frame, watch->frame->input, input, link, lane);
        }
        removed += inputs[SN_IN_PRESENT * links + link] == 0;
    }
    sn_put_measure(power, result, SN_REMOVED_SHARE, removed / (double)links);
    if (result->trial < power->baseline_drops) {
        add_baselines(experiment, inputs, result);
    }
    if (power->column[SN_LEFT_OUT_DB] >= 0) {
        add_left_out(experiment, inputs, result);
    }
}

void sn_finish_power_measures(const sn_watch *watch, uint32_t lane, const sn_histograms *histograms, sn_result *result)
{
    const sn_power *power = watch->experiment->data;
    const sn_power_values model_values = sn_power_values_of(watch->experiment, result);
    if (histograms) {
        sn_accumulate(histograms->count[SN_OF_SIR], model_values.cdf[SN_OF_SIR]);
        sn_accumulate(histograms->count[SN_OF_POWER], model_values.cdf[SN_OF_POWER]);
        const double p5_db = sn_percentile_db(model_values.cdf[SN_OF_SIR], 0.05);
        const double median_db = sn_percentile_db(model_values.cdf[SN_OF_SIR], 0.5);
        sn_put_measure(power, result, SN_SIR_P5_DB, isfinite(p5_db) ? p5_db : NAN);
        sn_put_measure(power, result, SN_SIR_MEDIAN_DB, isfinite(median_db) ? median_db : NAN);
    }
    if (power->has_geometry) {
        sn_measure_geometry(watch->experiment, result->trial, model_values.geometry);
    }
    for (sn_power_measure measure = SN_FEASIBLE; measure < SN_POWER_MEASURES; measure++) {
        sn_put_measure(power, result, measure, NAN);
    }
    for (size_t i = 0; power->baseline_drops && i < (size_t)SN_BASELINES * SN_CDF_KINDS * watch->frame->nodes; i++) {
        model_values.baselines[i] = NAN;
    }
    if (power->removes || result->trial < power->baseline_drops || power->column[SN_LEFT_OUT_DB] >= 0) {
        use_inputs(watch, lane, result);
    }
}
