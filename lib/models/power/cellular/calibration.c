/* `measure.calibration`: what companies reported for TR 38.901's large-scale calibration (clause 7.8.1) at 6 GHz. */
#include "experiment/build.h"
#include "math/scalar.h"
#include "models/power/cellular/cellular.h"
#include "models/power/cellular/geometry.h"

#include <math.h>

#define CREDIT "3GPP contribution R1-165974"

enum { PERCENT_STEP = 5, PERCENTILES = 19 };

typedef struct sn_calibration {
    const char *name;
    int propagation; /* its place among the choices of network.propagation.name */
    double spacing_m, nearest_m, site_height_m;
    struct reported {
        double mean_db, least_db, most_db;
    } at[SN_GEOMETRY_KINDS][PERCENTILES];
} sn_calibration;

/* Over the companies' results in R1-165974, from the 5th percentile to the 95th. They were computed from the copy in
 * github.com/NVIDIA/aerial-cuda-accelerated-ran (commit 90e02e7a, 3gpp_calibration_phase1.json), leaving out one column
 * of coupling loss that holds geometry by mistake. */
/* clang-format off */
static const sn_calibration calibrations[] = {
    {"uma", 1, 500, 35, 25, {
        [SN_COUPLING_LOSS] = {
            {86.06, 83.35, 87.33}, {93.66, 91.87, 94.73}, {98.81, 96.92, 100.64}, {102.74, 100.90, 104.47},
            {106.13, 104.76, 107.66}, {109.08, 107.84, 110.63}, {111.83, 110.38, 113.86}, {114.69, 113.08, 117.27},
            {117.56, 115.49, 120.13}, {120.34, 118.09, 123.08}, {123.09, 120.75, 125.71}, {125.74, 123.39, 128.39},
            {128.36, 126.13, 130.92}, {131.02, 128.67, 133.73}, {133.89, 131.31, 136.54}, {136.96, 134.51, 139.54},
            {140.54, 138.30, 142.85}, {144.66, 142.48, 146.66}, {150.27, 147.54, 153.88},
        },
        [SN_GEOMETRY] = {
            {-9.36, -13.04, -6.78}, {-4.57, -6.08, -3.30}, {-2.13, -3.34, -1.47}, {-0.66, -1.56, -0.19},
            {0.43, -0.23, 1.36}, {1.42, 0.74, 2.35}, {2.44, 1.73, 3.32}, {3.52, 2.88, 4.14},
            {4.65, 4.12, 5.05}, {5.84, 5.37, 6.34}, {7.22, 6.64, 7.70}, {8.71, 8.07, 9.35},
            {10.31, 9.63, 11.38}, {12.01, 11.36, 13.24}, {13.97, 13.01, 15.78}, {16.19, 15.10, 17.85},
            {18.74, 17.70, 20.09}, {21.73, 20.74, 23.01}, {24.70, 24.09, 25.09},
        },
        [SN_GEOMETRY_WITHOUT_NOISE] = {
            {-0.98, -1.35, -0.60}, {0.14, -0.14, 0.26}, {1.07, 0.73, 1.62}, {1.97, 1.60, 2.44},
            {2.93, 2.46, 3.39}, {3.93, 3.45, 4.38}, {4.96, 4.45, 5.44}, {6.04, 5.48, 6.38},
            {7.26, 6.62, 7.58}, {8.57, 7.80, 8.90}, {9.89, 9.02, 10.35}, {11.33, 10.41, 12.09},
            {12.95, 11.91, 14.04}, {14.66, 13.40, 16.24}, {16.51, 15.23, 17.89}, {18.64, 17.42, 19.91},
            {20.94, 19.86, 21.99}, {23.37, 22.54, 24.20}, {25.54, 24.82, 25.86},
        },
    }},
    {"umi", 2, 200, 10, 10, {
        [SN_COUPLING_LOSS] = {
            {74.81, 73.53, 77.19}, {82.11, 80.37, 83.64}, {87.67, 86.17, 89.97}, {92.33, 90.81, 95.03},
            {96.27, 94.97, 98.59}, {99.96, 98.51, 102.21}, {103.33, 101.61, 105.63}, {106.49, 104.40, 109.08},
            {109.54, 107.77, 112.26}, {112.30, 110.54, 114.92}, {115.05, 112.82, 117.68}, {117.65, 115.47, 120.48},
            {120.31, 118.39, 123.36}, {122.96, 120.96, 126.21}, {125.83, 124.05, 129.01}, {128.98, 127.52, 132.09},
            {132.40, 130.90, 135.53}, {136.41, 134.85, 140.03}, {142.31, 140.09, 145.96},
        },
        [SN_GEOMETRY] = {
            {-6.98, -10.40, -5.55}, {-3.23, -5.27, -2.51}, {-1.58, -2.63, -1.09}, {-0.46, -1.49, -0.00},
            {0.47, -0.39, 1.03}, {1.37, 0.59, 2.01}, {2.30, 1.61, 2.80}, {3.30, 2.61, 3.96},
            {4.35, 3.42, 4.90}, {5.51, 4.48, 5.99}, {6.79, 5.82, 7.46}, {8.16, 7.20, 8.64},
            {9.62, 8.67, 10.21}, {11.31, 10.25, 11.96}, {13.13, 11.99, 13.82}, {15.26, 14.11, 16.00},
            {17.78, 16.32, 18.60}, {20.71, 19.28, 22.06}, {23.93, 22.84, 24.69},
        },
        [SN_GEOMETRY_WITHOUT_NOISE] = {
            {-1.68, -2.02, -1.50}, {-0.48, -0.86, -0.28}, {0.39, 0.02, 0.54}, {1.22, 0.65, 1.44},
            {2.08, 1.55, 2.39}, {2.99, 2.30, 3.44}, {3.95, 3.12, 4.49}, {4.99, 4.08, 5.42},
            {6.11, 4.86, 6.48}, {7.32, 6.54, 7.74}, {8.56, 7.69, 9.06}, {9.90, 9.06, 10.47},
            {11.42, 10.51, 12.21}, {13.02, 11.84, 13.95}, {14.91, 13.96, 15.70}, {16.99, 16.01, 17.75},
            {19.45, 18.30, 20.40}, {22.08, 20.95, 23.48}, {24.85, 23.86, 25.56},
        },
    }},
};
/* clang-format on */

