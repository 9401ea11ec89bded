#include "limits/limits.h"
#include "pictures/formats.h"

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
    size_t length;
    g_autofree char *bytes = sn_read_limited(path, MAX_FILE_MB, "scale the picture down", &length, err);
    return bytes ? sn_picture_parse((const uint8_t *)bytes, length, path, err) : NULL;
}

bool sn_is_picture_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && (g_ascii_strcasecmp(dot, ".pbm") == 0 || g_ascii_strcasecmp(dot, ".png") == 0);
}
