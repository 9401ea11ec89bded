/* Tells whether two plans, or two parts of plans, are the same. */
#pragma once

#include "plan/plan.h"

#include <xxhash.h>

XXH128_hash_t sn_message_hash(const ProtobufCMessage *message, uint64_t seed);
