#include "wire/key.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void sn_keys_make(sn_keys *keys)
{
    if (sodium_init() < 0 || crypto_box_keypair(keys->public, keys->secret) != 0) {
        abort();
    }
}

void sn_key_write(const uint8_t key[SN_KEY_BYTES], char text[SN_KEY_TEXT])
{
    sodium_bin2hex(text, SN_KEY_TEXT, key, SN_KEY_BYTES);
}

bool sn_key_parse(const char *text, uint8_t key[SN_KEY_BYTES])
{
    return strlen(text) == SN_KEY_TEXT - 1 &&
           sodium_hex2bin(key, SN_KEY_BYTES, text, SN_KEY_TEXT - 1, NULL, NULL, NULL) == 0;
}

void sn_keys_file_text(const sn_keys *keys, const char *role, char text[SN_KEY_FILE_ROOM])
{
    char hex[3][SN_KEY_TEXT];
    sn_key_write(keys->public, hex[0]);
    sn_key_write(keys->secret, hex[1]);
    sn_key_write(keys->peer, hex[2]);
    snprintf(text, SN_KEY_FILE_ROOM, "sirnet-key %s\npublic %s\nsecret %s\npeer %s\n", role, hex[0], hex[1], hex[2]);
}

sn_status sn_keys_read(const char *path, const char *role, sn_keys *keys, sn_error *err)
{
    const sn_where where = {path};
    FILE *file = fopen(path, "re");
    if (!file) {
        return sn_fail_at(err, SN_BAD_INPUT, where, "cannot read the key: %m; 'sirnet keygen DIR' makes keys");
    }
    char text[SN_KEY_FILE_ROOM] = "";
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    char found[16];
    char hex[3][SN_KEY_TEXT + 1];
    if (sscanf(text, "sirnet-key %15s public %65s secret %65s peer %65s", found, hex[0], hex[1], hex[2]) != 4 ||
        !sn_key_parse(hex[0], keys->public) || !sn_key_parse(hex[1], keys->secret) ||
        !sn_key_parse(hex[2], keys->peer)) {
        return sn_fail_at(err, SN_BAD_INPUT, where, "this is no key file; 'sirnet keygen DIR' makes DIR/%s.key", role);
    }
    if (strcmp(found, role) != 0) {
        return sn_fail_at(err, SN_BAD_INPUT, where, "this is the other end's key; give the %s.key made with it", role);
    }
    return SN_OK;
}
