/* PBM, PGM and PPM. People type these by hand, and gdk-pixbuf would make up missing pixels and drop extra ones. */
#include "formats/readers.h"

#include <inttypes.h>

enum { LINE_PIXELS = 70, MOST_DIGITS = 18 };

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

/* The next number, of at most so many digits; UINT64_MAX if there is none. */
static uint64_t read_number(reader *in, int digits)
{
    skip_blanks(in);
    const uint8_t *first = in->at;
    uint64_t number = 0;
    for (; in->at < in->end && in->at - first < digits && g_ascii_isdigit(*in->at); in->at++) {
        number = number * 10 + (*in->at - '0');
    }
    return in->at > first ? number : UINT64_MAX;
}

typedef struct header {
    bool plain, is_bitmap;
    uint64_t width, height, top; /* the highest value of a sample */
    size_t channels;
} header;

static bool read_header(reader *in, int kind, header *found, sn_error *err)
{
    *found = (header){.plain = kind <= 3, .is_bitmap = kind % 3 == 1, .channels = kind % 3 == 0 ? 3 : 1};
    found->width = read_number(in, MOST_DIGITS);
    found->height = read_number(in, MOST_DIGITS);
    found->top = found->is_bitmap ? 1 : read_number(in, MOST_DIGITS);
    skip_comment(in);
    if (found->height == UINT64_MAX || !found->top || found->top > UINT16_MAX || in->at == in->end ||
        !g_ascii_isspace(*in->at)) {
        sn_fail_at(err, SN_BAD_INPUT, in->where, "%s",
                   found->is_bitmap ? "a PBM starts with its kind, width and height, as in 'P1 7 8'"
                                    : "a PGM or PPM starts with its kind, width, height and white, as in 'P2 7 8 255'");
        return false;
    }
    return sn_picture_fits(found->width, found->height, in->where.file, err);
}

/* Writes the samples as bytes, which the library reads much faster than digits. */
static sn_status copy_plain(reader *in, const header *picture, GString *raw, sn_error *err)
{
    const size_t pixels = picture->width * picture->height;
    for (size_t i = 0; i < pixels * picture->channels; i++) {
        const uint64_t sample = read_number(in, picture->is_bitmap ? 1 : MOST_DIGITS);
        if (sample == UINT64_MAX && in->at == in->end) {
            return sn_fail_at(err, SN_BAD_INPUT, in->where,
                              "the picture ends after %zu of its %zu pixels; add the rest, or correct its size",
                              i / picture->channels, pixels);
        }
        if (sample > picture->top) {
            return sn_fail_at(err, SN_BAD_INPUT, in->where, "pixel %zu is not from 0 to %" PRIu64 "; write %s",
                              i / picture->channels, picture->top,
                              picture->is_bitmap ? "1 for black, 0 for white" : "whole numbers in that range");
        }
        if (picture->top > UINT8_MAX) {
            g_string_append_c(raw, (char)(sample >> 8));
        }
        g_string_append_c(raw, (char)(picture->is_bitmap ? !sample : sample));
    }
    return SN_OK;
}

static sn_status copy_raw(reader *in, const header *picture, GString *raw, sn_error *err)
{
    const size_t row_bytes = picture->is_bitmap
                                 ? (picture->width + 7) / 8
                                 : picture->width * picture->channels * (picture->top > UINT8_MAX ? 2 : 1);
    in->at++; /* the one blank that ends the header */
    const size_t rows = (size_t)(in->end - in->at) / row_bytes;
    if (rows < picture->height) {
        return sn_fail_at(err, SN_BAD_INPUT, (sn_where){in->where.file, 0},
                          "the picture ends after %zu of its %" PRIu64 " rows; save it again", rows, picture->height);
    }
    g_string_append_len(raw, (const char *)in->at, (gssize)(row_bytes * picture->height));
    in->at += row_bytes * picture->height;
    return SN_OK;
}

GString *sn_netpbm_checked(const uint8_t *bytes, size_t length, const char *name, sn_error *err)
{
    reader in = {bytes + 2, bytes + length, {name, 1}};
    header picture;
    if (!read_header(&in, bytes[1] - '0', &picture, err)) {
        return NULL;
    }
    const bool packed = picture.is_bitmap && !picture.plain;
    g_autoptr(GString) raw = g_string_new(packed ? "P4" : picture.channels == 1 ? "P5" : "P6");
    g_string_append_printf(raw, " %" PRIu64 " %" PRIu64 "\n", picture.width, picture.height);
    if (!packed) {
        g_string_append_printf(raw, "%" PRIu64 "\n", picture.top);
    }
    if ((picture.plain ? copy_plain : copy_raw)(&in, &picture, raw, err) != SN_OK) {
        return NULL;
    }
    if (skip_blanks(&in)) {
        sn_fail_at(err, SN_BAD_INPUT, picture.plain ? in.where : (sn_where){name, 0},
                   "there is more than the %" PRIu64 " by %" PRIu64
                   " pixels declared; correct the size, and keep one picture to a file",
                   picture.width, picture.height);
        return NULL;
    }
    return g_steal_pointer(&raw);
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
