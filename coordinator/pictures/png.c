#include "pictures/formats.h"

#include <png.h>

static sn_picture *damaged(const png_image *image, const char *name, sn_error *err)
{
    sn_fail_at(err, SN_BAD_INPUT, (sn_where){name, 0}, "the PNG cannot be read (%s); save it again", image->message);
    return NULL;
}

sn_picture *sn_png_parse(const uint8_t *bytes, size_t length, const char *name, sn_error *err)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_memory(&image, bytes, length)) {
        return damaged(&image, name, err);
    }
    g_autofree sn_picture *picture = sn_picture_claimed(image.width, image.height, name, err);
    if (!picture) {
        png_image_free(&image);
        return NULL;
    }
    image.format = PNG_FORMAT_GRAY;
    image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB; /* so that half way is the same grey at any depth */
    if (!png_image_finish_read(&image, &(png_color){SN_WHITE_PIXEL, SN_WHITE_PIXEL, SN_WHITE_PIXEL}, picture->grey, 0,
                               NULL)) {
        return damaged(&image, name, err);
    }
    return g_steal_pointer(&picture);
}

GBytes *sn_picture_png(const sn_picture *picture)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = picture->width, .height = picture->height, .format = PNG_FORMAT_GRAY};
    png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *bytes = g_malloc(length);
    if (!png_image_write_to_memory(&image, bytes, &length, false, picture->grey, 0, NULL)) {
        g_error("libpng: %s", image.message); /* with room for the worst case, only memory can run out */
    }
    return g_bytes_new_take(bytes, length);
}
