/* One session with a coordinator: joining, answering, beating, and noticing that it has gone. */
#include "node/node.h"
#include "node/worker.h"
#include "wire/heartbeat.h"
#include "wire/pieces.h"

#include <errno.h>
#include <math.h>
#include <poll.h>

typedef struct session {
    const sn_node_options *options;
    sn_connection connection;
    sn_worker worker;
    sn_display *display; /* NULL unless it was started by hand */
    sn_heartbeat heartbeat;
    bool welcomed, ended;
    double silence_s;
    double spoke;
    sn_awake_clock clock;
    double heard, closed; /* by that clock; `closed` is INFINITY while connected */
    uint64_t answered;    /* the last request, */
    zmq_msg_t answer;     /* and its answer, in case a broken connection lost it */
    uint64_t long_messages;
    sn_assembly assembly;
} session;

static void send_frame(session *self, zmq_msg_t *frame)
{
    const size_t piece_bytes = self->options->local ? SN_LOCAL_PIECE_BYTES : SN_PIECE_BYTES;
    self->long_messages++;
    for (size_t offset = 0; offset < zmq_msg_size(frame); offset += piece_bytes) {
        zmq_msg_t piece;
        sn_wire_pack_piece(&piece, frame, self->long_messages, offset, piece_bytes);
        while (zmq_msg_send(&piece, self->connection.socket, ZMQ_DONTWAIT) < 0 && errno == EINTR) {
        }
        zmq_msg_close(&piece);
    }
    self->spoke = sn_seconds();
}

static void send_message(session *self, const sn_message *message)
{
    zmq_msg_t frame;
    sn_wire_pack(&frame, message, NULL, 0);
    send_frame(self, &frame);
    zmq_msg_close(&frame);
}

static void send_hello(session *self)
{
    sn_hello hello = self->options->hello;
    hello.again = self->welcomed;
    send_message(self, &SN_MESSAGE(HELLO, hello, &hello));
}

static void beat(void *context)
{
    session *self = context;
    if (self->welcomed && sn_seconds() - self->spoke >= self->silence_s / 12) {
        send_message(self, &SN_MESSAGE_OF(BEAT, Beat, beat));
    }
}

static void take_welcome(session *self, const Sirnet__Welcome *welcome, sn_error *err)
{
    self->welcomed = true;
    self->silence_s = SN_MAX(welcome->silence_ms, 100) / 1e3;
    const double period_s = self->silence_s / 10;
    sn_connection_set(&self->connection, ZMQ_RCVTIMEO,
                      (int)(1e3 * (self->connection.monitor ? SN_MIN(period_s, 0.1) : period_s)));
    if (!self->heartbeat.running && !sn_heartbeat_start(&self->heartbeat, period_s, beat, self)) {
        sn_fail(err, SN_FAILED, "cannot start a thread: %m");
    }
}

static void send_failure(session *self, sn_error *err)
{
    sn_connection_set(&self->connection, ZMQ_LINGER, 1000);
    send_message(self, &SN_MESSAGE_OF(STOP, Stop, stop, .reason = err->message));
}

static void take_request(session *self, sn_received *request, sn_error *err)
{
    const uint64_t sequence = request->message ? request->message->sequence : UINT64_MAX;
    if (sequence > self->answered) {
        zmq_msg_t answer;
        pthread_mutex_unlock(&self->heartbeat.lock);
        const sn_status status = self->options->hello.guest
                                     ? sn_guest_answer(request->message, stdout, stdin, &answer, err)
                                     : sn_worker_answer(&self->worker, request, self->options->answers, &answer, err);
        pthread_mutex_lock(&self->heartbeat.lock);
        if (status != SN_OK) {
            send_failure(self, err);
            return;
        }
        if (self->display && self->worker.engine) {
            sn_display_follow(self->display, self->worker.engine);
        }
        self->answered = sequence;
        zmq_msg_move(&self->answer, &answer);
    }
    if (sequence && sequence == self->answered) {
        send_frame(self, &self->answer);
    }
}

static void take_message(session *self, sn_received *received, sn_error *err)
{
    const sn_message *message = received->message;
    const Sirnet__Message__BodyCase body = message ? message->body_case : SN_BODY(_NOT_SET);
    if (body == SN_BODY(WELCOME)) {
        take_welcome(self, message->welcome, err);
    } else if (body == SN_BODY(STOP)) {
        char reason[sizeof err->message / 2];
        sn_wire_printable(reason, sizeof reason, message->stop->reason);
        self->ended = true;
        if (*reason) {
            sn_fail(err, SN_FAILED, "the coordinator at %s says: %s", self->connection.endpoint, reason);
        }
    } else if (body != SN_BODY(BOARD)) {
        take_request(self, received, err);
    } else if (self->worker.ticker) {
        sn_ticker_hear(self->worker.ticker, received, sn_now_ns(), err);
    }
}

