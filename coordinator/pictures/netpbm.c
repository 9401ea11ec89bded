/* PBM, PGM and PPM. People type these by hand, and gdk-pixbuf would make up missing pixels and drop extra ones. */
#include "pictures/formats.h"

#include <inttypes.h>

enum { LINE_PIXELS = 70 };

typedef struct reader {
    const uint8_t *at, *end;
    sn_where where;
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

/* Copies the next number, of at most so many digits, and a blank. Returns UINT64_MAX if there is none. */
static uint64_t copy_number(reader *in, int digits, GString *copy)
{
    skip_blanks(in);
    const uint8_t *first = in->at;
    uint64_t number = 0;
    for (; in->at < in->end && in->at - first < digits && g_ascii_isdigit(*in->at); in->at++) {
        number = number * 10 + (*in->at - '0');
        g_string_append_c(copy, (char)*in->at);
    }
    g_string_append_c(copy, '\n');
    return in->at > first ? number : UINT64_MAX;
}

GString *sn_netpbm_checked(const uint8_t *bytes, size_t length, const char *name, sn_error *err)
{
    enum { MOST_DIGITS = 18 };
    const int kind = bytes[1] - '0';
    const bool is_bitmap = kind == 1 || kind == 4;
    reader in = {bytes + 2, bytes + length, {name, 1}};
    g_autoptr(GString) copy = g_string_new(NULL);
    g_string_printf(copy, "P%d\n", kind);
    const uint64_t width = copy_number(&in, MOST_DIGITS, copy);
    const uint64_t height = copy_number(&in, MOST_DIGITS, copy);
    const uint64_t top = is_bitmap ? 1 : copy_number(&in, MOST_DIGITS, copy);
    skip_comment(&in);
    if (height == UINT64_MAX || !top || top > UINT16_MAX || in.at == in.end || !g_ascii_isspace(*in.at)) {
        sn_fail_at(err, SN_BAD_INPUT, in.where, "%s",
                   is_bitmap ? "a PBM starts with its kind, width and height, as in 'P1 7 8'"
                             : "a PGM or PPM starts with its kind, width, height and white, as in 'P2 7 8 255'");
        return NULL;
    }
    if (!sn_picture_fits(width, height, name, err)) {
        return NULL;
    }
    const size_t channels = kind == 3 || kind == 6 ? 3 : 1;
    for (size_t i = 0; kind <= 3 && i < width * height * channels; i++) {
        if (!skip_blanks(&in)) {
            sn_fail_at(err, SN_BAD_INPUT, in.where,
                       "the picture ends after %zu of its %" PRIu64 " pixels; add the rest, or correct its size",
                       i / channels, width * height);
            return NULL;
        }
        if (copy_number(&in, is_bitmap ? 1 : MOST_DIGITS, copy) > top) {
            sn_fail_at(err, SN_BAD_INPUT, in.where, "pixel %zu is not from 0 to %" PRIu64 "; write %s", i / channels,
                       top, is_bitmap ? "1 for black, 0 for white" : "whole numbers in that range");
            return NULL;
        }
    }
    if (kind > 3) {
        const size_t row_bytes = is_bitmap ? (width + 7) / 8 : width * channels * (top > UINT8_MAX ? 2 : 1);
        const size_t rows = (size_t)(in.end - ++in.at) / row_bytes; /* one blank ends the header */
        if (rows < height) {
            sn_fail_at(err, SN_BAD_INPUT, (sn_where){name, 0},
                       "the picture ends after %zu of its %" PRIu64 " rows; save it again", rows, height);
            return NULL;
        }
        g_string_append_len(copy, (const char *)in.at, (gssize)(row_bytes * height));
        in.at += row_bytes * height;
    }
    if (skip_blanks(&in)) {
        sn_fail_at(err, SN_BAD_INPUT, kind <= 3 ? in.where : (sn_where){name, 0},
                   "there is more than the %" PRIu64 " by %" PRIu64
                   " pixels declared; correct the size, and keep one picture to a file",
                   width, height);
        return NULL;
    }
    return g_steal_pointer(&copy);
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
