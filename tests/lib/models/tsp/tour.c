#include "lib/optimisation/problems.h"
#include "models/tsp/cities.h"
#include "optimisation/optimiser.h"
#include "support/in_memory.h"
#include "support/page.h"
#include "util/statistics.h"

#define HERE "--in-process --threads 1 "

enum { MOST_NODES = 19 * 19, MOST_LANES = 16, DELAY = 2, SLOTS = 40 };

/* The network as a plain matrix, written from its energy. */
typedef struct dense {
    const sn_experiment *experiment;
    size_t n;
    double weights[MOST_NODES][MOST_NODES], bias;
    double history[SLOTS + 1][MOST_LANES][MOST_NODES];
    size_t zeros;
} dense;

static dense *dense_new(const sn_experiment *experiment, double c)
{
    const sn_cities *cities = ((const sn_optimiser *)experiment->data)->problem;
    const size_t n = cities->count;
    dense *made = g_new0(dense, 1);
    double longest = 0;
    double shortest = INFINITY;
    for (size_t pair = 0; pair < n * n; pair++) {
        longest = fmax(longest, cities->distance[pair]);
        shortest = pair / n == pair % n ? shortest : fmin(shortest, cities->distance[pair]);
    }
    const double b = 3 + c;
    const double a = b - shortest / longest;
    for (size_t to = 0; to < n * n; to++) {
        for (size_t from = 0; from < n * n; from++) {
            const bool same_city = to / n == from / n;
            const bool same_position = to % n == from % n;
            const int beside = ((to + 1) % n == from % n) + ((from + 1) % n == to % n);
            made->weights[to][from] = -a * (same_city && !same_position) - b * (same_position && !same_city) - c -
                                      beside * cities->distance[to / n * n + from / n] / longest;
        }
    }
    made->experiment = experiment;
    made->n = n;
    made->bias = c * (double)n + 3;
    return made;
}

static void compare_fields(void *context, const sn_frame *frame)
{
    dense *plain = context;
    for (uint32_t lane = 0; lane < frame->lanes; lane++) {
        double *now = plain->history[frame->slot][lane];
        const double *late = plain->history[SN_MAX(frame->slot - DELAY, 0)][lane];
        for (uint32_t node = 0; node < frame->nodes; node++) {
            now[node] = sn_frame_at(frame, frame->output, 0, node, lane);
            plain->zeros += now[node] == 0;
        }
        for (uint32_t to = 0; frame->slot % 10 == 0 && to < frame->nodes; to++) {
            double field = plain->bias;
            double seen = plain->bias;
            for (uint32_t from = 0; from < frame->nodes; from++) {
                field += plain->weights[to][from] * now[from];
                seen += plain->weights[to][from] * (from == to ? now : late)[from];
            }
            if (!(fabs(sn_frame_at(frame, frame->field, 0, to, lane) - field) < 1e-11 &&
                  fabs(sn_frame_at(frame, frame->seen, 0, to, lane) - seen) < 1e-11)) {
                cr_assert_fail("%zu cities, slot %d, node %u, lane %u", plain->n, frame->slot, to, lane);
            }
        }
    }
}

Test(tour, structured_and_dense_fields_agree, .timeout = 240)
{
    const size_t sizes[] = {3, 4, 7, 8, 9, 16, 19};
    /* A loss too rare to happen gives each link, or each sender, a view of its own. */
    const char *links[] = {"", "loss: 1e-9, per: link", "loss: 1e-9"};
    for (size_t i = 0; i < SN_COUNT(sizes) * SN_COUNT(links); i++) {
        const size_t n = sizes[i / SN_COUNT(links)];
        g_autoptr(sn_experiment) experiment = sn_test_experiment(
            sn_textf("{model: tsp, network: {random_cities: %zu}, penalty: {c: 0.5}, start: {uniform: [0, 1]}, stop: "
                     "never, rule: {name: clip, eta: 1}, slots: %d, links: {delay: %d, %s}}",
                     n, SLOTS, DELAY, links[i % SN_COUNT(links)]));
        experiment->plan.judge_every = 1;
        g_autofree dense *plain = dense_new(experiment, 0.5);
        sn_test_frames(experiment, 0, 1, compare_fields, plain);
        sn_test_frames(experiment, 0, n < 10 ? 16 : 8, compare_fields, plain);
        cr_assert_gt(plain->zeros, 0, "the outputs that are skipped must be tried too");
    }
}

