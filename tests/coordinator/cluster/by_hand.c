/* Nodes that are started by hand, over TCP on the loopback address, and peers that do not belong. */
#include "coordinator/cluster/scenarios.h"
#include "wire/key.h"
#include "wire/message.h"

#include <signal.h>

TestSuite(by_hand, .timeout = 180);

static const char *endpoint = "tcp://127.0.0.1:*";

/* The first takes a free port, and any later one the same. */
static sn_background start_run(const char *scenario, const char *out, const char *options)
{
    sn_shell("sirnet keygen keys");
    const sn_background run = sn_start("sirnet run %s --out %s --listen '%s' --key keys/coordinator.key %s",
                                       sn_write("cell.yaml", scenario), out, endpoint, options);
    const char *port = sn_await_words(run, "s on tcp://127.0.0.1:");
    endpoint = sn_textf("tcp://127.0.0.1:%ld", strtol(port, NULL, 10));
    return run;
}

static sn_background start_node(const char *options)
{
    return sn_start("sirnet-faulty-node --connect %s --key keys/node.key %s", endpoint, options);
}

static void expect_end(sn_background command, int status, const char *words)
{
    const sn_ran ran = sn_finish(command);
    cr_assert_eq(ran.status, status, "status %d:\n%s", ran.status, ran.err);
    sn_assert_holds(ran.err, words);
}

/* Sends these bytes with the nodes' key, and returns the socket. */
static void *send_raw(const void *bytes, size_t length)
{
    static void *context;
    sn_keys keys;
    cr_assert_eq(sn_keys_read("keys/node.key", "node", &keys, &(sn_error){0}), SN_OK);
    void *socket = zmq_socket(context = context ? context : zmq_ctx_new(), ZMQ_DEALER);
    zmq_setsockopt(socket, ZMQ_CURVE_SERVERKEY, keys.peer, SN_KEY_BYTES);
    zmq_setsockopt(socket, ZMQ_CURVE_PUBLICKEY, keys.public, SN_KEY_BYTES);
    zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, keys.secret, SN_KEY_BYTES);
    zmq_setsockopt(socket, ZMQ_RCVTIMEO, &(int){60000}, sizeof(int));
    zmq_connect(socket, endpoint);
    zmq_send(socket, bytes, length, 0);
    return socket;
}

static void *send_hello(uint32_t protocol, uint32_t numerics)
{
    sn_hello hello = SIRNET__HELLO__INIT;
    hello.protocol = protocol;
    hello.numerics = numerics;
    hello.host = "evil\033[2J";
    uint8_t bytes[64];
    return send_raw(bytes, sirnet__message__pack(&SN_MESSAGE(HELLO, hello, &hello), bytes));
}

/* Skips to the next message of this kind. The caller clears it. */
static sn_received receive(void *socket, Sirnet__Message__BodyCase kind)
{
    for (;;) {
        static uint8_t bytes[1 << 16];
        const int length = zmq_recv(socket, bytes, sizeof bytes, 0);
        cr_assert_geq(length, 0);
        sn_received received = sn_wire_unpack(bytes, (size_t)length);
        if (received.message->body_case == kind) {
            return received;
        }
        sn_received_clear(&received);
    }
}

static void expect_refusal(void *socket, const char *words)
{
    sn_received stop = receive(socket, SN_BODY(STOP));
    sn_assert_holds(stop.message->stop->reason, words);
    sn_received_clear(&stop);
    zmq_close(socket);
}

Test(by_hand, keys_are_private_and_never_written_over)
{
    cr_assert_str_eq(sn_shell("sirnet keygen k >/dev/null; stat -c %%a k k/*").out, "700\n600\n600\n");
    cr_assert_eq(sn_shell("sirnet keygen k").status, 2);
    sn_assert_holds(sn_shell("sirnet-node --connect ipc://hub --key k/coordinator.key").err, "the other end's key");
    sn_assert_holds(sn_shell("sirnet-node --connect tcp://127.0.0.1:0").err, "always encrypted");
}

