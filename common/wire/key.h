/* CURVE keys, and the files that `sirnet keygen` writes. */
#pragma once

#include "base/basics.h"
#include "base/error.h"

enum { SN_KEY_BYTES = 32, SN_KEY_TEXT = 2 * SN_KEY_BYTES + 1, SN_KEY_FILE_ROOM = 512 };

/* One end's own pair, and the public key of the other end. */
typedef struct sn_keys {
    uint8_t public[SN_KEY_BYTES], secret[SN_KEY_BYTES], peer[SN_KEY_BYTES];
} sn_keys;

/* Makes a new pair, and leaves `peer` alone. */
void sn_keys_make(sn_keys *keys);
/* `role` is "coordinator" or "node"; the other's file is refused. */
sn_status sn_keys_read(const char *path, const char *role, sn_keys *keys, sn_error *err);
void sn_keys_file_text(const sn_keys *keys, const char *role, char text[SN_KEY_FILE_ROOM]);

/* As hex digits. */
void sn_key_write(const uint8_t key[SN_KEY_BYTES], char text[SN_KEY_TEXT]);
bool sn_key_parse(const char *text, uint8_t key[SN_KEY_BYTES]);