Test(tour, the_field_vanishes_at_the_saddle_and_the_step_is_the_matrix_row_size, .timeout = 60)
{
    g_autoptr(sn_experiment) experiment = sn_test_experiment("{model: tsp, network: {random_cities: 11}}");
    g_autofree dense *plain = dense_new(experiment, 1e-5);
    for (size_t to = 0; to < 121; to++) {
        double field = plain->bias;
        double size = 0;
        for (size_t from = 0; from < 121; from++) {
            field += plain->weights[to][from] * sn_input_of(experiment, SN_IN_START)[from];
            size += fabs(plain->weights[to][from]);
        }
        sn_assert_near(field, 0, 1e-13);
        sn_assert_near(1 / sn_input_of(experiment, SN_IN_EXTRA)[to], size, 1e-11);
    }
}

/* Steps the plain matrix by the rules as written. */
static void follow_by_hand(const dense *plain, double *v, bool with_tanh, double sigma, int slots)
{
    const size_t nodes = plain->n * plain->n;
    double u[MOST_NODES];
    double next[MOST_NODES];
    for (size_t i = 0; i < nodes; i++) {
        u[i] = 0.3 * atanh(2 * v[i] - 1);
    }
    for (int k = 0; k < slots; k++) {
        for (size_t i = 0; i < nodes; i++) {
            double field = plain->bias - sigma * fmax(1 - k / 300.0, 0) * (v[i] - 0.5);
            double size = 0;
            for (size_t j = 0; j < nodes; j++) {
                field += plain->weights[i][j] * v[j];
                size += fabs(plain->weights[i][j]);
            }
            u[i] = fmax(-3, fmin(3, u[i] + 0.02 * field));
            next[i] = with_tanh ? (1 + tanh(u[i] / 0.3)) / 2 : fmax(0, fmin(1, v[i] + field / size));
        }
        memcpy(v, next, nodes * sizeof *v);
    }
}

Test(tour, clip_tanh_and_annealing_follow_their_formulas, .timeout = 120)
{
    for (int variant = 0; variant < 4; variant++) {
        const char *scenario =
            sn_textf("{model: tsp, network: {random_cities: 6}, start: {noise: 0.01}, stop: never, slots: 250, "
                     "rule: {name: %s, anneal: %d, anneal_slots: 300}}",
                     variant % 2 ? "tanh" : "clip", variant / 2 * 3);
        g_autoptr(sn_experiment) experiment = sn_test_experiment(scenario);
        g_autofree dense *plain = dense_new(experiment, 1e-5);
        double inputs[SN_IN_BIAS + 1][36];
        sn_experiment_inputs(experiment, 0, inputs[0]);
        double *v = inputs[SN_IN_START];
        follow_by_hand(plain, v, variant % 2, variant < 2 ? 0 : 3, 250);
        const json_t *summary = sn_run(scenario, HERE).summary;
        for (int node = 0; node < 36; node++) {
            sn_assert_near(sn_number_at(summary, sn_textf("final.output.%d", node)), v[node], 1e-8);
        }
    }
}

static void expect_falling_energy(void *context, const sn_frame *frame)
{
    double *last = context;
    for (uint32_t lane = 0; lane < frame->lanes; lane++) {
        double energy;
        sn_optimiser_trace_network(NULL, frame, lane, &energy);
        if (frame->slot > 0 && !(energy <= last[lane] + 1e-12 * fabs(energy))) {
            cr_assert_fail("the energy rose from %.17g to %.17g in slot %d", last[lane], energy, frame->slot);
        }
        last[lane] = energy;
    }
}

Test(tour, energy_never_rises_under_clip_without_delay_or_annealing, .timeout = 120)
{
    for (uint32_t seed = 0; seed < 24; seed++) {
        const char *settings = sn_textf("rule: {name: clip, eta: %g}, seed: %u, slots: 500, stop: never%s",
                                        seed % 3 ? 1 : 1.95, seed, seed % 4 > 1 ? ", start: {uniform: [0, 1]}" : "");
        const sn_test_problem problem = sn_random_problem(seed / 2 % SN_SORTS, seed);
        g_autoptr(sn_experiment) experiment = sn_test_experiment(
            seed % 2 ? sn_problem_scenario(&problem, settings)
                     : sn_textf("{model: tsp, network: {random_cities: %u}, %s}", 4 + seed / 2, settings));
        double last[8];
        sn_test_frames(experiment, 0, 8, expect_falling_energy, last);
    }
}

