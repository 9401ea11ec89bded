#include "report/reports.h"

#include <string.h>

TestSuite(report_paper, .timeout = 120);

Test(report_paper, a_two_panel_pdf_has_the_column_width_eight_point_type_and_embedded_fonts)
{
    const sn_ran run = sn_run(SN_FOUR_LINKS, "--in-process");
    const struct {
        const char *style, *width, *type;
    } styles[] = {{"ieee", "252 x", "8"}, {"ieee-wide", "515.52 x", "8"}, {"slides", "864 x", "18"}};
    for (size_t i = 0; i < SN_COUNT(styles); i++) {
        const sn_ran ran =
            sn_shell("sirnet report %s --style %s --figure both --plot sir --plot power && cd %s/figures &&"
                     " pdfinfo both.pdf && pdftotext both.pdf - && pdftohtml -xml -zoom 1 -stdout both.pdf",
                     run.folder, styles[i].style, run.folder);
        cr_assert_eq(ran.status, 0, "%s", ran.err);
        sn_assert_holds(ran.out, styles[i].width);
        sn_assert_holds(ran.out, "(a)");
        sn_assert_holds(ran.out, "(b)");
        sn_assert_holds(ran.out, "power (mW)");
        sn_assert_holds(ran.out, sn_textf("<fontspec id=\"0\" size=\"%s\"", styles[i].type));
        const sn_ran fonts =
            sn_shell("pdffonts %s/figures/both.pdf | awk 'NR > 2 {print $(NF - 4)}' | sort -u", run.folder);
        cr_expect_str_eq(fonts.out, "yes\n");
    }
}

Test(report_paper, a_png_is_a_column_wide_at_600_dots_an_inch)
{
    const sn_ran run = sn_run(SN_FOUR_LINKS, "--in-process");
    const sn_ran ran =
        sn_shell("sirnet report %s -q --format png --plot error && od -An -tu1 -j18 -N2 %s/figures/error.png | xargs",
                 run.folder, run.folder);
    cr_expect_str_eq(ran.out, sn_textf("%d %d\n", 2100 / 256, 2100 % 256), "%s", ran.err);
}

Test(report_paper, the_chosen_series_limits_and_labels_are_drawn_and_lines_differ_without_colour)
{
    const sn_ran run = sn_run(SN_FOUR_LINKS, "--in-process");
    const sn_ran ran =
        sn_shell("sirnet report %s --out new --format svg --plot sir --series 'link 1=<b>&' --series 'link 3'"
                 " --x-limits 0:10 --y-limits 1:5 --x-label 'time <k>' && mv new/figures new/plots",
                 run.folder);
    cr_assert_str_eq(ran.out, "new/figures/sir.svg\n", "%s", ran.err);
    sn_expect_sound_svgs("new");
    const char *svg = sn_read("new", "plots/sir.svg");
    sn_assert_holds(svg, ">&#60;b&#62;&#38;</text>");
    sn_assert_holds(svg, ">time &#60;k&#62;</text>");
    cr_expect(!strstr(svg, "link 0") && strstr(svg, ">10</text>") && !strstr(svg, ">20</text>"));
    const sn_csv *drawn = sn_measure_svg("new", "sir");
    const sn_csv *trace = sn_csv_read(run.folder, "trace.csv");
    cr_assert_gt(drawn->rows, 20);
    for (size_t row = 0; row < drawn->rows; row++) {
        const size_t link = (size_t)sn_csv_number(drawn, row, "group");
        const size_t slot = (size_t)lround(sn_csv_number(drawn, row, "x"));
        cr_assert(link == 1 || link == 3);
        sn_assert_near(sn_csv_number(drawn, row, "y"), sn_csv_number(trace, 4 * slot + link, "sir_db"), 0.01);
    }
    const sn_ran dashes = sn_shell("sirnet report %s -q --format svg --plot sir && grep -o 'stroke-width=\"1.8\".* d=' "
                                   "%s/figures/sir.svg | sort -u | wc -l",
                                   run.folder, run.folder);
    cr_expect_str_eq(dashes.out, "4\n");
}

Test(report_paper, a_table_comes_as_latex_in_which_names_stay_text)
{
    sn_write("gains.csv", "\\input{x}$&%#_^~,1,0.1\n[b],0.1,1\n");
    const sn_ran run =
        sn_run("{model: power-control, network: {gains: gains.csv, noise_mw: 1, target_sir: 2}}", "--in-process");
    cr_assert_eq(sn_shell("sirnet report %s --format svg", run.folder).status, 0);
    const char *latex = sn_read(run.folder, "figures/links.tex");
    /* p = 2 (0.1 p + 1) gives 2.5 mW. */
    sn_assert_holds(
        latex,
        "\n\\textbackslash{}input\\{x\\}\\$\\&\\%\\#\\_\\textasciicircum{}\\textasciitilde{} & 2.5 & 2.5 & 3.0103");
    sn_assert_holds(latex, "\\\\\n{[}b] & 2.5");
}

Test(report_paper, a_wrong_choice_is_refused_with_the_right_ones_and_writes_nothing)
{
    const sn_ran run = sn_run(SN_FOUR_LINKS, "--in-process");
    const char *const cases[][2] = {{"--style acm", "ieee, ieee-wide or slides"},
                                    {"--format eps", "pdf, png or svg"},
                                    {"--plot sir --plot sur", "choose from: sir, power"},
                                    {"--plot sir --series link", "'link 0', 'link 1'"},
                                    {"--series a --plot sir", "put --plot NAME before"},
                                    {"--plot sir --x-limits 5:1", "LOW:HIGH"},
                                    {"--plot sir --plot sir", "--figure NAME"},
                                    {"--plot sir --figure a/b", "no folder"},
                                    {"--figure a", "add --plot"},
                                    {"--figure a --columns 3 --plot sir --plot sir --plot sir", "--columns 2 or less"}};
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const sn_ran ran = sn_shell("sirnet report %s %s", run.folder, cases[i][0]);
        cr_expect_eq(ran.status, 2, "%s", cases[i][0]);
        sn_assert_holds(ran.err, cases[i][1]);
        cr_expect_not(g_file_test(sn_textf("%s/figures", run.folder), G_FILE_TEST_EXISTS));
    }
}
