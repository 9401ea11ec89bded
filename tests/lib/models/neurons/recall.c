/* Recall in both of Uykan's examples. The counts come from a separate program, and those given as one number held in
 * every order of summation; the others rest on tied probes, and so on rounding. */
#include "lib/models/neurons/cases.h"

TestSuite(recall, .timeout = 300);

enum { CELLS = 7 };

typedef struct cell {
    int least, most, untied; /* `most` is 0 where the count is exact */
} cell;

static void expect_cells(const char *rule, const char *schedule, const cell cells[CELLS])
{
    const int probes[CELLS] = {24, 84, 168, 64, 480, 2240, 7280};
    const int untied[CELLS] = {24, 24, 0, 64, 480, 2240, 5648};
    const char *options = sn_textf(SN_QUICKLY "--set rule=%s --set schedule=%s", rule, schedule);
    const sn_ran runs[] = {sn_run(SN_EXAMPLE_1 "start: {probes: {distance: [1, 2, 3]}}", options),
                           sn_run(SN_EXAMPLE_2 "start: {probes: {distance: [1, 2, 3, 4]}}", options)};
    for (size_t i = 0; i < CELLS; i++) {
        const sn_csv *table = sn_csv_read(runs[i >= 3].folder, "recall.csv");
        const size_t row = i >= 3 ? i - 3 : i;
        const double recalled = sn_csv_number(table, row, "recalled");
        sn_assert_near(sn_csv_number(table, row, "distance"), row + 1, 0);
        sn_assert_near(sn_csv_number(table, row, "probes"), probes[i], 0);
        sn_assert_near(sn_csv_number(table, row, "untied"), untied[i], 0);
        cr_assert(recalled >= cells[i].least && recalled <= SN_MAX(cells[i].least, cells[i].most),
                  "%s, %s, cell %zu: %.0f recalled", rule, schedule, i, recalled);
        if (cells[i].most) {
            sn_assert_near(sn_csv_number(table, row, "untied_recalled"), cells[i].untied, 0);
        }
    }
}

Test(recall, continuous_sigmoid)
{
    expect_cells("csgm", "sync", (cell[]){{24}, {24, 57, 24}, {0, 42, 0}, {64}, {480}, {2240}, {4880, 5707, 4880}});
    expect_cells("csgm", "round-robin", (cell[]){{24}, {52}, {40}, {64}, {480}, {2240}, {5684, 5688, 4880}});
}

Test(recall, continuous_hopfield)
{
    expect_cells("chopfield", "sync", (cell[]){{24}, {24, 49, 24}, {0}, {64}, {480}, {2240}, {5648, 6439, 5648}});
    expect_cells("chopfield", "round-robin", (cell[]){{24}, {52}, {40}, {64}, {480}, {2240}, {6456, 6457, 5648}});
}

Test(recall, sigmoid)
{
    expect_cells("sigmoid", "sync", (cell[]){{24}, {24, 56, 24}, {0, 49, 0}, {64}, {480}, {2240}, {4880, 5700, 4880}});
    expect_cells("sigmoid", "round-robin", (cell[]){{24}, {41}, {37}, {64}, {480}, {2154}, {5662, 5677, 4868}});
}

Test(recall, onebit)
{
    expect_cells("onebit", "sync", (cell[]){{24}, {0}, {0}, {64}, {288}, {1280}, {4352}});
    expect_cells("onebit", "round-robin", (cell[]){{24}, {24}, {10}, {64}, {406}, {1730}, {5166}});
}

Test(recall, hopfield)
{
    expect_cells("hopfield", "sync", (cell[]){{0}, {24}, {0}, {64}, {480}, {2048}, {5648}});
    expect_cells("hopfield", "round-robin", (cell[]){{12}, {30}, {27}, {64}, {480}, {2020}, {5020}});
}

Test(recall, the_readouts_are_told_apart)
{
    const sn_ran ran =
        sn_run(SN_EXAMPLE_2 "start: {probes: {distance: 3}}\nrule: onebit\nschedule: round-robin", SN_QUICKLY);
    const char *readouts[] = {"recalled", "undecided", "other", "spurious", "flickering"};
    const double counts[] = {1730, 312, 164, 34, 0};
    for (size_t i = 0; i < SN_COUNT(readouts); i++) {
        sn_assert_near(sn_count_of(ran, readouts[i]), counts[i], 0);
        sn_assert_near(sn_number_at(ran.summary, sn_textf("recall.0.%s", readouts[i])), counts[i], 0);
    }
}

Test(recall, a_cycle_can_be_recalled)
{
    const char *scenario = SN_EXAMPLE_2 "start: {probes: {distance: 1}}\nslots: 2000\n";
    const sn_ran ran = sn_run(scenario, SN_QUICKLY);
    sn_assert_near(sn_number_at(ran.summary, "trials.oscillating"), 64, 0);
    sn_assert_near(sn_count_of(ran, "recalled"), 64, 0);
    sn_assert_near(sn_number_at(ran.summary, "period"), 2, 0);
    sn_assert_near(sn_number_at(ran.summary, "swing"), 0.017310, 1e-6);
    sn_assert_near(sn_number_at(ran.summary, "measures.v"), 0.559558, 1e-3);
    sn_assert_near(sn_number_at(ran.summary, "exact.sync_multiplier"), -1.0203, 1e-4);
    sn_assert_near(sn_number_at(sn_run(scenario, SN_QUICKLY "--set rule.alpha=0.098").summary, "trials.settled"), 64,
                   0);
    const sn_ran stepped = sn_run(scenario, SN_QUICKLY "--set rule=onebit");
    sn_assert_near(sn_number_at(stepped.summary, "swing"), 0.1, 1e-9);
    sn_assert_near(sn_count_of(stepped, "recalled"), 64, 0);
}

