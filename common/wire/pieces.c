#include "wire/pieces.h"

#include <stdlib.h>

void sn_wire_pack_piece(zmq_msg_t *piece, zmq_msg_t *frame, uint64_t number, size_t offset, size_t piece_bytes)
{
    const size_t length = zmq_msg_size(frame);
    const size_t bytes = SN_MIN(piece_bytes, length - offset);
    if (bytes == length) {
        zmq_msg_init(piece);
        zmq_msg_copy(piece, frame);
    } else {
        sn_wire_pack(piece, &SN_MESSAGE_OF(PIECE, Piece, piece, .number = number, .length = length, .offset = offset),
                     sn_payload_copy((const uint8_t *)zmq_msg_data(frame) + offset, bytes), bytes);
    }
}

void sn_assembly_clear(sn_assembly *assembly)
{
    free(assembly->bytes);
    *assembly = (sn_assembly){0};
}

sn_assembled sn_assembly_add(sn_assembly *assembly, sn_received *received, size_t most_bytes)
{
    if (!received->message || received->message->body_case != SN_BODY(PIECE)) {
        return SN_WHOLE;
    }
    const Sirnet__Piece *piece = received->message->piece;
    if (piece->offset == 0) {
        sn_assembly_clear(assembly);
        if (piece->length > most_bytes || !(assembly->bytes = malloc(piece->length + 1))) {
            return SN_TOO_LONG;
        }
        assembly->number = piece->number;
        assembly->length = piece->length;
    }
    if (!assembly->bytes || piece->number != assembly->number || piece->offset != assembly->filled ||
        !received->payload_bytes || received->payload_bytes > assembly->length - assembly->filled) {
        return SN_PARTIAL;
    }
    memcpy(assembly->bytes + assembly->filled, received->payload, received->payload_bytes);
    assembly->filled += received->payload_bytes;
    if (assembly->filled < assembly->length) {
        return SN_PARTIAL;
    }
    sn_received_clear(received);
    *received = sn_wire_unpack(assembly->bytes, assembly->length);
    received->assembled = assembly->bytes;
    *assembly = (sn_assembly){0};
    return SN_WHOLE;
}
