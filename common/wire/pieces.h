/* A long message travels in pieces. Each piece is a sign of life, so a peer on a slow link is never taken for dead. */
#pragma once

#include "wire/message.h"

/* A piece must arrive within the silence: by default, at 3.3 kB/s. On one machine there is no such worry. */
enum { SN_PIECE_BYTES = 32 << 10, SN_LOCAL_PIECE_BYTES = 4 << 20 };

/* Initialises `piece` with up to `piece_bytes` of a frame, from `offset`. A sender gives each frame another `number`.
 * A frame that is no longer than that is copied as it is. */
void sn_wire_pack_piece(zmq_msg_t *piece, zmq_msg_t *frame, uint64_t number, size_t offset, size_t piece_bytes);

/* What has come of one peer's long message. Starts zeroed. */
typedef struct sn_assembly {
    uint8_t *bytes;
    uint64_t number;
    size_t length, filled;
} sn_assembly;

typedef enum sn_assembled {
    SN_PARTIAL,  /* more is to come, or the piece was left over from a broken connection */
    SN_WHOLE,    /* `received` now holds the whole message, or none if that is malformed */
    SN_TOO_LONG, /* for `most_bytes`, or for the memory that is left */
} sn_assembled;

/* If `received` holds a piece, adds it. Anything else is whole already. */
sn_assembled sn_assembly_add(sn_assembly *assembly, sn_received *received, size_t most_bytes);
void sn_assembly_clear(sn_assembly *assembly);
