/* The complex memory's guarantee on random networks, and large pictures under the default design. */
#include "lib/models/neurons/cases.h"

#include <complex.h>

TestSuite(guarantee, .timeout = 300);

enum { MOST = 5 };

typedef struct network {
    size_t nodes;
    double d[MOST], threshold[MOST];
    double complex a[MOST * MOST], b[MOST * MOST], input[MOST], signs[MOST];
} network;

static double complex draw(GRand *dice, double size)
{
    const double re = g_rand_double_range(dice, -size, size);
    return re + I * g_rand_double_range(dice, -size, size);
}

static double size_of(double complex w)
{
    return fabs(creal(w)) + fabs(cimag(w));
}

static network draw_network(GRand *dice, double margin)
{
    network made = {(size_t)g_rand_int_range(dice, 1, MOST + 1)};
    for (size_t p = 0; p < made.nodes; p++) {
        made.d[p] = g_rand_double_range(dice, 0.5, 2);
        for (size_t at = p * made.nodes; at < (p + 1) * made.nodes; at++) {
            made.a[at] = draw(dice, 1.5);
            made.b[at] = draw(dice, 1);
            made.threshold[p] += size_of(made.a[at]) + size_of(made.b[at]);
        }
        const double own = creal(made.a[p * made.nodes + p]);
        const double complex side = draw(dice, 1);
        made.threshold[p] += fabs(made.d[p] - own) - fabs(own);
        made.signs[p] = copysign(1, creal(side)) + I * copysign(1, cimag(side));
        made.input[p] = (made.threshold[p] + margin) * made.signs[p];
    }
    return made;
}

static void append_rows(GString *text, const char *key, const double complex *values, size_t rows, size_t columns)
{
    g_string_append_printf(text, "  %s:\n", key);
    for (size_t i = 0; i < rows * columns; i++) {
        g_string_append_printf(text, "%s%.17g%+.17gj%s", i % columns ? ", " : "    - [", creal(values[i]),
                               cimag(values[i]), (i + 1) % columns ? "" : "]\n");
    }
}

static const char *scenario_of(const network *made)
{
    g_autoptr(GString) text = g_string_new("model: complex-memory\nrule: {dt: 0.05}\nstart: {uniform: [-5, 5]}\n"
                                           "trials: 9\nnetwork:\n  tau: 0.35\n");
    append_rows(text, "input", made->input, 1, made->nodes);
    append_rows(text, "a", made->a, made->nodes, made->nodes);
    append_rows(text, "b", made->b, made->nodes, made->nodes);
    for (size_t p = 0; p < made->nodes; p++) {
        g_string_append_printf(text, "%s%.17g", p ? ", " : "  d: [", made->d[p]);
    }
    return sn_textf("%s]\n", text->str);
}

Test(guarantee, random_networks_meet_their_bound_under_delay_and_loss)
{
    const char *links[] = {"{delay: 0}", "{delay: 30}", "{delay: {uniform: [0, 25]}, loss: 0.4}",
                           "{delay: {uniform: [3, 12]}, loss: 0.9, per: sender}"};
    g_autoptr(GRand) dice = g_rand_new_with_seed(2016);
    for (size_t round = 0; round < 60; round++) {
        const double margin = g_rand_double_range(dice, 0.05, 1);
        const network made = draw_network(dice, margin);
        const sn_ran ran = sn_run(scenario_of(&made), sn_textf("--set record.trials=0 %s --set 'links=%s'",
                                                               round < 4 ? "" : "--in-process", links[round % 4]));
        double bound = 0;
        for (size_t p = 0; p < made.nodes; p++) {
            double complex rest = made.input[p];
            for (size_t q = 0; q < made.nodes; q++) {
                rest += (made.a[p * made.nodes + q] + made.b[p * made.nodes + q]) * made.signs[q];
            }
            rest /= made.d[p];
            bound = fmax(bound, 2 / margin + log(1 + made.d[p] * 4 / margin) / made.d[p]);
            for (size_t i = 0; i < 2; i++) {
                const json_t *found = sn_at(ran.summary, i ? "final" : "exact.equilibria.0");
                sn_assert_near(sn_number_at(found, sn_textf("state.%zu", p)), creal(rest), 1e-7);
                sn_assert_near(sn_number_at(found, sn_textf("state_im.%zu", p)), cimag(rest), 1e-7);
            }
        }
        sn_assert_near(sn_number_at(ran.summary, "exact.margin"), margin, 1e-12);
        sn_assert_near(sn_number_at(ran.summary, "exact.settling_time"), bound, 1e-9);
        sn_assert_near(sn_count_of(ran, "recalled"), 9, 0);
        sn_assert_near(sn_number_at(ran.summary, "trials.settled"), 9, 0);
        cr_assert_leq(sn_number_at(ran.summary, "trials.recall_slot.max"), ceil(bound / 0.05));
    }
}

/* Past 64 neurons the design is kept as factors, unless each link has its own fate, as a tiny loss makes it. */
Test(guarantee, a_large_odd_picture_takes_one_path_as_factors_or_in_full)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(7);
    g_autoptr(GString) picture = g_string_new("P1 13 11\n");
    for (int pixel = 0; pixel < 13 * 11; pixel++) {
        g_string_append_c(picture, g_rand_boolean(dice) ? '1' : '0');
    }
    sn_write("odd.pbm", picture->str);
    const char *scenario = SN_DRIVEN_BY("odd.pbm") "links: {delay: 4}\nrule: {dt: 0.02}\n";
    const sn_ran factors = sn_run(scenario, "--processes 3 --set slots=40");
    const sn_ran full = sn_run(scenario, SN_QUICKLY "--set slots=40 --set links.loss=1e-9");
    const sn_ran whole = sn_run(scenario, SN_QUICKLY);
    for (size_t part = 0; part < 144; part++) {
        const char *path = sn_textf("%s.%zu", part % 2 ? "state_im" : "state", part / 2);
        sn_assert_near(sn_number_at(sn_at(factors.summary, "final"), path),
                       sn_number_at(sn_at(full.summary, "final"), path), 1e-13);
        sn_assert_near(sn_number_at(sn_at(whole.summary, "final"), path),
                       sn_number_at(sn_at(whole.summary, "exact.equilibria.0"), path), 1e-7);
    }
    cr_assert_str_eq(sn_read(whole.folder, "pictures/recalled-0.pbm"), sn_read(whole.folder, "pictures/stored-0.pbm"));
    sn_assert_holds(whole.out, "odd number of pixels");
}