Test(by_hand, nodes_join_in_any_order_and_get_the_places_that_they_ask_for)
{
    const sn_background run = start_run(SN_RESTLESS, "out", "");
    const sn_background indifferent = start_node("");
    sn_await_words(run, "1 of 4, missing nodes 1-3.");
    start_node("--node 0 --name bench3");
    sn_await_words(run, "Joined: node 0 (bench3, process");
    expect_end(start_node("--node 0"), 3, "node 0 is taken already, by node 0 (bench3");
    expect_end(start_node("--node 4"), 3, "there is no node 4");
    start_node("--node 3");
    sn_await_words(run, "3 of 4, missing node 2.");
    start_node("");
    expect_end(run, 0, "Refused a peer at 127.0.0.1: node 0 is taken");
    expect_end(indifferent, 0, "");
    sn_expect_same_run("out", sn_run(SN_RESTLESS, "--in-process").folder);
}

Test(by_hand, the_absent_are_named_or_with_fill_run_here)
{
    expect_end(start_run(SN_RESTLESS, "none", "--join-timeout 0.2"), 3,
               "0 of 4 processes joined in 0.2 s; missing: nodes 0-3");
    const sn_background early = start_node("--node 1");
    expect_end(start_run(SN_RESTLESS, "out", "--join-timeout 4 --fill"), 0, "run on this machine: nodes 0, 2-3.");
    expect_end(early, 0, "");
    sn_expect_same_run("out", sn_run(SN_RESTLESS, "--in-process").folder);
}

Test(by_hand, a_staying_node_serves_a_run_that_starts_right_after_ctrl_c)
{
    const sn_background first = start_run(SN_ENDLESS, "first", "--processes 1");
    const sn_background node = start_node("--stay");
    sn_await_size("first/trace.csv", 1);
    const sn_ran clash = sn_shell("sirnet run cell.yaml --listen %s --key keys/coordinator.key", endpoint);
    cr_assert_eq(clash.status, 3);
    sn_assert_holds(clash.err, "it is in use");
    kill(first.pid, SIGINT);
    expect_end(first, 130, "interrupted");
    expect_end(start_run(SN_RESTLESS, "second", "--processes 1"), 0, "Fingerprint");
    sn_await_words(node, "the run has ended: interrupted; waiting for the next run");
}

Test(by_hand, strangers_are_refused_with_the_reason_and_the_run_goes_on)
{
    sn_plan_faults("0 100 until test -e go\ndo sleep 0.05\ndone;");
    const sn_background run = start_run(SN_RESTLESS, "out", "--processes 1");
    start_node("");
    sn_await_size("struck-0", 0);

    sn_shell("sirnet keygen other; { grep -v peer other/node.key; grep peer keys/node.key; } > unlisted.key");
    expect_end(start_node("--key unlisted.key"), 3, "refused this node's key");
    sn_await_words(run, "its key is not this run's");
    expect_end(start_node("--key other/node.key"), 3, "it has another key");
    sn_await_words(run, "made for another coordinator");
    expect_end(start_node(""), 3, "all 1 places are taken");
    expect_refusal(send_hello(SN_PROTOCOL + 1, SN_NUMERICS), "protocol version");
    expect_refusal(send_hello(SN_PROTOCOL, SN_NUMERICS + 1), "numerics version");
    expect_refusal(send_raw("\xff\xff\xff", 3), "malformed");
    expect_refusal(send_raw("", 0), "malformed");
    static const char large[1 << 20];
    expect_refusal(send_raw(large, sizeof large), "oversized");
    zmq_msg_t beat;
    sn_wire_pack(&beat, &SN_MESSAGE_OF(BEAT, Beat, beat), NULL, 0);
    expect_refusal(send_raw(zmq_msg_data(&beat), zmq_msg_size(&beat)), "not part of this run");
    zmq_msg_close(&beat);

    sn_write("go", "");
    expect_end(run, 0, "oversized");
    sn_expect_same_run("out", sn_run(SN_RESTLESS, "--in-process").folder);
}

static void answer(void *socket, Sirnet__Message__BodyCase kind, size_t payload_bytes)
{
    sn_received request = receive(socket, kind);
    Sirnet__Answer body = SIRNET__ANSWER__INIT;
    sn_message message = SN_MESSAGE(ANSWER, answer, &body);
    message.sequence = request.message->sequence;
    sn_received_clear(&request);
    zmq_msg_t frame;
    sn_wire_pack(&frame, &message, memset(sn_payload_new(payload_bytes), 0, payload_bytes), payload_bytes);
    zmq_msg_send(&frame, socket, 0);
}

