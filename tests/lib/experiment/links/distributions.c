/* Goodness of fit, through the engine itself. A node that fires once every PERIOD slots and sends only then has one
 * message under way at a time, so the age of its receiver's view shows each delay. */
#include "support/command.h"
#include "support/in_memory.h"

enum { CAP = 20, PERIOD = CAP + 2, LANES = 64, MESSAGES = 300 };

#define PAIR "{model: power-control, stop: never, network: {gains: [[1, .1], [.1, 1]], noise_w: 1, target_sir: 1}, "

TestSuite(distributions, .timeout = 300);

typedef struct histogram {
    double count[CAP + 1], capped;
} histogram;

static void count_delays(void *context, const sn_frame *frame)
{
    histogram *seen = context;
    const int since_sending = (frame->slot - 1) % PERIOD;
    for (uint32_t lane = 0; lane < LANES && frame->slot > PERIOD && since_sending <= CAP; lane++) {
        const double age = sn_frame_at(frame, frame->age, 0, 0, lane);
        seen->count[since_sending] += age == since_sending; /* it has come, by now */
    }
}

/* Pearson's statistic must lie within five standard deviations of its mean. */
static void assert_fit(const char *delay, double (*at_most)(double slots))
{
    g_autoptr(sn_experiment) experiment = sn_test_experiment(
        sn_textf(PAIR "slots: %d, schedule: {name: periodic, period: [1, %d]}, links: {send: on-update, delay: %s}}",
                 PERIOD * (MESSAGES + 1), PERIOD, delay));
    histogram seen = {0};
    sn_test_frames(experiment, 0, LANES, count_delays, &seen);
    double statistic = 0;
    double cells = 0;
    for (int slots = 0; slots <= CAP; slots++) {
        const double expected =
            LANES * MESSAGES * ((slots < CAP ? at_most(slots) : 1) - (slots ? at_most(slots - 1) : 0));
        const double observed = seen.count[slots] - (slots ? seen.count[slots - 1] : 0);
        cr_assert(expected > 1e-9 || observed == 0, "%s gave a delay of %d", delay, slots);
        statistic += expected > 5 ? pow(observed - expected, 2) / expected : 0;
        cells += expected > 5;
    }
    cr_assert(cells >= 3 && statistic < cells + 5 * sqrt(2 * cells), "%s: chi-square %g on %g cells", delay, statistic,
              cells);
}

static double uniform(double slots)
{
    return CLAMP((slots - 2) / 11, 0, 1);
}

static double geometric(double slots)
{
    return 1 - pow(0.8, slots + 1);
}

static double lognormal(double slots)
{
    return (1 + erf(log(slots / 5) / 0.7 / sqrt(2))) / 2;
}

static double pareto(double slots)
{
    return fmax(0, 1 - pow(2.5 / slots, 1.5));
}

static double sampled(double slots)
{
    return ((slots >= 1) + 3.0 * (slots >= 4) + (slots >= 9)) / 5;
}

Test(distributions, each_delay_fits_its_law)
{
    assert_fit("{uniform: [3, 13]}", uniform);
    assert_fit("{geometric: {mean: 4}, cap: 20}", geometric);
    assert_fit("{lognormal: {median: 5, sigma: 0.7}, cap: 20}", lognormal);
    assert_fit("{pareto: {least: 2.5, shape: 1.5}, cap: 20}", pareto);
    assert_fit("{samples: [4, 1, 4, 9, 4]}", sampled);
}

static const json_t *messages(const char *links, int slots)
{
    return sn_at(
        sn_run(sn_textf(PAIR "trials: 64, slots: %d, record: {trials: 0}, links: %s}", slots, links), "--in-process")
            .summary,
        "messages");
}

static void assert_binomial(double count, double tries, double chance)
{
    sn_assert_near(count, tries * chance, 4 * sqrt(tries * chance * (1 - chance)));
}

Test(distributions, losses_are_binomial_down_to_one_in_100000)
{
    const json_t *common = messages("{loss: 0.3}", 2000);
    sn_assert_near(sn_number_at(common, "sent"), 2 * 64 * 2000, 0);
    assert_binomial(sn_number_at(common, "lost"), 2 * 64 * 2000, 0.3);
    sn_assert_near(sn_number_at(common, "mean_age"), 0.3 / 0.7, 0.01);
    assert_binomial(sn_number_at(messages("{loss: 1e-5}", 120000), "lost"), 2 * 64 * 120000, 1e-5);
}

Test(distributions, the_cap_is_counted_when_it_bites)
{
    const json_t *counts = messages("{delay: {geometric: {mean: 4}, cap: 9}}", 1000);
    assert_binomial(sn_number_at(counts, "capped"), sn_number_at(counts, "sent"), pow(0.8, 10));
}

Test(distributions, overtaking_shortens_the_mean_age)
{
    double expected = 0; /* the sum over a of the chance that none of the last a + 1 messages has come */
    double none = 1;
    for (int age = 0; age <= 8; age++) {
        none *= 1 - (age + 1) / 9.0;
        expected += none;
    }
    sn_assert_near(sn_number_at(messages("{delay: {uniform: [0, 8]}}", 4000), "mean_age"), expected, 0.02);
    const json_t *ordered = messages("{delay: {uniform: [0, 8]}, in_order: true}", 4000);
    cr_assert(sn_number_at(ordered, "mean_age") > 5 && sn_number_at(ordered, "overtaken") == 0);
}

Test(distributions, bursts_have_the_loss_and_length_of_their_chain)
{
    const json_t *counts = messages("{loss: {burst: {enter: 0.05, leave: 0.2}}}", 8000);
    sn_assert_near(sn_number_at(counts, "lost") / sn_number_at(counts, "sent"), 0.2, 0.005);
    sn_assert_near(sn_number_at(counts, "mean_age"), 0.2 / 0.2, 0.05); /* the share bad, times the burst so far */
}
