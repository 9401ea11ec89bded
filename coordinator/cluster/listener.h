/* The endpoint at which the hub listens for other hosts, its encryption (CURVE), and the check of each peer's key. */
#pragma once

#include "cluster/placement.h"
#include "wire/key.h"

#include <czmq.h>

/* The longest message that the listener lets in. It also bounds what a connection can make us hold before its key is
 * known. */
#define SN_MOST_INCOMING_BYTES ((size_t)256 << 20)

typedef struct sn_listener {
    const sn_placement *placement;
    char *endpoint; /* with the real port, if any would do */
    zsock_t *socket;
    zsock_t *requests; /* readable while a handshake waits for sn_listener_serve */
    void *monitor;     /* of failed handshakes */
    sn_keys keys;
    GHashTable *admitted, *reported; /* sets of keys, and of refusals, as text */
    bool keys_expected; /* some nodes may call before their keys are known, so such a refusal is not reported */
} sn_listener;

/* Binds the socket to placement->listen, or to a free port. Returns NULL and fills err on failure. */
sn_listener *sn_listener_open(zsock_t *socket, const sn_placement *placement, sn_error *err);
/* Takes NULL. */
void sn_listener_close(sn_listener *listener);

/* The endpoints at which other hosts may find us. The caller frees them. */
char **sn_listener_addresses(const sn_listener *listener);
void sn_listener_admit(sn_listener *listener, const uint8_t key[SN_KEY_BYTES]);
/* Judges the handshakes that wait. */
void sn_listener_serve(sn_listener *listener);
/* Prints each different refusal once, up to a limit. */
void sn_listener_report_refusal(sn_listener *listener, const char *address, const char *reason);
