/* The hub's way in from outside: its listening endpoint, CURVE, and the check of each peer's key. */
#pragma once

#include "cluster/placement.h"
#include "wire/key.h"

#include <czmq.h>

/* The longest message that the gate lets in. It also bounds what a connection can make us hold before its key is
 * known. */
#define SN_MOST_INCOMING_BYTES ((size_t)256 << 20)

typedef struct sn_gate sn_gate;

/* Binds the socket to placement->listen, or to a free port. Returns NULL and fills err on failure. */
sn_gate *sn_gate_open(zsock_t *socket, const sn_placement *placement, sn_error *err);
/* Takes NULL. */
void sn_gate_close(sn_gate *gate);

/* With the real port, if any would do. */
const char *sn_gate_endpoint(const sn_gate *gate);
/* The endpoints at which other hosts may find us. The caller frees them. */
char **sn_gate_addresses(const sn_gate *gate);
const uint8_t *sn_gate_public_key(const sn_gate *gate);
void sn_gate_admit(sn_gate *gate, const uint8_t key[SN_KEY_BYTES]);

/* Handshakes wait until sn_gate_serve has judged them; this socket is readable when one does. */
void *sn_gate_requests(const sn_gate *gate);
void sn_gate_serve(sn_gate *gate);
/* Tells the user of a refusal, but not of one told before, nor of a flood. */
void sn_gate_tell_refusal(sn_gate *gate, const char *address, const char *reason);
