/* What libpng does in place of gdk-pixbuf. */
#include "formats/readers.h"

#include <png.h>

/* gdk-pixbuf writes PNG too, but has no grey, and tries every filter on every row, which triples a report's time. */
GBytes *sn_png_bytes(const void *pixels, bool colour, size_t width, size_t height)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = width,
                       .height = height,
                       .format = colour ? PNG_FORMAT_BGRA : PNG_FORMAT_GRAY,
                       .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *bytes = g_malloc(length);
    if (!png_image_write_to_memory(&image, bytes, &length, false, pixels, 0, NULL)) {
        g_error("libpng: %s", image.message); /* with room for the worst case, only memory can run out */
    }
    return g_bytes_new_take(bytes, length);
}

/* libpng mixes colours in linear light, so it and gdk-pixbuf disagree on whether some pixels are dark. */
sn_picture *sn_png_parse_format_1(const uint8_t *bytes, size_t length, const char *name, sn_error *err)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    const png_color white = {SN_WHITE_PIXEL, SN_WHITE_PIXEL, SN_WHITE_PIXEL};
    if (png_image_begin_read_from_memory(&image, bytes, length) &&
        sn_picture_fits(image.width, image.height, name, err)) {
        g_autofree sn_picture *picture = sn_picture_new(image.width, image.height);
        image.format = PNG_FORMAT_GRAY;
        image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
        if (png_image_finish_read(&image, &white, picture->grey, 0, NULL)) {
            return g_steal_pointer(&picture);
        }
    }
    sn_refuse_file(name, err, "the PNG cannot be read (%s)", image.message);
    png_image_free(&image);
    return NULL;
}
