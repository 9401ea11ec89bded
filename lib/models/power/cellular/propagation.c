/* Path-loss models and their shadowing, reduced to the straight lines that an engine evaluates. */
#include "math/scalar.h"
#include "models/power/cellular/cellular.h"

#include <math.h>
#include <string.h>

enum { LOG_DISTANCE, UMA, UMI };
enum { BY_CHANCE, ALWAYS, NEVER };

/* TR 38.901, tables 7.2-1, 7.4.1-1, 7.4.2-1 and 7.5-6, outdoors; the power is table 7.8-1's at 6 GHz. */
static const struct urban {
    double spacing_m, nearest_m, site_height_m;
    double clear_db, near_slope_db, breakpoint_db;
    double hidden_db, hidden_slope_db, hidden_carrier_db, hidden_height_db;
    double sight_m, shadowing_db[2], decorrelation_m[2];
    double power_dbm;
} urban[] = {
    [UMA] = {500, 35, 25, 28, 22, 9, 13.54, 39.08, 20, 0.6, 63, {4, 6}, {37, 50}, 49},
    [UMI] = {200, 10, 10, 32.4, 21, 9.5, 22.4, 35.3, 21.3, 0.3, 36, {4, 7.82}, {10, 13}, 44},
};

/* Log-distance path loss takes the sizes of a macro cell. */
static const struct urban *nearest_model(sn_scenario *scenario)
{
    return &urban[sn_choice(scenario, "network.propagation.name") == UMI ? UMI : UMA];
}

double sn_usual_site_power_dbm(sn_scenario *scenario, double bandwidth_hz)
{
    const struct urban *model = sn_has(scenario, "network.layout") ? nearest_model(scenario) : &urban[UMA];
    return model->power_dbm + (bandwidth_hz > 0 ? sn_to_db(bandwidth_hz / 20e6) : 0);
}

void sn_read_heights(sn_scenario *scenario, sn_propagation *law)
{
    sn_default(scenario, "network.propagation.site_height_m", "%g", nearest_model(scenario)->site_height_m);
    law->site_height_m = sn_number(scenario, "network.propagation.site_height_m");
    law->mobile_height_m = sn_number(scenario, "network.propagation.mobile_height_m");
}

void sn_default_cell_size(sn_scenario *scenario)
{
    const struct urban *model = nearest_model(scenario);
    sn_default(scenario, "network.layout.spacing_m", "%g", model->spacing_m);
    sn_default(scenario, "network.layout.min_distance_m", "%g", model->nearest_m);
}

static void read_log_distance(sn_scenario *scenario, sn_propagation *law)
{
    const double slope_db = 10 * sn_number(scenario, "network.propagation.exponent");
    law->lines[0] = sn_number(scenario, "network.propagation.loss_db") -
                    slope_db * sn_log10(sn_number(scenario, "network.propagation.reference_m"));
    law->lines[1] = slope_db;
    law->breakpoint_m = INFINITY;
    if (sn_has(scenario, "network.propagation.far_exponent")) {
        law->breakpoint_m = sn_number(scenario, "network.propagation.reference_m");
        law->lines[3] = 10 * sn_number(scenario, "network.propagation.far_exponent");
        law->lines[2] = law->lines[0] + (slope_db - law->lines[3]) * sn_log10(law->breakpoint_m);
    }
    law->nearest_m = sn_number(scenario, "network.propagation.min_distance_m");
    sn_default(scenario, "network.shadowing.sd_db", "10");
    law->decorrelation_m[0] = law->decorrelation_m[1] = 10;
}

