/* Exact answers on the networks where iteration is slow, against LAPACK and closed forms. */
#include "support/command.h"

#include <lapacke.h>

TestSuite(radius, .timeout = 240);

typedef struct network {
    int links, entries;
    GString *text;
} network;

static network start_network(int links)
{
    return (network){.links = links, .text = g_string_new(NULL)};
}

static void add_gain(network *to, int receiver, int sender, double gain)
{
    g_string_append_printf(to->text, "%d %d %.17g\n", receiver + 1, sender + 1, gain);
    to->entries++;
}

/* Gives each link an own gain of 1, writes the file, and frees the network. */
static void save(network *whole)
{
    for (int link = 0; link < whole->links; link++) {
        add_gain(whole, link, link, 1);
    }
    sn_write("gains.mtx", sn_textf("%%%%MatrixMarket matrix coordinate real general\n%d %d %d\n%s", whole->links,
                                   whole->links, whole->entries, whole->text->str));
    g_string_free(whole->text, true);
}

static const char *scenario(double target, const char *more)
{
    return sn_textf("{model: power-control, network: {gains: gains.mtx, noise_w: 1e-6, target_sir: %.17g%s}}", target,
                    more);
}

/* `radius` is that of the cross gains. */
static const json_t *expect_radius(double radius, double rho)
{
    const json_t *exact = sn_at(sn_check(scenario(rho / radius, ""), ""), "exact");
    sn_assert_near(sn_number_at(exact, "spectral_radius"), rho, 1e-9);
    sn_assert_near(sn_number_at(exact, "max_min_sir") * radius, 1, 1e-9);
    cr_assert_str_eq(sn_text_at(exact, "verdict"), rho < 1 ? "feasible" : "infeasible");
    return exact;
}

/* A one-way ring, whose radius is the geometric mean of its gains. */
static void save_ring(int links, double first_half, double second_half)
{
    network ring = start_network(links);
    for (int link = 0; link < links; link++) {
        add_gain(&ring, link, (link + 1) % links, link < links / 2 ? first_half : second_half);
    }
    save(&ring);
}

/* Of a path with these gains in the two directions, which is similar to a symmetric one. */
static double path_radius(int links, const double *forward, const double *back)
{
    g_autofree double *diagonal = g_new0(double, links);
    g_autofree double *beside = g_new0(double, links);
    for (int i = 0; i + 1 < links; i++) {
        beside[i] = sqrt(forward[i] * back[i]);
    }
    cr_assert_eq(LAPACKE_dsterf(links, diagonal, beside), 0);
    return diagonal[links - 1];
}

static double *draw_gains(GRand *random, int count, double low, double high)
{
    double *gains = g_new(double, count);
    for (int i = 0; i < count; i++) {
        gains[i] = g_rand_double_range(random, low, high);
    }
    return gains;
}

Test(radius, a_lopsided_ring_of_600_links_is_feasible)
{
    save_ring(600, 0.105, 0.01 / 0.105);
    const json_t *exact = expect_radius(0.1, 0.98);
    sn_assert_near(sn_number_at(exact, "rate_per_slot"), 0.98, 1e-9);
    sn_assert_near(sn_number_at(exact, "sir.17"), 9.8, 1e-9);
}

Test(radius, a_ring_is_right_when_its_perron_vector_is_beyond_doubles)
{
    save_ring(2000, 1, 0.01); /* the vector spans 1e1000 */
    const json_t *exact = expect_radius(0.1, 0.999);
    cr_assert(isnan(sn_number_at(exact, "total_power_w")));
    cr_assert_gt(sn_number_at(exact, "total_power_above_w"), 0);
}

Test(radius, paths_agree_with_lapack)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const struct {
        int links;
        double low, high, lean, rho;
    } paths[] = {{2000, 0.1, 0.1000001, 1, 0.9999}, {2000, 0.02, 0.2, 1, 1.000001}, {700, 0.09, 0.11, 4, 1.01}};
    for (size_t i = 0; i < SN_COUNT(paths); i++) {
        const int links = paths[i].links;
        g_autofree double *forward = draw_gains(random, links, paths[i].low, paths[i].high);
        g_autofree double *back =
            draw_gains(random, links, paths[i].lean * paths[i].low, paths[i].lean * paths[i].high);
        network path = start_network(links);
        for (int link = 0; link + 1 < links; link++) {
            add_gain(&path, link, link + 1, forward[link]);
            add_gain(&path, link + 1, link, back[link]);
        }
        save(&path);
        expect_radius(path_radius(links, forward, back), paths[i].rho);
    }
}