/* Geometry depends on power and noise only through their ratio, so any band serves if the power is scaled to it. */
static bool has_standard_power(const sn_experiment *experiment)
{
    const double noise_dbm_per_hz = -174 + 9;
    const double ratio_db = sn_usual_site_power_dbm(experiment->scenario, 1) - noise_dbm_per_hz;
    for (uint32_t mobile = 0; mobile < experiment->plan.nodes; mobile++) {
        const double noise_w = sn_input_of(experiment, SN_IN_BIAS)[mobile];
        if (fabs(sn_to_db(sn_site_power_w(experiment, mobile) / noise_w) - ratio_db) > 0.1) {
            return false;
        }
    }
    return true;
}

/* The first way in which the network is not the one that the companies ran; or NULL. */
static const char *first_difference(const sn_experiment *experiment, const sn_calibration *calibration)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_channel *channel = ((const sn_power *)experiment->data)->channel;
    const sn_propagation *law = channel->propagation;
    const sn_antenna *antenna = channel->antenna;
    if (channel->layout != SN_HEX || channel->n_wrap_xy == 0 || channel->sectors != 3 || channel->sites != 57) {
        return "19 wrapped hexagonal sites of 3 sectors";
    }
    if (sn_choice(scenario, "network.propagation.name") != calibration->propagation) {
        return sn_format(scenario, "network.propagation: %s", calibration->name);
    }
    const struct {
        const char *key;
        double ours, standard;
    } settings[] = {
        {"carrier_ghz", sn_number(scenario, "network.carrier_ghz"), 6},
        {"layout.spacing_m", channel->size_m, calibration->spacing_m},
        {"layout.min_distance_m", channel->nearest_m, calibration->nearest_m},
        {"layout.indoor_share", law->indoor_share, 0.8},
        /* A sixth of a turn leaves the lattice as it was. */
        {"layout.azimuth_deg", fmod(antenna->azimuth_deg[0], 60), 30},
        {"propagation.site_height_m", law->site_height_m, calibration->site_height_m},
        {"propagation.mobile_height_m", law->mobile_height_m, 1.5},
        {"shadowing.site_correlation", law->site_correlation, 0},
        {"antenna.elements", antenna->elements, 10},
        {"antenna.tilt_deg", antenna->tilt_deg, 12},
        {"antenna.gain_dbi", antenna->gain_dbi, 8},
        {"antenna.beamwidth_deg", antenna->beamwidth_deg, 65},
        {"antenna.vertical_beamwidth_deg", antenna->vertical_beamwidth_deg, 65},
    };
    for (size_t i = 0; i < SN_COUNT(settings); i++) {
        if (settings[i].ours != settings[i].standard) {
            return sn_format(scenario, "network.%s: %g", settings[i].key, settings[i].standard);
        }
    }
    if (law->sight_m == 0) {
        return "network.propagation.sight: random";
    }
    if (sn_has(scenario, "network.shadowing.sd_db")) {
        return "the standard's shadowing, with no network.shadowing.sd_db";
    }
    if (!has_standard_power(experiment)) {
        return sn_format(scenario, "cells of %.0f dBm in 20 MHz and a noise figure of 9 dB",
                         sn_usual_site_power_dbm(scenario, 20e6));
    }
    return NULL;
}

