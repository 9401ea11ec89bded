/* Heat maps, colour bars and pictures. */
#include "report/plot/canvas.h"

enum { MOST_AS_SHAPES = 900, LEAST_PIXELS = 192, BAR_PX = 12, BAR_STEPS = 64, CAPTION_PX = 22, GAP_PX = 12 };

typedef struct area {
    double x, y, width, height;
} area;

/* `colours` holds ARGB, as [row][column] from the top. Small images are enlarged, since some viewers blur them. */
static void draw_image(GString *svg, const uint32_t *colours, size_t columns, size_t rows, area at)
{
    const size_t wide = columns * ((LEAST_PIXELS + columns - 1) / columns);
    const size_t tall = rows * ((LEAST_PIXELS + rows - 1) / rows);
    g_autofree uint32_t *pixels = g_new(uint32_t, wide * tall);
    for (size_t y = 0; y < tall; y++) {
        const uint32_t *row = colours + y / (tall / rows) * columns;
        for (uint32_t x = 0; x < wide; x++) {
            pixels[y * wide + x] = GUINT32_TO_LE(row[x / (uint32_t)(wide / columns)]);
        }
    }
    g_autoptr(GBytes) png = sn_png_bytes(pixels, true, wide, tall);
    g_autofree char *base64 = g_base64_encode(g_bytes_get_data(png, NULL), g_bytes_get_size(png));
    g_string_append_printf(svg,
                           "<image x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" preserveAspectRatio=\"none\" "
                           "image-rendering=\"optimizeSpeed\" xlink:href=\"data:image/png;base64,%s\"/>\n",
                           at.x, at.y, at.width, at.height, base64);
}

static bool is_dark(uint32_t rgb)
{
    return 0.3 * (rgb >> 16) + 0.59 * (rgb >> 8 & 255) + 0.11 * (rgb & 255) < 140;
}

static void draw_cells(const sn_canvas *canvas, area all)
{
    const sn_heat *heat = canvas->plot->heat;
    const double width = all.width / (double)heat->columns;
    const double height = all.height / (double)heat->rows;
    const bool numbered = fabs(width) >= 44 && fabs(height) >= 16 && !canvas->plot->z.names && canvas->plot->x.names;
    g_string_append_printf(canvas->svg, "<g shape-rendering=\"crispEdges\" text-anchor=\"middle\" %s>\n",
                           sn_small_type(canvas->plot));
    for (size_t row = 0; row < heat->rows; row++) {
        for (size_t column = 0; column < heat->columns; column++) {
            const double value = heat->values[row * heat->columns + column];
            if (isnan(value)) {
                continue;
            }
            const double x = all.x + width * (double)column;
            const double y = all.y + height * (double)row;
            const uint32_t rgb = sn_canvas_rgb(canvas, value);
            sn_svg_rect(canvas->svg, x, y, width + copysign(0.1, width), height + copysign(0.1, height), rgb);
            if (numbered) {
                sn_svg_text_at(canvas->svg, x + width / 2, y + height / 2,
                               is_dark(rgb) ? "dy=\"4\" fill=\"#ffffff\"" : "dy=\"4\"");
                g_string_append_printf(canvas->svg, fabs(value) >= 100 && fabs(value) < 1e6 ? "%.0f" : "%.3g", value);
                g_string_append(canvas->svg, "</text>\n");
            }
        }
    }
    g_string_append(canvas->svg, "</g>\n");
}

void sn_draw_heat(const sn_canvas *canvas)
{
    const sn_heat *heat = canvas->plot->heat;
    area all = {sn_scale_px(&canvas->x, heat->x_from), sn_scale_px(&canvas->y, heat->y_from)};
    all.width = sn_scale_px(&canvas->x, heat->x_to) - all.x;
    all.height = sn_scale_px(&canvas->y, heat->y_to) - all.y;
    if (heat->columns * heat->rows <= MOST_AS_SHAPES) {
        draw_cells(canvas, all);
        return;
    }
    g_autofree uint32_t *colours = g_new(uint32_t, heat->columns * heat->rows);
    for (size_t row = 0; row < heat->rows; row++) {
        const double *values = heat->values + (all.height < 0 ? heat->rows - 1 - row : row) * heat->columns;
        for (size_t column = 0; column < heat->columns; column++) {
            const double value = values[all.width < 0 ? heat->columns - 1 - column : column];
            colours[row * heat->columns + column] = isnan(value) ? 0 : 0xff000000 | sn_canvas_rgb(canvas, value);
        }
    }
    draw_image(
        canvas->svg, colours, heat->columns, heat->rows,
        (area){fmin(all.x, all.x + all.width), fmin(all.y, all.y + all.height), fabs(all.width), fabs(all.height)});
}

