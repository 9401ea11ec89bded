#include "wire/message.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "payloads are little-endian doubles, read in place");

enum { TAG = 3, PREFIX = 8, USUAL_REST = 40 };

static const uint8_t payload_tag[TAG] = {0x82, 0x80, 0x01}; /* field 2048, with a length */

static uint8_t *resize(uint8_t *memory, size_t bytes)
{
    memory = realloc(memory, bytes); // NOLINT(bugprone-suspicious-realloc-usage)
    if (!memory) {
        abort();
    }
    return memory;
}

void *sn_payload_new(size_t bytes)
{
    return resize(NULL, PREFIX + bytes + USUAL_REST) + PREFIX;
}

void *sn_payload_copy(const void *from, size_t bytes)
{
    void *payload = sn_payload_new(bytes);
    return bytes ? memcpy(payload, from, bytes) : payload;
}

void sn_payload_free(void *payload)
{
    free(payload ? (uint8_t *)payload - PREFIX : NULL);
}

static void release(void *memory, void *hint)
{
    (void)hint;
    free(memory);
}

static void write_prefix(uint8_t prefix[PREFIX], size_t payload_bytes)
{
    memcpy(prefix, payload_tag, TAG);
    for (size_t i = TAG; i < PREFIX; i++, payload_bytes >>= 7) {
        prefix[i] = (uint8_t)((payload_bytes & 0x7f) | (i + 1 < PREFIX ? 0x80 : 0));
    }
}

void sn_wire_pack(zmq_msg_t *frame, const sn_message *message, void *payload, size_t payload_bytes)
{
    const size_t rest = sirnet__message__get_packed_size(message);
    const size_t before = payload ? PREFIX + payload_bytes : 0;
    uint8_t *bytes = payload ? (uint8_t *)payload - PREFIX : NULL;
    if (!payload || rest > USUAL_REST) {
        bytes = resize(bytes, before + rest + 1);
    }
    if (before) {
        write_prefix(bytes, payload_bytes);
    }
    sirnet__message__pack(message, bytes + before);
    if (zmq_msg_init_data(frame, bytes, before + rest, release, NULL) != 0) {
        abort();
    }
}

/* The length of a payload that can be read where it lies; 0 if there is none such. */
static size_t leading_payload(const uint8_t *bytes, size_t length)
{
    if (length < PREFIX || (uintptr_t)bytes % sizeof(double) != 0) {
        return 0;
    }
    size_t claimed = 0;
    for (size_t i = PREFIX; i-- > TAG;) {
        claimed = claimed << 7 | (bytes[i] & 0x7f);
    }
    uint8_t ours[PREFIX];
    write_prefix(ours, claimed);
    return claimed <= length - PREFIX && memcmp(bytes, ours, PREFIX) == 0 ? claimed : 0;
}

sn_received sn_wire_unpack(const void *bytes, size_t length)
{
    const uint8_t *start = bytes;
    const size_t in_place = leading_payload(start, length);
    const size_t skipped = in_place ? PREFIX + in_place : 0;
    sn_received received = {length ? sirnet__message__unpack(NULL, length - skipped, start + skipped) : NULL};
    if (!received.message || received.message->body_case == SN_BODY(_NOT_SET)) {
        sn_received_clear(&received);
    } else if (in_place && !received.message->payload.len) {
        received.payload = start + PREFIX;
        received.payload_bytes = in_place;
    } else {
        received.payload = received.message->payload.data;
        received.payload_bytes = received.message->payload.len;
    }
    return received;
}

void sn_received_clear(sn_received *received)
{
    sirnet__message__free_unpacked(received->message, NULL);
    free(received->assembled);
    *received = (sn_received){0};
}

void sn_wire_printable(char *to, size_t room, const char *words)
{
    snprintf(to, room, "%s", words);
    for (unsigned char *at = (unsigned char *)to; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) { /* UTF-8's own control characters */
            at[0] = at[1] = '?';
        } else if (*at < ' ' || *at == 0x7f) {
            *at = '?';
        }
    }
}

int sn_wire_event(void *monitor)
{
    uint16_t event = 0;
    if (zmq_recv(monitor, &event, sizeof event, ZMQ_DONTWAIT) >= 0) {
        zmq_recv(monitor, NULL, 0, ZMQ_DONTWAIT); /* the endpoint */
    }
    return event;
}

void *sn_wire_monitor(void *context, void *socket, int events)
{
    static _Atomic unsigned monitors;
    char endpoint[40];
    snprintf(endpoint, sizeof endpoint, "inproc://monitor-%u", monitors++);
    zmq_socket_monitor(socket, endpoint, events);
    void *monitor = zmq_socket(context, ZMQ_PAIR);
    zmq_setsockopt(monitor, ZMQ_RCVHWM, &(int){0}, sizeof(int)); /* a full monitor would block all traffic */
    zmq_connect(monitor, endpoint);
    return monitor;
}
