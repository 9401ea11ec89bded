/* The barest libzmq hub: one ROUTER, a DEALER in each process, ipc, and one frame each way an exchange. It has no
 * encoding, recording, measuring or fault handling. Start-up is not timed. */
#include "rounds.h"

#include <signal.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <zmq.h>

static int checked(int result)
{
    if (result < 0) {
        perror("zmq_floor");
        exit(1);
    }
    return result;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void *open_socket(void *context, int type)
{
    void *socket = zmq_socket(context, type);
    checked(zmq_setsockopt(socket, ZMQ_RCVTIMEO, &(int){60000}, sizeof(int)));
    checked(zmq_setsockopt(socket, ZMQ_BACKLOG, &(int){4096}, sizeof(int)));
    checked(zmq_setsockopt(socket, ZMQ_RECONNECT_IVL, &(int){10}, sizeof(int)));
    return socket;
}

#define ROUTE(process) ((uint8_t[]){1, (uint8_t)((process) >> 8), (uint8_t)(process)})

static void node(shape s, int process, const char *endpoint)
{
    const block b = block_new(s, process);
    double *heard = doubles(s.share * s.processes);
    void *socket = open_socket(zmq_ctx_new(), ZMQ_DEALER);
    checked(zmq_setsockopt(socket, ZMQ_ROUTING_ID, ROUTE(process), 3));
    checked(zmq_connect(socket, endpoint));
    for (;;) {
        checked(zmq_send(socket, b.outputs, sizeof(double) * s.share, 0));
        if (checked(zmq_recv(socket, heard, sizeof(double) * s.share * s.processes, 0)) == 0) {
            _exit(0);
        }
        block_step(s, &b, heard);
    }
}

static void hub(shape s, const char *endpoint)
{
    void *context = zmq_ctx_new();
    void *socket = open_socket(context, ZMQ_ROUTER);
    checked(zmq_bind(socket, endpoint));
    double start = 0;
    for (int exchange = 0; exchange <= s.exchanges; exchange++) {
        zmq_msg_t all; /* one counted buffer serves every process */
        checked(zmq_msg_init_size(&all, sizeof(double) * s.share * s.processes));
        double *heard = zmq_msg_data(&all);
        for (int answers = 0; answers < s.processes; answers++) {
            uint8_t route[3];
            checked(zmq_recv(socket, route, sizeof route, 0));
            checked(zmq_recv(socket, heard + (route[1] << 8 | route[2]) * s.share, sizeof(double) * s.share, 0));
        }
        start = exchange ? start : now();
        if (exchange == s.exchanges) {
            report(s, heard, now() - start);
        }
        for (int process = 0; process < s.processes; process++) {
            zmq_msg_t copy;
            zmq_msg_init(&copy);
            if (exchange < s.exchanges) {
                zmq_msg_copy(&copy, &all);
            }
            checked(zmq_send(socket, ROUTE(process), 3, ZMQ_SNDMORE));
            checked(zmq_msg_send(&copy, socket, 0));
        }
        zmq_msg_close(&all);
    }
    while (wait(NULL) > 0) {
    }
    zmq_close(socket);
    zmq_ctx_term(context);
}

int main(int argc, char **argv)
{
    const shape s = shape_from(argc, argv, 0);
    char endpoint[64];
    snprintf(endpoint, sizeof endpoint, "ipc://@zmq_floor.%d", getpid());
    for (int process = 0; process < s.processes; process++) {
        if (checked(fork()) == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            node(s, process, endpoint);
        }
    }
    hub(s, endpoint);
    return 0;
}
