/* Everything mutable, in declared arrays without pointers, so that snapshots and lane moves are written once. */
#pragma once

#include "base/basics.h"
#include "base/error.h"

enum { SN_STORE_ARRAYS = 128 };

typedef struct sn_store {
    uint32_t lanes;
    size_t count; /* of arrays */
    struct sn_stored {
        void *handle; /* the address of the owner's pointer */
        size_t offset, items, item_size;
        bool scratch;
    } arrays[SN_STORE_ARRAYS];
    size_t bytes, scratch_bytes;
    unsigned char *state; /* `bytes` long: a snapshot is a copy of this */
    unsigned char *scratch;
    void *allocation;
} sn_store;

void sn_store_add(sn_store *store, void *handle, size_t items, size_t item_size, bool scratch);

/* Declares state, laid out as [row][lane]; `items` counts both. sn_store_allocate sets the pointer. */
#define sn_store_state(store, pointer, items) sn_store_add(store, &(pointer), items, sizeof *(pointer), false)
/* Declares an array of any layout that is rebuilt from the plan or within a slot, and so is never saved or moved. */
#define sn_store_scratch(store, pointer, items) sn_store_add(store, &(pointer), items, sizeof *(pointer), true)

/* Gives every declared array zeroed memory, aligned to a cache line. */
sn_status sn_store_allocate(sn_store *store, sn_error *err);
void sn_store_free(sn_store *store);
/* Zeroes the state. */
void sn_store_clear(sn_store *store);
/* Fills lane l of `to` from lane keep[l] of `from`. Both have the same declarations and more than one lane. */
void sn_store_take_lanes(sn_store *to, const sn_store *from, const uint32_t *keep);
