#include "pictures/formats.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_FILE_BYTES = 32 << 20 };

sn_picture *sn_picture_new(uint32_t width, uint32_t height)
{
    sn_picture *picture = g_malloc0(sizeof *picture + (size_t)width * height);
    picture->width = width;
    picture->height = height;
    return picture;
}

sn_picture *sn_picture_claimed(uint64_t width, uint64_t height, const char *name, sn_error *err)
{
    if (!width || !height || width > SN_MAX_PIXELS / height) {
        sn_fail_at(err, SN_BAD_INPUT, (sn_where){name, 0},
                   "the picture is %" PRIu64 " by %" PRIu64 "; scale it to have from 1 to %d pixels", width, height,
                   SN_MAX_PIXELS);
        return NULL;
    }
    return sn_picture_new((uint32_t)width, (uint32_t)height);
}

sn_picture *sn_picture_parse(const uint8_t *bytes, size_t length, const char *name, sn_error *err)
{
    if (length >= 4 && memcmp(bytes, "\x89PNG", 4) == 0) {
        return sn_png_parse(bytes, length, name, err);
    }
    if (length >= 2 && bytes[0] == 'P' && (bytes[1] == '1' || bytes[1] == '4')) {
        return sn_pbm_parse(bytes, length, name, err);
    }
    sn_fail_at(err, SN_BAD_INPUT, (sn_where){name, 0},
               "this is neither a PNG nor a PBM (P1 or P4) picture; save it as one of those");
    return NULL;
}

sn_picture *sn_picture_read(const char *path, sn_error *err)
{
    struct stat info;
    g_autofree char *bytes = NULL;
    g_autoptr(GError) failure = NULL;
    gsize length;
    if (stat(path, &info) != 0) {
        sn_fail_at(err, SN_BAD_INPUT, (sn_where){path, 0}, "%s; check the path", g_strerror(errno));
    } else if (!S_ISREG(info.st_mode) || info.st_size > MAX_FILE_BYTES) {
        sn_fail_at(err, SN_BAD_INPUT, (sn_where){path, 0}, "a picture must be a file of at most %d MB; scale it down",
                   MAX_FILE_BYTES >> 20);
    } else if (!g_file_get_contents(path, &bytes, &length, &failure)) {
        sn_fail(err, SN_BAD_INPUT, "%s", failure->message);
    } else {
        return sn_picture_parse((const uint8_t *)bytes, length, path, err);
    }
    return NULL;
}

bool sn_is_picture_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && (g_ascii_strcasecmp(dot, ".pbm") == 0 || g_ascii_strcasecmp(dot, ".png") == 0);
}