Test(tour, every_cut_lane_count_and_vector_width_gives_the_same_bits, .timeout = 600)
{
    const char *settings[] = {
        "",
        "rule: {name: tanh, anneal: 3, anneal_slots: 90}, links: {delay: 2}",
        "links: {delay: {uniform: [1, 3]}, loss: 0.2}",
        "links: {delay: {uniform: [0, 2]}, per: link}",
        "schedule: shuffle, rule: {name: tanh, anneal: 3}, links: {delay: 1}",
        "schedule: shuffle",
        "schedule: round-robin",
        "schedule: random, links: {send: on-update}",
    };
    const bool native = sn_use_avx2;
    for (uint32_t i = 0; i < 3 * SN_COUNT(settings); i++) {
        const char *own = sn_textf("trials: 16, polish: true, slots: %d, %s", i % 3 ? 300 : 1200, settings[i / 3]);
        const sn_test_problem problem = sn_random_problem(SN_WEIGHTED_EQUALITY - i % 2, i);
        const char *scenario =
            i % 3 == 0
                ? sn_problem_scenario(&problem, own)
                : sn_textf("{model: tsp, network: {random_cities: %d}, start: {noise: 0.1}, penalty: {c: 0.1}, %s}",
                           i % 3 == 1 ? 5
                           : i == 2   ? 19
                                      : 9,
                           own);
        sn_use_avx2 = native;
        g_autoptr(sn_experiment) experiment = sn_test_experiment(scenario);
        const size_t bytes = sn_result_bytes(experiment);
        g_autofree unsigned char *expected = sn_test_results(experiment, 0, 16, 1);
        const sn_job all = {.experiment = experiment, .count = 16};
        g_autoptr(sn_batch) split = sn_test_split_run(&all, (sn_test_split){3, 64, 11});
        sn_assert_same_results(experiment, expected, split->results, 16, scenario);
        const sn_job one = {.experiment = experiment, .first = 13, .count = 1};
        g_autoptr(sn_batch) alone = sn_test_split_run(&one, (sn_test_split){i % 2 ? 16 : 2, 1, 7});
        sn_assert_same_results(experiment, expected + 13 * bytes, alone->results, 1, scenario);
        sn_use_avx2 = false;
        g_autofree unsigned char *baseline = sn_test_results(experiment, 0, i % 2 ? 1 : 8, 1);
        sn_assert_same_results(experiment, expected, baseline, i % 2 ? 1 : 8, scenario);
    }
}

Test(tour, a_process_for_each_neuron_gives_the_in_process_fingerprint, .timeout = 300)
{
    const char *scenarios[] = {"{model: tsp, network: {random_cities: 4}, links: {delay: {uniform: [2, 3]}}}",
                               SN_FOUR_ITEMS};
    for (size_t i = 0; i < SN_COUNT(scenarios); i++) {
        const json_t *apart = sn_run(scenarios[i], "").summary;
        sn_assert_near(sn_number_at(apart, "run.processes"), i ? 5 : 16, 0);
        sn_assert_near(sn_number_at(apart, "measures.valid"), 1, 0);
        cr_assert_str_eq(sn_text_at(apart, "fingerprint"),
                         sn_text_at(sn_run(scenarios[i], HERE).summary, "fingerprint"));
    }
}

static const json_t *run_cities(const char *settings)
{
    return sn_run(sn_textf("{model: tsp, network: {random_cities: 14}, trials: 16, record: {trials: 0}, %s}", settings),
                  HERE)
        .summary;
}

Test(tour, the_saddle_a_small_c_and_annealing_each_give_shorter_tours, .timeout = 120)
{
    const char *settings[] = {"", "start: {uniform: [0, 1]}", "penalty: {c: 100}", "rule: {name: clip, anneal: 7}",
                              "rule: tanh"};
    double gaps[SN_COUNT(settings)];
    for (size_t i = 0; i < SN_COUNT(settings); i++) {
        const json_t *summary = run_cities(settings[i]);
        sn_assert_near(sn_number_at(summary, "answers.valid_share"), 1, 0);
        sn_assert_near(sn_number_at(summary, "trials.settled"), 16, 0);
        cr_assert(i != 3 || sn_number_at(summary, "slots") > 3000, "no trial may stop while it anneals");
        gaps[i] = sn_number_at(summary, "answers.mean_gap");
    }
    cr_assert(gaps[0] < 0.3 && gaps[4] < 0.4 && gaps[1] > 2 * gaps[0] && gaps[2] > 2 * gaps[0] && gaps[3] < gaps[0],
              "%s", sn_list(gaps, SN_COUNT(gaps)));
}

