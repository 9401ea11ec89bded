/* The endpoint at which the hub listens for other hosts, its encryption (CURVE), and the check of each peer's key. */
#pragma once

#include "cluster/placement.h"
#include "wire/key.h"

#include <czmq.h>

/* The longest message that the listener lets in. It also bounds what a connection can make us hold before its key is
 * known. */
#define SN_MOST_INCOMING_BYTES ((size_t)256 << 20)

typedef struct sn_listener sn_listener;

/* Binds the socket to placement->listen, or to a free port. Returns NULL and fills err on failure. */
sn_listener *sn_listener_open(zsock_t *socket, const sn_placement *placement, sn_error *err);
/* Takes NULL. */
void sn_listener_close(sn_listener *listener);

/* With the real port, if any would do. */
const char *sn_listener_endpoint(const sn_listener *listener);
/* The endpoints at which other hosts may find us. The caller frees them. */
char **sn_listener_addresses(const sn_listener *listener);
const uint8_t *sn_listener_public_key(const sn_listener *listener);
/* While this is set, some nodes may call before their keys are known, so such a refusal is not reported. */
void sn_listener_expect_keys(sn_listener *listener, bool expected);
void sn_listener_admit(sn_listener *listener, const uint8_t key[SN_KEY_BYTES]);

/* Handshakes wait until sn_listener_serve has judged them; this socket is readable when one does. */
void *sn_listener_requests(const sn_listener *listener);
void sn_listener_serve(sn_listener *listener);
/* Prints each different refusal once, up to a limit. */
void sn_listener_report_refusal(sn_listener *listener, const char *address, const char *reason);
