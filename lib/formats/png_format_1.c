/* Only for format-1 run folders: libpng mixes colours in linear light, so it puts some on the other side of half way.
 */
#include "formats/picture_readers.h"

#include <png.h>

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