Test(tour, the_default_step_follows_the_longest_delay, .timeout = 120)
{
    const char *links[] = {"delay: 3", "delay: {uniform: [0, 3]}"};
    for (size_t i = 0; i < SN_COUNT(links); i++) {
        const sn_ran ran =
            sn_run(sn_textf("{model: tsp, network: {random_cities: 10}, trials: 8, links: {%s}}", links[i]), HERE);
        sn_assert_holds(ran.out, "eta 0.25,");
        sn_assert_holds(sn_read(ran.folder, "scenario.yaml"), "per: sender");
        sn_assert_near(sn_number_at(ran.summary, "answers.valid_share"), 1, 0);
    }
    /* The limit for delay 3 is 2 sin(pi / 14) = 0.445. */
    const json_t *unstable = run_cities("links: {delay: 3}, rule: {name: clip, eta: 1}, slots: 2000");
    sn_assert_near(sn_number_at(unstable, "answers.valid_share"), 0, 0);
    cr_assert(json_is_null(sn_at(unstable, "answers.best")) && isnan(sn_number_at(unstable, "measures.tour_length")));
}

Test(tour, coarse_links_do_not_hold_the_network_at_the_saddle, .timeout = 60)
{
    const char *links[] = {"links: {quantise: {bits: 8, range: [0, 1]}}", "links: {threshold: 0.005}"};
    for (size_t i = 0; i < SN_COUNT(links); i++) {
        cr_assert_geq(sn_number_at(run_cities(links[i]), "answers.valid_share"), 0.9, "%s", links[i]);
    }
}

Test(tour, a_slow_start_from_the_saddle_is_not_taken_for_rest, .timeout = 60)
{
    const sn_ran ran =
        sn_run("{model: tsp, network: {random_cities: 8}, rule: {name: clip, eta: 0.0002}, slots: 200}", HERE);
    cr_assert_str_eq(sn_text_at(ran.summary, "outcome"), "not-settled");
    sn_assert_holds(ran.out, "invalid");
    cr_assert_neq(sn_shell("test -e %s/best.tour", ran.folder).status, 0);
}

Test(tour, answers_on_a_circle_are_measured_against_its_polygon, .timeout = 120)
{
    const double polygon = 24 * sin(G_PI / 12);
    const char *scenario =
        sn_textf("{model: tsp, network: %s, trials: 8, polish: true, start: {uniform: [0, 1]}}", sn_circle(12));
    const sn_ran ran = sn_run(scenario, HERE);
    const char *paths[] = {"exact.optimum.tour_length", "exact.baseline.tour_length", "answers.polished.worst"};
    for (size_t i = 0; i < SN_COUNT(paths); i++) {
        sn_assert_near(sn_number_at(ran.summary, paths[i]), polygon, 1e-12); /* only the polygon has no crossing */
    }
    double length = 0;
    for (int i = 0; i < 12; i++) {
        const double turn = sn_number_at(ran.summary, sn_textf("answers.best.tour.%d", i)) -
                            sn_number_at(ran.summary, sn_textf("answers.best.tour.%d", (i + 1) % 12));
        length += 2 * fabs(sin(G_PI * 7 * turn / 12));
    }
    cr_assert_gt(length, polygon + 0.1);
    sn_assert_near(sn_number_at(ran.summary, "answers.best.gap"), length / polygon - 1, 1e-12);
    sn_assert_near(sn_number_at(ran.summary, "trials.tour_length.min"), length, 1e-12);
    sn_assert_near(sn_number_at(ran.summary, "measures.energy"),
                   sn_number_at(ran.summary, "measures.tour_length") / 2 - 3 * 12 - 0.01 * 144 / 2, 1e-11);
    sn_assert_holds(ran.out, "The baseline does better");
    sn_assert_holds(sn_read(ran.folder, "plots/tour.svg"), sn_textf("network: %.7g", length));
    const json_t *reread = sn_check(scenario, sn_textf("--set network.optimal_tour=%s/best.tour", ran.folder));
    sn_assert_near(sn_number_at(reread, "exact.optimum.tour_length"), length, 1e-12);
}