void sn_read_calibration(sn_experiment *experiment, sn_power *power)
{
    sn_scenario *scenario = experiment->scenario;
    if (!sn_has(scenario, "measure.calibration") || sn_failed(scenario)) {
        return;
    }
    const sn_calibration *calibration = &calibrations[sn_choice(scenario, "measure.calibration")];
    const char *difference = first_difference(experiment, calibration);
    if (difference) {
        sn_note(experiment, "3GPP's %s calibration is for %s, so this network is not set beside its results.",
                calibration->name, difference);
    } else {
        power->calibration = calibration;
    }
}

static json_t *compare(const struct reported *reported, const json_t *ours)
{
    json_t *entry = json_object();
    double largest_db = 0;
    for (int i = 0; i < PERCENTILES; i++) {
        g_autofree char *name = g_strdup_printf("p%d", PERCENT_STEP * (i + 1));
        const double gap_db = fabs(sn_json_get(json_object_get(ours, name), "value") - reported[i].mean_db);
        largest_db = isnan(gap_db) ? INFINITY : fmax(largest_db, gap_db);
        json_object_set_new(entry, name,
                            json_pack("{sf sf sf}", "mean", reported[i].mean_db, "least", reported[i].least_db, "most",
                                      reported[i].most_db));
    }
    json_object_set_new(entry, "largest_gap_db", sn_json_number(largest_db));
    return entry;
}

json_t *sn_compare_calibration(const sn_calibration *calibration, const json_t *network)
{
    json_t *comparison = json_pack("{ss ss}", "scenario", calibration->name, "source", CREDIT);
    for (size_t kind = 0; kind < SN_GEOMETRY_KINDS; kind++) {
        const char *name = sn_geometry_names[kind];
        json_object_set_new(comparison, name, compare(calibration->at[kind], json_object_get(network, name)));
    }
    return comparison;
}

void sn_describe_calibration(const json_t *comparison, GString *text)
{
    g_string_append_printf(text,
                           "Largest gap, at every fifth percentile, from the companies' mean for %s (" CREDIT "):\n",
                           sn_json_text(comparison, "scenario"));
    for (size_t kind = 0; kind < SN_GEOMETRY_KINDS; kind++) {
        const double gap_db = sn_json_get(json_object_get(comparison, sn_geometry_names[kind]), "largest_gap_db");
        g_string_append_printf(text, isnan(gap_db) ? "  %-15s off the scale\n" : "  %-15s %.1f dB\n",
                               sn_geometry_words[kind], gap_db);
    }
}
