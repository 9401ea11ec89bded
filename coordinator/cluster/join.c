/* Filling the hub's places, at the start and after a loss, and emptying them at the end. */
#include "cluster/hub_parts.h"

#include <glib/gstdio.h>
#include <sys/resource.h>

enum { OTHER_FILES = 20, MOST_LOCAL_TRIES = 3 };
#define LOCAL_JOIN_S 120.0

static sn_status open_doorway(sn_hub *hub, sn_doorway *door, sn_error *err)
{
    g_autoptr(GError) failure = NULL;
    door->folder = g_dir_make_tmp("sirnet-XXXXXX", &failure);
    if (!door->folder) {
        return sn_fail(err, SN_FAILED, "%s; set TMPDIR to a folder that you can write to", failure->message);
    }
    door->endpoint = g_strconcat("ipc://", door->folder, "/hub", NULL);
    if (zmq_bind(hub->raw, door->endpoint) != 0) {
        return sn_fail(err, SN_FAILED, "cannot listen on %s: %s; set TMPDIR to a local folder with a short path",
                       door->endpoint, zmq_strerror(errno));
    }
    return SN_OK;
}

static void close_doorway(sn_doorway *door)
{
    if (door->endpoint) {
        g_unlink(door->endpoint + strlen("ipc://"));
        g_rmdir(door->folder);
    }
    g_free(door->endpoint);
    g_free(door->folder);
    *door = (sn_doorway){0};
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sn_doorway, close_doorway)

static void start_local(sn_hub *hub, sn_doorway *door, uint32_t place, sn_error *err)
{
    if (err->status == SN_OK && !sn_interrupted && (door->folder || open_doorway(hub, door, err) == SN_OK)) {
        sn_crew_start_local(hub->crew, place, door->endpoint, err);
    }
}

static void dismiss(sn_hub *hub, const sn_member *member, const char *reason)
{
    if (member->joined) {
        zmq_msg_t frame;
        sn_wire_pack_stop(&frame, reason);
        sn_hub_send(hub, &member->route, &frame);
        zmq_msg_close(&frame);
    }
}

static void replace_lost(sn_hub *hub, sn_doorway *door, uint8_t *tries, sn_error *err)
{
    const sn_placement *placement = hub->placement;
    for (uint32_t place = 0; hub->roster->lost && place < hub->roster->count; place++) {
        const sn_place *lost = &hub->roster->places[place];
        if (lost->loss && (placement->restart || placement->fill) && tries[place]++ < MOST_LOCAL_TRIES) {
            g_autofree char *name = sn_roster_name(hub->roster, place, hub->nodes);
            sn_notice(placement, "Lost %s, which %s. It now runs on this machine.", name, lost->loss);
            dismiss(hub, &lost->member, "this process was taken for lost, and has been replaced");
            start_local(hub, door, place, err);
            hub->restarts++;
        }
    }
}

static void fill_absent(sn_hub *hub, sn_doorway *door, sn_error *err)
{
    for (uint32_t place = 0; place < hub->roster->count; place++) {
        if (!hub->roster->places[place].member.joined) {
            start_local(hub, door, place, err);
        }
    }
}

static void hear_arrivals(sn_hub *hub, sn_error *err)
{
    zmq_pollitem_t items[] = {{hub->raw, .events = ZMQ_POLLIN},
                              {hub->gate ? sn_gate_requests(hub->gate) : NULL, .events = ZMQ_POLLIN}};
    zmq_poll(items, hub->gate ? 2 : 1, 10);
    if (hub->gate) {
        sn_gate_serve(hub->gate);
    }
    for (uint32_t joined = hub->roster->joined, heard = 0;
         heard <= hub->roster->count && sn_hub_hear(hub, 0, NULL, false, NULL, err); heard++) {
        if (hub->roster->joined > joined && hub->placement->listen && !hub->placement->launcher) {
            g_autofree char *name = sn_roster_name(hub->roster, hub->last_joined, hub->nodes);
            g_autofree char *missing = sn_roster_missing(hub->roster);
            const bool all = hub->roster->joined == hub->roster->count;
            sn_notice(hub->placement, "Joined: %s; %u of %u%s%s.", name, hub->roster->joined, hub->roster->count,
                      all ? "" : ", missing ", all ? "" : missing);
        }
        joined = hub->roster->joined;
    }
    if (hub->placement->launcher) {
        sn_crew_tend(hub->crew); /* agents wait for its answer */
    }
    sn_hub_tend(hub);
}

