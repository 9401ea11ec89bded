/* Messages (proto/sirnet.proto) to and from ZeroMQ frames, without copying their bulk. Knows no socket. */
#pragma once

#include "plan/plan.h"
#include "sirnet.pb-c.h"

#include <string.h>
#include <zmq.h>

typedef Sirnet__Message sn_message;
typedef Sirnet__Hello sn_hello;

enum { SN_LONGEST_LABEL = 64 };

#define SN_PROTOCOL SIRNET__VERSION__PROTOCOL
/* Protocol Buffers end at 2 GiB. */
#define SN_MOST_MESSAGE_BYTES ((size_t)2000 << 20)

#define SN_BODY(KIND) SIRNET__MESSAGE__BODY_##KIND
/* A message around a body, as in SN_MESSAGE(STOP, stop, &body). */
#define SN_MESSAGE(KIND, member, body)                                                                                 \
    ((sn_message){                                                                                                     \
        .base = PROTOBUF_C_MESSAGE_INIT(&sirnet__message__descriptor), .body_case = SN_BODY(KIND), .member = (body)})
/* The same with the body's fields, as in SN_MESSAGE_OF(STOP, Stop, stop, .reason = words). */
#define SN_MESSAGE_OF(KIND, Type, member, ...)                                                                         \
    SN_MESSAGE(KIND, member, (&(Sirnet__##Type){PROTOBUF_C_MESSAGE_INIT(&sirnet__##member##__descriptor), __VA_ARGS__}))

/* Memory that can become a message's payload. Like libzmq, these abort if there is none. */
void *sn_payload_new(size_t bytes);
void *sn_payload_copy(const void *from, size_t bytes);
/* Takes NULL. */
void sn_payload_free(void *payload);

/* Initialises `frame`, which takes over `payload` (from sn_payload_new, or NULL). */
void sn_wire_pack(zmq_msg_t *frame, const sn_message *message, void *payload, size_t payload_bytes);

typedef struct sn_received {
    sn_message *message; /* NULL if the bytes were no message, or one without a body */
    const void *payload; /* aligned for doubles; it may point into the bytes that were unpacked */
    size_t payload_bytes;
    void *assembled; /* those bytes, if they came in pieces */
} sn_received;

sn_received sn_wire_unpack(const void *bytes, size_t length);
void sn_received_clear(sn_received *received);

/* Copies a peer's words, cut to fit and with nothing in them that a terminal would act on. */
void sn_wire_printable(char *to, size_t room, const char *words);
/* Takes the next event of a socket's monitor, if there is one: its ZMQ_EVENT_ number, or else 0. */
int sn_wire_event(void *monitor);
/* Starts a monitor of these events. The caller closes it. */
void *sn_wire_monitor(void *context, void *socket, int events);

/* As in tcp://[fd00::1]:5555. A socket that allows IPv6 prefers it for names too, so only these turn it on. */
static inline bool sn_endpoint_is_ipv6(const char *endpoint)
{
    return strchr(endpoint, '[') != NULL;
}
