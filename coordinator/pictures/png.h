/* Writes PNG. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A file's bytes, from red, green, blue and, with 4 channels, opacity for each pixel, row by row from the top. The
 * caller owns them. */
GBytes *sn_png_bytes(const uint8_t *pixels, int channels, int width, int height);
