/* Writes PNG. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A file's bytes, which the caller owns. The pixels run row by row from the top. Each is one byte of grey or, in
 * colour, four: blue, green, red and opacity. */
GBytes *sn_png_bytes(const void *pixels, bool colour, size_t width, size_t height);
