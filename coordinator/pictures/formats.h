/* What the readers of each format share. */
#pragma once

#include "pictures/picture.h"

/* As sn_picture_new, for a size that a file claims: NULL, with err filled, if it is empty or too large. */
sn_picture *sn_picture_claimed(uint64_t width, uint64_t height, const char *name, sn_error *err);

sn_picture *sn_pbm_parse(const uint8_t *bytes, size_t length, const char *name, sn_error *err);
sn_picture *sn_png_parse(const uint8_t *bytes, size_t length, const char *name, sn_error *err);
