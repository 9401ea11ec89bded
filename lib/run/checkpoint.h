/* The file from which unfinished work goes on: named runs of bytes, which their owners put in and take out.
 * It is in the folder from the start until the work is complete. */
#pragma once

#include "util/file.h"

typedef struct sn_checkpoint {
    GHashTable *parts;
    int32_t resumed_slot; /* set by the batch that goes on from it */
} sn_checkpoint;

sn_checkpoint *sn_checkpoint_new(void);
void sn_checkpoint_free(sn_checkpoint *checkpoint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_checkpoint, sn_checkpoint_free)

/* A part is known by a name and an index. This one is copied, */
void sn_checkpoint_put(sn_checkpoint *checkpoint, const char *name, uint32_t index, const void *bytes, size_t length);
/* and this one shared. */
void sn_checkpoint_share(sn_checkpoint *checkpoint, const char *name, uint32_t index, GBytes *bytes);
/* NULL if there is no such part. */
GBytes *sn_checkpoint_part(const sn_checkpoint *checkpoint, const char *name, uint32_t index);
/* Copies out a part, which must be there and of this length. */
sn_status sn_checkpoint_take(const sn_checkpoint *checkpoint, const char *name, uint32_t index, void *to, size_t length,
                             sn_error *err);
/* Fails as sn_checkpoint_take does. */
sn_status sn_checkpoint_misfit(sn_error *err);

/* Atomically; if `durable`, it is on the disk when this returns. */
sn_status sn_checkpoint_save(const sn_checkpoint *checkpoint, const char *folder, bool durable, sn_error *err);
/* Refuses one that is damaged, or from another release. Returns NULL and fills err on failure. */
sn_checkpoint *sn_checkpoint_load(const char *folder, sn_error *err);
