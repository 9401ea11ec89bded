/* The pieces that need no process: the wire, the listener and the hostfile. */
#include "cluster/launchers.h"
#include "cluster/listener.h"
#include "support/command.h"
#include "util/threads.h"
#include "wire/pieces.h"
#include "wire/shared.h"

#include <sched.h>

Test(wire, a_frame_is_plain_protobuf_and_its_payload_is_read_in_place)
{
    const size_t sizes[] = {8, 120, 128, 16384, 3 << 20};
    for (size_t i = 0; i < SN_COUNT(sizes); i++) {
        Sirnet__Round round = SIRNET__ROUND__INIT;
        round.keep = (uint32_t[64]){0};
        round.n_keep = i % 2 * 64;
        zmq_msg_t frame;
        sn_wire_pack(&frame, &SN_MESSAGE(ROUND, round, &round), memset(sn_payload_new(sizes[i]), 7, sizes[i]),
                     sizes[i]);
        const uint8_t *bytes = zmq_msg_data(&frame);
        sn_received ours = sn_wire_unpack(bytes, zmq_msg_size(&frame));
        sn_message *theirs = sirnet__message__unpack(NULL, zmq_msg_size(&frame), bytes);
        cr_assert(ours.payload == bytes + 8 && ours.payload_bytes == sizes[i] && theirs->payload.len == sizes[i]);
        cr_assert(!memcmp(theirs->payload.data, ours.payload, sizes[i]) && theirs->round->n_keep == round.n_keep);
        cr_assert_null(sn_wire_unpack(bytes, sizes[i]).message, "a frame that is cut short");

        g_autofree uint8_t *repacked = g_malloc(sirnet__message__get_packed_size(theirs));
        sn_received again = sn_wire_unpack(repacked, sirnet__message__pack(theirs, repacked));
        cr_assert(again.payload_bytes == sizes[i] && !memcmp(again.payload, ours.payload, sizes[i]));
        sn_received_clear(&again);
        sn_received_clear(&ours);
        sirnet__message__free_unpacked(theirs, NULL);
        zmq_msg_close(&frame);
    }
}

static sn_assembled add_piece(sn_assembly *assembly, zmq_msg_t *frame, uint64_t number, size_t offset)
{
    zmq_msg_t piece;
    sn_wire_pack_piece(&piece, frame, number, offset, 400);
    sn_received received = sn_wire_unpack(zmq_msg_data(&piece), zmq_msg_size(&piece));
    const sn_assembled assembled = sn_assembly_add(assembly, &received, 2000);
    cr_assert(assembled != SN_WHOLE || (received.message->body_case == SN_BODY(BEAT) &&
                                        !memcmp(received.assembled, zmq_msg_data(frame), zmq_msg_size(frame))));
    sn_received_clear(&received);
    zmq_msg_close(&piece);
    return assembled;
}

Test(wire, pieces_make_a_message_only_if_none_is_missing_or_from_another)
{
    zmq_msg_t frames[3];
    const size_t sizes[] = {1000, 1000, 3000};
    Sirnet__Beat beat = SIRNET__BEAT__INIT;
    for (int i = 0; i < 3; i++) {
        sn_wire_pack(&frames[i], &SN_MESSAGE(BEAT, beat, &beat), memset(sn_payload_new(sizes[i]), i, sizes[i]),
                     sizes[i]);
    }
    const struct {
        size_t frame, offset;
        sn_assembled expected;
    } arrivals[] = {
        {0, 400, SN_PARTIAL}, {0, 0, SN_PARTIAL}, {1, 400, SN_PARTIAL}, {1, 800, SN_PARTIAL}, {0, 800, SN_PARTIAL},
        {2, 0, SN_TOO_LONG},  {1, 0, SN_PARTIAL}, {1, 400, SN_PARTIAL}, {1, 800, SN_WHOLE},
    };
    sn_assembly assembly = {0};
    for (size_t i = 0; i < SN_COUNT(arrivals); i++) {
        const size_t frame = arrivals[i].frame;
        cr_assert_eq(add_piece(&assembly, &frames[frame], frame, arrivals[i].offset), arrivals[i].expected, "%zu", i);
    }
    sn_assembly_clear(&assembly);
    for (int i = 0; i < 3; i++) {
        zmq_msg_close(&frames[i]);
    }
}

Test(wire, shared_areas_do_not_overlap_and_no_message_reaches_beyond_its_own)
{
    sn_area whole;
    close(sn_shared_create(&whole));
    for (uint32_t places = 1; places < 400; places += 7) {
        sn_area before = sn_broadcast_area(whole);
        for (uint32_t place = 0; place < places; place++) {
            const sn_area area = sn_answer_area(whole, place, places);
            cr_assert(area.bytes >= before.bytes + before.size && (uintptr_t)area.bytes % sizeof(double) == 0);
            before = area;
        }
        cr_assert(before.bytes + before.size <= whole.bytes + whole.size);
        for (size_t beyond = 0; beyond < 2; beyond++) {
            sn_received received = {&SN_MESSAGE_OF(ANSWER, Answer, answer)};
            received.message->shared_bytes = before.size + beyond;
            sn_area_find_payload(before, &received);
            cr_assert_eq(received.payload_bytes, beyond ? 0 : before.size);
        }
    }
    sn_shared_unmap(whole);
}

