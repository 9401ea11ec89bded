#include "cluster/listener.h"

#include "wire/message.h"

#include <glib/gstdio.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <sys/un.h>

enum { ENFORCE_DOMAIN = 93, /* ZMQ_ZAP_ENFORCE_DOMAIN, which zmq.h lists as a draft */ MOST_REFUSALS = 50 };
enum { MOST_ADDRESSES = 32 };
#define PRIVATE_DOMAIN "private"

/* libzmq would remove whatever is at the path, be it a file or another run's socket. */
static bool path_is_free(const char *path)
{
    struct stat found;
    if (lstat(path, &found) != 0) {
        return true;
    }
    struct sockaddr_un address = {AF_UNIX};
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const bool stale = S_ISSOCK(found.st_mode) && connect(probe, (struct sockaddr *)&address, sizeof address) != 0 &&
                       errno == ECONNREFUSED;
    close(probe);
    errno = EADDRINUSE;
    return stale;
}

/* libzmq would read 70000, or 55x, as some other port. */
static bool is_endpoint(const char *endpoint)
{
    const char *port = strrchr(endpoint, ':');
    if (g_str_has_prefix(endpoint, "tcp://")) {
        return strcmp(port, ":*") == 0 || g_ascii_string_to_unsigned(port + 1, 10, 0, UINT16_MAX, NULL, NULL);
    }
    return g_str_has_prefix(endpoint, "ipc://") && !strchr("@*", endpoint[strlen("ipc://")]);
}

static sn_status bind_to(sn_listener *listener, const char *endpoint, sn_error *err)
{
    if (!is_endpoint(endpoint)) {
        return sn_fail(err, SN_BAD_INPUT, "--listen is '%s'; write tcp://*:PORT, tcp://ADDRESS:PORT or ipc://PATH",
                       endpoint);
    }
    const bool local = g_str_has_prefix(endpoint, "ipc://");
    zsock_set_ipv6(listener->socket, sn_endpoint_is_ipv6(endpoint) || !listener->placement->listen);
    const mode_t usual = umask(0077);
    const bool bound = (!local || path_is_free(endpoint + strlen("ipc://"))) &&
                       zmq_bind(zsock_resolve(listener->socket), endpoint) == 0;
    umask(usual);
    if (!bound && errno == EADDRINUSE) {
        return sn_fail(err, SN_FAILED, "cannot listen on %s: it is in use; end what holds it, or choose another %s",
                       endpoint, local ? "path" : "port");
    }
    if (!bound) {
        return sn_fail(err, SN_BAD_INPUT, "cannot listen on %s: %s; give one of this machine's addresses, or * for all",
                       endpoint, zmq_strerror(errno));
    }
    listener->endpoint = zsock_last_endpoint(listener->socket);
    return SN_OK;
}

/* With no handler, or one that has ended, libzmq lets every key in unless it is told to enforce the domain. */
static sn_status require_keys(sn_listener *listener, sn_error *err)
{
    void *socket = zsock_resolve(listener->socket);
    if (!listener->requests || zmq_setsockopt(socket, ENFORCE_DOMAIN, &(int){1}, sizeof(int)) != 0 ||
        zmq_setsockopt(socket, ZMQ_ZAP_DOMAIN, "sirnet", strlen("sirnet")) != 0 ||
        zmq_setsockopt(socket, ZMQ_CURVE_SERVER, &(int){1}, sizeof(int)) != 0 ||
        zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, listener->keys.secret, SN_KEY_BYTES) != 0) {
        return sn_fail(err, SN_FAILED, "this libzmq cannot check keys (%s); it needs CURVE and its draft options",
                       zmq_strerror(errno));
    }
    listener->monitor = sn_wire_monitor(zsys_init(), socket, ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL);
    return SN_OK;
}

sn_listener *sn_listener_open(zsock_t *socket, const sn_placement *placement, sn_error *err)
{
    sn_listener *listener = g_memdup2(&(sn_listener){placement, .socket = socket}, sizeof *listener);
    listener->admitted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    listener->reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    listener->requests = zsock_new_rep("inproc://zeromq.zap.01");
    if (!placement->key) {
        sn_keys_make(&listener->keys);
    } else if (sn_keys_read(placement->key, "coordinator", &listener->keys, err) == SN_OK) {
        sn_listener_admit(listener, listener->keys.peer);
    }
    const char *endpoint = placement->listen ? placement->listen : "tcp://*:*";
    const bool plain = g_str_has_prefix(endpoint, "ipc://") && !placement->key && !placement->launcher;
    zsock_set_maxmsgsize(socket, (int)SN_MOST_INCOMING_BYTES);
    if (err->status != SN_OK || (!plain && require_keys(listener, err) != SN_OK) ||
        bind_to(listener, endpoint, err) != SN_OK) {
        sn_listener_close(listener);
        return NULL;
    }
    /* An endpoint keeps the options that it was bound with. Any later ones are in private folders. */
    zsock_set_curve_server(socket, 0);
    zsock_set_zap_domain(socket, PRIVATE_DOMAIN);
    return listener;
}

