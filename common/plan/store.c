#include "plan/store.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { LINE = 64, HUGE_PAGE = 2 << 20 };
#define BEYOND_ANY_MACHINE ((size_t)1 << 50)

void sn_store_add(sn_store *store, void *handle, size_t items, size_t item_size, bool scratch)
{
    assert(store->count < SN_STORE_ARRAYS);
    size_t *used = scratch ? &store->scratch_bytes : &store->bytes;
    store->arrays[store->count++] = (struct sn_stored){handle, *used, items, item_size, scratch};
    *used += sn_round_up(SN_MIN(items, BEYOND_ANY_MACHINE) * item_size, LINE);
    *used +=
        items * item_size >= 1024 ? 3 * LINE : 0; /* or arrays of round sizes would fight over the same cache sets */
}

sn_status sn_store_allocate(sn_store *store, sn_error *err)
{
    const size_t total = store->bytes + store->scratch_bytes;
    store->allocation = calloc(1, total + LINE);
    if (!store->allocation) {
        return sn_fail(err, SN_FAILED, "no memory for %.1f GB of state; use fewer nodes or a shorter delay",
                       (double)total / 1e9);
    }
    if (total >= 4 * HUGE_PAGE) { /* scattered reads of a large network would miss the TLB */
        const size_t skipped = -(uintptr_t)store->allocation & (HUGE_PAGE - 1);
        madvise((char *)store->allocation + skipped, (total - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
    store->state = (unsigned char *)store->allocation + (-(uintptr_t)store->allocation & (LINE - 1));
    store->scratch = store->state + store->bytes;
    for (size_t i = 0; i < store->count; i++) {
        const struct sn_stored *array = &store->arrays[i];
        void *start = (array->scratch ? store->scratch : store->state) + array->offset;
        memcpy(array->handle, &start, sizeof start);
    }
    return SN_OK;
}

void sn_store_free(sn_store *store)
{
    free(store->allocation);
    store->allocation = NULL;
}

void sn_store_clear(sn_store *store)
{
    memset(store->state, 0, store->bytes);
}

SN_INLINE void take_rows(unsigned char *to, const unsigned char *from, size_t rows, uint32_t to_lanes,
                         uint32_t from_lanes, const uint32_t *keep, size_t size)
{
    for (size_t row = 0; row < rows; row++) {
        for (uint32_t lane = 0; lane < to_lanes; lane++) {
            memcpy(to + (row * to_lanes + lane) * size, from + (row * from_lanes + keep[lane]) * size, size);
        }
    }
}

void sn_store_take_lanes(sn_store *to, const sn_store *from, const uint32_t *keep)
{
    assert(to->count == from->count);
    for (size_t i = 0; i < to->count; i++) {
        const struct sn_stored *array = &to->arrays[i];
        if (array->scratch) {
            continue;
        }
        const size_t rows = array->items / to->lanes;
        assert(rows * from->lanes == from->arrays[i].items);
        unsigned char *target = to->state + array->offset;
        const unsigned char *source = from->state + from->arrays[i].offset;
        if (array->item_size == sizeof(double)) { /* a constant size makes each copy one instruction */
            take_rows(target, source, rows, to->lanes, from->lanes, keep, sizeof(double));
        } else {
            take_rows(target, source, rows, to->lanes, from->lanes, keep, array->item_size);
        }
    }
}
