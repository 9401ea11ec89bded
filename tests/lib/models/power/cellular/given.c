#include "lib/models/power/cellular/support.h"

static void expect_same_powers(const sn_ran *a, const sn_ran *b)
{
    const size_t links = json_array_size(sn_at(a->summary, "final.power_w"));
    cr_assert_eq(json_array_size(sn_at(b->summary, "final.power_w")), links);
    for (size_t link = 0; link < links; link++) {
        const char *path = sn_textf("final.power_w.%zu", link);
        sn_assert_near(sn_number_at(a->summary, path) / sn_number_at(b->summary, path), 1, 1e-10);
    }
    sn_assert_near(sn_number_at(a->summary, "trials.total_power_w.mean") /
                       sn_number_at(b->summary, "trials.total_power_w.mean"),
                   1, 1e-10);
}

#define COMMON "noise_mw: 0.1, target_sir: 1, processing_gain: 4, "
#define SHORT_RUN "slots: 6\nlinks: {delay: {uniform: [0, 2]}}"

Test(given, a_mobile_by_site_matrix_acts_as_the_full_matrix, .timeout = 120)
{
    const char *pairs[][2] = {
        {"gains: [[1, .1], [.8, .2], [.3, .9]], serving: [0, 0, 1]", "gains: [[1, .8, .3], [1, .8, .3], [.1, .2, .9]]"},
        {"gains: [[1, .8, .3], [.1, .2, .9]], axes: [site, mobile]", "gains: [[1, .8, .3], [1, .8, .3], [.1, .2, .9]]"},
        {"gains: [[1, .1], [.8, .2], [.3, .9]], serving: [0, 0, 1], direction: downlink, orthogonality: 0.5",
         "gains: [[1, .5, .1], [.4, .8, .2], [.3, .3, .9]]"},
        {"gains: [[1, .1], [.8, .2], [.3, .9]], serving: [0, 0, 1], access: orthogonal",
         "gains: [[1, 0, .3], [0, .8, 0], [.1, 0, .9]]"},
    };
    for (size_t i = 0; i < SN_COUNT(pairs); i++) {
        const char *rest = i < 3 ? SHORT_RUN : "slots: 6";
        const sn_ran by_site = sn_radio_run(sn_textf(COMMON "%s", pairs[i][0]), rest);
        const sn_ran full = sn_radio_run(sn_textf(COMMON "%s", pairs[i][1]), rest);
        expect_same_powers(&by_site, &full);
    }
}

/* A lone link under fm answers each slot's gain in the next. */
Test(given, a_stack_by_slot_is_played_in_order, .timeout = 120)
{
    const sn_ran ran = sn_radio_run(
        "gains: [[[1, 2, 4]]], axes: [receiver, transmitter, slot], hold_slots: 2, noise_mw: 1, target_sir: 1", "");
    const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
    const double sirs[] = {1, 1, 2, 1, 2, 1};
    cr_assert_eq(trace->rows, SN_COUNT(sirs));
    for (size_t slot = 0; slot < trace->rows; slot++) {
        sn_assert_near(sn_csv_number(trace, slot, "sir"), sirs[slot], 1e-12);
    }
}

/* Two drops of three slots, for one mobile and two sites; the first site's gain is 1 + 3 drop + slot. */
Test(given, a_stack_by_drop_and_slot_gives_each_trial_its_own_slots, .timeout = 120)
{
    cr_assert_eq(sn_shell("/usr/bin/python3 -c \"import numpy as np; "
                          "g = np.arange(1., 7).reshape(2, 3, 1, 1) * [1, .1]; "
                          "np.save('c.npy', g); np.save('f.npy', np.asfortranarray(g.transpose(3, 0, 2, 1)))\"")
                     .status,
                 0);
    const char *stacks[] = {
        "gains: c.npy, axes: [drop, slot, mobile, site]", "gains: f.npy, axes: [site, drop, mobile, slot]",
        "gains: [[[[1]], [[4]]], [[[2]], [[5]]], [[[3]], [[6]]]], axes: [slot, drop, receiver, transmitter]"};
    for (size_t i = 0; i < SN_COUNT(stacks); i++) {
        const sn_ran ran = sn_radio_run(sn_textf("%s, hold_slots: 2, noise_mw: 1, target_sir: 1", stacks[i]),
                                        "rule: fixed\nrecord: {trials: 2}");
        const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
        cr_assert_eq(trace->rows, 12);
        for (size_t row = 0; row < trace->rows; row++) {
            sn_assert_near(sn_csv_number(trace, row, "sir"),
                           1 + 3 * sn_csv_number(trace, row, "trial") + floor(sn_csv_number(trace, row, "slot") / 2),
                           1e-12);
        }
        sn_assert_holds(ran.out, "2 drops of 3 matrices by slot");
    }
}

Test(given, saved_gains_run_again_to_the_same_powers, .timeout = 120)
{
    const char *cases[][3] = {
        {"layout: {rings: 1, users_per_cell: 2}, direction: downlink", "drop",
         "trials: 11\nslots: 9\nlinks: {delay: 1}"},
        {"layout: {rings: 1, users_per_cell: 2}, access: cdma", "drop", "trials: 11\n" SHORT_RUN},
        {"layout: {rings: 1, users_per_cell: 2}, access: cdma, speed_kmh: 900, fading: rayleigh", "slot",
         "slots: 200\nrule: log"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const char *shared =
            "noise_dbm: -100, target_sir: 1, processing_gain: 4, min_power_dbm: -40, max_power_dbm: 23";
        const sn_ran made = sn_radio_run(sn_textf("%s, %s", shared, cases[i][0]),
                                         sn_textf("%s\nrecord: {gains: %s}", cases[i][2], cases[i][1]));
        const sn_ran again = sn_radio_run(
            sn_textf("%s, gains: %s/gains.npy, axes: [%s, receiver, transmitter]", shared, made.folder, cases[i][1]),
            cases[i][2]);
        expect_same_powers(&made, &again);
    }
}

Test(given, a_sparse_matrix_fades_on_its_own_paths_alone, .timeout = 120)
{
    g_autoptr(GString) file = g_string_new("%%MatrixMarket matrix coordinate real general\n100 100 200\n");
    for (int link = 1; link <= 100; link++) {
        g_string_append_printf(file, "%d %d 1\n%d %d 0.25\n", link, link, link, link % 100 + 1);
    }
    const sn_ran ran = sn_radio_run(
        sn_textf("gains: %s, noise_mw: 0.1, target_sir: 2, fading: rayleigh", sn_write("ring.mtx", file->str)),
        "rule: fixed\nmeasure: {outage_margin_db: 0, from_slot: 0}\nrecord: {trials: 0}");
    sn_assert_near(sn_number_at(ran.summary, "measures.outage"), 1 - exp(-0.2) / 1.5, 0.007);
}
