#include "lib/models/power/cellular/support.h"

enum { DROPS = 8000 };

typedef struct user {
    sn_mobile is;
    double loss_db; /* less the building's */
} user;

/* One user in each of many drops, at 6 GHz. The caller frees the result. */
static user *drop_users(double distance_m, double indoor_share, const char *keys)
{
    g_autoptr(sn_experiment) experiment = sn_radio_experiment(
        sn_textf("layout: {sites: [[0, 0]], mobiles: [[%g, 0]], indoor_share: %g}, carrier_ghz: 6, %s", distance_m,
                 indoor_share, keys),
        "");
    const sn_channel *channel = ((const sn_power *)experiment->data)->channel;
    g_autofree void *memory = g_malloc0(sn_drop_bytes(channel, 1));
    const sn_drop drop = sn_drop_view(channel, 1, 1, memory);
    user *users = g_new(user, DROPS);
    for (uint32_t trial = 0; trial < DROPS; trial++) {
        sn_drop_begin(&drop, trial);
        users[trial] = (user){drop.mobiles[0], -sn_test_db(sn_drop_own_gain(&drop, 0)) - drop.mobiles[0].wall_db};
    }
    return users;
}

static double uma_in_sight_db(double ground_m, double height_m, double environment_m)
{
    const double breakpoint_m = 4 * (25 - environment_m) * (height_m - environment_m) * 6e9 / 3e8;
    const double decades = log10(hypot(ground_m, 25 - height_m));
    return 28 + 20 * log10(6) +
           (ground_m <= breakpoint_m ? 22 * decades : 40 * decades - 18 * log10(hypot(breakpoint_m, 25 - height_m)));
}

static double high_term(double ground_m, double height_m)
{
    return height_m > 13 ? pow((height_m - 13) / 10, 1.5) * 1.25 * pow(ground_m / 100, 3) * exp(-ground_m / 150) : 0;
}

/* At 6 GHz glass, coated glass and concrete lose 3.2, 24.8 and 29 dB. So 5 - 10 log10(0.3 x 0.4786 + 0.7 x 0.001259) is
 * 13.402 dB, and 5 - 10 log10(0.7 x 0.003311 + 0.3 x 0.001259) is 30.693. */
Test(indoors, walls_floors_and_depths_are_the_standards, .timeout = 120)
{
    g_autoptr(sn_experiment) experiment = sn_radio_experiment("layout: {indoor_share: 1}, carrier_ghz: 6", "");
    const double *wall_db = ((const sn_power *)experiment->data)->channel->propagation->wall_db;
    sn_assert_near(wall_db[0], 13.402, 1e-3);
    sn_assert_near(wall_db[1], 30.693, 1e-3);

    g_autofree user *users = drop_users(200, 0.8, "propagation: {name: uma, sight: never}");
    double indoors = 0;
    double top_floor = 0;
    double height_m = 0;
    double depth_m = 0;
    double wall[2] = {0};
    double shadowing = 0;
    for (const user *one = users; one < users + DROPS; one++) {
        if (!one->is.indoor) {
            cr_assert(one->is.height_m == 1.5 && one->is.wall_db == 0);
            continue;
        }
        const double off_db = one->is.wall_db - 0.5 * one->is.depth_m - (13.402 + 30.693) / 2;
        const double hidden_db =
            13.54 + 39.08 * log10(hypot(200, 25 - one->is.height_m)) + 20 * log10(6) - 0.6 * (one->is.height_m - 1.5);
        indoors++;
        top_floor += one->is.height_m == 22.5;
        height_m += one->is.height_m;
        depth_m += one->is.depth_m;
        wall[0] += off_db;
        wall[1] += off_db * off_db;
        shadowing += pow(one->loss_db - hidden_db, 2);
    }
    sn_assert_near(indoors / DROPS, 0.8, 0.015);
    sn_assert_near(top_floor / indoors, 1.0 / 5 / 8, 0.007);
    sn_assert_near(height_m / indoors, 9, 0.25);
    sn_assert_near(depth_m / indoors, 25.0 / 3, 0.25);
    sn_assert_near(wall[0] / indoors, 0, 0.45);
    sn_assert_near(sqrt(wall[1] / indoors), sqrt(pow((30.693 - 13.402) / 2, 2) + (4.4 * 4.4 + 6.5 * 6.5) / 2), 0.25);
    sn_assert_near(sqrt(shadowing / indoors), 7, 0.22);
}

Test(indoors, sight_is_drawn_for_the_distance_outdoors_and_is_likelier_high_up, .timeout = 120)
{
    g_autofree user *users = drop_users(150, 1, "propagation: uma, shadowing: {sd_db: 0}");
    double sighted[2] = {0};
    double expected[2] = {0};
    for (const user *one = users; one < users + DROPS; one++) {
        const double out_m = 150 - one->is.depth_m;
        const bool high = one->is.height_m > 15;
        sighted[high] += fabs(one->loss_db - uma_in_sight_db(150, one->is.height_m, 1)) < 1e-9;
        expected[high] += (18 / out_m + exp(-out_m / 63) * (1 - 18 / out_m)) * (1 + high_term(out_m, one->is.height_m));
    }
    sn_assert_near(sighted[0], expected[0], 3 * sqrt(expected[0]));
    sn_assert_near(sighted[1], expected[1], 3 * sqrt(expected[1]));
}

/* From 22.5 m the environment is 1, 12, 15, 18 or 21 m high, and only the last puts the breakpoint within 600 m. */
Test(indoors, a_high_user_has_a_drawn_breakpoint, .timeout = 120)
{
    g_autofree user *users =
        drop_users(600, 0, "propagation: {name: uma, sight: always, mobile_height_m: 22.5}, shadowing: {sd_db: 0}");
    double highest = 0;
    for (const user *one = users; one < users + DROPS; one++) {
        const bool beyond = one->loss_db > uma_in_sight_db(600, 22.5, 1) + 0.1;
        sn_assert_near(one->loss_db, uma_in_sight_db(600, 22.5, beyond ? 21 : 1), 1e-9);
        highest += beyond;
    }
    sn_assert_near(highest / DROPS, (1 - 1 / (1 + high_term(600, 22.5))) / 4, 0.015);
}
