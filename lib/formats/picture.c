#include "formats/readers.h"
#include "util/limits.h"

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_FILE_MB = 32 };

sn_picture *sn_picture_new(uint32_t width, uint32_t height)
{
    sn_picture *picture = g_malloc0(sizeof *picture + (size_t)width * height);
    picture->width = width;
    picture->height = height;
    return picture;
}

bool sn_picture_fits(uint64_t width, uint64_t height, const char *name, sn_error *err)
{
    if (!width || !height || width > SN_MAX_PIXELS / height) {
        return sn_refuse_file(name, err,
                              "the picture is %" PRIu64 " by %" PRIu64 "; scale it to have from 1 to %d pixels", width,
                              height, SN_MAX_PIXELS);
    }
    return true;
}

/* gdk-pixbuf's name for the format, or NULL. Left to itself it would also run any other loader that is installed. */
static const char *format_of(const uint8_t *bytes, size_t length)
{
    if (length < 4) {
        return NULL;
    }
    if (bytes[0] == 'P' && bytes[1] >= '1' && bytes[1] <= '6' && (g_ascii_isspace(bytes[2]) || bytes[2] == '#')) {
        return "pnm";
    }
    if (memcmp(bytes, "BM", 2) == 0 && length > 18 && bytes[17] == 0) {
        return "bmp";
    }
    return memcmp(bytes, "\x89PNG", 4) == 0 ? "png" : memcmp(bytes, "\xFF\xD8\xFF", 3) == 0 ? "jpeg" : NULL;
}

/* gdk-pixbuf would make up the rest in silence. */
static bool is_cut_short(const uint8_t *bytes, size_t length)
{
    if (bytes[0] == 'B') {
        uint32_t declared;
        memcpy(&declared, bytes + 2, sizeof declared);
        return length < GUINT32_FROM_LE(declared);
    }
    if (bytes[0] == 0x89) {
        return !memmem(bytes, length, "IEND", 4);
    }
    enum { START_OF_SCAN = 0xDA, END_OF_IMAGE = 0xD9 }; /* a JPEG's thumbnail has its own of each */
    for (size_t at = length - 1; at > 0; at--) {
        if (bytes[at - 1] == 0xFF && (bytes[at] == START_OF_SCAN || bytes[at] == END_OF_IMAGE)) {
            return bytes[at] == START_OF_SCAN;
        }
    }
    return true;
}

typedef struct decoding {
    const char *name;
    sn_error *err;
} decoding;

/* A size of 0 stops the loader before it makes room for the pixels. */
static void limit_size(GdkPixbufLoader *loader, int width, int height, void *context)
{
    const decoding *file = context;
    if (!sn_picture_fits((uint64_t)width, (uint64_t)height, file->name, file->err)) {
        gdk_pixbuf_loader_set_size(loader, 0, 0);
    }
}

static GdkPixbuf *decode(const char *format, const uint8_t *bytes, size_t length, const char *name, sn_error *err)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_type(format, &failure);
    if (!loader) {
        sn_fail(err, SN_FAILED, "%s; install gdk-pixbuf again", failure->message);
        return NULL;
    }
    decoding file = {name, err};
    g_signal_connect(loader, "size-prepared", G_CALLBACK(limit_size), &file);
    const bool read =
        gdk_pixbuf_loader_write(loader, bytes, length, &failure) && gdk_pixbuf_loader_close(loader, &failure);
    GdkPixbuf *image = gdk_pixbuf_loader_get_pixbuf(loader);
    if (!read || !image || err->status != SN_OK) {
        return sn_refuse_file(name, err, "the picture cannot be read (%s); save it again",
                              failure ? failure->message : "it has no pixels");
    }
    return gdk_pixbuf_apply_embedded_orientation(image);
}

/* By ITU-R BT.601, over a background. Returns whether any pixel is nearer to black. */
static bool make_grey(const GdkPixbuf *image, unsigned background, sn_picture *picture)
{
    const size_t channels = (size_t)gdk_pixbuf_get_n_channels(image);
    const uint32_t width = picture->width;
    uint8_t *grey = picture->grey;
    unsigned all_bits = SN_WHITE_PIXEL;
    for (size_t row = 0; row < picture->height; row++) {
        const uint8_t *rgb = gdk_pixbuf_read_pixels(image) + row * (size_t)gdk_pixbuf_get_rowstride(image);
        for (uint32_t x = 0; x < width; x++, rgb += channels) {
            unsigned level = (77U * rgb[0] + 150U * rgb[1] + 29U * rgb[2] + 128) >> 8;
            if (channels == 4) {
                level = (level * rgb[3] + background * (255 - rgb[3]) + 127) / 255;
            }
            all_bits &= level;
            *grey++ = (uint8_t)level;
        }
    }
    return all_bits <= SN_WHITE_PIXEL / 2;
}

sn_picture *sn_picture_parse(const uint8_t *bytes, size_t length, const char *name, sn_error *err)
{
    const char *format = format_of(bytes, length);
    g_autoptr(GdkPixbuf) image = NULL;
    if (!format) {
        sn_refuse_file(name, err, "this is no PNG, JPEG, BMP, PBM, PGM or PPM picture; save it as one of those");
    } else if (strcmp(format, "pnm") == 0) {
        g_autoptr(GString) checked = sn_netpbm_checked(bytes, length, name, err);
        image = checked ? decode(format, (const uint8_t *)checked->str, checked->len, name, err) : NULL;
    } else if (is_cut_short(bytes, length)) {
        sn_refuse_file(name, err, "the picture is cut short; save it again");
    } else {
        image = decode(format, bytes, length, name, err);
    }
    if (!image) {
        return NULL;
    }
    sn_picture *picture = sn_picture_new((uint32_t)gdk_pixbuf_get_width(image), (uint32_t)gdk_pixbuf_get_height(image));
    if (!make_grey(image, SN_WHITE_PIXEL, picture)) {
        make_grey(image, SN_BLACK_PIXEL, picture);
    }
    return picture;
}

sn_picture *sn_picture_read(const char *path, bool format_1, sn_error *err)
{
    size_t length;
    g_autofree char *bytes = sn_read_limited(path, MAX_FILE_MB, "scale the picture down", &length, err);
    if (bytes && format_1 && g_str_has_prefix(bytes, "\x89PNG")) {
        return sn_png_parse_format_1((const uint8_t *)bytes, length, path, err);
    }
    return bytes ? sn_picture_parse((const uint8_t *)bytes, length, path, err) : NULL;
}

bool sn_is_picture(const char *path)
{
    char start[512];
    const size_t length = sn_read_start(path, start, sizeof start);
    /* P1 and P2 may also head the columns of a table of patterns, or label its rows. */
    const bool is_table = *start == 'P' && g_regex_match_simple("^P\\d[^#]*\\s(P\\d\\s|-1)", start, G_REGEX_RAW, 0);
    return (format_of((const uint8_t *)start, length) && !is_table) ||
           g_regex_match_simple("\\.(png|jpe?g|bmp|p[bgpn]m|gif|tiff?|webp|svg|heic)$", path,
                                G_REGEX_RAW | G_REGEX_CASELESS, 0);
}
