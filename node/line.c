#include "node/line.h"

#include "wire/pulse.h"

#include <errno.h>
#include <stdio.h>
#include <sys/random.h>

enum {
    EVENTS = ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH | ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL |
             ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL | ZMQ_EVENT_DISCONNECTED,
    HANG_UPS = 5, /* one may be a coordinator that was just ending */
};

void sn_line_set(const sn_line *line, int option, int value)
{
    zmq_setsockopt(line->socket, option, &value, sizeof value);
}

void sn_line_close(sn_line *line)
{
    if (line->monitor) {
        zmq_socket_monitor(line->socket, NULL, 0);
        zmq_close(line->monitor);
    }
    if (line->socket) {
        zmq_close(line->socket);
    }
    *line = (sn_line){0};
}

static sn_status open_line(void *context, const sn_node_options *options, sn_line *line, sn_error *err)
{
    uint8_t name[16]; /* it outlives a broken connection, and no other node can guess it */
    line->socket = zmq_socket(context, ZMQ_DEALER);
    if (!line->socket || getrandom(name, sizeof name, 0) != sizeof name) {
        return sn_fail(err, SN_FAILED, "cannot open a socket: %m");
    }
    name[0] |= 1; /* names that start with 0 are libzmq's */
    zmq_setsockopt(line->socket, ZMQ_ROUTING_ID, name, sizeof name);
    sn_line_set(line, ZMQ_LINGER, 0);
    sn_line_set(line, ZMQ_SNDHWM, 0);
    sn_line_set(line, ZMQ_RECONNECT_IVL, 50);
    sn_line_set(line, ZMQ_CONNECT_TIMEOUT, 3000); /* or the kernel's retries would grow to a minute apart */
    if (options->encrypted) {
        zmq_setsockopt(line->socket, ZMQ_CURVE_SERVERKEY, options->keys.peer, SN_KEY_BYTES);
        zmq_setsockopt(line->socket, ZMQ_CURVE_PUBLICKEY, options->keys.public, SN_KEY_BYTES);
        zmq_setsockopt(line->socket, ZMQ_CURVE_SECRETKEY, options->keys.secret, SN_KEY_BYTES);
    }
    sn_line_set(line, ZMQ_IPV6, sn_endpoint_is_ipv6(line->endpoint));
    line->monitor = options->child ? NULL : sn_wire_monitor(context, line->socket, EVENTS);
    if (zmq_connect(line->socket, line->endpoint) != 0) {
        return sn_fail(err, SN_BAD_INPUT, "cannot connect to '%s': %s; write tcp://HOST:PORT", line->endpoint,
                       zmq_strerror(errno));
    }
    return SN_OK;
}

static const char *refusal(int event, int *hang_ups)
{
    if (event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH) {
        return "refused this node's key";
    }
    if (event == ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL ||
        (event == ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL && ++*hang_ups >= HANG_UPS)) {
        return "broke off the handshake: it has another key, or is no sirnet coordinator";
    }
    return NULL;
}

/* Returns the first line to get through, or NULL. */
static sn_line *race(sn_line *lines, size_t count, double wait_s, sn_error *err)
{
    zmq_pollitem_t items[SN_MOST_ENDPOINTS];
    int hang_ups[SN_MOST_ENDPOINTS] = {0};
    size_t refused = 0;
    for (size_t i = 0; i < count; i++) {
        items[i] = (zmq_pollitem_t){lines[i].monitor, .events = ZMQ_POLLIN};
    }
    for (const double deadline = sn_wire_seconds() + wait_s; sn_wire_seconds() < deadline;) {
        zmq_poll(items, (int)count, 200);
        for (size_t i = 0; i < count; i++) {
            const int event = items[i].events ? sn_wire_event(lines[i].monitor) : 0;
            if (event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED) {
                return &lines[i];
            }
            const char *reason = refusal(event, &hang_ups[i]);
            items[i].events = reason ? 0 : items[i].events;
            if (reason && ++refused == count) {
                sn_fail(err, SN_FAILED, "the coordinator at %s %s; use the node.key made with its coordinator.key",
                        lines[i].endpoint, reason);
                return NULL;
            }
        }
    }
    sn_fail(err, SN_FAILED, "no coordinator answered at %s%s in %g s; check the address, and any firewall between",
            lines[0].endpoint, count > 1 ? " or its other addresses" : "", wait_s);
    return NULL;
}

sn_status sn_line_dial(void *context, const sn_node_options *options, sn_line *line, sn_error *err)
{
    sn_line lines[SN_MOST_ENDPOINTS] = {0};
    for (size_t i = 0; i < options->endpoint_count && err->status == SN_OK; i++) {
        lines[i].endpoint = options->endpoints[i];
        open_line(context, options, &lines[i], err);
    }
    if (err->status == SN_OK) {
        sn_line *first = options->child ? lines : race(lines, options->endpoint_count, options->wait_s, err);
        if (first) {
            *line = *first;
            *first = (sn_line){0};
        }
    }
    for (size_t i = 0; i < options->endpoint_count; i++) {
        sn_line_close(&lines[i]);
    }
    return err->status;
}
