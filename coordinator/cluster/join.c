/* Filling the hub's places, at the start and after a loss, and emptying them at the end. */
#include "cluster/hub_parts.h"

#include <glib/gstdio.h>
#include <sys/resource.h>

enum { OTHER_FILES = 20, MOST_LOCAL_TRIES = 3 };
#define LOCAL_JOIN_S 120.0

/* NULL if it cannot be made, or if the path of a socket in it would pass the system's limit of 107 bytes. */
static char *make_socket_folder(const char *parent)
{
    enum { LONGEST_PARENT = 80 };
    g_autofree char *path = g_build_filename(parent, "sirnet-XXXXXX", NULL);
    return strlen(parent) <= LONGEST_PARENT && g_mkdtemp(path) ? g_steal_pointer(&path) : NULL;
}

static sn_status open_local_endpoint(sn_hub *hub, sn_error *err)
{
    hub->local_folder = make_socket_folder(g_get_tmp_dir());
    hub->local_folder = hub->local_folder ? hub->local_folder : make_socket_folder("/tmp");
    if (!hub->local_folder) {
        return sn_fail(err, SN_FAILED,
                       "cannot make a folder in /tmp: %m; set TMPDIR to a short path that you can write to");
    }
    hub->local_endpoint = g_strconcat("ipc://", hub->local_folder, "/hub", NULL);
    if (zmq_bind(hub->raw, hub->local_endpoint) != 0) {
        return sn_fail(err, SN_FAILED, "cannot listen on %s: %s; set TMPDIR to a local folder with a short path",
                       hub->local_endpoint, zmq_strerror(errno));
    }
    return SN_OK;
}

static void close_local_endpoint(sn_hub *hub)
{
    if (hub->local_endpoint) {
        g_unlink(hub->local_endpoint + strlen("ipc://"));
        g_rmdir(hub->local_folder);
    }
    g_clear_pointer(&hub->local_endpoint, g_free);
    g_clear_pointer(&hub->local_folder, g_free);
}

static void start_local(sn_hub *hub, uint32_t first, uint32_t count, sn_error *err)
{
    if (count && err->status == SN_OK && (hub->local_endpoint || open_local_endpoint(hub, err) == SN_OK)) {
        sn_supervisor_start_local(hub->supervisor, first, count, hub->local_endpoint, err);
    }
}

/* Consecutive places share one agent. */
static void start_absent_locally(sn_hub *hub, sn_error *err)
{
    const sn_members *members = hub->members;
    for (uint32_t first = 0, end = 0; first < members->count; first = ++end) {
        while (end < members->count && !members->places[end].member.joined) {
            sn_supervisor_kill(hub->supervisor, end++);
        }
        start_local(hub, first, end - first, err);
    }
}

/* Ends a lost process and opens its place, or with `restart` fills it from this machine. */
static void remove_lost(sn_hub *hub, uint32_t place, bool restart, sn_error *err)
{
    const sn_place *lost = &hub->members->places[place];
    g_autofree char *name = sn_members_name(hub->members, place);
    sn_notice(hub->placement, "Lost %s, which %s. %s.", name, lost->loss,
              restart ? "It now runs on this machine" : "The others go on");
    if (lost->member.joined) {
        g_autofree char *reason =
            g_strconcat("this process ", lost->loss, restart ? ", and has been replaced" : "", NULL);
        sn_hub_send_stop(hub, &lost->member.route, reason);
    }
    sn_supervisor_kill(hub->supervisor, place);
    sn_members_vacate(hub->members, place);
    if (restart) {
        start_local(hub, place, 1, err);
        hub->members->restarts++;
    }
}

static void receive_joins(sn_hub *hub)
{
    zmq_pollitem_t items[] = {{hub->raw, .events = ZMQ_POLLIN},
                              {hub->listener ? zsock_resolve(hub->listener->requests) : NULL, .events = ZMQ_POLLIN}};
    zmq_poll(items, hub->listener ? 2 : 1, 10);
    if (hub->placement->launcher) {
        sn_supervisor_poll(hub->supervisor); /* first, for the keys of the nodes that call */
    }
    if (hub->listener) {
        sn_listener_serve(hub->listener);
    }
    for (uint32_t received = 0; received <= hub->members->count; received++) {
        if (!sn_hub_receive(hub, 0, NULL, false, NULL)) {
            break;
        }
    }
    sn_hub_check_liveness(hub);
}