/* Returns when every place has a live process. `expected`: those that are missing will come from elsewhere. */
static sn_status fill_places(sn_hub *hub, bool expected, sn_error *err)
{
    const sn_placement *placement = hub->placement;
    sn_roster *roster = hub->roster;
    g_auto(sn_doorway) door = {0};
    g_autofree uint8_t *tries = g_new0(uint8_t, roster->count);
    pthread_mutex_lock(&hub->pulse.lock);
    if (!expected) {
        fill_absent(hub, &door, err);
    }
    double patience_s = expected || !hub->gate ? placement->join_timeout_s : LOCAL_JOIN_S;
    double deadline = sn_wire_seconds() + patience_s;
    for (bool retried = false;; hear_arrivals(hub, err)) {
        replace_lost(hub, &door, tries, err);
        if (sn_hub_check(hub, err) != SN_OK || roster->joined == roster->count) {
            break;
        }
        if (expected && placement->guests && roster->joined >= placement->guests) {
            fill_absent(hub, &door, err);
            expected = false;
            deadline = sn_wire_seconds() + (patience_s = LOCAL_JOIN_S);
        }
        if (sn_wire_seconds() > deadline) {
            g_autofree char *missing = sn_roster_missing(roster);
            const bool ours = !expected || placement->launcher;
            if (!(expected && placement->fill) && !(placement->restart && ours && !retried)) {
                sn_fail(err, SN_FAILED, "%u of %u processes joined in %g s; missing: %s. Raise --join-timeout%s",
                        roster->joined, roster->count, patience_s, missing,
                        expected ? ", or add --fill to run the absent ones here" : "");
                break;
            }
            sn_notice(placement, "Still missing after %g s, and so run on this machine: %s.", patience_s, missing);
            fill_absent(hub, &door, err);
            retried = true;
            expected = false;
            deadline = sn_wire_seconds() + (patience_s = LOCAL_JOIN_S);
        }
    }
    pthread_mutex_unlock(&hub->pulse.lock);
    return err->status;
}

sn_status sn_hub_recover(sn_hub *hub, sn_error *err)
{
    if (err->status != SN_FAILED || !hub->roster->lost || hub->gave_up || !hub->placement->restart) {
        return err->status;
    }
    *err = (sn_error){0};
    return fill_places(hub, false, err);
}

static void reopen_place(sn_hub *hub, uint32_t place, sn_error *err)
{
    const sn_place *lost = &hub->roster->places[place];
    const bool restarts = hub->placement->restart && lost->member.joined && !lost->member.guest && !hub->gave_up;
    g_autofree char *name = sn_roster_name(hub->roster, place, hub->nodes);
    g_autofree char *reason = g_strconcat("this process ", lost->loss, NULL);
    sn_notice(hub->placement, "Lost %s, which %s. %s.", name, lost->loss,
              restarts ? "It now runs on this machine" : "The others go on");
    dismiss(hub, &lost->member, reason);
    sn_crew_end_local(hub->crew, place);
    sn_roster_vacate(hub->roster, place);
    if (restarts) {
        start_local(hub, &hub->door, place, err);
        hub->restarts++;
    }
}

