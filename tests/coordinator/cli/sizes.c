#include "lib/study/sweeps.h"

#include <sirnet/sirnet.h>

TestSuite(sizes, .timeout = 300);

#ifdef __SANITIZE_ADDRESS__ /* it needs terabytes of address space */
#define CAP(megabytes) ""
#else
#define CAP(megabytes) sn_textf("ulimit -v %d;", 1000 * (megabytes))
#endif

#define RING "model: power-control\nnetwork: {gains: ring.mtx, noise_w: 1, target_sir: 1}\nslots: 3\n"

/* Each link hears the next. */
static void write_ring(int links)
{
    g_autoptr(GString) text = g_string_new("%%MatrixMarket matrix coordinate real general\n");
    g_string_append_printf(text, "%d %d %d\n", links, links, 2 * links);
    for (int link = 1; link <= links; link++) {
        g_string_append_printf(text, "%d %d 1\n%d %d 0.5\n", link, link, link, link % links + 1);
    }
    sn_write("ring.mtx", text->str);
}

Test(sizes, outages_overrides_and_stalls_cost_their_own_size)
{
    enum { LINKS = 50000, ENTRIES = 3000 };
    write_ring(LINKS);
    g_autoptr(GString) text = g_string_new(RING "links:\n  outages:\n");
    for (int i = 0; i < 4 * ENTRIES; i++) { /* the last three quarters are all on one link */
        const int to = MIN(i, ENTRIES);
        g_string_append_printf(text, "  - {from: %d, to: %d, slots: [%d, %d]}\n", to + 1, to, i, i);
    }
    g_string_append(text, "  overrides:\n");
    for (int i = 0; i < ENTRIES; i++) {
        g_string_append_printf(text, "  - {from: %d, loss: 0.5}\n", i);
    }
    g_string_append(text, "  stalls:\n");
    for (int i = 0; i < ENTRIES; i++) {
        g_string_append_printf(text, "  - {nodes: %d, slots: [1, 2]}\n", i);
    }
    const sn_ran ran = sn_shell("%s sirnet check %s", CAP(250), sn_write("ring.yaml", text->str));
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    sn_assert_holds(ran.out, "3000 overrides, 12000 outages, 3000 stalls");
}

Test(sizes, a_sparse_networks_outages_hit_just_the_links_that_they_name)
{
    write_ring(100);
    const struct {
        const char *links;
        int lost; /* links that are down */
    } cases[] = {
        {"outages: [{from: 5, to: 4, slots: [0, 99]}]", 1},
        {"outages: [{from: 4, to: 5, slots: [0, 99]}]", 0},
        {"outages: [{from: 4, to: 5, both_ways: true, slots: [0, 99]}]", 1},
        {"outages: [{from: [0, 7, 7, 9], slots: [0, 99]}]", 3},
        {"outages: [{to: [3, 99], slots: [0, 99]}, {from: 4, slots: [0, 99]}]", 2},
        {"outages: [{from: [1, 2, 3, 50], to: [1, 2], slots: [0, 99]}]", 2},
        {"partitions: [{nodes: [10, 11, 12, 40], slots: [0, 99]}]", 4},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const json_t *summary = sn_run(sn_textf(RING "links: {%s}", cases[i].links), "--in-process").summary;
        sn_assert_near(100 * sn_number_at(summary, "messages.lost") / sn_number_at(summary, "messages.sent"),
                       cases[i].lost, 1e-9);
    }
}

static const char *inline_gains(int links, const char *open, const char *between, const char *close)
{
    g_autoptr(GString) text = g_string_new("model: power-control # [1, 2]\nslots: 3\nnetwork:\n  noise_w: 1\n"
                                           "  target_sir: 1\n  gains:\n");
    for (int row = 0; row < links; row++) {
        g_string_append(text, open);
        for (int column = 0; column < links; column++) {
            g_string_append(text, column ? between : "");
            g_string_append(text, column == row ? "1" : column == (row + 1) % links ? "5e-1" : "0");
        }
        g_string_append(text, close);
    }
    return sn_textf("%s", text->str);
}

Test(sizes, a_long_inline_matrix_gives_what_its_file_gives_however_it_is_written)
{
    write_ring(200);
    const char *expected = sn_text_at(sn_run(RING, "--in-process").summary, "fingerprint");
    const char *styles[][3] = {{"  - [", ",", "]\n"}, {"  - [ ", ",\r\n     ", " ]\n"}, {"  - - ", "\n    - ", "\n"}};
    for (size_t i = 0; i < SN_COUNT(styles); i++) {
        const sn_ran ran = sn_run(inline_gains(200, styles[i][0], styles[i][1], styles[i][2]), "--in-process");
        cr_assert_str_eq(sn_text_at(ran.summary, "fingerprint"), expected);
        const json_t *again = sn_json_from(sn_textf("sirnet run %s/scenario.yaml --in-process --json", ran.folder));
        cr_assert_str_eq(sn_text_at(again, "fingerprint"), expected);
    }
    const char *scenario = inline_gains(200, "  - [", ",", "]\n");
    sn_expect_refusal(scenario, "--set network.gains.7.3=-1", "scenario.yaml:14: network.gains[7][3]");
    sn_expect_refusal(sn_textf("%srule: \"[3,4]\"\n", scenario), "", "[3,4]"); /* a string stays as it is */
}

