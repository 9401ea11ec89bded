#include "formats/matrix.h"
#include "formats/picture.h"
#include "report/report.h"
#include "report/reports.h"
#include "support/page.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

TestSuite(report_redraw, .timeout = 120);

Test(report_redraw, a_moved_folder_redraws_to_the_same_bytes)
{
    const sn_ran run = sn_run(SN_FOUR_LINKS, "--in-process --set trials=20 --set links.loss=0.3");
    const sn_ran sweep = sn_try("sweep", SN_FOUR_LINKS, "--vary links.delay=0,1 --vary rule=fm,log");
    const char *const folders[] = {run.folder, sweep.folder};
    for (size_t i = 0; i < SN_COUNT(folders); i++) {
        const sn_ran ran = sn_shell("rm -rf moved && cp -r %s moved && rm -r moved/report.html moved/plots &&"
                                    " sirnet report moved && diff -r %s moved",
                                    folders[i], folders[i]);
        cr_assert_eq(ran.status, 0, "%s%s", ran.out, ran.err);
    }
}

Test(report_redraw, runs_are_overlaid_and_named_by_what_differs)
{
    const sn_ran runs[] = {sn_run(SN_FOUR_LINKS, "--in-process"),
                           sn_run(SN_FOUR_LINKS, "--in-process --set links.delay=4")};
    const char *before = sn_read(runs[0].folder, "report.html");
    const sn_ran ran = sn_shell("sirnet report %s %s --out both", runs[0].folder, runs[1].folder);
    cr_assert_str_eq(ran.out, "The plots are in both/report.html\n", "%s", ran.err);
    for (size_t i = 0; i < SN_COUNT(runs); i++) {
        const char *label = sn_textf("delay %zu", 4 * i);
        sn_assert_near(sn_plotted_at(sn_plotted_series(sn_plotted("both", "error"), label), "y", 9),
                       sn_csv_number(sn_csv_read(runs[i].folder, "curves.csv"), 9, "mean"), 0);
        sn_assert_near(sn_plotted_at(sn_plotted_series(sn_plotted("both", "sir"), label), "y", 9),
                       sn_csv_number(sn_csv_read(runs[i].folder, "trace.csv"), 4 * 9, "sir_db"), 0);
    }
    cr_expect_str_eq(sn_read(runs[0].folder, "report.html"), before);
    cr_expect_eq(sn_shell("sirnet report %s --out both", runs[0].folder).status, 2, "a folder is never written over");
    sn_expect_sound_svgs("both");
}

Test(report_redraw, sweeps_of_one_key_share_their_plots)
{
    const sn_ran fast = sn_try("sweep", SN_FOUR_LINKS, "--vary links.delay=0,4");
    const sn_ran slow = sn_try("sweep", SN_FOUR_LINKS, "--vary links.delay=0,4 --set rule.beta=0.5");
    cr_assert_eq(sn_shell("sirnet report %s %s --out both", fast.folder, slow.folder).status, 0);
    const json_t *plot = sn_plotted("both", "sweep-settled_slot_mean");
    cr_expect_eq(sn_plotted_at(sn_plotted_series(plot, "beta 1"), "y", 4), 66);
    cr_expect_gt(sn_plotted_at(sn_plotted_series(plot, "beta 0.5"), "y", 4), 66);
}

Test(report_redraw, what_is_no_run_folder_of_ours_is_refused)
{
    const sn_ran run = sn_run(SN_FOUR_LINKS, "--in-process");
    const char *const cases[][2] = {
        {"sed -i 's/\"format\": [0-9]*/\"format\": 999/' bad/summary.json", "use a newer sirnet"},
        {"echo '{}' > bad/summary.json", "names no format"},
        {"printf '{\\n\"a\" 1}' > bad/summary.json", "summary.json:2:"},
        {"rm bad/summary.json", "has no summary.json"}};
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const sn_ran ran =
            sn_shell("rm -rf bad && cp -r %s bad && %s && sirnet report bad --out new", run.folder, cases[i][0]);
        cr_assert_eq(ran.status, 2, "%s", cases[i][0]);
        sn_assert_holds(ran.err, cases[i][1]);
        cr_expect_not(g_file_test("new", G_FILE_TEST_EXISTS));
    }
}