Test(by_hand, an_answer_of_the_wrong_size_is_never_used)
{
    const sn_background run = start_run(SN_RESTLESS, "out", "--processes 1");
    void *socket = send_hello(SN_PROTOCOL, SN_NUMERICS);
    answer(socket, SN_BODY(PLAN), 0);
    answer(socket, SN_BODY(START), 5 * sizeof(double));
    expect_end(run, 3, "on evil?[2J) sent an oversized or malformed answer");
    zmq_close(socket);
}

Test(by_hand, an_exit_is_noticed_without_waiting_for_silence)
{
    sn_plan_faults("3 100 kill -9 $PPID;");
    const sn_background run = start_run(SN_ENDLESS, "out", "--processes 2 --silence 1000");
    const sn_background other = start_node("--node 0");
    start_node("--name bench3");
    expect_end(run, 3, "sirnet: nodes 2-3 (bench3, process");
    expect_end(other, 3, "the run has ended: nodes 2-3");
}

Test(by_hand, nodes_that_lose_the_coordinator_exit)
{
    const int signals[] = {SIGKILL, SIGSTOP};
    const char *words[] = {"it closed the connection", "it was silent for 3 s"};
    for (int i = 0; i < 2; i++) {
        const sn_background run = start_run(SN_ENDLESS, sn_textf("out%d", i), "--processes 1 --silence 3");
        const sn_background node = start_node("");
        sn_await_size(sn_textf("out%d/trace.csv", i), 1);
        kill(run.pid, signals[i]);
        expect_end(node, 3, words[i]);
    }
}

Test(by_hand, time_spent_suspended_is_not_silence)
{
    sn_plan_faults("0 100 until test -e go\ndo sleep 0.05\ndone;");
    const sn_background run = start_run(SN_RESTLESS, "out", "--processes 2 --silence 2");
    start_node("--node 0");
    const sn_background idle = start_node("--node 3");
    sn_await_size("struck-0", 0);
    kill(run.pid, SIGSTOP);
    g_usleep(200000); /* so that the node has read all that there is */
    kill(idle.pid, SIGSTOP);
    g_usleep(2500000);
    kill(idle.pid, SIGCONT);
    g_usleep(300000);
    kill(run.pid, SIGCONT);
    sn_write("go", "");
    expect_end(idle, 0, "");
    expect_end(run, 0, "Fingerprint");
}

/* The caps step through the starting of libzmq's threads. Status 127 is the loader's. */
Test(by_hand, a_node_that_runs_out_of_memory_says_so)
{
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test();
#endif
    const sn_ran ran = sn_shell("for kb in $(seq 8000 2000 40000); do\n"
                                "  (ulimit -v $kb; sirnet-node --connect ipc://hub --wait 1; echo status $?) &\n"
                                "done; wait");
    cr_assert(!g_regex_match_simple("status (?!3$|127$)", ran.out, G_REGEX_MULTILINE, 0), "%s", ran.out);
    sn_assert_holds(ran.err, "sirnet-node: out of memory");
}

Test(by_hand, the_systemd_unit_takes_the_status_of_a_stop_for_success)
{
    const sn_background run = start_run(SN_RESTLESS, "out", "");
    kill(run.pid, SIGTERM);
    sn_assert_holds(sn_read(SN_SOURCE_DIR "/deploy", "sirnet-run@.service"),
                    sn_textf("\nSuccessExitStatus=%d\n", sn_finish(run).status));
}

Test(by_hand, listening_on_a_path_never_removes_a_file)
{
    const sn_ran ran = sn_try("run", SN_FOUR_LINKS, "--listen ipc://scenario.yaml");
    cr_assert_eq(ran.status, 3);
    cr_assert_str_eq(sn_read(".", "scenario.yaml"), SN_FOUR_LINKS);
    sn_start("sirnet-node --connect ipc://hub");
    sn_run(SN_FOUR_LINKS, "--listen ipc://hub --processes 1");
}
