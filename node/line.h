/* A node's one connection to the coordinator. */
#pragma once

#include "node/node.h"

typedef struct sn_line {
    void *socket;
    void *monitor; /* of handshakes and disconnections; NULL for the coordinator's own child */
    const char *endpoint;
} sn_line;

/* Tries every endpoint at once, and keeps the first at which the handshake succeeds. A refusal says why. */
sn_status sn_line_dial(void *context, const sn_node_options *options, sn_line *line, sn_error *err);
void sn_line_close(sn_line *line);
void sn_line_set(const sn_line *line, int option, int value);
