#include "formats/picture.h"
#include "lib/models/neurons/cases.h"
#include "models/neurons/neurons.h"
#include "support/page.h"

#include <gdk-pixbuf/gdk-pixbuf.h>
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
        g_autoptr(GBytes) file =
            round % 2 ? sn_png_bytes(picture->grey, false, picture->width, picture->height) : sn_picture_pbm(picture);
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
        {"GIF89a", "no PNG, JPEG, BMP, PBM, PGM or PPM"},
        {"P1\nseven 8\n", "p:2: a PBM starts with"},
        {"P1\n2 2\n10\n1", "ends after 3 of its 4 pixels"},
        {"P1\n2 2\n10\n12", "p:4: pixel 3 is not from 0 to 1"},
        {"P1\n2 1\n10\n1", "more than the 2 by 1 pixels"},
        {"P1\n0 5\n", "from 1 to 1048576 pixels"},
        {"P4\n4000000000 4000000000\n", "from 1 to 1048576 pixels"},
        {"P4\n16 2\nabc", "ends after 1 of its 2 rows"},
        {"P2\n2 1\n15\n0 16", "p:4: pixel 1 is not from 0 to 15"},
        {"P5\n2 2\n255\nabc", "ends after 1 of its 2 rows"},
        {"\x89PNG and no more of it", "cut short"},
        {"\x89PNG and nothing before IEND", "the picture cannot be read"},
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

/* A square with a diagonal line, each given as RGBA. */
static const char *save_diagonal(const char *name, const char *format, int side, uint32_t ground, uint32_t line)
{
    g_autoptr(GdkPixbuf) image = gdk_pixbuf_new(GDK_COLORSPACE_RGB, true, 8, side, side);
    gdk_pixbuf_fill(image, ground);
    for (int i = 0; i < side; i++) {
        g_autoptr(GdkPixbuf) pixel = gdk_pixbuf_new_subpixbuf(image, i, i, 1, 1);
        gdk_pixbuf_fill(pixel, line);
    }
    sn_scratch();
    cr_assert(gdk_pixbuf_save(image, name, format, NULL, NULL));
    return name;
}

#define STORING "model: sir-network\nnetwork: {hebb: {prototypes: %s}}\nstart: {state: %s}"

/* The prototypes and then the start, as signs with ? for any other value; or else the error. */
static const char *signs_of(const char *prototypes, const char *start, int format)
{
    const char *text = sn_textf(STORING, prototypes, start);
    sn_error err = {0};
    g_autoptr(sn_scenario) scenario = sn_scenario_parse(text, strlen(text), "s.yaml", &err);
    cr_assert(scenario, "%s", err.message);
    scenario->format = format;
    g_autoptr(sn_experiment) experiment = sn_experiment_new(scenario, &err);
    if (!experiment) {
        return sn_textf("%s", err.message);
    }
    const sn_neurons *neurons = experiment->data;
    const sn_patterns *both[] = {&neurons->prototypes, &neurons->starts.states};
    g_autoptr(GString) signs = g_string_new(NULL);
    for (size_t k = 0; k < 2; k++) {
        for (size_t i = 0; i < both[k]->count * both[k]->length; i++) {
            const double value = both[k]->values[i];
            g_string_append(signs, i % both[k]->length ? "" : " ");
            g_string_append_c(signs, value == 1 ? '+' : value == -1 ? '-' : '?');
        }
    }
    return sn_textf("%s", signs->str + 1);
}