/* Returns true once `wanted` processes have joined, and false after the timeout or a failure. */
static bool await_joins(sn_hub *hub, uint32_t wanted, double timeout_s, sn_error *err)
{
    const sn_members *members = hub->members;
    const bool replaces = hub->placement->restart || hub->placement->fill;
    g_autofree uint8_t *tries = g_new0(uint8_t, members->count);
    for (const double deadline = sn_awake_seconds(&hub->clock) + timeout_s;; receive_joins(hub)) {
        for (uint32_t place = 0; members->lost && place < members->count; place++) {
            if (members->places[place].loss && replaces && !hub->gave_up && tries[place]++ < MOST_LOCAL_TRIES) {
                remove_lost(hub, place, true, err);
            }
        }
        if (sn_hub_check(hub, err) != SN_OK || members->joined >= wanted || hub->clock.awake_s > deadline) {
            return err->status == SN_OK && members->joined >= wanted;
        }
    }
}

static uint32_t awaited_remotely(const sn_hub *hub)
{
    return hub->placement->guests ? SN_MIN(hub->placement->guests, hub->members->count) : hub->members->count;
}

/* Returns when every place has a live process. `remote`: the missing ones are to come through the listener. Any that
 * are late may get one more try, on this machine. */
static sn_status fill_places(sn_hub *hub, bool remote, sn_error *err)
{
    const sn_placement *placement = hub->placement;
    const sn_members *members = hub->members;
    bool retried = false;
    pthread_mutex_lock(&hub->heartbeat.lock);
    do {
        const double timeout_s = remote || (!hub->listener && !retried) ? placement->join_timeout_s : LOCAL_JOIN_S;
        if (!remote) {
            start_absent_locally(hub, err);
        }
        if (!await_joins(hub, remote ? awaited_remotely(hub) : members->count, timeout_s, err) &&
            err->status == SN_OK) {
            g_autofree char *missing = sn_members_missing(members);
            const bool started_by_us = !remote || placement->launcher;
            if (!retried && ((remote && placement->fill) || (started_by_us && placement->restart))) {
                sn_notice(placement, "Still missing after %g s, and so run on this machine: %s.", timeout_s, missing);
                retried = true;
            } else {
                g_autofree char *why = remote ? sn_supervisor_why_absent(hub->supervisor) : NULL;
                sn_fail(err, SN_FAILED, "%u of %u processes joined in %g s; missing: %s. %s%s --join-timeout%s",
                        members->joined, members->count, timeout_s, missing, why ? why : "",
                        why ? ". If it is only slow, raise" : "Raise",
                        remote ? ", or add --fill to run the absent ones here" : "");
            }
        }
        remote = false;
    } while (err->status == SN_OK && members->joined < members->count);
    close_local_endpoint(hub);
    pthread_mutex_unlock(&hub->heartbeat.lock);
    return err->status;
}

sn_status sn_hub_recover(sn_hub *hub, sn_error *err)
{
    if (err->status != SN_FAILED || !hub->members->lost || hub->gave_up || !hub->placement->restart) {
        return err->status;
    }
    *err = (sn_error){0};
    return fill_places(hub, false, err);
}

sn_status sn_hub_poll(sn_hub *hub, int wait_ms, sn_take *take, void *context, sn_error *err)
{
    sn_members *members = hub->members;
    pthread_mutex_lock(&hub->heartbeat.lock);
    members->running_free = true;
    sn_hub_receive(hub, CLAMP(wait_ms, 0, SN_CHECK_MS), take, false, context);
    sn_hub_check_liveness(hub);
    for (uint32_t place = 0; members->lost && place < members->count; place++) {
        const sn_member *member = &members->places[place].member;
        if (members->places[place].loss) {
            remove_lost(hub, place, hub->placement->restart && member->joined && !member->guest && !hub->gave_up, err);
        }
    }
    hub->gave_up = false;
    if (members->joined == members->count) {
        close_local_endpoint(hub);
    } else if (!members->joined && !hub->local_endpoint && (!hub->placement->listen || hub->placement->launcher)) {
        sn_fail(err, SN_FAILED, "every node process has been lost");
    }
    pthread_mutex_unlock(&hub->heartbeat.lock);
    return sn_hub_check(hub, err);
}

