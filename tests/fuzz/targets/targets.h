/* Each target feeds any bytes to one reader, and aborts if a promise of that reader is broken. scripts/fuzz drives
 * them with libFuzzer, and the tests replay corpus/NAME. They write only to the working directory. */
#pragma once

#include "base/basics.h"
#include "base/error.h"

#include <glib.h>

/* clang-format off */
#define SN_FUZZ_TARGETS(ROW) \
    ROW(table) ROW(edges) ROW(market) ROW(npy) ROW(npz) ROW(picture) \
    ROW(scenario) ROW(formula) ROW(tsplib) ROW(qkp) ROW(ping) ROW(hosts) ROW(key) \
    ROW(report) ROW(merge) ROW(replay) \
    ROW(node) ROW(coordinator)
/* clang-format on */

/* The bytes are the target's to change, and a NUL follows them. Returns whether the reader accepted them. */
#define SN_DECLARE_FUZZ_TARGET(name) bool sn_fuzz_##name(char *bytes, size_t length);
SN_FUZZ_TARGETS(SN_DECLARE_FUZZ_TARGET)

typedef struct sn_fuzz_target {
    const char *name;
    bool (*feed)(char *bytes, size_t length);
} sn_fuzz_target;

#define SN_FUZZ_TARGET_ROW(name) {#name, sn_fuzz_##name},

/* Writes a file for a reader that takes a path, and returns the name. */
const char *sn_fuzz_file(const char *name, const char *bytes, size_t length);
/* Asserts that there is a result or an error with a message, never both. Returns whether there is a result. */
bool sn_fuzz_verdict(const void *result, const sn_error *err);
/* Whether the text might name a file outside the working directory. */
bool sn_fuzz_may_leave_folder(const char *text, size_t length);
/* Whether the text has a number that, as a size, would rightly take long. */
bool sn_fuzz_has_large_number(const char *text);
