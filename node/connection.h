/* A node's one connection to the coordinator. */
#pragma once

#include "node/node.h"

typedef struct sn_connection {
    void *socket;
    void *monitor; /* of handshakes and disconnections; NULL for a local node */
    const char *endpoint;
} sn_connection;

/* Tries every endpoint at once, and keeps the first at which the handshake succeeds. A refusal says why. */
sn_status sn_connection_open(void *context, const sn_node_options *options, sn_connection *connection, sn_error *err);
void sn_connection_close(sn_connection *connection);
void sn_connection_set(const sn_connection *connection, int option, int value);
