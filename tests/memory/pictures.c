#include "memory/cases.h"
#include "pictures/picture.h"
#include "support/page.h"

#include <png.h>

TestSuite(pictures, .timeout = 300);

static sn_picture *parse(const void *bytes, size_t length, sn_error *err)
{
    g_autofree uint8_t *exact = g_memdup2(bytes, length); /* so that a sanitizer sees a read past the end */
    return sn_picture_parse(exact, length, "p", err);
}

Test(pictures, plain_and_raw_pbm_agree)
{
    const char plain[] = "P1 # a comment\n9 # another\n2\n1 0 0 0 0 0 0 0 1\n010000010\n";
    const char raw[] = "P4\n9 2\n\x80\xff\x41\x00";
    g_autofree sn_picture *first = parse(plain, sizeof plain - 1, &(sn_error){0});
    g_autofree sn_picture *second = parse(raw, sizeof raw - 1, &(sn_error){0});
    cr_assert(first && second && second->width == 9 && second->height == 2);
    for (size_t pixel = 0; pixel < 18; pixel++) {
        const bool black = pixel == 0 || pixel == 8 || pixel == 10 || pixel == 16;
        cr_assert_eq(first->grey[pixel], black ? SN_BLACK_PIXEL : SN_WHITE_PIXEL);
        cr_assert_eq(second->grey[pixel], first->grey[pixel]);
    }
}

Test(pictures, random_ones_come_back_whole_and_never_cut_short)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(3);
    for (int round = 0; round < 40; round++) {
        const uint32_t width = (uint32_t)g_rand_int_range(dice, 1, 150);
        g_autofree sn_picture *picture = sn_picture_new(width, (uint32_t)g_rand_int_range(dice, 1, 9));
        for (size_t pixel = 0; pixel < sn_picture_pixels(picture); pixel++) {
            picture->grey[pixel] = round % 2 ? (uint8_t)g_rand_int(dice) : g_rand_boolean(dice) * SN_WHITE_PIXEL;
        }
        g_autoptr(GBytes) file = round % 2 ? sn_picture_png(picture) : sn_picture_pbm(picture);
        gsize length;
        const void *bytes = g_bytes_get_data(file, &length);
        g_autofree sn_picture *back = parse(bytes, length, &(sn_error){0});
        cr_assert(back && memcmp(back, picture, sizeof *back + sn_picture_pixels(picture)) == 0);
        sn_error err = {0};
        cr_assert_null(parse(bytes, length / 2, &err));
        cr_assert_eq(err.status, SN_BAD_INPUT);
    }
}

Test(pictures, bad_files_get_a_place_and_a_remedy)
{
    const char *cases[][2] = {
        {"GIF89a", "neither a PNG nor a PBM"},
        {"P1\nseven 8\n", "p:2: a PBM starts with"},
        {"P1\n2 2\n10\n1", "ends after 3 of its 4 pixels"},
        {"P1\n2 2\n10\n12", "p:4: pixel 3 is no 0 or 1"},
        {"P1\n2 1\n10\n1", "more than the 2 by 1 pixels"},
        {"P1\n0 5\n", "from 1 to 1048576 pixels"},
        {"P4\n4000000000 4000000000\n", "from 1 to 1048576 pixels"},
        {"P4\n16 2\nabc", "ends after 1 of its 2 rows"},
        {"\x89PNG and no more of it", "the PNG cannot be read"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_error err = {0};
        cr_assert_null(parse(cases[i][0], strlen(cases[i][0]), &err));
        sn_assert_holds(err.message, cases[i][1]);
    }
}

Test(pictures, colour_and_transparency_become_black_and_white_with_a_note)
{
    const uint8_t navy_yellow_clear_black[] = {0, 0, 128, 255, 255, 255, 0, 255, 0, 0, 0, 0, 0, 0, 0, 255};
    png_image image = {.version = PNG_IMAGE_VERSION, .width = 2, .height = 2, .format = PNG_FORMAT_RGBA};
    sn_scratch();
    cr_assert(png_image_write_to_file(&image, "colour.png", false, navy_yellow_clear_black, 0, NULL));
    const sn_ran ran = sn_run(SN_DRIVEN_BY("colour.png"), SN_QUICKLY);
    sn_assert_holds(ran.out, "2 grey or coloured pixels");
    cr_assert_str_eq(sn_read(ran.folder, "pictures/recalled-0.pbm"), "P1\n2 2\n10\n01\n");
}

Test(pictures, a_damaged_picture_is_restored_and_the_run_folder_stands_alone)
{
    const char *box = "P1\n4 4\n1111\n1001\n1001\n0000\n";
    sn_write("box.pbm", box);
    sn_write("damaged.pbm", "P1\n4 4\n1011\n1001\n1001\n0010\n");
    const sn_ran ran = sn_run("model: sir-network\nstart: {state: damaged.pbm}\n"
                              "network: {hebb: {prototypes: [['#.#.', '#.#.', '#.#.', '#.#.'], box.pbm]}}",
                              "--in-process");
    cr_assert_str_eq(sn_read(ran.folder, "pictures/recalled-0.pbm"), box);
    cr_assert_str_eq(sn_read(ran.folder, "pictures/given-0.pbm"), sn_read(".", "damaged.pbm"));
    cr_assert_str_eq(sn_text_at(ran.summary, "pictures.0.stored"), "pictures/stored-1.png");
    sn_assert_holds(sn_read(ran.folder, "plots/pictures.svg"), "2 flipped");
    sn_assert_holds(sn_read(ran.folder, "plots/v.svg"), "V, the sum of");
    const sn_ran again = sn_shell("rm *.pbm && sirnet run %s/scenario.yaml --in-process", ran.folder);
    sn_assert_holds(again.out, sn_text_at(ran.summary, "fingerprint"));
}

Test(pictures, the_manual_does_what_it_says)
{
    sn_run_page("docs/memories.md");
}

Test(pictures, the_papers_page_does_what_it_says)
{
    sn_run_page("docs/papers.md");
}
