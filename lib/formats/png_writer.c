/* gdk-pixbuf writes PNG too, but has no grey, and tries every filter on every row, which triples a report's time. */
#include "formats/picture.h"

#include <png.h>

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