static void take(session *self, zmq_msg_t *frame, sn_error *err)
{
    sn_received received = sn_wire_unpack(zmq_msg_data(frame), zmq_msg_size(frame));
    const sn_assembled assembled = sn_assembly_add(&self->assembly, &received, INT32_MAX);
    if (assembled == SN_WHOLE) {
        sn_area_find_payload(self->options->broadcasts, &received);
        take_message(self, &received, err);
    } else if (assembled == SN_TOO_LONG) {
        sn_fail(err, SN_FAILED, "out of memory for a message of %.0f MB",
                (double)received.message->piece->length / 1e6);
        send_failure(self, err);
    }
    sn_received_clear(&received);
    self->heard = sn_awake_seconds(&self->clock);
}

static void watch_coordinator(session *self, sn_error *err)
{
    const double now = sn_awake_seconds(&self->clock);
    for (int event; (event = sn_wire_event(self->connection.monitor));) {
        if (event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED) {
            self->closed = INFINITY;
            send_hello(self);
        } else {
            self->closed = SN_MIN(self->closed, now);
        }
    }
    if (now - self->closed > 2 * SN_RECONNECT_S) {
        sn_fail(err, SN_FAILED, "lost the coordinator at %s: it closed the connection", self->connection.endpoint);
    } else if (now - self->heard > self->silence_s) {
        sn_fail(err, SN_FAILED, "lost the coordinator at %s: it was silent for %g s", self->connection.endpoint,
                self->silence_s);
    }
}

/* In a free run, once all that has arrived is read: ticks, or sleeps until it is time to or more arrives. */
static void tick_or_sleep(session *self)
{
    const int64_t now_ns = sn_now_ns();
    const int64_t due_ns = sn_ticker_due_ns(self->worker.ticker);
    zmq_msg_t frame;
    if (now_ns < due_ns) {
        struct pollfd arrival = {.events = POLLIN};
        zmq_getsockopt(self->connection.socket, ZMQ_FD, &arrival.fd, &(size_t){sizeof arrival.fd});
        ppoll(&arrival, sn_ticker_times_boards(self->worker.ticker),
              &(struct timespec){0, SN_MIN(due_ns - now_ns, 50000000)}, NULL);
    } else if (sn_ticker_tick(self->worker.ticker, now_ns, self->display, &frame)) {
        send_frame(self, &frame);
        zmq_msg_close(&frame);
    }
}

static void run_session(session *self, sn_error *err)
{
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    zmq_msg_init(&self->answer);
    sn_connection_set(&self->connection, ZMQ_RCVTIMEO, 100);
    send_hello(self);
    self->heard = sn_awake_seconds(&self->clock);
    pthread_mutex_lock(&self->heartbeat.lock);
    while (!self->ended && err->status == SN_OK) {
        if (zmq_msg_recv(&frame, self->connection.socket, self->worker.ticker ? ZMQ_DONTWAIT : 0) >= 0) {
            take(self, &frame, err);
        } else if (self->worker.ticker) {
            if (self->connection.monitor && sn_awake_seconds(&self->clock) > self->heard + 0.04) {
                watch_coordinator(self, err);
            }
            tick_or_sleep(self);
        } else if (self->connection.monitor) {
            watch_coordinator(self, err);
        }
        beat(self);
    }
    pthread_mutex_unlock(&self->heartbeat.lock);
    sn_heartbeat_stop(&self->heartbeat);
    sn_assembly_clear(&self->assembly);
    zmq_msg_close(&self->answer);
    zmq_msg_close(&frame);
}

sn_status sn_node_serve(const sn_node_options *options, sn_error *err)
{
    void *context = zmq_ctx_new();
    session self = {
        .options = options, .heartbeat = SN_HEARTBEAT_INIT, .silence_s = options->wait_s, .closed = INFINITY};
    sn_display display = {0};
    self.display = options->hello.wish_case == SIRNET__HELLO__WISH_TICKET ? NULL : &display;
    if (sn_connection_open(context, options, &self.connection, err) == SN_OK) {
        run_session(&self, err);
    }
    sn_display_end(&display);
    sn_connection_close(&self.connection);
    sn_worker_clear(&self.worker);
    zmq_ctx_term(context);
    return err->status;
}
