#include "util/file.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static sn_status cannot_write(const char *path, sn_error *err)
{
    return sn_fail(err, SN_FAILED, "cannot write %s: %s; free some space, or choose another folder with --out", path,
                   g_strerror(errno));
}

static sn_status make_default_folder(sn_folder *folder, const char *scenario_path, sn_error *err)
{
    g_autofree char *stem = g_path_get_basename(scenario_path);
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem) {
        *dot = '\0';
    }
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
    const bool made_runs = mkdir("runs", 0777) == 0;
    for (int copy = 1;; copy++) { /* mkdir decides between runs that start in the same second */
        g_autofree char *path =
            copy == 1 ? g_strdup_printf("runs/%s-%s", stem, time) : g_strdup_printf("runs/%s-%s-%d", stem, time, copy);
        if (mkdir(path, 0777) == 0) {
            *folder = (sn_folder){g_steal_pointer(&path), 1U + made_runs};
            return SN_OK;
        }
        if (errno != EEXIST) {
            g_mkdir_with_parents(path, 0777); /* for the cause: it may be that runs/ could not be made */
            return cannot_write(path, err);
        }
    }
}

/* Cuts the last name off a path. */
static void go_up(char **path)
{
    g_autofree char *below = *path;
    for (size_t length = strlen(below); length > 1 && below[length - 1] == '/'; length--) {
        below[length - 1] = '\0';
    }
    *path = g_path_get_dirname(below);
}

sn_status sn_folder_make(sn_folder *folder, const char *wanted, const char *scenario_path, sn_error *err)
{
    *folder = (sn_folder){0};
    if (!wanted) {
        return make_default_folder(folder, scenario_path, err);
    }
    g_autoptr(GDir) existing = g_dir_open(wanted, 0, NULL);
    if (existing ? g_dir_read_name(existing) != NULL : g_file_test(wanted, G_FILE_TEST_IS_REGULAR)) {
        return sn_fail(err, SN_BAD_INPUT, "%s exists already, and results are never written over; choose another --out",
                       wanted);
    }
    folder->path = g_strdup(wanted);
    g_autofree char *above = g_strdup(wanted);
    for (; access(above, F_OK) != 0 && errno == ENOENT && strcmp(above, ".") != 0; go_up(&above)) {
        folder->made++;
    }
    return g_mkdir_with_parents(wanted, 0777) == 0 ? SN_OK : cannot_write(wanted, err);
}

void sn_folder_clear(sn_folder *folder)
{
    for (; folder->made && rmdir(folder->path) == 0; folder->made--) {
        go_up(&folder->path);
    }
    g_clear_pointer(&folder->path, g_free);
}

sn_status sn_file_put(const char *folder, const char *name, const void *bytes, size_t length, sn_error *err)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autoptr(GError) failure = NULL;
    if (g_mkdir_with_parents(parent, 0777) != 0) {
        return cannot_write(parent, err);
    }
    const GFileSetContentsFlags atomically = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    if (!g_file_set_contents_full(path, bytes, (gssize)length, atomically, 0666, &failure)) {
        return sn_fail(err, SN_FAILED, "%s; free some space, or choose another folder with --out", failure->message);
    }
    return SN_OK;
}

static sn_status open_as(sn_stream_file *stream, const char *folder, const char *name, const char *mode, sn_error *err)
{
    enum { BUFFER = 1 << 14 };
    stream->path = g_build_filename(folder ? folder : "", name, NULL);
    stream->file = folder ? fopen(stream->path, mode) : fdopen(memfd_create("sirnet", MFD_CLOEXEC), "w");
    if (!stream->file) {
        return cannot_write(stream->path, err);
    }
    stream->buffer = g_malloc(BUFFER);
    setvbuf(stream->file, stream->buffer, _IOFBF, BUFFER);
    return SN_OK;
}

sn_status sn_file_open(sn_stream_file *stream, const char *folder, const char *name, sn_error *err)
{
    stream->memory = folder ? NULL : stream->memory;
    return open_as(stream, folder, name, "we", err);
}

sn_status sn_file_write(sn_stream_file *stream, const void *bytes, size_t length, sn_error *err)
{
    return fwrite(bytes, 1, length, stream->file) == length ? SN_OK : cannot_write(stream->path, err);
}

sn_status sn_file_drain(sn_stream_file *stream, GString *text, sn_error *err)
{
    const sn_status status = sn_file_write(stream, text->str, text->len, err);
    g_string_truncate(text, 0);
    return status;
}

/* A process may have only so many mappings and open files, so small streams are copied, and none stays open. */
static void keep_in_memory(sn_stream_file *stream, sn_error *err)
{
    enum { COPIED_UP_TO = 1 << 20 };
    g_autoptr(GMappedFile) file =
        fflush(stream->file) == 0 ? g_mapped_file_new_from_fd(fileno(stream->file), false, NULL) : NULL;
    if (!file) {
        sn_fail(err, SN_FAILED, "%s does not fit in memory; record less, or write to a folder", stream->path);
        return;
    }
    const size_t length = g_mapped_file_get_length(file);
    g_hash_table_insert(stream->memory, g_strdup(stream->path),
                        length > COPIED_UP_TO ? g_mapped_file_get_bytes(file)
                                              : g_bytes_new(g_mapped_file_get_contents(file), length));
}

sn_status sn_file_close(sn_stream_file *stream, sn_error *err)
{
    if (stream->file && stream->memory) {
        keep_in_memory(stream, err);
    }
    if (stream->file && fclose(g_steal_pointer(&stream->file)) != 0) {
        cannot_write(stream->path, err);
    }
    g_clear_pointer(&stream->path, g_free);
    g_clear_pointer(&stream->buffer, g_free);
    return err->status;
}

sn_status sn_file_reopen(sn_stream_file *stream, const char *folder, const char *name, sn_error *err)
{
    return open_as(stream, folder, name, "r+e", err);
}
