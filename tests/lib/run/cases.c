/* Trials whose right verdict is known from theory. */
#include "support/command.h"
#include "support/in_memory.h"

#define CELL                                                                                                           \
    "model: power-control, network: {noise_mw: 0.1, target_sir: [2, 2.5, 1.5, 2], gains: [[1, .1, .2, .3], "           \
    "[.2, 1, .1, .1], [.2, .1, 1, .1], [.1, .1, .1, 1]]}"
#define TWINS "model: power-control, network: {gains: [[1, 1], [1, 1]], noise_mw: 1e-6, "
#define FADING                                                                                                         \
    "model: power-control, slot_ms: 0.667, slots: 3000, network: {gains: [[1]], noise_mw: 1, target_sir_db: 5, "       \
    "fading: rayleigh, "

/* Every trial must have that outcome. Returns the first, without its states. */
static sn_result expect(sn_outcome outcome, uint32_t trials, const char *scenario)
{
    g_autoptr(sn_experiment) experiment = sn_test_experiment(sn_textf("{%s}", scenario));
    g_autofree unsigned char *results = sn_test_results(experiment, 0, trials, 1);
    for (uint32_t trial = 0; trial < trials; trial++) {
        const sn_result *result = (sn_result *)(results + trial * sn_result_bytes(experiment));
        cr_assert_eq(result->outcome, outcome, "trial %u is %s: %s", trial, sn_outcome_names[result->outcome],
                     scenario);
    }
    return *(sn_result *)results;
}

static const char *said(const char *scenario)
{
    return sn_run(sn_textf("{%s}", scenario), "--in-process --set record.trials=0").out;
}

Test(verdicts, growth_at_the_horizon_is_diverging)
{
    expect(SN_DIVERGING, 32, CELL ", links: {loss: 0.1}, rule: {beta: 2}");
    expect(SN_DIVERGING, 1, CELL ", rule: {beta: 2}");
    const sn_result neurons =
        expect(SN_DIVERGING, 32,
               "model: sir-network, rule: {name: chopfield, dt: 2.02}, slots: 400, links: {loss: 0.1}, "
               "network: {weights: [[0, .5], [.5, 0]]}, start: {state: [1, 2]}");
    sn_assert_near(neurons.growth_per_slot, 1.02, 1e-3);
    cr_assert(!strstr(said(CELL ", rule: {beta: 2}"), "raise"));
    sn_assert_near(expect(SN_DIVERGING, 1, TWINS "target_sir: 1.001}").growth_per_slot, 1.001, 1e-5);
    expect(SN_DIVERGING, 1, TWINS "target_sir: 1}");
    expect(SN_DIVERGING, 16,
           TWINS "target_sir: 100, max_power_w: 1e90, fading: rayleigh, speed_kmh: 30}, slot_ms: 1, "
                 "rule: onebit, slots: 400");
}

/* With a delay of 1 all powers go to their lower limit and back, and each return is beta rho times the last. */
Test(verdicts, swings_that_grow_from_the_lower_limit_are_diverging_in_either_phase)
{
    for (int slots = 4000; slots <= 4001; slots++) {
        for (int least_pw = 0; least_pw < 2; least_pw++) {
            const char *scenario = sn_textf(TWINS "target_sir: 0.835, min_power_w: %de-12}, rule: {beta: 1.21}, "
                                                  "links: {delay: 1}, slots: %d",
                                            least_pw, slots);
            const sn_result result = expect(SN_DIVERGING, 1, scenario);
            sn_assert_near(result.growth_per_slot, sqrt(1.21 * 0.835), 2e-4);
        }
    }
}

Test(verdicts, a_network_may_grow_for_long_and_then_settle)
{
    const char *capped = TWINS "target_sir: 1.1, max_power_w: 1e60}";
    sn_assert_near(expect(SN_DIVERGING, 1, capped).growth_per_slot, 1.1, 1e-6);
    expect(SN_SETTLED, 1, sn_textf("%s, slots: 2000", capped));
}

