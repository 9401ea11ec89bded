/* Netpbm's bitmaps, in which 1 is black: P1 has a digit for each pixel, and P4 a bit. */
#include "pictures/formats.h"

enum { LINE_PIXELS = 70 };

typedef struct reader {
    const uint8_t *at, *end;
    sn_where where;
    sn_error *err;
} reader;

static void skip_comment(reader *in)
{
    const bool comment = in->at < in->end && *in->at == '#';
    while (comment && in->at < in->end && *in->at != '\n' && *in->at != '\r') {
        in->at++;
    }
}

/* Returns whether anything is left. */
static bool skip_blanks(reader *in)
{
    for (skip_comment(in); in->at < in->end && g_ascii_isspace(*in->at); skip_comment(in)) {
        in->where.line += *in->at++ == '\n';
    }
    return in->at < in->end;
}

static bool read_side(reader *in, uint64_t *side)
{
    skip_blanks(in);
    const uint8_t *first = in->at;
    for (*side = 0; in->at < in->end && g_ascii_isdigit(*in->at) && *side <= UINT32_MAX; in->at++) {
        *side = *side * 10 + (*in->at - '0');
    }
    skip_comment(in);
    return in->at > first && in->at < in->end && g_ascii_isspace(*in->at);
}

static sn_status read_digits(reader *in, sn_picture *picture)
{
    const size_t pixels = sn_picture_pixels(picture);
    for (size_t i = 0; i < pixels; i++, in->at++) {
        if (!skip_blanks(in)) {
            return sn_fail_at(in->err, SN_BAD_INPUT, in->where,
                              "the picture ends after %zu of its %zu pixels; add the rest, or correct its size", i,
                              pixels);
        }
        if (*in->at != '0' && *in->at != '1') {
            return sn_fail_at(in->err, SN_BAD_INPUT, in->where,
                              "pixel %zu is no 0 or 1; write 1 for black, 0 for white", i);
        }
        picture->grey[i] = *in->at == '1' ? SN_BLACK_PIXEL : SN_WHITE_PIXEL;
    }
    return SN_OK;
}

static sn_status read_bits(reader *in, sn_picture *picture)
{
    const size_t row_bytes = (picture->width + 7) / 8;
    in->at++; /* the one blank that ends the header */
    in->where.line = 0;
    if ((size_t)(in->end - in->at) < row_bytes * picture->height) {
        return sn_fail_at(in->err, SN_BAD_INPUT, in->where, "the picture ends after %zu of its %u rows; save it again",
                          (size_t)(in->end - in->at) / row_bytes, picture->height);
    }
    for (size_t row = 0; row < picture->height; row++, in->at += row_bytes) {
        for (size_t x = 0; x < picture->width; x++) {
            picture->grey[row * picture->width + x] = in->at[x / 8] & 0x80 >> x % 8 ? SN_BLACK_PIXEL : SN_WHITE_PIXEL;
        }
    }
    return SN_OK;
}

sn_picture *sn_pbm_parse(const uint8_t *bytes, size_t length, const char *name, sn_error *err)
{
    reader in = {bytes + 2, bytes + length, {name, 1}, err};
    uint64_t width;
    uint64_t height;
    if (!read_side(&in, &width) || !read_side(&in, &height)) {
        sn_fail_at(err, SN_BAD_INPUT, in.where, "a PBM starts with its kind, width and height, as in 'P1 7 8'");
        return NULL;
    }
    g_autofree sn_picture *picture = sn_picture_claimed(width, height, name, err);
    if (!picture || (bytes[1] == '1' ? read_digits : read_bits)(&in, picture) != SN_OK) {
        return NULL;
    }
    if (skip_blanks(&in)) {
        sn_fail_at(err, SN_BAD_INPUT, bytes[1] == '1' ? in.where : (sn_where){name, 0},
                   "there is more than the %u by %u pixels declared; correct the size, and keep one picture to a file",
                   picture->width, picture->height);
        return NULL;
    }
    return g_steal_pointer(&picture);
}

GBytes *sn_picture_pbm(const sn_picture *picture)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "P1\n%u %u\n", picture->width, picture->height);
    for (size_t i = 0; i < sn_picture_pixels(picture); i++) {
        g_string_append_c(text, picture->grey[i] == SN_BLACK_PIXEL ? '1' : '0');
        const size_t in_row = i % picture->width + 1;
        if (in_row == picture->width || in_row % LINE_PIXELS == 0) {
            g_string_append_c(text, '\n');
        }
    }
    return g_string_free_to_bytes(text);
}
