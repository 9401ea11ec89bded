/* Grey pictures, read from and written as PBM and PNG. */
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
/* The format is told from the bytes. Colour becomes grey, and transparency white. `name` is for errors.
 * Both return NULL and fill err on failure. */
sn_picture *sn_picture_parse(const uint8_t *bytes, size_t length, const char *name, sn_error *err);
sn_picture *sn_picture_read(const char *path, sn_error *err);
/* Whether the name ends in .pbm or .png. */
bool sn_is_picture_name(const char *name);

static inline size_t sn_picture_pixels(const sn_picture *picture)
{
    return (size_t)picture->width * picture->height;
}

/* A file's bytes. The caller owns them. PBM is the plain kind, and takes all but black for white. */
GBytes *sn_picture_png(const sn_picture *picture);
GBytes *sn_picture_pbm(const sn_picture *picture);