Test(tour, tied_distances_and_a_saddle_outside_the_cube_still_give_tours, .timeout = 120)
{
    g_autoptr(GString) grid = g_string_new(NULL);
    for (int city = 0; city < 16; city++) {
        g_string_append_printf(grid, "[%d, %d], ", city % 4, city / 4);
    }
    const char *networks[] = {sn_textf("{cities: [%s]}", grid->str), "{distances: [[0, 1, 2], [1, 0, 2], [2, 2, 0]]}",
                              "{cities: [[0, 0], [0, 0], [0, 0], [0, 0], [0, 0]]}", sn_circle(20)};
    for (size_t i = 0; i < SN_COUNT(networks); i++) {
        const sn_ran ran = sn_run(sn_textf("{model: tsp, network: %s, trials: 64}", networks[i]), HERE);
        sn_assert_near(sn_number_at(ran.summary, "answers.valid_share"), 1, 0);
    }
}

static double shortest_by_trying_all(const sn_cities *cities, uint32_t last, uint32_t left)
{
    double least = left ? INFINITY : cities->distance[last];
    for (uint32_t city = 1; city < cities->count; city++) {
        if (left >> city & 1) {
            least = fmin(least, cities->distance[last * cities->count + city] +
                                    shortest_by_trying_all(cities, city, left ^ 1U << city));
        }
    }
    return least;
}

Test(tour, the_enumerated_optimum_is_the_least_of_all_orders, .timeout = 60)
{
    for (uint32_t seed = 0; seed < 21; seed++) {
        const uint32_t n = 3 + seed % 7;
        g_autoptr(sn_experiment) experiment =
            sn_test_experiment(sn_textf("{model: tsp, seed: %u, network: {random_cities: %u}}", seed, n));
        const sn_optimiser *optimiser = experiment->data;
        sn_assert_near(optimiser->optimum, shortest_by_trying_all(optimiser->problem, 0, (1U << n) - 2), 1e-12);
    }
}

Test(tour, draws_for_each_link_are_refused_where_they_cannot_fit, .timeout = 60)
{
    sn_expect_refusal("{model: tsp, network: {random_cities: 200}, links: {loss: 0.1, per: link}}", "",
                      "write 'per: sender'");
    sn_expect_refusal("{model: tsp, network: {random_cities: 40}, links: {delay: {uniform: [0, 500]}, per: link}}", "",
                      "write 'per: sender'");
}

/* The corners of a 3 by 4 rectangle: its shortest tour is its rim. */
Test(tour, the_table_of_answers_holds_the_best_tour, .timeout = 60)
{
    const sn_ran ran = sn_run(
        "{model: tsp, network: {cities: [[0, 0], [3, 0], [3, 4], [0, 4]]}, trials: 4, polish: true}", "--in-process");
    const sn_csv *answers = sn_csv_read(ran.folder, "answers.csv");
    cr_assert_str_eq(sn_csv_text(answers, 1, "source"), "polished");
    sn_assert_near(sn_csv_number(answers, 1, "valid"), 4, 0);
    sn_assert_near(sn_csv_number(answers, 1, "best"), 14, 0);
    sn_assert_near(sn_csv_number(answers, 1, "mean_gap"), 0, 0);
    sn_assert_holds("1 2 3 4 1 2 3, 4 3 2 1 4 3 2", sn_csv_text(answers, 1, "best_answer"));
}

Test(tour, an_interval_keeps_above_the_optimum_unless_a_tour_disproves_it, .timeout = 60)
{
    g_autoptr(sn_experiment) experiment =
        sn_test_experiment("{model: tsp, network: {cities: [[0, 0], [3, 0], [3, 4], [0, 4]]}}");
    const sn_bounds range = experiment->measures[SN_COST].range;
    sn_sample lengths = {.low = range.low, .high = range.high};
    sn_sample_add(&lengths, 14);
    sn_sample_add(&lengths, 18);
    sn_assert_near(sn_mean_interval(&lengths).lo, 14, 0);
    lengths.low = 15;
    sn_assert_near(sn_mean_interval(&lengths).lo, 16 - 2 * 12.70620474, 1e-6); /* Student's, with one degree */
}

Test(tour, the_manual_holds, .timeout = 600)
{
    sn_run_page("docs/optimisation.md");
}