Test(listener, lets_no_key_in_once_its_handler_has_gone, .timeout = 60)
{
    zsock_t *hub = zsock_new(ZMQ_ROUTER);
    const sn_placement placement = {.listen = "tcp://127.0.0.1:*", .launcher = SN_SSH};
    sn_listener *listener = sn_listener_open(hub, &placement, &(sn_error){0});
    zsock_t *stranger = zsock_new(ZMQ_DEALER);
    zcert_t *pair = zcert_new();
    zcert_apply(pair, stranger);
    zmq_setsockopt(zsock_resolve(stranger), ZMQ_CURVE_SERVERKEY, listener->keys.public, SN_KEY_BYTES);
    const char *endpoint = sn_textf("%s", listener->endpoint);
    zmq_unbind(zsock_resolve(listener->requests), "inproc://zeromq.zap.01");

    zactor_t *monitor = zactor_new(zmonitor, stranger);
    zstr_sendx(monitor, "LISTEN", "HANDSHAKE_SUCCEEDED", "DISCONNECTED", NULL);
    zstr_send(monitor, "START");
    zsock_wait(monitor);
    zsock_connect(stranger, "%s", endpoint);
    char *event = zstr_recv(monitor);
    cr_assert_str_eq(event, "DISCONNECTED");
    zstr_free(&event);
    zmq_socket_monitor(zsock_resolve(stranger), NULL, 0);
    zactor_destroy(&monitor);
    zcert_destroy(&pair);
    zsock_destroy(&stranger);
    sn_listener_close(listener);
    zsock_destroy(&hub);
}

static const char *shares(const char *hostfile, uint32_t nodes, uint32_t asked)
{
    const sn_placement placement = {.launcher = SN_SSH, .hosts = sn_write("hosts", hostfile), .processes = asked};
    uint32_t processes;
    g_autoptr(GArray) launches = sn_launches_new(&placement, nodes, &processes, &(sn_error){0});
    const char *text = sn_textf("%u:", processes);
    for (guint i = 0; i < launches->len; i++) {
        text = sn_textf("%s %u", text, g_array_index(launches, sn_launch, i).places);
    }
    return text;
}

Test(hostfile, processes_are_shared_in_proportion_to_the_slots)
{
    cr_assert_str_eq(shares("# lab\nme@a slots=8\r\n\nb slots=4 max_slots=6 # old\n", 100, 0), "12: 8 4");
    cr_assert_str_eq(shares("a slots=8\nb slots=4\n", 100, 6), "6: 4 2");
    cr_assert_str_eq(shares("a slots=8\nb slots=8\nc slots=8\n", 4, 0), "4: 2 1 1");
    cr_assert_str_eq(shares("a\nb\nc\n", 2, 0), "2: 1 1");
    cr_assert_str_eq(shares("a\nb\n", 10, 0), "10: 5 5");
    cr_assert_str_eq(shares("a\na\nb\na\n", 10, 0), "4: 3 1");
}

Test(hostfile, threads_and_packed_processes_follow_the_cpu_affinity)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    cr_assert_eq(sched_setaffinity(0, sizeof one, &one), 0);
    cr_assert_eq(sn_thread_count(0), 1);
    cr_assert_str_eq(shares("a\nb\nc\n", 1000, 0), "3: 1 1 1");
}

Test(hostfile, a_count_may_follow_a_colon_but_an_ipv6_address_stays_whole)
{
    cr_assert_str_eq(shares("h1:2\nh2:1\n", 10, 0), "3: 2 1");
    cr_assert_str_eq(shares("\xEF\xBB\xBFh1 slots=2\r\n", 10, 0), "2: 2");
    const struct {
        const char *line, *name;
        uint32_t slots;
    } cases[] = {
        {"h1:2", "h1", 2},         {"me@192.0.2.1:16", "me@192.0.2.1", 16},     {"2001:db8::2", "2001:db8::2", 0},
        {"::1 slots=3", "::1", 3}, {"me@[2001:db8::2]:4", "me@2001:db8::2", 4}, {"[::1]", "::1", 0},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        g_autoptr(GArray) hosts = sn_hosts_parse(cases[i].line, "hosts", &(sn_error){0});
        cr_assert(hosts && hosts->len == 1, "%s", cases[i].line);
        cr_assert_str_eq(g_array_index(hosts, sn_host, 0).name, cases[i].name);
        cr_assert_eq(g_array_index(hosts, sn_host, 0).slots, cases[i].slots);
    }
}

Test(hostfile, a_name_that_a_shell_or_ssh_would_act_on_is_refused_with_its_line)
{
    const char *lines[] = {"-oProxyCommand=x", "a;b", "$(a)", "me@-x", "a`b`",         "a slots=0", "a b",
                           "a slots=2x",       "a:0", "a:x",  ":2",    "a:22 slots=4", "[-x]:2"};
    for (size_t i = 0; i < SN_COUNT(lines); i++) {
        sn_error err = {0};
        cr_assert_null(sn_hosts_parse(sn_textf("fine\n%s\n", lines[i]), "hosts", &err), "%s", lines[i]);
        cr_assert(err.status == SN_BAD_INPUT && g_str_has_prefix(err.message, "hosts:2: "), "%s", err.message);
    }
}