Test(report_redraw, an_interrupted_run_gets_a_report_that_says_so)
{
    sn_write("long.yaml", SN_FOUR_LINKS);
    const sn_ran ran =
        sn_shell("sirnet run long.yaml --in-process --set stop=never --set slots=1e8 --out cut & "
                 "until [ -s cut/trace.csv ] || ! kill -0 $!; do sleep 0.01; done; kill -TERM $!; wait $!");
    cr_assert_eq(ran.status, 130, "%s", ran.err);
    sn_assert_holds(sn_read("cut", "report.html"), "This run is incomplete");
    sn_assert_near(sn_plotted_at(sn_plotted_series(sn_plotted("cut", "power"), "link 0"), "y", 0), 1, 0);
}

Test(report_redraw, damaged_tables_never_crash_it)
{
    const sn_ran made[] = {
        sn_run(SN_FOUR_LINKS, "--in-process --set trials=9 --set links.loss=0.3 --set slots=40"),
        sn_try("sweep", SN_FOUR_LINKS, "--vary links.loss=0,0.5 --vary rule=fm,log --set trials=3"),
        sn_try("limit", SN_FOUR_LINKS, "--find rule.beta=1:2 --vary links.delay=0,1 --max-doublings 0")};
    const char *const damage[] = {"truncate -s 0",
                                  "truncate -s 777",
                                  "sed -i '1!s/[0-9]*,/1e308,/4'",
                                  "sed -i '3,5s/^[0-9]*/-7/; 2s/,/,\"/'",
                                  "sed -i '1s/_share.*/_share/; 1!s/,[^,]*//2'",
                                  "rm"};
    for (size_t i = 0; i < SN_COUNT(made); i++) {
        for (size_t d = 0; d < SN_COUNT(damage); d++) {
            const sn_ran ran =
                sn_shell("rm -rf bad && cp -r %s bad && rm -r bad/plots && %s bad/*.csv && sirnet report bad",
                         made[i].folder, damage[d]);
            cr_assert_eq(ran.status, 0, "%s on %zu: %s", damage[d], i, ran.err);
        }
    }
}

Test(report_redraw, the_manual_runs_as_written)
{
    sn_run_page("docs/reports.md");
    sn_plotted_series(sn_plotted("both", "power"), "delay 4");
}

Test(report_redraw, a_model_that_the_report_does_not_know_gets_the_default_plots)
{
    sn_shell("mkdir run");
    sn_write("run/summary.json", "{\"format\": 2, \"model\": \"tanks\", \"node_word\": \"tank\", \"nodes\": 2}");
    sn_write("run/trace.csv", "trial,slot,node,level_m,energy,age\n0,0,0,1,5,0\n0,0,1,2,6,0\n0,1,0,3,7,\n0,1,1,4,8,\n");
    const sn_ran ran = sn_shell("sirnet report run");
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    sn_assert_near(sn_plotted_at(sn_plotted_series(sn_plotted("run", "trace-level_m"), "tank 1"), "y", 1), 4, 0);
    sn_assert_near(sn_plotted_at(sn_plotted_series(sn_plotted("run", "trace-energy"), "tank 0"), "y", 0), 5, 0);
    cr_expect_str_eq(sn_shell("ls run/plots").out, "trace-energy.svg\ntrace-level_m.svg\n");
    cr_expect(strstr(sn_read("run/plots", "trace-level_m.svg"), "level (m)"));
    sn_expect_sound_svgs("run");
}

Test(report_redraw, a_sweep_does_not_take_the_tables_of_its_points_for_those_of_one_run)
{
    const sn_ran sweep = sn_try("sweep", SN_FOUR_LINKS, "--vary links.delay=0,1");
    sn_write(sn_textf("%s/distributions.csv", sweep.folder),
             "point,policy,quantity,value,share,share_lo,share_hi\n0,rule,sir_db,3,1,1,1\n1,rule,sir_db,2,1,1,1\n");
    const sn_ran ran = sn_shell("sirnet report %s --out again", sweep.folder);
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    cr_assert_str_eq(sn_shell("diff -r %s/plots again/plots", sweep.folder).out,
                     "Only in again/plots: sweep-distribution-sir_db.svg\n");
}