Test(sizes, inline_numbers_cost_tens_of_bytes)
{
    const sn_ran ran =
        sn_shell("%s sirnet check %s", CAP(200), sn_write("big.yaml", inline_gains(1000, "  - [", ",", "]\n")));
    cr_assert_eq(ran.status, 0, "%s", ran.err);
}

Test(sizes, only_a_saved_scenario_may_pass_the_limit_on_length)
{
    const char *folder = sn_run(SN_FOUR_LINKS, "--in-process").folder;
    sn_shell("(cat %s/scenario.yaml; printf '#'; head -c 33600000 /dev/zero | tr '\\0' x) > saved.yaml", folder);
    cr_assert_eq(sn_shell("sirnet check saved.yaml").status, 0);
    sn_assert_holds(sn_shell("sed -i 1d saved.yaml; sirnet check saved.yaml").err, "over the limit of 32 MB");
}

Test(sizes, infinite_loop_gains_never_reach_lapack)
{
    const json_t *summary = sn_check("{model: power-control, network: {gains: [[1, 1e300], [1e300, 1]], noise_w: 1e-3, "
                                     "target_sir: 1e10}}",
                                     "");
    cr_assert_str_eq(sn_text_at(summary, "exact.verdict"), "infeasible");
}

Test(sizes, only_a_big_networks_lists_leave_the_summary)
{
    write_ring(2000);
    cr_assert_eq(json_array_size(sn_at(sn_run(RING, "--in-process").summary, "final.power_w")), 2000);
    write_ring(50001);
    const sn_ran ran = sn_run(RING "record: {trials: 0}", "--in-process");
    cr_assert_lt(strlen(sn_read(ran.folder, "summary.json")), 600000);
    cr_assert_str_eq(sn_text_at(ran.summary, "exact.power_w.file"), "nodes/exact_power_w.npy");
    sirnet_context *context = sirnet_context_new();
    sirnet_results *results = sirnet_results_load(context, ran.folder);
    sirnet_shape shape;
    const double *power_w = sirnet_results_array(results, "nodes/exact_power_w", &shape);
    cr_assert(power_w && shape.lengths[0] == 50001, "%s", sirnet_context_error(context));
    sn_assert_near(power_w[50000], 2, 1e-6); /* p = p / 2 + 1 */
    sirnet_results_free(results);
    sirnet_context_free(context);
    cr_assert_eq(sn_shell("sirnet replay %s && sirnet report %s", ran.folder, ran.folder).status, 0);
    const char *page = sn_read(ran.folder, "report.html");
    cr_expect(strstr(page, "<figure id=\"optimum\"") &&
              g_regex_match_simple("<td>link 499</td><td>[0-9.]+</td><td>2000</td>", page, 0, 0));
    cr_expect_lt(strlen(page), 5000000);
}

Test(sizes, a_sweep_of_very_many_points_keeps_fewer_slots_of_each_curve)
{
    const char *folder = sn_must("sweep", SN_FOUR_LINKS, "--vary seed=1:1250:1").folder;
    cr_assert_str_eq(sn_shell("grep -c ^1249, %s/curves.csv", folder).out, "80\n");
    cr_assert_str_eq(sn_shell("tail -1 %s/curves.csv | cut -d, -f2", folder).out, "1000\n");
}

#ifndef __SANITIZE_ADDRESS__
Test(sizes, under_a_memory_cap_the_answer_is_success_or_a_clear_status)
{
    write_ring(50000);
    sn_write("ring.yaml", RING "record: {trials: 0}");
    int failures = 0;
    int status = 3;
    for (int megabytes = 40; status != 0; megabytes += 8) {
        const sn_ran ran = sn_shell("%s exec sirnet run ring.yaml --threads 2 -o %d", CAP(megabytes), megabytes);
        status = ran.status;
        if (status != 0 && !strstr(ran.err, "error while loading shared libraries")) {
            cr_assert((status == 2 || status == 3) && strstr(ran.err, "memory"), "%d at %d MB: %s", status, megabytes,
                      ran.err);
            failures++;
        }
    }
    cr_assert_gt(failures, 0);
}
#endif
