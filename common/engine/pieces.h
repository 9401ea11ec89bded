/* Which arrays of a frame cross from a block to the hub, and in what order. Both ends walk this one list. */
#pragma once

#include "engine/window.h"

#include <string.h>

typedef enum sn_piece {
    SN_PIECE_STATE,
    SN_PIECE_OUTPUT,
    SN_PIECE_INPUT,
    SN_PIECE_SEEN,
    SN_PIECE_AGE,
    SN_PIECES
} sn_piece;

typedef struct sn_pieces {
    uint32_t field, sent;      /* components of a true field, and of what a node sends */
    uint32_t width[SN_PIECES]; /* components of each piece, in a slot that has it */
    bool counts_alike;         /* every trial has the same tallies, so one lane of them serves */
} sn_pieces;

/* With a process for each node and one trial, every piece is one number, and a call to memcpy would be most of the
 * work. */
static inline void sn_copy_piece(double *to, const double *from, size_t length)
{
    if (length == 1) {
        *to = *from;
    } else {
        memcpy(to, from, length * sizeof *to);
    }
}

sn_pieces sn_pieces_of(const sn_plan *plan);

static inline uint32_t sn_tally_lanes(const sn_pieces *pieces, uint32_t lanes)
{
    return pieces->counts_alike ? 1 : lanes;
}

static inline uint32_t sn_piece_width(const sn_pieces *pieces, sn_piece piece, unsigned detail)
{
    return (piece >= SN_PIECE_SEEN ? detail & SN_TRACED : detail) ? pieces->width[piece] : 0;
}