Test(verdicts, slow_convergence_is_not_settled)
{
    const sn_result lossy = expect(SN_NOT_SETTLED, 100, CELL ", rule: {beta: 0.006}, links: {loss: 0.1}");
    cr_assert(lossy.growth_per_slot < 1 && lossy.course == SN_ON_ITS_WAY);
    expect(SN_NOT_SETTLED, 32, CELL ", rule: {beta: 1e-7}, schedule: {name: random, probability: 0.5}");
    expect(SN_NOT_SETTLED, 1, CELL ", rule: {beta: 1e-11}");
    expect(SN_NOT_SETTLED, 1, CELL ", rule: {name: log, beta: 0.002}, start: {power_mw: 1e-12}");
    expect(SN_NOT_SETTLED, 1, CELL ", rule: {name: onebit, step_db: 0.05}, start: {power_mw: 1e-12}");
    expect(SN_NOT_SETTLED, 1,
           "model: sir-network, rule: {name: onebit, delta: 0.01}, start: {state: 0}, "
           "network: {weights: [[0, 0.2], [0.2, 0]], bias: 1000}");
    sn_assert_holds(said(CELL ", rule: {beta: 0.006}"), "raise 'slots'");
}

Test(verdicts, links_that_deliver_nothing_get_no_advice_to_wait)
{
    cr_assert_eq(expect(SN_NOT_SETTLED, 8, CELL ", links: {loss: 1}").course, SN_STALLED);
    cr_assert(!strstr(said(CELL ", links: {loss: 1}"), "raise"));
}

Test(verdicts, a_state_that_leaves_a_saddle_is_not_at_rest)
{
    const char *starts[] = {"1e-9, 1e-9", "1e-200, 1e-200", "1e-3, -0.99999999999e-3"};
    for (size_t i = 0; i < SN_COUNT(starts); i++) {
        const sn_result result =
            expect(SN_SETTLED, 1,
                   sn_textf("model: sir-network, rule: {name: chopfield, dt: 0.1, sigma2: 2}, slots: 10000, "
                            "network: {weights: [[0, 2], [2, 0]]}, start: {state: [%s]}",
                            starts[i]));
        cr_assert_lt(result.measures[1], -0.5, "from %s, the energy is still that of the saddle", starts[i]);
    }
}

Test(verdicts, a_fall_to_zero_settles_in_the_same_slot_at_every_scale)
{
    for (int exponent = -15; exponent <= 15; exponent += 15) {
        const sn_result result =
            expect(SN_SETTLED, 1,
                   sn_textf("model: sir-network, rule: {name: chopfield, dt: 0.25, sigma2: 1e-20}, slots: 200, "
                            "network: {weights: [[0, 1], [1, 0]]}, start: {state: [1e%d, 0]}",
                            exponent));
        /* The move into slot t is 0.25 * 0.75^(t - 1) of the start. */
        cr_assert_eq(result.settled_slot, 1 + (int)floor(log(4e-6) / log(0.75)));
        sn_assert_near(result.growth_per_slot, 0.75, 1e-3);
    }
}

Test(verdicts, the_limit_on_a_gain_is_the_same_at_every_scale)
{
    /* x <- x - gain * (the other's x, 3 slots ago) is stable up to 2 sin(pi / 14) = 0.44504. */
    for (int exponent = -15; exponent <= 15; exponent += 15) {
        for (int over = 0; over < 2; over++) {
            const sn_result result =
                expect(over ? SN_DIVERGING : SN_SETTLED, 1,
                       sn_textf("model: sir-network, rule: {formula: 'x - %g * (e + x)', sigma2: 2e-100}, links: "
                                "{delay: 3}, slots: 5000, "
                                "network: {weights: [[0, 1e100], [1e100, 0]]}, start: {state: 1e%d}",
                                over ? 0.46 : 0.43, exponent));
            cr_assert_eq(result.measures[2], !over, "balanced, at 1e%d", exponent);
        }
    }
}