/* Each process takes one descriptor. */
static sn_status raise_file_limit(uint32_t processes, size_t launchers, sn_error *err)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    const size_t needed = processes + 2 * launchers + OTHER_FILES;
    if (needed > files.rlim_max) {
        return sn_fail(err, SN_BAD_INPUT,
                       "%u processes need %zu open files, and the limit is %zu; raise 'ulimit -Hn', or pack the nodes "
                       "with --processes N",
                       processes, needed, (size_t)files.rlim_max);
    }
    return SN_OK;
}

static zsock_t *open_socket(const sn_placement *placement)
{
    zsys_handler_set(NULL); /* the signals are main's */
    zsys_init();
    zsys_set_logstream(stderr);
    zsys_set_pipehwm(0);
    zsock_t *socket = zsock_new(ZMQ_ROUTER);
    zsock_set_router_mandatory(socket, 1); /* sending to a closed connection fails, which is how we learn of one */
    zsock_set_router_handover(socket, 1);  /* a node that reconnects takes over from its broken connection */
    zsock_set_sndhwm(socket, 0);           /* never drop or block: a peer has one request under way */
    zsock_set_rcvhwm(socket, 64);
    zsock_set_rcvtimeo(socket, 0);
    zsock_set_linger(socket, 0);
    zsock_set_backlog(socket, 4096);
    zsock_set_handshake_ivl(socket, (int)(1e3 * SN_MAX(placement->silence_s, 10)));
    return socket;
}

static sn_status start_processes(sn_hub *hub, const GArray *launches, sn_error *err)
{
    const sn_placement *placement = hub->placement;
    if (placement->launcher) {
        sn_supervisor_launch(hub->supervisor, launches, err);
    } else if (hub->listener) {
        const uint32_t awaited = awaited_remotely(hub);
        sn_notice(placement, "Waiting up to %g s on %s for %u process%s.", placement->join_timeout_s,
                  hub->listener->endpoint, awaited, awaited == 1 ? "" : "es");
    }
    sn_defer_suspension(hub->listener != NULL);
    if (hub->listener && !sn_heartbeat_start(&hub->heartbeat, SN_CHECK_MS / 1e3, sn_hub_beat, hub)) {
        sn_fail(err, SN_FAILED, "cannot start a thread: %m");
    }
    return err->status == SN_OK ? fill_places(hub, hub->listener != NULL, err) : err->status;
}

sn_hub *sn_hub_open(const sn_placement *placement, uint32_t nodes, sn_error *err)
{
    uint32_t processes;
    g_autoptr(GArray) launches = sn_launches_new(placement, nodes, &processes, err);
    if (!launches || raise_file_limit(processes, launches->len, err) != SN_OK) {
        return NULL;
    }
    sn_hub *hub = g_new(sn_hub, 1);
    *hub = (sn_hub){placement, open_socket(placement), .members = sn_members_new(nodes, processes),
                    .heartbeat = SN_HEARTBEAT_INIT};
    hub->members->why_no_guests = placement->no_guests ? SN_NO_GUESTS : NULL;
    hub->raw = zsock_resolve(hub->socket);
    if (placement->listen || placement->launcher) {
        hub->listener = sn_listener_open(hub->socket, placement, err);
        hub->members->most_bytes = SN_MOST_INCOMING_BYTES;
    }
    hub->supervisor = sn_supervisor_new(placement, hub->members, hub->listener);
    if (err->status != SN_OK || start_processes(hub, launches, err) != SN_OK) {
        sn_hub_close(hub, err->message);
        return NULL;
    }
    return hub;
}

void sn_hub_close(sn_hub *hub, const char *failure)
{
    sn_heartbeat_stop(&hub->heartbeat);
    sn_defer_suspension(false);
    sn_slurm_query_clear(&hub->query);
    g_autofree char *reason = failure ? g_strconcat("the run has ended: ", failure, NULL) : g_strdup("");
    for (uint32_t place = 0; place < hub->members->count; place++) {
        if (hub->members->places[place].member.joined) {
            sn_hub_send_stop(hub, &hub->members->places[place].member.route, reason);
        }
    }
    sn_supervisor_free(hub->supervisor, failure ? 0 : 1);
    zsock_set_linger(hub->socket, hub->listener ? 500 : 0); /* for the Stop to reach nodes started by hand */
    sn_listener_close(hub->listener);
    close_local_endpoint(hub);
    zsock_destroy(&hub->socket);
    sn_members_free(hub->members);
    g_free(hub);
}