static void read_urban(sn_scenario *scenario, const struct urban *model, sn_propagation *law)
{
    sn_read_heights(scenario, law);
    const double site_m = law->site_height_m;
    const double mobile_m = law->mobile_height_m;
    const double carrier_ghz = sn_number(scenario, "network.carrier_ghz");
    if (carrier_ghz < 0.5 || carrier_ghz > 100) {
        sn_reject(scenario, "network.carrier_ghz",
                  "network.carrier_ghz is %g, but TR 38.901 covers 0.5 to 100; use log-distance propagation",
                  carrier_ghz);
    }
    const double carrier = sn_log10(carrier_ghz);
    law->height_m = site_m - mobile_m;
    law->breakpoint_m = 4 * (site_m - 1) * (mobile_m - 1) * carrier_ghz * 1e9 / 3e8;
    law->breakpoint_per_m = 4 * carrier_ghz * 1e9 / 3e8;
    law->breakpoint_db = model->breakpoint_db;
    law->hidden_height_db = model->hidden_height_db;
    law->high_users = model == &urban[UMA];
    law->nearest_m = 10;
    law->lines[0] = model->clear_db + 20 * carrier;
    law->lines[1] = model->near_slope_db;
    law->lines[2] = law->lines[0] - model->breakpoint_db *
                                        sn_log10(law->breakpoint_m * law->breakpoint_m + law->height_m * law->height_m);
    law->lines[3] = 40;
    law->lines[4] = model->hidden_db + model->hidden_carrier_db * carrier - model->hidden_height_db * (mobile_m - 1.5);
    law->lines[5] = model->hidden_slope_db;
    const int sight = sn_choice(scenario, "network.propagation.sight");
    law->sight_m = sight == BY_CHANCE ? model->sight_m : 0;
    law->hidden = sight == NEVER;
    memcpy(law->shadowing_db, model->shadowing_db, sizeof model->shadowing_db);
    memcpy(law->decorrelation_m, model->decorrelation_m, sizeof model->decorrelation_m);
}

/* TR 38.901, tables 7.4.3-1 and 7.4.3-2: a wall of glass and concrete passes the sum of what each part passes. */
static double wall_db(double glass_share, double glass_db, double carrier_ghz)
{
    const double concrete_db = 5 + 4 * carrier_ghz;
    return 5 - sn_to_db(glass_share * sn_from_db(-glass_db) + (1 - glass_share) * sn_from_db(-concrete_db));
}

static void read_buildings(sn_scenario *scenario, sn_propagation *law)
{
    law->indoor_share = sn_number_or(scenario, "network.layout.indoor_share", 0);
    if (!sn_has(scenario, "network.layout.indoor_share")) {
        return;
    }
    const double carrier_ghz = sn_number(scenario, "network.carrier_ghz");
    law->wall_db = sn_new(scenario, double, law->n_wall_db = 2);
    law->wall_db[0] = wall_db(0.3, 2 + 0.2 * carrier_ghz, carrier_ghz);
    law->wall_db[1] = wall_db(0.7, 23 + 0.3 * carrier_ghz, carrier_ghz);
    law->indoor_shadowing_db = sn_number_or(scenario, "network.shadowing.sd_db", 7);
    law->indoor_decorrelation_m = sn_number_or(scenario, "network.shadowing.decorrelation_m", 7);
}

sn_propagation *sn_read_propagation(sn_scenario *scenario)
{
    sn_propagation *law = sn_new_message(scenario, Propagation, propagation);
    law->lines = sn_new(scenario, double, law->n_lines = 6);
    law->shadowing_db = sn_new(scenario, double, law->n_shadowing_db = 2);
    law->decorrelation_m = sn_new(scenario, double, law->n_decorrelation_m = 2);
    const int model = sn_choice(scenario, "network.propagation.name");
    if (model == LOG_DISTANCE) {
        read_log_distance(scenario, law);
    } else {
        read_urban(scenario, &urban[model], law);
    }
    for (size_t i = 0; i < 2; i++) {
        law->shadowing_db[i] = sn_number_or(scenario, "network.shadowing.sd_db", law->shadowing_db[i]);
        law->decorrelation_m[i] = sn_number_or(scenario, "network.shadowing.decorrelation_m", law->decorrelation_m[i]);
    }
    law->site_correlation = sn_number(scenario, "network.shadowing.site_correlation");
    read_buildings(scenario, law);
    return law;
}
