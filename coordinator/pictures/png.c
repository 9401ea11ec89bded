#include "pictures/png.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

GBytes *sn_png_bytes(const uint8_t *pixels, int channels, int width, int height)
{
    g_autoptr(GdkPixbuf) image = gdk_pixbuf_new_from_data(pixels, GDK_COLORSPACE_RGB, channels == 4, 8, width, height,
                                                          width * channels, NULL, NULL);
    g_autoptr(GError) failure = NULL;
    char *bytes;
    size_t length;
    if (!gdk_pixbuf_save_to_buffer(image, &bytes, &length, "png", &failure, "compression", "3", NULL)) {
        g_error("gdk-pixbuf: %s", failure->message); /* only for want of memory */
    }
    return g_bytes_new_take(bytes, length);
}
