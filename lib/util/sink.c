#include "util/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

struct sn_sink {
    GHashTable *memory; /* from each name to its GBytes; NULL for a folder */
    sn_folder folder;
    int lock;
    GBytes *summary; /* NULL unless the folder is pinned */
};

sn_sink *sn_sink_folder(const char *path)
{
    const sn_sink sink = {.folder.path = g_strdup(path), .lock = -1};
    return g_memdup2(&sink, sizeof sink);
}

sn_sink *sn_sink_memory(void)
{
    sn_sink *sink = sn_sink_folder(NULL);
    sink->memory = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    return sink;
}

void sn_sink_free(sn_sink *sink)
{
    if (sink) {
        g_clear_pointer(&sink->memory, g_hash_table_unref);
        g_bytes_unref(sink->summary);
        sn_folder_clear(&sink->folder);
        if (sink->lock >= 0) {
            close(sink->lock);
        }
        g_free(sink);
    }
}

bool sn_sink_is_memory(const sn_sink *sink)
{
    return sink->memory;
}

const char *sn_sink_path(const sn_sink *sink)
{
    return sink->folder.path;
}

sn_status sn_sink_claim(sn_sink *sink, const char *scenario_path, bool reopen, sn_error *err)
{
    if (sink->memory || sink->lock >= 0) {
        return SN_OK;
    }
    g_autofree char *wanted = reopen ? NULL : sink->folder.path;
    if (!reopen && sn_folder_make(&sink->folder, wanted, scenario_path, err) != SN_OK) {
        return err->status;
    }
    sink->lock = open(sink->folder.path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (flock(sink->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) { /* some file systems have no locks */
        return sn_fail(err, SN_BAD_INPUT, "another sirnet is still writing to %s; wait for it, or end it first",
                       sink->folder.path);
    }
    return SN_OK;
}

sn_status sn_sink_put(sn_sink *sink, const char *name, const void *bytes, size_t length, sn_error *err)
{
    if (!sink->memory) {
        return sn_file_put(sink->folder.path, name, bytes, length, err);
    }
    g_hash_table_insert(sink->memory, g_strdup(name), g_bytes_new(bytes, length));
    return SN_OK;
}

sn_status sn_sink_copy(sn_sink *sink, const char *source, const char *name, sn_error *err)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(source, false, &failure);
    if (!file) {
        return sn_fail(err, SN_FAILED, "%s", failure->message);
    }
    return sn_sink_put(sink, name, g_mapped_file_get_contents(file), g_mapped_file_get_length(file), err);
}

sn_status sn_sink_share(sn_sink *sink, const char *name, GBytes *bytes, sn_error *err)
{
    if (!sink->memory) {
        return sn_sink_put(sink, name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), err);
    }
    g_hash_table_insert(sink->memory, g_strdup(name), g_bytes_ref(bytes));
    return SN_OK;
}

sn_status sn_sink_open(sn_sink *sink, const char *name, sn_stream_file *stream, sn_error *err)
{
    *stream = (sn_stream_file){.memory = sink->memory};
    return sn_file_open(stream, sink->folder.path, name, err);
}

void sn_sink_remove(sn_sink *sink, const char *pattern)
{
    g_auto(GStrv) names = sn_sink_names(sink);
    for (char **name = names; *name; name++) {
        if (!g_pattern_match_simple(pattern, *name)) {
            continue;
        }
        if (sink->memory) {
            g_hash_table_remove(sink->memory, *name);
            continue;
        }
        g_autofree char *path = g_build_filename(sink->folder.path, *name, NULL);
        g_autofree char *parent = g_path_get_dirname(path);
        if (unlink(path) == 0 && strchr(*name, '/')) {
            rmdir(parent); /* if that was its last file */
        }
    }
}

static GBytes *map_file(const sn_sink *sink, const char *name)
{
    g_autofree char *path = g_build_filename(sink->folder.path, name, NULL);
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

void sn_sink_pin(sn_sink *sink)
{
    g_autoptr(GBytes) mapped = map_file(sink, "summary.json"); /* copied, since a mapping follows its file */
    sink->summary = mapped ? g_bytes_new(g_bytes_get_data(mapped, NULL), g_bytes_get_size(mapped)) : NULL;
}

static bool has_changed(const sn_sink *sink)
{
    g_autoptr(GBytes) now = sink->summary ? map_file(sink, "summary.json") : NULL;
    return sink->summary && !(now && g_bytes_equal(now, sink->summary));
}

GBytes *sn_sink_bytes(const sn_sink *sink, const char *name)
{
    if (sink->memory) {
        GBytes *bytes = g_hash_table_lookup(sink->memory, name);
        return bytes ? g_bytes_ref(bytes) : NULL;
    }
    return has_changed(sink) ? NULL : map_file(sink, name);
}

FILE *sn_sink_read(const sn_sink *sink, const char *name)
{
    if (sink->memory) {
        GBytes *bytes = g_hash_table_lookup(sink->memory, name);
        return bytes ? fmemopen((void *)g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), "r") : NULL;
    }
    g_autofree char *path = g_build_filename(sink->folder.path, name, NULL);
    return has_changed(sink) ? NULL : fopen(path, "re");
}

GBytes *sn_sink_require(const sn_sink *sink, const char *name, sn_error *err)
{
    GBytes *bytes = sn_sink_bytes(sink, name);
    if (!bytes) {
        sn_fail(err, SN_FAILED, "cannot read %s from the results; check that their folder is still there, unchanged",
                name);
    }
    return bytes;
}

static void list_files(const char *folder, const char *prefix, GPtrArray *names)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, entry, NULL);
        g_autofree char *name = g_build_filename(prefix, entry, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
            list_files(path, name, names);
        } else {
            g_ptr_array_add(names, g_steal_pointer(&name));
        }
    }
}

static int alphabetically(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char **sn_sink_names(const sn_sink *sink)
{
    GPtrArray *names = g_ptr_array_new();
    if (sink->memory) {
        g_autofree void **keys = g_hash_table_get_keys_as_array(sink->memory, NULL);
        for (void **key = keys; *key; key++) {
            g_ptr_array_add(names, g_strdup(*key));
        }
    } else if (sink->folder.path) {
        list_files(sink->folder.path, "", names);
    }
    g_ptr_array_sort(names, alphabetically);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, false);
}
