#include "run/checkpoint.h"

#include <xxhash.h>

/* The file is a GVariant: the release, a checksum, and the parts. */
#define FILE_TYPE "(sta{say})"
#define FILE_NAME "checkpoint"
#define RELEASE "sirnet " SN_VERSION ", numerics " G_STRINGIFY(SN_NUMERICS)

sn_checkpoint *sn_checkpoint_new(void)
{
    const sn_checkpoint made = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref)};
    return g_memdup2(&made, sizeof made);
}

void sn_checkpoint_free(sn_checkpoint *checkpoint)
{
    if (checkpoint) {
        g_hash_table_unref(checkpoint->parts);
        g_free(checkpoint);
    }
}

static char *key_of(const char *name, uint32_t index)
{
    return g_strdup_printf("%s %u", name, index);
}

void sn_checkpoint_put(sn_checkpoint *checkpoint, const char *name, uint32_t index, const void *bytes, size_t length)
{
    g_hash_table_insert(checkpoint->parts, key_of(name, index), g_bytes_new(bytes, length));
}

void sn_checkpoint_share(sn_checkpoint *checkpoint, const char *name, uint32_t index, GBytes *bytes)
{
    g_hash_table_insert(checkpoint->parts, key_of(name, index), g_bytes_ref(bytes));
}

GBytes *sn_checkpoint_part(const sn_checkpoint *checkpoint, const char *name, uint32_t index)
{
    g_autofree char *key = key_of(name, index);
    return g_hash_table_lookup(checkpoint->parts, key);
}

sn_status sn_checkpoint_misfit(sn_error *err)
{
    return sn_fail(err, SN_BAD_INPUT, "the checkpoint was written by another build of sirnet; resume with that one");
}

sn_status sn_checkpoint_take(const sn_checkpoint *checkpoint, const char *name, uint32_t index, void *to, size_t length,
                             sn_error *err)
{
    GBytes *part = sn_checkpoint_part(checkpoint, name, index);
    if (!part || g_bytes_get_size(part) != length) {
        return sn_checkpoint_misfit(err);
    }
    if (length) {
        memcpy(to, g_bytes_get_data(part, NULL), length);
    }
    return err->status;
}

static uint64_t checksum(const sn_checkpoint *checkpoint)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, checkpoint->parts);
    uint64_t sum = 0;
    for (void *key, *part; g_hash_table_iter_next(&each, &key, &part);) {
        sum +=
            XXH3_64bits_withSeed(g_bytes_get_data(part, NULL), g_bytes_get_size(part), XXH3_64bits(key, strlen(key)));
    }
    return sum;
}

static void add_part(void *key, void *part, void *builder)
{
    g_variant_builder_add(builder, "{s@ay}", key, g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, part, true));
}

sn_status sn_checkpoint_save(const sn_checkpoint *checkpoint, const char *folder, bool durable, sn_error *err)
{
    GVariantBuilder parts = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a{say}"));
    g_hash_table_foreach(checkpoint->parts, add_part, &parts);
    g_autoptr(GVariant) file = g_variant_new(FILE_TYPE, RELEASE, checksum(checkpoint), &parts);
    g_autofree char *path = g_build_filename(folder, FILE_NAME, NULL);
    g_autoptr(GError) failure = NULL;
    const GFileSetContentsFlags flags =
        G_FILE_SET_CONTENTS_CONSISTENT | (durable ? G_FILE_SET_CONTENTS_DURABLE : G_FILE_SET_CONTENTS_ONLY_EXISTING);
    if (!g_file_set_contents_full(path, g_variant_get_data(file), (gssize)g_variant_get_size(file), flags, 0666,
                                  &failure)) {
        return sn_fail(err, SN_FAILED, "%s; free some space, and go on with --resume", failure->message);
    }
    return SN_OK;
}

sn_checkpoint *sn_checkpoint_load(const char *folder, sn_error *err)
{
    g_autofree char *path = g_build_filename(folder, FILE_NAME, NULL);
    char *bytes;
    size_t length;
    if (!g_file_get_contents(path, &bytes, &length, NULL)) {
        sn_fail(err, SN_BAD_INPUT,
                "%s holds no checkpoint, and results are never written over; give --resume the folder of unfinished "
                "work, or choose another --out",
                folder);
        return NULL;
    }
    g_autoptr(GVariant) file = g_variant_new_from_data(G_VARIANT_TYPE(FILE_TYPE), bytes, length, false, g_free, bytes);
    const char *release;
    uint64_t sum;
    g_autoptr(GVariantIter) parts = NULL;
    g_variant_get(file, "(&sta{say})", &release, &sum, &parts);
    g_autoptr(sn_checkpoint) checkpoint = sn_checkpoint_new();
    char *key;
    for (GVariant *part; g_variant_iter_next(parts, "{s@ay}", &key, &part); g_variant_unref(part)) {
        g_hash_table_insert(checkpoint->parts, key, g_variant_get_data_as_bytes(part));
    }
    if (!g_hash_table_size(checkpoint->parts) || sum != checksum(checkpoint)) {
        sn_fail_at(err, SN_BAD_INPUT, (sn_where){path}, "it is damaged; run %s/scenario.yaml afresh", folder);
    } else if (strcmp(release, RELEASE) != 0) {
        sn_checkpoint_misfit(err);
    }
    return err->status == SN_OK ? g_steal_pointer(&checkpoint) : NULL;
}
