/* sirnet-node as a library, so that a program with rules or couplings of its own can be a node too. */
#pragma once

#include "wire/key.h"
#include "wire/shared.h"

#include <stdio.h>

enum { SN_MOST_ENDPOINTS = 32 };

typedef struct sn_node_options {
    const char *endpoints[SN_MOST_ENDPOINTS]; /* of one coordinator; the first to answer is used */
    size_t endpoint_count;
    bool encrypted;
    const char *key_file; /* NULL for an agent, which makes its own key */
    sn_keys keys;
    sn_hello hello;
    double wait_s; /* for the coordinator to appear */
    bool stay, agent;
    uint32_t forks; /* how many nodes an agent starts */
    bool by_rank;   /* mpirun started it: its ticket follows from its rank, and it has no standard input */
    bool local;     /* the coordinator started it on its own machine: it dies with it, and so need not watch it */
    sn_area broadcasts, answers; /* in the memory that a local node shares with it */
} sn_node_options;

/* The whole program. Returns its exit status. */
int sn_node_main(int argc, char **argv);

/* Joins a coordinator, and answers it until one of them stops. */
sn_status sn_node_serve(const sn_node_options *options, sn_error *err);

/* What the coordinator starts on each host. It forks the nodes, reports those that end, and kills the rest if standard
 * input closes. Returns true in each node, with `options` ready to serve, and false in the agent once it is done. */
bool sn_node_agent(sn_node_options *options, sn_error *err);

/* For a guest whose rule is another program: questions go to that as lines of text, and it answers with a line of
 * numbers. docs/live.md has the format. On success, initialises `answer`. */
sn_status sn_guest_answer(const sn_message *request, FILE *questions, FILE *answers, zmq_msg_t *answer, sn_error *err);

/* A node's one connection to the coordinator. */
typedef struct sn_connection {
    void *socket;
    void *monitor; /* of handshakes and disconnections; NULL for a local node */
    const char *endpoint;
} sn_connection;

/* Tries every endpoint at once, and keeps the first at which the handshake succeeds. A refusal says why. */
sn_status sn_connection_open(void *context, const sn_node_options *options, sn_connection *connection, sn_error *err);
void sn_connection_close(sn_connection *connection);
void sn_connection_set(const sn_connection *connection, int option, int value);
