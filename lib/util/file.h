/* Files of a run folder, and our own. Every failure is status 3 and names the file and the cause. */
#pragma once

#include "base/basics.h"
#include "base/error.h"

#include <glib.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* Where a command's results go. */
typedef struct sn_folder {
    char *path;
    unsigned made; /* how many of the path's last folders are new */
} sn_folder;

/* Makes `wanted`, or if it is NULL runs/<stem of the scenario>-<time>. A folder that holds anything is refused, with
 * status 2. Whether or not this succeeds, call sn_folder_clear. */
sn_status sn_folder_make(sn_folder *folder, const char *wanted, const char *scenario_path, sn_error *err);
/* Removes the folders that were made and are still empty, so that a refused command leaves nothing. */
void sn_folder_clear(sn_folder *folder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sn_folder, sn_folder_clear)

/* Writes a whole file atomically, making any folder in `name`. */
sn_status sn_file_put(const char *folder, const char *name, const void *bytes, size_t length, sn_error *err);

/* A file written as a run goes. */
typedef struct sn_stream_file {
    FILE *file;
    char *path, *buffer;
    GHashTable *memory; /* if not NULL there is no file on disk, and closing puts the bytes here, under `path` */
} sn_stream_file;

sn_status sn_file_open(sn_stream_file *stream, const char *folder, const char *name, sn_error *err);
sn_status sn_file_write(sn_stream_file *stream, const void *bytes, size_t length, sn_error *err);
/* Writes the text and empties it. */
sn_status sn_file_drain(sn_stream_file *stream, GString *text, sn_error *err);
/* Does nothing if it is not open. Returns err->status. */
sn_status sn_file_close(sn_stream_file *stream, sn_error *err);

/* Opens a file without emptying it. */
sn_status sn_file_reopen(sn_stream_file *stream, const char *folder, const char *name, sn_error *err);

/* One of sirnet's other files, by its path from the prefix, such as "share/sirnet/examples". The caller frees it. */
char *sn_installed_path(const char *relative);
