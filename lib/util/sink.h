/* Where results go: named byte streams, in a folder or in memory. A name may have slashes, as in data/0-gains.csv.
 * One thread at a time may change a sink. */
#pragma once

#include "util/file.h"

typedef struct sn_sink sn_sink;

/* The caller owns each. A folder is only named here, not made; NULL leaves the choice of it to sn_sink_claim. */
sn_sink *sn_sink_memory(void);
sn_sink *sn_sink_folder(const char *path);
/* Gives up any claim, and removes the folders that the claim made if they are still empty. Takes NULL. */
void sn_sink_free(sn_sink *sink);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_sink, sn_sink_free)

bool sn_sink_is_memory(const sn_sink *sink);
/* NULL in memory. */
const char *sn_sink_path(const sn_sink *sink);
/* Makes the folder, as sn_folder_make does, and keeps other programs out of it. With `reopen` it is there already, and
 * may hold files. Does nothing in memory, or a second time. */
sn_status sn_sink_claim(sn_sink *sink, const char *scenario_path, bool reopen, sn_error *err);

/* Writes a whole stream at once, in place of any of that name. */
sn_status sn_sink_put(sn_sink *sink, const char *name, const void *bytes, size_t length, sn_error *err);
sn_status sn_sink_copy(sn_sink *sink, const char *source, const char *name, sn_error *err);
/* The same, but memory keeps a reference to the bytes, and no copy. */
sn_status sn_sink_share(sn_sink *sink, const char *name, GBytes *bytes, sn_error *err);
/* Starts a seekable stream, in place of any of that name. It can be read back once sn_file_close has closed it. */
sn_status sn_sink_open(sn_sink *sink, const char *name, sn_stream_file *stream, sn_error *err);
/* Removes the streams whose names match a pattern, in which * stands for anything. */
void sn_sink_remove(sn_sink *sink, const char *pattern);

/* From now on the folder can be read only while its summary.json stays the same, so that a later run at the same path
 * is never taken for this one. */
void sn_sink_pin(sn_sink *sink);

/* The caller owns each result. These two are NULL if there is no such stream; the bytes may outlive the sink, but the
 * FILE may not. */
GBytes *sn_sink_bytes(const sn_sink *sink, const char *name);
FILE *sn_sink_read(const sn_sink *sink, const char *name);
/* As sn_sink_bytes, but fails if there is no such stream. */
GBytes *sn_sink_require(const sn_sink *sink, const char *name, sn_error *err);
/* In alphabetical order, ending with NULL. */
char **sn_sink_names(const sn_sink *sink);
