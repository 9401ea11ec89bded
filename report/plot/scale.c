/* Axes: their ranges, ticks and labels. */
#include "report/plot/canvas.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME_PX = 170, FEWEST_TICKS = 3 };

/* Far enough inside a double's range that a span or a margin cannot overflow. */
static const double largest = 1e300;

static double position(const sn_scale *scale, double value)
{
    if (scale->axis->log) {
        return value > 0 ? log10(SN_MIN(value, largest)) : -INFINITY;
    }
    return CLAMP(value, -largest, largest);
}

bool sn_scale_shows(const sn_scale *scale, double value)
{
    return isfinite(value) && (value > 0 || !scale->axis->log);
}

void sn_scale_include(sn_scale *scale, double value)
{
    const bool too_far = scale->axis->reach > 0 && fabs(value) > scale->axis->reach;
    scale->overrun |= too_far;
    if (sn_scale_shows(scale, value)) {
        value = too_far ? copysign(scale->axis->reach, value) : value;
        const double at = position(scale, value);
        scale->low = SN_MIN(scale->low, at);
        scale->high = SN_MAX(scale->high, at);
    }
}

void sn_scale_fit(sn_scale *scale, double margin)
{
    const sn_plot_axis *axis = scale->axis;
    if (axis->names) {
        scale->low = -0.5;
        scale->high = axis->names->len - 0.5;
        return;
    }
    if (axis->low < axis->high && sn_scale_shows(scale, axis->low) && isfinite(axis->high)) {
        scale->low = position(scale, axis->low);
        scale->high = position(scale, axis->high);
        return;
    }
    if ((axis->from_zero && !axis->log) || scale->low > scale->high) {
        sn_scale_include(scale, axis->log ? 1 : 0);
    }
    const bool rests_on_zero = axis->from_zero && !axis->log && scale->low == 0;
    const double size = SN_MAX(fabs(scale->low), fabs(scale->high));
    double spare = margin * (scale->high - scale->low);
    if (scale->high - scale->low <= (axis->log ? 1e-7 : SN_MAX(1e-7 * size, 1 / largest))) {
        spare = axis->log ? 0.5 : axis->whole || size < 1 / largest ? 1 : 0.05 * size;
    }
    scale->low -= rests_on_zero ? 0 : spare;
    scale->high += spare;
}

static double round_step(double least)
{
    const double decade = pow(10, floor(log10(least)));
    const double lead = least / decade;
    return decade * (lead <= 1 ? 1 : lead <= 2.2 ? 2 : lead <= 5.5 ? 5 : 10);
}

static void add_tick(sn_scale *scale, double value)
{
    const double share = sn_scale_share(scale, value);
    if (scale->ticks < SN_MOST_TICKS && share > -1e-9 && share < 1 + 1e-9 && fabs(value) <= largest) {
        scale->tick[scale->ticks++] = value + 0.0;
    }
}

static void even_ticks(sn_scale *scale, double low, double step)
{
    scale->step = step;
    for (int i = 0; i <= SN_MOST_TICKS; i++) {
        add_tick(scale, (floor(low / step) + i) * step);
    }
}

static void log_ticks(sn_scale *scale, double wanted)
{
    const double decades = scale->high - scale->low;
    if (decades < 0.9) {
        const double low = pow(10, scale->low);
        even_ticks(scale, low, round_step((pow(10, scale->high) - low) / wanted));
        return;
    }
    const int stride = (int)round_step(SN_MAX(decades / (wanted + 2), 1));
    for (int exponent = (int)floor(scale->low / stride) * stride; exponent <= scale->high; exponent += stride) {
        add_tick(scale, pow(10, exponent));
        if (decades < 2.5) {
            add_tick(scale, 2 * pow(10, exponent));
            add_tick(scale, 5 * pow(10, exponent));
        }
    }
}

void sn_scale_place(sn_scale *scale, double from_px, double to_px, double gap_px)
{
    const sn_plot_axis *axis = scale->axis;
    scale->from_px = axis->reversed ? to_px : from_px;
    scale->to_px = axis->reversed ? from_px : to_px;
    scale->ticks = 0;
    scale->step = 0;
    const double wanted = SN_MAX(fabs(to_px - from_px) / gap_px, 2);
    if (axis->hidden) {
        return;
    }
    if (axis->names) {
        even_ticks(scale, 0, ceil(axis->names->len * (SN_FONT_PX + 3) / fabs(to_px - from_px)));
    } else if (axis->log) {
        log_ticks(scale, wanted);
    } else {
        for (int closer = 0; closer < 3 && scale->ticks < FEWEST_TICKS; closer++) {
            const double step = round_step((scale->high - scale->low) / (wanted + closer));
            scale->ticks = 0;
            even_ticks(scale, scale->low, axis->whole ? SN_MAX(step, 1) : step);
        }
    }
}

double sn_scale_share(const sn_scale *scale, double value)
{
    return (position(scale, value) - scale->low) / (scale->high - scale->low);
}

double sn_scale_px(const sn_scale *scale, double value)
{
    const double share = sn_scale_share(scale, value);
    return scale->from_px + CLAMP(share, -1000, 1000) * (scale->to_px - scale->from_px);
}

static double write_number(GString *svg, const char *digits, const char *suffix, const char *exponent)
{
    const char *minus = "\u2212";
    const bool negative = *digits == '-';
    if (svg) {
        g_string_append_printf(svg, "%s%s%s", negative ? minus : "", digits + negative, suffix);
    }
    if (svg && exponent) {
        g_string_append_printf(svg, "<tspan dy=\"-5\" font-size=\"10\">%s%d</tspan>", *exponent == '-' ? minus : "",
                               abs((int)strtol(exponent, NULL, 10)));
    }
    return sn_text_px(digits) + sn_text_px(suffix) + (exponent ? 0.75 * sn_text_px(exponent) : 0);
}

/* Appends it as markup, if `svg` is not NULL, and returns its width. */
static double write_label(const sn_scale *scale, size_t tick, GString *svg)
{
    const double value = scale->tick[tick];
    if (scale->axis->names) {
        return sn_svg_words(svg, scale->axis->names->pdata[(size_t)value], LONGEST_NAME_PX);
    }
    const double first = fabs(scale->tick[0]);
    const double size = SN_MAX(first, fabs(scale->tick[scale->ticks - 1]));
    char digits[48];
    if (value == 0 || (size < 5e6 && (scale->step ? size : first) >= 0.99e-3)) {
        const int decimals = (int)SN_MAX(ceil(-log10(scale->step ? scale->step : value) - 1e-6), 0);
        snprintf(digits, sizeof digits, "%.*f", value == 0 ? 0 : decimals, value);
        return write_number(svg, digits, "", NULL);
    }
    snprintf(digits, sizeof digits, "%.9e", value);
    char *exponent = strchr(digits, 'e');
    char *end = exponent++;
    while (end[-1] == '0') {
        end--;
    }
    end[end[-1] == '.' ? -1 : 0] = '\0';
    const bool bare = !scale->step && strcmp(digits, "1") == 0;
    return write_number(svg, bare ? "" : digits, bare ? "10" : "\u00d710", exponent);
}

void sn_svg_tick_label(GString *svg, double x, double y, const char *more, const sn_scale *scale, size_t tick)
{
    sn_svg_text_at(svg, x, y, more);
    write_label(scale, tick, svg);
    g_string_append(svg, "</text>\n");
}

double sn_scale_widest_label(const sn_scale *scale)
{
    double widest = 0;
    for (size_t tick = 0; tick < scale->ticks; tick++) {
        widest = fmax(widest, write_label(scale, tick, NULL));
    }
    return widest;
}
