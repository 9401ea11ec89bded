/* Grey pictures, read from PNG, JPEG, BMP, PBM, PGM or PPM, and written as PNG or PBM. */
#pragma once

#include "base/basics.h"
#include "base/error.h"

#include <glib.h>

enum { SN_BLACK_PIXEL = 0, SN_WHITE_PIXEL = 255, SN_MAX_PIXELS = 1 << 20 };

typedef struct sn_picture {
    uint32_t width, height;
    uint8_t grey[]; /* row by row, from the top */
} sn_picture;

/* The caller frees each picture with g_free. A new one is black. */
sn_picture *sn_picture_new(uint32_t width, uint32_t height);
/* The format is recognised from the bytes. Colour becomes grey. Transparency becomes white, or black if nothing else is
 * dark. `name` is for errors, and `format_1` for the files of a format-1 run folder. Both return NULL and fill err on
 * failure. */
sn_picture *sn_picture_parse(const uint8_t *bytes, size_t length, const char *name, sn_error *err);
sn_picture *sn_picture_read(const char *path, bool format_1, sn_error *err);
/* Whether the file starts as a picture does, or is named as one. */
bool sn_is_picture(const char *path);

static inline size_t sn_picture_pixels(const sn_picture *picture)
{
    return (size_t)picture->width * picture->height;
}

/* A file's bytes. The caller owns them. PBM is the plain kind, and takes all but black for white. */
GBytes *sn_picture_pbm(const sn_picture *picture);
/* A PNG of pixels that are each one byte of grey or, in colour, four: blue, green, red and opacity. */
GBytes *sn_png_bytes(const void *pixels, bool colour, size_t width, size_t height);
