#include "experiment/hash.h"

typedef struct hashing {
    ProtobufCBuffer buffer; /* first, so that the two addresses are one */
    XXH3_state_t *state;
} hashing;

static void hash_bytes(ProtobufCBuffer *buffer, size_t length, const uint8_t *bytes)
{
    XXH3_128bits_update(((hashing *)buffer)->state, bytes, length);
}

XXH128_hash_t sn_message_hash(const ProtobufCMessage *message, uint64_t seed)
{
    hashing hash = {{hash_bytes}, XXH3_createState()};
    XXH3_128bits_reset_withSeed(hash.state, seed);
    protobuf_c_message_pack_to_buffer(message, &hash.buffer);
    const XXH128_hash_t digest = XXH3_128bits_digest(hash.state);
    XXH3_freeState(hash.state);
    return digest;
}