Test(pictures, every_format_is_told_by_its_content_and_refused_if_cut_short)
{
    const char *formats[] = {"png", "jpeg", "bmp"};
    for (size_t i = 0; i < SN_COUNT(formats); i++) {
        save_diagonal("a.jpg", formats[i], 4, 0xFFFFFFFF, 0xFF);
        save_diagonal("a", formats[i], 4, 0xFFFFFFFF, 0xFF);
        cr_assert_str_eq(signs_of("[a.jpg, a]", "a", 0), "-++++-++++-++++- -++++-++++-++++- -++++-++++-++++-");
        sn_shell("truncate -s -13 a");
        sn_assert_holds(signs_of("a", "1", 0), "cut short");
    }
    sn_write("plain.pgm", "P2\n2 2\n15\n0 15\n7 8");
    sn_write("raw.pgm", "P5 2 2 255\n\x01\xF0\x10\xFF");
    sn_write("colour.ppm", "P3 2 2 9\n0 0 9  9 9 0  9 0 0  0 9 9\n");
    sn_write("deep.pgm", "P2 2 2 1000 255 600 400 1000");
    cr_assert_str_eq(signs_of("[plain.pgm, raw.pgm, colour.ppm, deep.pgm]", "1", 0), "-+-+ -+-+ -+-+ -+-+ +");
}

Test(pictures, a_blank_or_huge_one_is_refused_and_white_on_clear_is_not_blank)
{
    cr_assert_str_eq(signs_of(save_diagonal("a.png", "png", 2, 0xFFFFFF00, 0xFFFFFFFF), "1", 0), "+--+ +");
    sn_assert_holds(signs_of(save_diagonal("a.png", "png", 2, 0xFFFFFFFF, 0xC0C0C0FF), "1", 0),
                    "a.png: the picture is blank");
    const char *formats[] = {"png", "jpeg", "bmp"};
    for (size_t i = 0; i < SN_COUNT(formats); i++) {
        sn_assert_holds(signs_of(save_diagonal("a", formats[i], 1025, 0xFF, 0xFF), "1", 0),
                        "is 1025 by 1025; scale it");
    }
}

/* Black that is 60% opaque leaves 40% of the light, which is 170 of 255 in sRGB; mixed as written, it is 102. */
Test(pictures, a_format_1_folder_keeps_its_reading)
{
    save_diagonal("a.png", "png", 2, 0x99, 0xFF);
    cr_assert_str_eq(signs_of("a.png", "1", 1), "-++- +");
    sn_assert_holds(signs_of("a.png", "1", 0), "nearer to black");
    cr_assert_str_eq(signs_of(save_diagonal("a.png", "png", 2, 0xFFFFFF00, 0xFFFFFFFF), "1", 1), "++++ +");
    cr_assert_str_eq(signs_of(sn_write("a.pbm", "P1\r#c\r2 2\r10#d\r01"), "1", 1), "-++- +");
}

Test(pictures, patterns_may_be_bits_booleans_drawings_or_lists_of_files)
{
    sn_write("bits.csv", "1,0,0,1\n0,1,0,1\n");
    sn_write("flags.csv", "a,b,c\nTrue,False,True\nFALSE,FALSE,TRUE\n");
    sn_write("l1.csv", "1,-1\n-1,1\n");
    sn_write("l2.csv", "1,1\n-1,-1\n");
    sn_write("art.txt", "\xEF\xBB\xBF#..#\r\n.##.\r\n\r\n");
    sn_write("rows.txt", "P1 1 1 -1\nP2 1 -1 1\n");
    const char *cases[][3] = {
        {"bits.csv", "[1, 0, 0, 0]", "+--+ -+-+ +---"},
        {"[[0, 255, 255]]", "[255, 0, 0]", "-++ +--"},
        {"[[1, -1, 1]]", "[1, 0, 0]", "+-+ +??"},
        {"[[true, false, True]]", "[false, true, true]", "+-+ -++"},
        {"[l1.csv, l2.csv, ['#.', '#.']]", "1", "+--+ ++-- -+-+ +"},
        {"flags.csv", "1", "+-+ --+ +"},
        {"art.txt", "1", "-++-+--+ +"},
        {"rows.txt", "1", "++- +-+ +"},
        {"[[0, 1, 255]]", "1", "write only +1 and -1, or 0 and 1, or 0 and 255"},
        {"[l1.csv, bits.csv]", "1", "is 4 by 2, but the first is 2 by 2"},
        {"[absent.png]", "1", "there is no file 'absent.png'"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_assert_holds(signs_of(cases[i][0], cases[i][1], 0), cases[i][2]);
    }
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