Test(recall, delay_costs_time_not_recall)
{
    const int delays[] = {0, 1, 2, 4, 8, 16, 32};
    const struct {
        const char *scenario;
        int at_once, late, from[7];
    } rows[] = {
        {SN_EXAMPLE_1 "start: {probes: {distance: 1}}", 24, 24, {11, 11, 11, 13, 23, 38, 70}},
        {SN_EXAMPLE_2 "start: {probes: {distance: 3}}", 2240, 2240, {11, 12, 13, 15, 21, 36, 52}},
        {SN_EXAMPLE_2 "start: {probes: {distance: 3}}\nrule: onebit", 1280, 2240, {11, 17, 16, 16, 23, 37, 53}},
        {SN_EXAMPLE_2 "start: {probes: {distance: 3}}\nrule: hopfield", 2048, 2048, {2, 3, 4, 6, 10, 18, 34}},
    };
    for (size_t r = 0; r < SN_COUNT(rows); r++) {
        for (size_t i = 0; i < SN_COUNT(delays); i++) {
            const sn_ran ran = sn_run(rows[r].scenario, sn_textf(SN_QUICKLY "--set links.delay=%d --set slots=%d",
                                                                 delays[i], 200 + 30 * delays[i]));
            sn_assert_near(sn_number_at(ran.summary, "recall.0.recalled"), i ? rows[r].late : rows[r].at_once, 0);
            sn_assert_near(sn_number_at(ran.summary, "recall.0.last_recall_slot"), rows[r].from[i], 0);
        }
    }
}

Test(recall, one_sweep_shows_that_in_turn_delay_costs_hopfield_its_recall)
{
    const double recalled[] = {24, 24, 24, 24, 24, 24, 24, 24, 24, 24, 12, 9, 9, 6, 0};
    const sn_ran ran = sn_try("sweep", SN_EXAMPLE_1 "start: {probes: {distance: 1}}\nschedule: round-robin",
                              "--vary rule=sigmoid,onebit,hopfield --vary links.delay=0,1,2,4,8");
    const sn_csv *points = sn_csv_read(ran.folder, "sweep.csv");
    cr_assert_eq(points->rows, SN_COUNT(recalled));
    for (size_t i = 0; i < points->rows; i++) {
        sn_assert_near(sn_csv_number(points, i, "successes"), recalled[i], 0);
    }
}

Test(recall, a_sweep_to_a_precision_takes_drawn_probes_but_not_listed_ones)
{
    const char *scenario = SN_EXAMPLE_1 "start: {probes: {distance: 2}}\nschedule: round-robin";
    cr_assert_eq(sn_try("sweep", scenario, "--vary rule=hopfield --precision 0.03").status, 2);
    const sn_ran ran = sn_try("sweep", scenario, "--vary rule=hopfield --precision 0.03 --set start.probes.count=10");
    const sn_csv *points = sn_csv_read(ran.folder, "sweep.csv");
    sn_assert_near(sn_csv_number(points, 0, "trials"), 1024, 0);
    sn_assert_near(sn_csv_number(points, 0, "success_share"), 30.0 / 84, 0.05);
}

Test(recall, check_gives_the_conditions_and_the_stored_states)
{
    const struct {
        const char *scenario;
        double gain, below, a, needs, size, energy;
    } cases[] = {{SN_EXAMPLE_1, 1.5, 0.2576, 3, 9, 1.51222052774218, -4.331320259},
                 {SN_EXAMPLE_2, 2, 0.3830, 4, 20, 2.98470458535789, -51.799444380}};
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const json_t *exact = sn_at(sn_check(cases[i].scenario, ""), "exact");
        cr_assert(json_is_false(sn_at(exact, "condition_14")) && json_is_false(sn_at(exact, "condition_15")));
        sn_assert_near(sn_number_at(exact, "step_gain"), cases[i].gain, 1e-12);
        sn_assert_near(sn_number_at(exact, "overshoot_below"), cases[i].below, 1e-4);
        sn_assert_near(sn_number_at(exact, "weakest_a"), cases[i].a, 0);
        sn_assert_near(sn_number_at(exact, "weakest_a_needed"), cases[i].needs, 0);
        sn_assert_near(sn_number_at(exact, "stored_size"), cases[i].size, 1e-13);
        sn_assert_near(sn_number_at(exact, "stored_energy"), cases[i].energy, 1e-9);
    }
    const json_t *steep = sn_check(SN_EXAMPLE_1, "--set network.hebb.rho=2 --set rule.sigma2=10");
    sn_assert_near(sn_number_at(steep, "exact.stored_size"), 0.9999091217, 1e-10);
    sn_assert_holds(sn_text_at(sn_check(SN_EXAMPLE_1, "--set network.hebb.rho=2"), "notes.0"), "Nothing is stored");
    sn_assert_holds(sn_text_at(sn_check(SN_EXAMPLE_1, "--set 'rule={name: csgm, dt: 0.04}'"), "notes.0"), "Euler");
    cr_assert_eq(json_array_size(sn_at(sn_check(SN_EXAMPLE_1, "--set 'rule={name: csgm, dt: 0.03}'"), "notes")), 0);
    const sn_ran said = sn_shell("sirnet check %s", sn_write("one.yaml", SN_EXAMPLE_1));
    sn_assert_holds(said.out, "(his 14: a alpha sigma1/2 <= 1) is not met");
    sn_assert_holds(said.out, "has 3 and needs 9");
}