Test(report_redraw, a_trace_saved_as_npy_gives_the_same_plots)
{
    const char *const scenarios[] = {"picture-memory.yaml --trial 0", "papers/m-and-f.yaml --trial 0"};
    for (size_t i = 0; i < SN_COUNT(scenarios); i++) {
        const sn_ran ran = sn_shell("for f in csv npy; do sirnet run -q --in-process " SN_SOURCE_DIR "/examples/%s "
                                    "--set record.format=$f --out ${f}%zu; done; "
                                    "test -f npy%zu/trace.npy && diff -r csv%zu/plots npy%zu/plots",
                                    scenarios[i], i, i, i, i);
        cr_assert_eq(ran.status, 0, "%s%s", ran.out, ran.err);
    }
}

/* Draws a folder that has pictures, and reads a picture and an archive that are damaged. NULL if any goes otherwise. */
static void *draw_and_read(void *out)
{
    sn_error errors[3] = {0};
    sn_report_redraw((char *[]){"run"}, 1, out, &errors[0]);
    g_free(sn_picture_read("damaged.png", false, &errors[1]));
    sn_matrix_free(sn_matrix_read("damaged.npz", &(sn_wanted){0}, &errors[2]));
    return errors[0].status == SN_OK && errors[1].status == SN_BAD_INPUT && errors[2].status == SN_BAD_INPUT ? out
                                                                                                             : NULL;
}

Test(report_redraw, two_threads_draw_the_same_page_and_print_nothing)
{
    const sn_ran ran =
        sn_shell("sirnet run -q --in-process " SN_SOURCE_DIR "/examples/picture-memory.yaml --out run && "
                 "mkdir a b && cp run/pictures/$(ls run/pictures | grep png | head -1) damaged.png && "
                 "printf 'damaged' | dd of=damaged.png bs=1 seek=60 conv=notrunc && "
                 "printf 'PK\\3\\4 damaged' > damaged.npz");
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    const int own_stderr = dup(STDERR_FILENO);
    cr_assert(freopen("printed", "w", stderr));
    pthread_t other;
    void *results[2];
    pthread_create(&other, NULL, draw_and_read, "a");
    results[0] = draw_and_read("b");
    pthread_join(other, &results[1]);
    fflush(stderr);
    dup2(own_stderr, STDERR_FILENO);
    cr_expect(results[0] && results[1]);
    cr_expect_str_eq(sn_read(".", "printed"), "");
    cr_expect_eq(sn_shell("cmp a/report.html run/report.html && cmp b/report.html run/report.html").status, 0);
}

Test(report_redraw, a_run_in_memory_gives_the_page_of_its_folder)
{
    const sn_ran runs[] = {
        sn_run(SN_FOUR_LINKS, "--in-process --set record.format=npy"),
        sn_try("sweep", SN_FOUR_LINKS, "--vary links.delay=0,1"),
        sn_shell("sirnet run -q --in-process " SN_SOURCE_DIR "/examples/picture-memory.yaml --out pictures"),
    };
    const char *const folders[] = {runs[0].folder, runs[1].folder, "pictures"};
    for (size_t i = 0; i < SN_COUNT(folders); i++) {
        g_autoptr(sn_sink) folder = sn_sink_folder(folders[i]);
        g_autoptr(sn_sink) memory = sn_sink_memory();
        g_auto(GStrv) names = sn_sink_names(folder);
        sn_error err = {0};
        for (char **name = names; *name; name++) {
            g_autoptr(GBytes) bytes = sn_sink_bytes(folder, *name);
            sn_sink_put(memory, *name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &err);
        }
        sn_sink_remove(memory, "report.html");
        g_autofree char *page = sn_report_page(memory, &err);
        cr_assert(page, "%s", err.message);
        cr_expect(strcmp(page, sn_read(folders[i], "report.html")) == 0, "%s", folders[i]);

        sn_sink_remove(memory, "summary.json");
        cr_expect_null(sn_report_page(memory, &err));
        cr_expect_eq(err.status, SN_BAD_INPUT);
    }
}