/* Its eigenvalues are the sums of those of a row and of a column. */
static double save_grid(int rows, int columns)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autofree double *down = draw_gains(random, rows, 0.099, 0.101);
    g_autofree double *across = draw_gains(random, columns, 0.049, 0.051);
    network grid = start_network(rows * columns);
    for (int link = 0; link < grid.links; link++) {
        if (link / columns + 1 < rows) {
            add_gain(&grid, link, link + columns, down[link / columns]);
            add_gain(&grid, link + columns, link, down[link / columns]);
        }
        if (link % columns + 1 < columns) {
            add_gain(&grid, link, link + 1, across[link % columns]);
            add_gain(&grid, link + 1, link, across[link % columns]);
        }
    }
    save(&grid);
    return path_radius(rows, down, down) + path_radius(columns, across, across);
}

static void expect_all_sirs(const json_t *exact, double sir, double tolerance)
{
    const json_t *sirs = sn_at(exact, "sir");
    cr_assert_gt(json_array_size(sirs), 0);
    for (size_t link = 0; link < json_array_size(sirs); link++) {
        sn_assert_near(sn_json_item(sirs, link) / sir, 1, tolerance);
    }
}

Test(radius, a_grid_agrees_with_lapack_and_has_least_powers_near_the_edge)
{
    const double radius = save_grid(40, 50);
    expect_all_sirs(expect_radius(radius, 0.99999), 0.99999 / radius, 1e-10);
}

Test(radius, the_largest_common_sir_is_where_the_limits_start_to_bind)
{
    save_ring(600, 0.101, 0.01 / 0.101);
    const char *limits = ", min_power_w: 0.2, max_power_w: 10, power_budget_w: 1000";
    const json_t *exact = sn_at(sn_check(scenario(1, limits), ""), "exact");
    const double common = sn_number_at(exact, "max_min_sir");
    cr_assert_str_eq(sn_text_at(sn_check(scenario(common * (1 - 1e-8), limits), ""), "exact.verdict"), "feasible");
    cr_assert_str_neq(sn_text_at(sn_check(scenario(common * (1 + 1e-7), limits), ""), "exact.verdict"), "feasible");
    const json_t *spent = sn_check(scenario(sn_number_at(exact, "budget_sir"), ""), "");
    sn_assert_near(sn_number_at(spent, "exact.total_power_w"), 1000, 0.1);
}

/* Sparse random blocks, each of which hears the one before, in shuffled order. LAPACK takes one block at a time. */
Test(radius, reducible_networks_agree_with_lapack)
{
    enum { SIZE = 40 };
    const int block_counts[] = {1, 3, 50};
    for (uint32_t seed = 0; seed < 2 * SN_COUNT(block_counts); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        network whole = start_network(SIZE * block_counts[seed / 2]);
        const int stride = 7; /* it shares no factor with the size */
        double radius = 0;
        for (int first = 0; first < whole.links; first += SIZE) {
            double block[SIZE][SIZE] = {0};
            for (int i = 0; i < SIZE; i++) {
                for (int j = 0; j < SIZE; j++) {
                    if (i != j && (j == (i + 1) % SIZE || g_rand_double(random) < 0.02 * (seed % 2))) {
                        block[i][j] = g_rand_double_range(random, 0.08, 0.12);
                        add_gain(&whole, (first + i) * stride % whole.links, (first + j) * stride % whole.links,
                                 block[i][j]);
                    }
                }
            }
            if (first > 0) {
                add_gain(&whole, first * stride % whole.links, (first - 1) * stride % whole.links, 0.5);
            }
            double real[SIZE];
            double imaginary[SIZE];
            cr_assert_eq(
                LAPACKE_dgeev(LAPACK_COL_MAJOR, 'N', 'N', SIZE, *block, SIZE, real, imaginary, NULL, 1, NULL, 1), 0);
            for (int i = 0; i < SIZE; i++) {
                radius = fmax(radius, hypot(real[i], imaginary[i]));
            }
        }
        save(&whole);
        expect_radius(radius, seed % 2 ? 0.9 : 1.001);
    }
}

