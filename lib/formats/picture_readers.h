/* What the readers of pictures share. Each function returns NULL or false, and fills err, on failure. */
#pragma once

#include "formats/matrix.h"
#include "formats/picture.h"

/* Refuses a size that is empty or too large. */
bool sn_picture_fits(uint64_t width, uint64_t height, const char *name, sn_error *err);
/* A PBM, PGM or PPM file in its raw form, if it has just the pixels that it declares. The caller owns it. */
GString *sn_netpbm_checked(const uint8_t *bytes, size_t length, const char *name, sn_error *err);
/* As sn_picture_parse, but colour and transparency become the greys that they were in a format-1 run folder. */
sn_picture *sn_png_parse_format_1(const uint8_t *bytes, size_t length, const char *name, sn_error *err);
