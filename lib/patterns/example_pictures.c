/* A few trials of a picture memory, saved as pictures. */
#include "formats/picture.h"
#include "patterns/patterns.h"

#include <string.h>

enum { MOST_ALIKE = 8 }; /* entries with one readout, which leaves room for the rarer ones */

static uint8_t grey_of(double value)
{
    return (uint8_t)((CLAMP(value, -1, 1) + 1) / 2 * SN_WHITE_PIXEL + 0.5);
}

size_t sn_examples_bytes(const sn_patterns *stored)
{
    return sizeof(sn_examples) + (stored->width ? SN_MAX_EXAMPLES * stored->length : 0);
}

void sn_examples_add(sn_examples *examples, const sn_patterns *stored, const sn_result *result, uint32_t source,
                     uint32_t flipped, const char *readout)
{
    if (!stored->width || examples->count == SN_MAX_EXAMPLES) {
        return;
    }
    sn_example *entry = examples->entries;
    for (size_t alike = 0; entry < examples->entries + examples->count; entry++) {
        if (strcmp(entry->readout, readout) == 0 &&
            (++alike == MOST_ALIKE || (entry->source == source && entry->flipped == flipped))) {
            return;
        }
    }
    *entry = (sn_example){result->trial, source, flipped};
    g_strlcpy(entry->readout, readout, sizeof entry->readout);
    for (size_t pixel = 0; pixel < stored->length; pixel++) {
        examples->recalled[examples->count * stored->length + pixel] =
            grey_of(sn_sign_of(sn_result_state(result)[pixel]));
    }
    examples->count++;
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
    put(tables, png, sn_png_bytes(picture->grey, false, picture->width, picture->height), err);
    if (plain) {
        put(tables, pbm, sn_picture_pbm(picture), err);
    }
    return json_string(png);
}

sn_status sn_examples_save(const sn_examples *examples, const sn_patterns *stored, const sn_experiment *experiment,
                           sn_input given, json_t *summary, const sn_tables *tables, sn_error *err)
{
    if (!examples->count || !tables->append) {
        return SN_OK;
    }
    g_autofree sn_picture *picture = sn_picture_new(stored->width, (uint32_t)(stored->length / stored->width));
    g_autofree double *inputs = g_new(double, sn_plan_inputs(&experiment->plan) * experiment->plan.nodes);
    g_autoptr(json_t) saved = json_object(); /* the name of each source's picture, so that it is written once */
    json_t *entries = json_array();
    for (size_t i = 0; i < examples->count; i++) {
        const sn_example *entry = &examples->entries[i];
        g_autofree char *source = g_strdup_printf("%u", entry->source);
        if (!json_object_get(saved, source)) {
            for (size_t pixel = 0; pixel < stored->length; pixel++) {
                picture->grey[pixel] = grey_of(sn_pattern(stored, entry->source)[pixel]);
            }
            json_object_set_new(saved, source, save(picture, tables, "stored", entry->source, err));
        }
        sn_experiment_inputs(experiment, entry->trial, inputs);
        for (size_t pixel = 0; pixel < stored->length; pixel++) {
            picture->grey[pixel] = grey_of(inputs[sn_part_place(experiment, given, pixel)]);
        }
        json_t *given_name = save(picture, tables, "given", entry->trial, err);
        memcpy(picture->grey, examples->recalled + i * stored->length, stored->length);
        json_array_append_new(entries, json_pack("{si si si ss sO so so}", "trial", entry->trial, "source",
                                                 entry->source, "flipped", entry->flipped, "readout", entry->readout,
                                                 "stored", json_object_get(saved, source), "given", given_name,
                                                 "recalled", save(picture, tables, "recalled", entry->trial, err)));
    }
    json_object_set_new(summary, "pictures", entries);
    return err->status;
}