sn_status sn_hub_host(sn_hub *hub, int wait_ms, sn_take *take, void *context, sn_error *err)
{
    sn_roster *roster = hub->roster;
    pthread_mutex_lock(&hub->pulse.lock);
    roster->running_free = true;
    sn_hub_hear(hub, CLAMP(wait_ms, 0, SN_TEND_MS), take, false, context, err);
    sn_hub_tend(hub);
    for (uint32_t place = 0; roster->lost && place < roster->count; place++) {
        if (roster->places[place].loss) {
            reopen_place(hub, place, err);
        }
    }
    hub->gave_up = false;
    if (roster->joined == roster->count) {
        close_doorway(&hub->door);
    } else if (!roster->joined && !hub->door.folder && (!hub->placement->listen || hub->placement->launcher)) {
        sn_fail(err, SN_FAILED, "every node process has been lost");
    }
    pthread_mutex_unlock(&hub->pulse.lock);
    return sn_hub_check(hub, err);
}

/* Each process takes one descriptor. */
static sn_status make_room(uint32_t processes, size_t launchers, sn_error *err)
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

static sn_status summon(sn_hub *hub, const GArray *launches, sn_error *err)
{
    const sn_placement *placement = hub->placement;
    if (placement->launcher) {
        sn_crew_launch(hub->crew, launches, err);
    } else if (hub->gate) {
        const uint32_t awaited = placement->guests ? SN_MIN(placement->guests, hub->roster->count) : hub->roster->count;
        sn_notice(placement, "Waiting up to %g s on %s for %u process%s.", placement->join_timeout_s,
                  sn_gate_endpoint(hub->gate), awaited, awaited == 1 ? "" : "es");
    }
    if (hub->gate && !sn_pulse_start(&hub->pulse, SN_TEND_MS / 1e3, sn_hub_beat, hub)) {
        sn_fail(err, SN_FAILED, "cannot start a thread: %m");
    }
    return err->status == SN_OK ? fill_places(hub, hub->gate != NULL, err) : err->status;
}

sn_hub *sn_hub_open(const sn_placement *placement, uint32_t nodes, sn_error *err)
{
    uint32_t processes;
    g_autoptr(GArray) launches = sn_launches_new(placement, nodes, &processes, err);
    if (!launches || make_room(processes, launches->len, err) != SN_OK) {
        return NULL;
    }
    sn_hub *hub = g_new(sn_hub, 1);
    *hub = (sn_hub){placement,
                    open_socket(placement),
                    .roster = sn_roster_new(nodes, processes),
                    .pulse = SN_PULSE_INIT,
                    .requests = g_new(zmq_msg_t, processes),
                    .nodes = nodes};
    hub->raw = zsock_resolve(hub->socket);
    for (uint32_t place = 0; place < processes; place++) {
        zmq_msg_init(&hub->requests[place]);
    }
    if (placement->listen || placement->launcher) {
        hub->gate = sn_gate_open(hub->socket, placement, err);
    }
    hub->crew = sn_crew_new(placement, hub->roster, hub->gate);
    if (err->status != SN_OK || summon(hub, launches, err) != SN_OK) {
        sn_hub_close(hub, err->message);
        return NULL;
    }
    return hub;
}

void sn_hub_close(sn_hub *hub, const char *failure)
{
    sn_pulse_stop(&hub->pulse);
    g_autofree char *reason = failure ? g_strconcat("the run has ended: ", failure, NULL) : g_strdup("");
    for (uint32_t place = 0; place < hub->roster->count; place++) {
        dismiss(hub, &hub->roster->places[place].member, reason);
        zmq_msg_close(&hub->requests[place]);
    }
    sn_crew_free(hub->crew, failure ? 0 : 1);
    zsock_set_linger(hub->socket, hub->gate ? 500 : 0); /* for the last words to reach nodes started by hand */
    sn_gate_close(hub->gate);
    close_doorway(&hub->door);
    zsock_destroy(&hub->socket);
    sn_roster_free(hub->roster);
    g_free(hub->requests);
    g_free(hub);
}