Test(radius, a_one_way_path_has_radius_0_and_no_largest_sir)
{
    const int sizes[] = {2, 2000};
    for (size_t i = 0; i < SN_COUNT(sizes); i++) {
        network path = start_network(sizes[i]);
        for (int link = 0; link + 1 < path.links; link++) {
            add_gain(&path, link, link + 1, 0.1);
        }
        save(&path);
        const json_t *exact = sn_at(sn_check(scenario(5, ""), ""), "exact");
        sn_assert_near(sn_number_at(exact, "spectral_radius"), 0, 0);
        cr_assert(isnan(sn_number_at(exact, "max_min_sir")));
        cr_assert(json_is_true(sn_at(exact, "max_min_sir_unbounded")));
    }
    sn_assert_holds(sn_shell("sirnet check %s", sn_write("path.yaml", scenario(5, ""))).out, "can share is unbounded");
}

/* A ring with faint random gains on top, which make elimination too costly. It is X^-1 A X, where A's rows all have the
 * same sum. */
Test(radius, a_network_that_is_too_hard_gets_a_true_bracket_and_no_verdict)
{
    enum { LINKS = 12000, FAINT = 2 };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    network ring = start_network(LINKS);
    for (int link = 0; link < LINKS; link++) {
        for (int i = 0; i <= FAINT; i++) {
            const int away = i ? g_rand_int_range(random, 2 + (i - 1) * LINKS / 2, i * LINKS / 2) : 1;
            const int sender = (link + away) % LINKS;
            const double lean = exp(0.001 * (abs(sender - LINKS / 2) - abs(link - LINKS / 2)));
            add_gain(&ring, link, sender, (i ? 1e-9 : 0.1 - FAINT * 1e-9) * lean);
        }
    }
    save(&ring);
    const json_t *exact = sn_at(sn_check(scenario(9.999, ""), ""), "exact");
    cr_assert_str_eq(sn_text_at(exact, "verdict"), "undecided");
    cr_assert(isnan(sn_number_at(exact, "spectral_radius")) && isnan(sn_number_at(exact, "max_min_sir")));
    cr_assert(sn_number_at(exact, "spectral_radius_low") < 0.9999 && sn_number_at(exact, "spectral_radius_high") > 1);
    cr_assert(sn_number_at(exact, "max_min_sir_low") < 10 && sn_number_at(exact, "max_min_sir_high") > 10);
    cr_assert_null(json_object_get(exact, "rate_per_slot"));
}

Test(radius, balancing_and_removal_use_the_right_radius)
{
    save_ring(600, 0.105, 0.01 / 0.105);
    cr_assert_eq(json_array_size(sn_at(sn_check(scenario(9.999, ", removal: true"), ""), "exact.removed_links")), 0);
    const sn_ran ran =
        sn_run("{model: power-control, rule: zander, network: {gains: gains.mtx}, slots: 2}", "--in-process");
    sn_assert_near(sn_number_at(ran.summary, "final.target_sir_db.0"), 10, 1e-9);
    for (int link = 0; link < 600; link += 100) {
        const double signal_w = sn_number_at(ran.summary, sn_textf("exact.power_w.%d", link));
        const double other_w = sn_number_at(ran.summary, sn_textf("exact.power_w.%d", link + 1));
        sn_assert_near(signal_w / other_w / (link < 300 ? 0.105 : 0.01 / 0.105), 10, 1e-8);
    }
}

Test(radius, the_edge_itself_is_never_called_feasible)
{
    const char *pair = "{model: power-control, network: {gains: [[1, %s], [%s, 1]], noise_w: 1e-3, target_sir: %s}}";
    cr_assert_str_eq(sn_text_at(sn_check(sn_textf(pair, "1", "1", "1"), ""), "exact.verdict"), "infeasible");
    cr_assert_str_eq(sn_text_at(sn_check(sn_textf(pair, "0.125", "0.5", "4"), ""), "exact.verdict"), "undecided");
    const json_t *huge = sn_at(sn_check(sn_textf(pair, "1e300", "1e300", "1e10"), ""), "exact");
    cr_assert_str_eq(sn_text_at(huge, "verdict"), "infeasible");
    cr_assert(isnan(sn_number_at(huge, "spectral_radius")));
    cr_assert_gt(sn_number_at(huge, "spectral_radius_low"), 1e200);
}