void sn_listener_close(sn_listener *listener)
{
    if (listener) {
        if (listener->endpoint && g_str_has_prefix(listener->endpoint, "ipc://")) {
            g_unlink(listener->endpoint + strlen("ipc://"));
        }
        if (listener->monitor) {
            zmq_socket_monitor(zsock_resolve(listener->socket), NULL, 0);
            zmq_close(listener->monitor);
        }
        zsock_destroy(&listener->requests);
        g_hash_table_unref(listener->admitted);
        g_hash_table_unref(listener->reported);
        zstr_free(&listener->endpoint);
        g_free(listener);
    }
}

static void add_endpoint(GPtrArray *endpoints, const char *host, const char *port)
{
    const bool needs_brackets = strchr(host, ':') && *host != '[';
    g_ptr_array_add(endpoints, g_strdup_printf(needs_brackets ? "tcp://[%s]%s" : "tcp://%s%s", host, port));
}

/* A link-local address is of no use without the other host's name for the link. */
static bool is_usable(const struct ifaddrs *at, int family)
{
    return at->ifa_addr && at->ifa_addr->sa_family == family && (at->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP &&
           (family == AF_INET || !IN6_IS_ADDR_LINKLOCAL(&((const struct sockaddr_in6 *)at->ifa_addr)->sin6_addr));
}

static void add_interfaces(GPtrArray *endpoints, const struct ifaddrs *interfaces, int family, const char *port)
{
    const socklen_t length = family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
    for (const struct ifaddrs *at = interfaces; at && endpoints->len < MOST_ADDRESSES; at = at->ifa_next) {
        char address[NI_MAXHOST];
        if (is_usable(at, family) &&
            !getnameinfo(at->ifa_addr, length, address, sizeof address, NULL, 0, NI_NUMERICHOST)) {
            add_endpoint(endpoints, address, port);
        }
    }
}

char **sn_listener_addresses(const sn_listener *listener)
{
    GPtrArray *found = g_ptr_array_new_null_terminated(0, NULL, true);
    const char *port = strrchr(listener->endpoint, ':');
    const bool takes_both = g_str_has_prefix(listener->endpoint, "tcp://[::]:");
    struct ifaddrs *interfaces = NULL;
    if (listener->placement->advertise) {
        add_endpoint(found, listener->placement->advertise, port);
    } else if (!takes_both && !g_str_has_prefix(listener->endpoint, "tcp://0.0.0.0:")) {
        g_ptr_array_add(found, g_strdup(listener->endpoint));
    } else {
        getifaddrs(&interfaces);
    }
    add_interfaces(found, interfaces, AF_INET, port);
    if (takes_both) {
        add_interfaces(found, interfaces, AF_INET6, port);
    }
    freeifaddrs(interfaces);
    if (!found->len) {
        g_ptr_array_add(found, g_strconcat("tcp://127.0.0.1", port, NULL));
    }
    return (char **)g_ptr_array_free(found, false);
}

void sn_listener_admit(sn_listener *listener, const uint8_t key[SN_KEY_BYTES])
{
    char text[SN_KEY_TEXT];
    sn_key_write(key, text);
    g_hash_table_add(listener->admitted, g_strdup(text));
}

void sn_listener_report_refusal(sn_listener *listener, const char *address, const char *reason)
{
    g_autofree char *line =
        g_strdup_printf("Refused a peer%s%s: %s.", address ? " at " : "", address ? address : "", reason);
    if (g_hash_table_size(listener->reported) < MOST_REFUSALS && g_hash_table_add(listener->reported, g_strdup(line))) {
        sn_notice(listener->placement, "%s%s", line,
                  g_hash_table_size(listener->reported) == MOST_REFUSALS ? " Further refusals will not be shown." : "");
    }
}

/* One request of the ZeroMQ authentication protocol (RFC 27). */
static void authenticate(sn_listener *listener)
{
    enum { VERSION, REQUEST, DOMAIN, ADDRESS, ROUTE, MECHANISM, KEY, PARTS };
    zmsg_t *request = zmsg_recv(listener->requests);
    if (!request) {
        return;
    }
    zframe_t *parts[PARTS];
    for (size_t i = 0; i < PARTS; i++) {
        parts[i] = i ? zmsg_next(request) : zmsg_first(request);
    }
    char key[SN_KEY_TEXT] = "";
    if (zmsg_size(request) == PARTS && zframe_streq(parts[MECHANISM], "CURVE") &&
        zframe_size(parts[KEY]) == SN_KEY_BYTES) {
        sn_key_write(zframe_data(parts[KEY]), key);
    }
    const bool admitted = g_hash_table_contains(listener->admitted, key) || zframe_streq(parts[DOMAIN], PRIVATE_DOMAIN);
    zsock_send(listener->requests, "ffssss", parts[VERSION], parts[REQUEST], admitted ? "200" : "400", "", key, "");
    if (!admitted && !listener->keys_expected) {
        g_autofree char *address = zframe_strdup(parts[ADDRESS]);
        sn_listener_report_refusal(listener, address, "its key is not this run's");
    }
    zmsg_destroy(&request);
}

void sn_listener_serve(sn_listener *listener)
{
    enum { AT_ONCE = 1000 }; /* so that a flood cannot hold up the run */
    for (int i = 0; i < AT_ONCE && (zsock_events(listener->requests) & ZMQ_POLLIN); i++) {
        authenticate(listener);
    }
    while (listener->monitor && sn_wire_event(listener->monitor)) {
        sn_listener_report_refusal(listener, NULL,
                                   "it does not encrypt, or its key file was made for another coordinator");
    }
}