Test(verdicts, powers_far_from_the_optimum_have_not_settled_though_their_sirs_are_in_band)
{
    sn_assert_near(expect(SN_NOT_SETTLED, 1, TWINS "target_sir: 0.999}").growth_per_slot, 0.999, 1e-5);
    cr_assert_eq(expect(SN_SETTLED, 1, TWINS "target_sir: 0.999}, slots: 20000").measures[0], 1);
    const char *infeasible = TWINS "target_sir: 1.001, max_power_mw: 100}";
    cr_assert_eq(expect(SN_NOT_SETTLED, 1, infeasible).measures[0], 0);
    cr_assert_eq(expect(SN_SETTLED, 1, sn_textf("%s, slots: 6000", infeasible)).measures[0], 0);
}

/* A one-way ring with one negative weight shifts its signs round, and is back after twice its length. */
static const char *ring(int nodes, int delay, int slots)
{
    g_autoptr(GString) weights = g_string_new(NULL);
    for (int i = 0; i < nodes * nodes; i++) {
        const int weight = (i % nodes + 1) % nodes != i / nodes ? 0 : i < nodes ? -1 : 1;
        g_string_append_printf(weights, "%d%c", weight, (i + 1) % nodes ? ',' : '\n');
    }
    return sn_textf(
        "model: sir-network, rule: hopfield, network: {weights: %s}, start: {state: 1}, links: {delay: %d}, slots: %d",
        sn_write("ring.csv", weights->str), delay, slots);
}

Test(verdicts, any_cycle_that_fits_three_times_is_found)
{
    for (int nodes = 2; nodes <= 90; nodes += 1 + nodes / 12) {
        for (int delay = 0; delay <= 5; delay += 5) {
            const int period = 2 * nodes * (delay + 1);
            const int slots[] = {3 * period, 3 * period + 1, 4 * period - 1, 7 * period + 3};
            for (size_t i = 0; i < SN_COUNT(slots); i++) {
                const sn_result result = expect(SN_OSCILLATING, 1 + i % 2, ring(nodes, delay, slots[i]));
                cr_assert(result.period == period && result.swing == 2, "%d for %d in %d slots", result.period, period,
                          slots[i]);
            }
        }
    }
    cr_assert_eq(expect(SN_OSCILLATING, 1, ring(3, 9999, 180000)).period, 60000);
}

Test(verdicts, the_swing_of_a_long_cycle_leaves_out_the_way_to_it)
{
    /* It falls from 1000 by 1 a slot, and then runs from 100 down to 0 again and again. */
    const sn_result result = expect(SN_OSCILLATING, 1,
                                    "model: sir-network, rule: {formula: 'x - 1 + 101 * max(0, 1 - x)'}, slots: 1250, "
                                    "network: {weights: [[0]]}, start: {state: 1000}");
    cr_assert(result.period == 101 && result.swing == 100, "%d, %g", result.period, result.swing);
}

Test(verdicts, a_cycle_through_zero_power_has_no_swing_in_decibels)
{
    sn_assert_holds(said("model: power-control, rule: {beta: 2.5}, network: {gains: [[1]], noise_mw: 1, target_sir: 1, "
                         "max_power_mw: 2}, start: {power_mw: 2}"),
                    "a period of 2 slots; some power falls to 0 in each.");
}

Test(verdicts, long_euler_steps_get_enough_slots_by_default)
{
    const char *pair = "model: sir-network, network: {weights: [[0, .1], [.1, 0]]}, start: {state: [1, 2]}, "
                       "rule: {name: chopfield, dt: ";
    expect(SN_SETTLED, 1, sn_textf("%s1.5}", pair));
    sn_assert_near(expect(SN_DIVERGING, 1, sn_textf("%s2.5}", pair)).growth_per_slot, 1.5, 1e-2);
    cr_assert(!strstr(said(sn_textf("%s2.5}", pair)), "raise"));
}

Test(verdicts, no_euler_step_is_called_safe_for_weights_that_rotate)
{
    /* The flow spirals in, but its Euler steps do so only under 2 a / (a^2 + 1) = 0.198. */
    const char *pair = "model: sir-network, network: {weights: [[0, 1], [-1, 0]], a: 0.1}, start: {state: 1}, "
                       "rule: {name: chopfield, dt: 2}";
    sn_assert_holds(said(pair), "Euler steps of 2 may oscillate");
    cr_assert(!strstr(said(pair), "is safe"));
}

