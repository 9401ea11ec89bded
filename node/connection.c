#include "node/node.h"
#include "wire/heartbeat.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    EVENTS = ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH | ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL |
             ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL | ZMQ_EVENT_DISCONNECTED,
    HANG_UPS = 5, /* one may be a coordinator that was just ending */
};

void sn_connection_set(const sn_connection *connection, int option, int value)
{
    zmq_setsockopt(connection->socket, option, &value, sizeof value);
}

void sn_connection_close(sn_connection *connection)
{
    if (connection->monitor) {
        zmq_socket_monitor(connection->socket, NULL, 0);
        zmq_close(connection->monitor);
    }
    if (connection->socket) {
        zmq_close(connection->socket);
    }
    *connection = (sn_connection){0};
}

/* Whether the endpoint has an IPv6 address, or a name that has no other kind. */
static bool needs_ipv6(const char *endpoint)
{
    char name[256];
    if (sn_endpoint_is_ipv6(endpoint) || sscanf(endpoint, "tcp://%255[^:]", name) != 1) {
        return sn_endpoint_is_ipv6(endpoint);
    }
    struct addrinfo *found;
    if (getaddrinfo(name, NULL, NULL, &found) != 0) {
        return false;
    }
    bool has_ipv4 = false;
    for (const struct addrinfo *at = found; at; at = at->ai_next) {
        has_ipv4 |= at->ai_family == AF_INET;
    }
    freeaddrinfo(found);
    return !has_ipv4;
}

static sn_status open_connection(void *context, const sn_node_options *options, const char *endpoint,
                                 sn_connection *connection, sn_error *err)
{
    uint8_t name[16]; /* it outlives a broken connection, and no other node can guess it */
    *connection = (sn_connection){zmq_socket(context, ZMQ_DEALER), .endpoint = endpoint};
    if (!connection->socket || getrandom(name, sizeof name, 0) != sizeof name) {
        return sn_fail(err, SN_FAILED, "cannot open a socket: %m");
    }
    name[0] |= 1; /* names that start with 0 are libzmq's */
    zmq_setsockopt(connection->socket, ZMQ_ROUTING_ID, name, sizeof name);
    sn_connection_set(connection, ZMQ_LINGER, 0);
    sn_connection_set(connection, ZMQ_SNDHWM, 0);
    sn_connection_set(connection, ZMQ_RECONNECT_IVL, 50);
    sn_connection_set(connection, ZMQ_CONNECT_TIMEOUT, 3000); /* or the kernel's retries would grow to a minute apart */
    if (options->encrypted) {
        zmq_setsockopt(connection->socket, ZMQ_CURVE_SERVERKEY, options->keys.peer, SN_KEY_BYTES);
        zmq_setsockopt(connection->socket, ZMQ_CURVE_PUBLICKEY, options->keys.public, SN_KEY_BYTES);
        zmq_setsockopt(connection->socket, ZMQ_CURVE_SECRETKEY, options->keys.secret, SN_KEY_BYTES);
    }
    sn_connection_set(connection, ZMQ_IPV6, needs_ipv6(endpoint));
    connection->monitor = options->local ? NULL : sn_wire_monitor(context, connection->socket, EVENTS);
    if (zmq_connect(connection->socket, endpoint) != 0) {
        return sn_fail(err, SN_BAD_INPUT, "cannot connect to '%s': %s; write tcp://HOST:PORT", endpoint,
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

/* Returns the first connection to get through, or NULL. */
static sn_connection *first_connected(void *context, const sn_node_options *options, sn_connection *connections,
                                      sn_error *err)
{
    const size_t count = options->endpoint_count;
    zmq_pollitem_t items[SN_MOST_ENDPOINTS];
    int hang_ups[SN_MOST_ENDPOINTS] = {0};
    size_t refused = 0;
    for (size_t i = 0; i < count; i++) {
        items[i] = (zmq_pollitem_t){connections[i].monitor, .events = ZMQ_POLLIN};
    }
    for (sn_awake_clock clock = {0}; sn_awake_seconds(&clock) < options->wait_s && err->status == SN_OK;) {
        zmq_poll(items, (int)count, 100);
        for (size_t i = 0; i < count && err->status == SN_OK; i++) {
            const int event = items[i].events ? sn_wire_event(connections[i].monitor) : 0;
            if (event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED) {
                return &connections[i];
            }
            if (event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH && options->by_rank) { /* its key is still on the way */
                sn_connection_close(&connections[i]);
                usleep(50000);
                open_connection(context, options, options->endpoints[i], &connections[i], err);
                items[i].socket = connections[i].monitor;
                continue;
            }
            const char *reason = refusal(event, &hang_ups[i]);
            items[i].events = reason ? 0 : items[i].events;
            if (reason && ++refused == count) {
                sn_fail(err, SN_FAILED, "the coordinator at %s %s; use the node.key made with its coordinator.key",
                        connections[i].endpoint, reason);
                return NULL;
            }
        }
    }
    sn_fail(err, SN_FAILED, "no coordinator answered at %s%s in %g s; check the address, and any firewall between",
            connections[0].endpoint, count > 1 ? " or its other addresses" : "", options->wait_s);
    return NULL;
}

sn_status sn_connection_open(void *context, const sn_node_options *options, sn_connection *connection, sn_error *err)
{
    sn_connection connections[SN_MOST_ENDPOINTS] = {0};
    for (size_t i = 0; i < options->endpoint_count && err->status == SN_OK; i++) {
        open_connection(context, options, options->endpoints[i], &connections[i], err);
    }
    if (err->status == SN_OK) {
        sn_connection *first = options->local ? connections : first_connected(context, options, connections, err);
        if (first) {
            *connection = *first;
            *first = (sn_connection){0};
        }
    }
    for (size_t i = 0; i < options->endpoint_count; i++) {
        sn_connection_close(&connections[i]);
    }
    return err->status;
}
