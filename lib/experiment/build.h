/* What models are built with. */
#pragma once

#include "experiment/experiment.h"

#define sn_note(experiment, ...) g_ptr_array_add((experiment)->notes, sn_format((experiment)->scenario, __VA_ARGS__))

/* A protobuf message with its defaults, that lasts as long as the scenario: sn_new_message(s, Law, law). */
#define sn_new_message(scenario, Type, type) ((Sirnet__##Type *)sn_message_new(scenario, &sirnet__##type##__descriptor))
void *sn_message_new(sn_scenario *scenario, const ProtobufCMessageDescriptor *descriptor);

/* Faults the scenario unless there is memory for `engine_bytes`, and for what a run keeps of so many nodes outside its
 * engine. A model that makes many nodes out of little input asks before it builds them. */
bool sn_nodes_fit(sn_experiment *experiment, size_t nodes, size_t engine_bytes);
/* Fixes the size of the network and makes its inputs: 0, but 1 for OWN and PRESENT. Faults `path` if it is too large.
 */
void sn_set_nodes(sn_experiment *experiment, size_t nodes, const char *path);

static inline double *sn_input_of(const sn_experiment *experiment, sn_input input)
{
    return experiment->inputs + sn_input_row(&experiment->plan, input) * experiment->plan.nodes;
}

/* For an optional key that has no default. */
static inline double sn_number_or(sn_scenario *scenario, const char *path, double absent)
{
    return sn_has(scenario, path) ? sn_number(scenario, path) : absent;
}

/* From -1 to 1. Steps of the golden ratio give every node another share, so that no symmetry of the network survives.
 */
static inline double sn_perturbation_of(uint32_t node)
{
    const double turns = (node + 1) * 0.6180339887498949;
    return 2 * (turns - floor(turns)) - 1;
}

/* Fills an input from a per-node key. */
void sn_read_input(sn_experiment *experiment, sn_input input, const char *path);
void sn_fill_input(sn_experiment *experiment, sn_input input, double value);

/* The square real matrix under a key, turned over if `network.transpose` says so; it also fixes the size of the
 * network and takes the nodes' labels. NULL after a fault; `hint` ends the message for a wrong shape. */
const sn_matrix *sn_read_network_matrix(sn_experiment *experiment, const char *path, const char *hint);
#define SN_TRANSPOSE_KEY                                                                                               \
    {                                                                                                                  \
        "network.transpose", SN_FLAG, "the matrix has a row for each sender, not each receiver", "false"               \
    }

sn_term *sn_add_term(sn_experiment *experiment, const char *coupling);
/* Adds a "matrix" term. Its diagonal goes into `diagonal` ([node]) or, if that is NULL, weighs each node's own output.
 * If `may_thin` and the matrix is large and mostly zero, only its nonzero entries become links; that depends on the
 * values alone, never on the kind of file. Only a plan's sole term may thin. */
sn_term *sn_add_matrix_term(sn_experiment *experiment, const sn_matrix *matrix, bool may_thin, double *diagonal);
void sn_add_pause(sn_experiment *experiment, uint32_t node, uint32_t from, uint32_t to, bool absent);

/* Reads `links` into the plan, and adds the waits for messages to the experiment's stretch. */
void sn_read_links(sn_experiment *experiment);