Test(verdicts, growth_that_must_end_is_said_to)
{
    const char *saddle =
        "model: sir-network, rule: chopfield, network: {weights: [[0, 2], [2, 0]]}, start: {state: 1e-9}";
    sn_assert_holds(said(saddle), "the growth must end");
    expect(SN_SETTLED, 1, sn_textf("%s, slots: 10000", saddle));
}

Test(verdicts, a_diverging_trial_has_no_growth_factor_under_one)
{
    /* Each power climbs by its largest step for ever. */
    const sn_result result =
        expect(SN_DIVERGING, 1,
               "model: power-control, rule: {name: sigmoid-abs, alpha: 0.001, sigma: 1000}, network: "
               "{gains: [[1, .1, .2], [.2, 1, .1], [.1, .1, 1]], noise_mw: 0.1, target_sir: 5}");
    cr_assert(!(result.growth_per_slot < 1));
}

Test(verdicts, powers_that_collapse_are_not_said_to_have_a_shrinking_error)
{
    sn_assert_holds(said(CELL ", rule: {formula: 0.9 * p}"), "the moves shrink by a factor of 0.9 ");
}

Test(verdicts, linear_theory_is_not_given_for_rounded_messages)
{
    sn_assert_holds(said(CELL), "near the optimum");
    cr_assert(!strstr(said(CELL ", links: {quantise: {bits: 4}}"), "near the optimum"));
    cr_assert(!strstr(said(CELL ", links: {threshold_db: 1}"), "only slows"));
}

Test(verdicts, a_stall_on_a_saddle_is_not_blamed_on_the_links_alone)
{
    sn_assert_holds(said("model: tsp, network: {cities: [[0, 0], [1, 0], [1, 1], [0, 1]]}, start: {noise: 0}, "
                         "rule: {name: clip, eta: 1e-6}, slots: 500, trials: 1"),
                    "on a saddle point");
}

Test(verdicts, bounded_motion_fluctuates)
{
    expect(SN_FLUCTUATING, 32, FADING "speed_kmh: 3}, rule: log");
    expect(SN_FLUCTUATING, 32, FADING "speed_kmh: 30}, rule: onebit");
    expect(SN_FLUCTUATING, 32, CELL ", rule: onebit, links: {report_loss: 0.3}");
    const char *chaos = "model: sir-network, rule: {formula: '3.9 * x * (1 - x)'}, slots: 2000, network: {weights: "
                        "[[0]]}, start: {state: 0.3}";
    expect(SN_FLUCTUATING, 1, chaos);
}

Test(verdicts, a_diverged_trial_has_no_measures_and_means_say_so)
{
    const sn_result result =
        expect(SN_DIVERGING, 1, FADING "speed_kmh: 3}, rule: {name: log, beta: 0.9}, links: {report_delay: 2}");
    cr_assert(result.measures[0] == 0 && isnan(result.measures[1]) && isnan(result.measures[2]));

    /* x^2 falls to 0 from 0.5, and overflows from 2. */
    const sn_ran ran = sn_run("{model: sir-network, rule: {formula: x * x}, start: {state: [[0.5, 0.5], [2, 2]]}, "
                              "network: {weights: [[0, 1], [1, 0]], prototypes: [[1, 1]]}}",
                              "--in-process");
    const sn_csv *trials = sn_csv_read(ran.folder, "trials.csv");
    cr_assert(sn_csv_number(trials, 0, "v") == 0 && isnan(sn_csv_number(trials, 1, "v")));
    cr_assert(sn_csv_number(trials, 1, "recalled") == 0 && sn_csv_number(trials, 1, "source") == 0);
    cr_assert_eq(sn_number_at(ran.summary, "trials.v.left_out"), 1);
    cr_assert_eq(sn_number_at(ran.summary, "recall.0.diverging"), 1);
    sn_assert_holds(ran.out, "(in 1 trials; 1 left out)");
}
