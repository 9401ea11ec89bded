#include "patterns/album.h"

#include "formats/picture.h"
#include "patterns/starts.h"

#include <string.h>

enum { MOST_ALIKE = 8 }; /* pages with one readout, which leaves room for the rarer ones */

static uint8_t grey_of(double value)
{
    return (uint8_t)((CLAMP(value, -1, 1) + 1) / 2 * SN_WHITE_PIXEL + 0.5);
}

size_t sn_album_bytes(const sn_patterns *stored)
{
    return sizeof(sn_album) + (stored->width ? SN_ALBUM_PAGES * stored->length : 0);
}

void sn_album_add(sn_album *album, const sn_patterns *stored, const sn_result *result, uint32_t source,
                  uint32_t flipped, const char *readout)
{
    if (!stored->width || album->count == SN_ALBUM_PAGES) {
        return;
    }
    sn_album_page *page = album->pages;
    for (size_t alike = 0; page < album->pages + album->count; page++) {
        if (strcmp(page->readout, readout) == 0 &&
            (++alike == MOST_ALIKE || (page->source == source && page->flipped == flipped))) {
            return;
        }
    }
    *page = (sn_album_page){result->trial, source, flipped};
    g_strlcpy(page->readout, readout, sizeof page->readout);
    for (size_t pixel = 0; pixel < stored->length; pixel++) {
        album->recalled[album->count * stored->length + pixel] = grey_of(sn_sign_of(sn_result_state(result)[pixel]));
    }
    album->count++;
}

static void put(const sn_tables *tables, const char *name, GBytes *bytes, sn_error *err)
{
    tables->append(tables->context, name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), err);
    g_bytes_unref(bytes);
}

/* As PNG and, if it has no grey, as PBM. Returns the first's name. */
static json_t *save(const sn_picture *picture, const sn_tables *tables, const char *kind, uint32_t number,
                    sn_error *err)
{
    g_autofree char *png = g_strdup_printf("pictures/%s-%u.png", kind, number);
    g_autofree char *pbm = g_strdup_printf("pictures/%s-%u.pbm", kind, number);
    bool plain = true;
    for (size_t pixel = 0; pixel < sn_picture_pixels(picture); pixel++) {
        plain &= picture->grey[pixel] == SN_BLACK_PIXEL || picture->grey[pixel] == SN_WHITE_PIXEL;
    }
    put(tables, png, sn_picture_png(picture), err);
    if (plain) {
        put(tables, pbm, sn_picture_pbm(picture), err);
    }
    return json_string(png);
}

sn_status sn_album_save(const sn_album *album, const sn_patterns *stored, const sn_experiment *experiment,
                        sn_input given, json_t *summary, const sn_tables *tables, sn_error *err)
{
    if (!album->count || !tables->append) {
        return SN_OK;
    }
    g_autofree sn_picture *picture = sn_picture_new(stored->width, (uint32_t)(stored->length / stored->width));
    g_autofree double *inputs = g_new(double, (size_t)SN_INPUTS * experiment->plan.nodes);
    g_autoptr(json_t) saved = json_object(); /* the name of each source's picture, so that it is written once */
    json_t *pages = json_array();
    for (size_t i = 0; i < album->count; i++) {
        const sn_album_page *page = &album->pages[i];
        g_autofree char *source = g_strdup_printf("%u", page->source);
        if (!json_object_get(saved, source)) {
            for (size_t pixel = 0; pixel < stored->length; pixel++) {
                picture->grey[pixel] = grey_of(sn_pattern(stored, page->source)[pixel]);
            }
            json_object_set_new(saved, source, save(picture, tables, "stored", page->source, err));
        }
        sn_experiment_inputs(experiment, page->trial, inputs);
        for (size_t pixel = 0; pixel < stored->length; pixel++) {
            picture->grey[pixel] = grey_of(inputs[sn_part_place(experiment, given, pixel)]);
        }
        json_t *given_name = save(picture, tables, "given", page->trial, err);
        memcpy(picture->grey, album->recalled + i * stored->length, stored->length);
        json_array_append_new(pages, json_pack("{si si si ss sO so so}", "trial", page->trial, "source", page->source,
                                               "flipped", page->flipped, "readout", page->readout, "stored",
                                               json_object_get(saved, source), "given", given_name, "recalled",
                                               save(picture, tables, "recalled", page->trial, err)));
    }
    json_object_set_new(summary, "pictures", pages);
    return err->status;
}