void sn_draw_colour_bar(const sn_canvas *canvas)
{
    GString *svg = canvas->svg;
    const sn_plot_axis *axis = &canvas->plot->z;
    const size_t steps = axis->names ? axis->names->len : BAR_STEPS;
    const double left = canvas->right + 12;
    const double height = (canvas->bottom - canvas->top) / (double)steps;
    g_string_append(svg, "<g shape-rendering=\"crispEdges\">\n");
    for (size_t step = 0; step < steps; step++) {
        sn_svg_rect(svg, left, canvas->bottom - height * (double)step, BAR_PX, -height - 0.2,
                    axis->names ? sn_canvas_rgb(canvas, (double)step)
                                : sn_shade_rgb(canvas->plot->shades, (double)step / (BAR_STEPS - 1)));
    }
    g_string_append(svg, "</g>\n");
    for (size_t tick = 0; tick < canvas->z.ticks; tick++) {
        const double y = sn_scale_px(&canvas->z, canvas->z.tick[tick]);
        sn_svg_tick_label(svg, left + BAR_PX + 5, y + 4.5, "", &canvas->z, tick);
    }
    sn_svg_text(svg, -(canvas->top + canvas->bottom) / 2, left + BAR_PX + sn_scale_widest_label(&canvas->z) + 22,
                "transform=\"rotate(-90)\" text-anchor=\"middle\"", axis->label, canvas->bottom - canvas->top + 60);
}

static void draw_picture(GString *svg, const sn_picture *picture, area place)
{
    g_autofree uint32_t *colours = g_new(uint32_t, sn_picture_pixels(picture));
    for (size_t i = 0; i < sn_picture_pixels(picture); i++) {
        colours[i] = 0xff000000 | 0x010101U * picture->grey[i];
    }
    const double zoom = fmin(place.width / picture->width, place.height / picture->height);
    const double width = zoom * picture->width;
    const area at = {place.x + (place.width - width) / 2, place.y, width, zoom * picture->height};
    sn_svg_rect(svg, at.x - 1, at.y - 1, at.width + 2, at.height + 2, sn_colour_rgb(SN_GREY));
    draw_image(svg, colours, picture->width, picture->height, at);
}

double sn_draw_pictures(const sn_plot *plot, GString *svg)
{
    const size_t count = plot->pictures->len;
    const size_t per_row = plot->pictures_per_row ? plot->pictures_per_row : SN_MIN(count, 6);
    const size_t rows = (count + per_row - 1) / per_row;
    const double pitch = fmin((plot->width_px - GAP_PX) / (double)per_row, 196);
    const double width = pitch - GAP_PX;
    double height = 8;
    for (size_t i = 0; i < count; i++) {
        const sn_picture *picture = plot->pictures->pdata[i];
        height = picture ? fmax(height, width * fmin((double)picture->height / picture->width, 1.5)) : height;
    }
    const double row_pitch = height + CAPTION_PX + GAP_PX / 2.0;
    const double total = GAP_PX + row_pitch * (double)rows;
    g_autofree char *type = g_strconcat("text-anchor=\"middle\" ", sn_small_type(plot), NULL);
    sn_svg_open(svg, plot, GAP_PX + pitch * (double)per_row, total);
    for (size_t i = 0; i < count; i++) {
        const sn_picture *picture = plot->pictures->pdata[i];
        const size_t row = i / per_row;
        const area place = {GAP_PX + pitch * (double)(i % per_row), GAP_PX + row_pitch * (double)row, width, height};
        if (picture) {
            draw_picture(svg, picture, place);
        }
        sn_svg_text(svg, place.x + width / 2, place.y + height + 16, type, plot->picture_captions->pdata[i],
                    pitch * SN_FONT_PX / 11);
    }
    g_string_append(svg, "</svg>\n");
    return total;
}
