/* Text, numbers and colours in SVG. Only attributes are used, never CSS, so that drawing programs and
 * converters show the same picture as a browser. */
#include "report/plot/canvas.h"
#include "util/number.h"

#include <string.h>

void sn_append_markup(GString *markup, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        if (letter < 128 && strchr("<>&\"'", (int)letter)) {
            g_string_append_printf(markup, "&#%u;", letter);
        } else { /* XML has no way to write the others */
            const bool allowed = (letter >= ' ' || letter == '\n') && letter != 0xfffe && letter != 0xffff;
            g_string_append_unichar(markup, allowed ? letter : ' ');
        }
    }
}

static double letter_px(unsigned char byte)
{
    if (byte >= 0x80) { /* only a letter's first byte counts, and East Asian letters are square */
        return byte < 0xc0 ? 0 : SN_FONT_PX * (byte < 0xe3 ? 0.7 : 1);
    }
    return SN_FONT_PX * (strchr(" .,:;'!|()[]fijlrtI-", byte) ? 0.36 : strchr("mwMW%=", byte) ? 0.92 : 0.64);
}

double sn_text_px(const char *text)
{
    double width = 0;
    for (; *text; text++) {
        width += letter_px(*text);
    }
    return width;
}

double sn_svg_words(GString *svg, const char *text, double most_px)
{
    const bool fits = sn_text_px(text) <= most_px;
    double width = fits ? 0 : SN_FONT_PX;
    size_t length = 0;
    while (text[length] && (fits || width + letter_px(text[length]) <= most_px)) {
        width += letter_px(text[length++]);
    }
    if (svg) {
        g_autofree char *shown = g_strndup(text, length);
        sn_append_markup(svg, shown);
        g_string_append(svg, fits ? "" : "\u2026");
    }
    return width;
}

void sn_svg_text_at(GString *svg, double x, double y, const char *more)
{
    g_string_append_printf(svg, "<text x=\"%.1f\" y=\"%.1f\"%s%s>", x, y, *more ? " " : "", more);
}

void sn_svg_text(GString *svg, double x, double y, const char *more, const char *text, double most_px)
{
    if (text) {
        sn_svg_text_at(svg, x, y, more);
        sn_svg_words(svg, text, most_px);
        g_string_append(svg, "</text>\n");
    }
}

/* `parts` of a unit is a power of ten. */
static char *write_px(char *to, double px, int64_t parts)
{
    const int64_t count = (int64_t)(fabs(px) * (double)parts + 0.5);
    if (px < 0) {
        *to++ = '-';
    }
    to = sn_write_integer(to, count / parts);
    int64_t rest = count % parts;
    if (rest) {
        *to++ = '.';
    }
    while (rest) {
        rest *= 10;
        *to++ = (char)('0' + rest / parts);
        rest %= parts;
    }
    return to;
}

static inline void write_step(GString *svg, char command, double x, double y, int64_t parts)
{
    char text[2 * SN_NUMBER_ROOM + 16];
    text[0] = command;
    char *end = write_px(text + 1, x, parts);
    *end++ = ' ';
    g_string_append_len(svg, text, write_px(end, y, parts) - text);
}

void sn_svg_step(GString *svg, char command, double x, double y)
{
    write_step(svg, command, x, y, 10);
}

void sn_svg_place(GString *svg, char command, double x, double y)
{
    write_step(svg, command, x, y, 1000);
}

const char *sn_small_type(const sn_plot *plot)
{
    return plot->for_print ? "font-size=\"13\"" : "font-size=\"11\"";
}

void sn_svg_rect(GString *svg, double x, double y, double width, double height, uint32_t rgb)
{
    g_string_append_printf(svg, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"#%06x\"/>\n",
                           SN_MIN(x, x + width), SN_MIN(y, y + height), fabs(width), fabs(height), rgb);
}

void sn_svg_open(GString *svg, const sn_plot *plot, double width, double height)
{
    g_string_append_printf(svg,
                           "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" "
                           "width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\" font-size=\"%d\" fill=\"#222222\" "
                           "font-family=\"Helvetica, Arial, sans-serif\" role=\"group\" aria-label=\"",
                           width, height, width, height, SN_FONT_PX);
    sn_append_markup(svg, plot->title);
    g_string_append(svg, "\">\n<rect width=\"100%\" height=\"100%\" fill=\"#ffffff\"/>\n");
}

/* Okabe and Ito's, with Paul Tol's wine and indigo in place of the yellow and black. */
static const uint32_t palette[] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x882255, 0x332288};

uint32_t sn_colour_rgb(int colour)
{
    if (colour > 0) {
        return palette[(size_t)(colour - 1) % SN_COUNT(palette)];
    }
    return colour == SN_GREY ? 0x8a8f98 : 0x222222;
}

const char *sn_style_dashes(const sn_style *style, unsigned pattern)
{
    static const char *const in_print[] = {"",
                                           " stroke-dasharray=\"10 5\"",
                                           " stroke-dasharray=\"0.5 4\"",
                                           " stroke-dasharray=\"10 4 0.5 4\"",
                                           " stroke-dasharray=\"3 5\"",
                                           " stroke-dasharray=\"7 4 0.5 4 0.5 4\"",
                                           " stroke-dasharray=\"19 5\"",
                                           " stroke-dasharray=\"0.5 4 0.5 10\""};
    if (pattern) {
        return in_print[(pattern - 1) % SN_COUNT(in_print)];
    }
    static const char *const repeats[] = {"", " stroke-dasharray=\"9 3 1 3\"", " stroke-dasharray=\"1 3.5\"",
                                          " stroke-dasharray=\"12 4\""};
    if (style->dashed) {
        return " stroke-dasharray=\"5 4\"";
    }
    const size_t repeat = style->colour > 0 && !style->faint ? (size_t)(style->colour - 1) / SN_COUNT(palette) : 0;
    return repeats[repeat % SN_COUNT(repeats)];
}

uint32_t sn_shade_rgb(sn_shades shades, double share)
{
    enum { STOPS = 9 };
    static const uint32_t stops[][STOPS] = {
        [SN_VIRIDIS] = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725},
        [SN_PALE_TO_DARK] = {0xa8ddc0, 0x7fcdbb, 0x54bdc1, 0x31a5c2, 0x1e87bb, 0x2263ab, 0x24429b, 0x1b2c7f, 0x081d58},
    };
    const double place = (share > 0 ? SN_MIN(share, 1) : 0) * (STOPS - 1);
    const size_t stop = SN_MIN((size_t)place, STOPS - 2);
    uint32_t rgb = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        const double from = stops[shades][stop] >> shift & 255;
        const double to = stops[shades][stop + 1] >> shift & 255;
        rgb |= (uint32_t)lrint(from + (place - (double)stop) * (to - from)) << shift;
    }
    return rgb;
}

uint32_t sn_canvas_rgb(const sn_canvas *canvas, double z)
{
    if (isnan(z)) {
        return sn_colour_rgb(SN_GREY);
    }
    return canvas->plot->z.names ? sn_colour_rgb((int)CLAMP(z, 0, 1e6) + 1)
                                 : sn_shade_rgb(canvas->plot->shades, sn_scale_share(&canvas->z, z));
}
