/* A tau for each link, against the model's equation stepped here. */
#include "lib/models/neurons/cases.h"

#include <complex.h>

TestSuite(link_delays, .timeout = 120);

#define THREE                                                                                                          \
    "model: complex-memory\nrule: {name: complex, dt: 0.1}\nslots: 30\nstart: {input_times: -1}\n"                     \
    "network:\n  input: [0.5, -0.4, 0.3, 0.6, -0.7, 0.2]\n  a: 0.1\n"                                                  \
    "  b: [[0.1, 0.2j, -0.1], [0.3, -0.2, 0.1j], [-0.1j, 0.2, 0.1]]\n"
#define UNEQUAL THREE "  tau: [[0.2, 0, 0.7], [0.4, 0, 0.1], [0.3, 0.9, 0.5]]\n"

enum { N = 3, SLOTS = 30 };
static const double complex b[N][N] = {{0.1, 0.2 * I, -0.1}, {0.3, -0.2, 0.1 * I}, {-0.1 * I, 0.2, 0.1}};
static const int lags[N][N] = {{2, 0, 7}, {4, 0, 1}, {3, 9, 5}};

static double complex output(double complex z)
{
    return CLAMP(creal(z), -1, 1) + I * CLAMP(cimag(z), -1, 1);
}

static void expect_steps(const char *options, const int delays[N][N])
{
    const double complex input[N] = {0.5 - 0.4 * I, 0.3 + 0.6 * I, -0.7 + 0.2 * I};
    double complex z[SLOTS + 1][N] = {{-input[0], -input[1], -input[2]}};
    for (int k = 0; k < SLOTS; k++) {
        for (int p = 0; p < N; p++) {
            double complex field = input[p] + 0.1 * output(z[k][p]);
            for (int q = 0; q < N; q++) {
                field += b[p][q] * output(z[MAX(k - MAX(lags[p][q], delays[p][q]), 0)][q]);
            }
            z[k + 1][p] = z[k][p] + 0.1 * (field - z[k][p]);
        }
    }
    const json_t *summary = sn_run(UNEQUAL, options).summary;
    for (int p = 0; p < N; p++) {
        sn_assert_near(sn_number_at(summary, sn_textf("final.state.%d", p)), creal(z[SLOTS][p]), 1e-13);
        sn_assert_near(sn_number_at(summary, sn_textf("final.state_im.%d", p)), cimag(z[SLOTS][p]), 1e-13);
    }
}

Test(link_delays, a_value_is_as_old_as_its_tau_or_its_message_whichever_is_more)
{
    expect_steps(SN_QUICKLY, (const int[N][N]){{0}});
    expect_steps("--processes 3 --set links.delay=3", (const int[N][N]){{0, 3, 3}, {3, 0, 3}, {3, 3, 0}});
    expect_steps(SN_QUICKLY "--set 'links.delay=[[0, 5, 2], [1, 0, 6], [8, 4, 0]]'",
                 (const int[N][N]){{0, 5, 2}, {1, 0, 6}, {8, 4, 0}});
}

Test(link_delays, equal_delays_give_the_bits_of_one_tau)
{
    const char *lossy = SN_QUICKLY "--set trials=9 --set 'links={loss: 0.3, delay: {uniform: [0, 6]}}'";
    const char *one = sn_text_at(sn_run(THREE "  tau: 0.3\n", lossy).summary, "fingerprint");
    const char *all = THREE "  tau: [[0.3, 0.3, 0.3], [0.3, 0.3, 0.3], [0.3, 0.3, 0.3]]\n";
    cr_assert_str_eq(sn_text_at(sn_run(all, lossy).summary, "fingerprint"), one);
    /* These differ as numbers but not as steps, so each link is delayed on its own. */
    const char *near = THREE "  tau: [[0.3, 0.30000000001, 0.3], [0.3, 0.3, 0.3], [0.3, 0.3, 0.3]]\n";
    cr_assert_str_eq(sn_text_at(sn_run(near, lossy).summary, "fingerprint"), one);
}

Test(link_delays, the_rate_weighs_each_link_by_its_own_delay)
{
    const double r = sn_number_at(sn_check(UNEQUAL, ""), "exact.rate");
    double least_room = INFINITY;
    for (int p = 0; p < N; p++) {
        double room = 1 - r - 0.1;
        for (int q = 0; q < N; q++) {
            room -= cabs(b[p][q]) * exp(r * 0.1 * lags[p][q]);
        }
        least_room = fmin(least_room, room);
    }
    sn_assert_near(least_room, 0, 1e-12);
}

Test(link_delays, the_guarantee_holds_whatever_the_delays)
{
    const sn_ran ran = sn_run(UNEQUAL, SN_QUICKLY "--set network.input_scale=10 --set slots=400 --set trials=16 "
                                                  "--set 'start={uniform: [-5, 5]}'");
    cr_assert_eq(sn_count_of(ran, "recalled"), 16);
    cr_assert_leq(sn_number_at(ran.summary, "trials.recall_slot.max"),
                  sn_number_at(ran.summary, "exact.settling_slot"));
}

Test(link_delays, bad_matrices_are_refused)
{
    sn_expect_refusal(THREE "  tau: [[0.1, 0.2], [0.2, 0.1]]\n", "", "the input makes 3 neurons");
    sn_expect_refusal(THREE "  tau: [[0, 0, 0], [0, 0.15, 0], [0, 0, 0.2]]\n", "", "1.5 steps");
    sn_expect_refusal(UNEQUAL, "--set 'links={loss: 0.1, per: sender}'", "set 'links.per' to link");
}
