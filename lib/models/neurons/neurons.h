/* The sir-network model: what its files share. */
#pragma once

#include "base/isa.h"
#include "experiment/judge.h"
#include "math/storage.h"
#include "patterns/patterns.h"

/* The signs of the prototype that a trial should recall. */
#define SN_IN_SIGNS (SN_IN_EXTRA + 2)

/* A network without prototypes has only those before SN_RECALLED, and then SN_SIR_ERROR: see sn_sir_error_place. */
enum {
    SN_V,
    SN_ENERGY,
    SN_BALANCED,
    SN_RECALLED, /* the readouts, of which exactly one is 1 */
    SN_OTHER,
    SN_SPURIOUS,
    SN_UNDECIDED,
    SN_FLICKERING,
    SN_RECALL_SLOT,
    SN_WRONG_SIGNS,
    SN_SOURCE,
    SN_DISTANCE,
    SN_TIED,
    SN_SIR_ERROR,
    SN_OVERLAP,
    SN_RETRIEVED,
    SN_READOUTS = SN_RECALL_SLOT - SN_RECALLED,
};

typedef struct sn_probes {
    size_t distances; /* 0 if the trials are not probes */
    const double *distance;
    uint64_t *sets; /* how many sets of signs there are to flip at each distance; NULL if they are drawn */
    uint64_t total;
} sn_probes;

/* Weights that store prototypes: the product of two factors, [rank][node] each, or else a matrix. */
typedef struct sn_design {
    size_t rank;
    const double *left, *right;
    double *weights;
    double *memory; /* what it holds, for g_free */
} sn_design;

typedef struct sn_neurons {
    sn_patterns prototypes;
    bool drawn; /* each trial has prototypes of its own, and those above are trial 0's */
    sn_storage storage;
    sn_design design;
    bool hebb, orthogonal, symmetric;
    bool signs;        /* Hopfield's discrete rule, which has an energy but neither V nor SIR */
    double slope;      /* of the output at 0; NAN unless it is a sigmoid */
    double step, gain; /* of a smooth rule, which moves by step * gain * e while e is small; else NAN */
    double largest_a;
    sn_starts starts;
    sn_probes probes;
} sn_neurons;

static inline size_t sn_sir_error_place(const sn_neurons *neurons)
{
    return neurons->prototypes.count ? SN_SIR_ERROR : SN_RECALLED;
}

/* design.c */
extern const char *const sn_storage_names[SN_STORAGES];
/* Whether the weights can be worked out in some seconds. */
bool sn_storage_fits(const sn_patterns *prototypes, sn_storage storage);
sn_design sn_design_for(const sn_patterns *prototypes, sn_storage storage);
/* How many prototypes give each neuron a field of its own sign, or none. */
size_t sn_count_fixed(const sn_patterns *prototypes, const sn_design *design);
/* The first neuron whose factors are all 0, so that it hears no other; -1 if there is none. */
int64_t sn_isolated_neuron(const sn_patterns *prototypes, const sn_design *design);
/* Once the links are read. */
void sn_add_design_term(sn_experiment *experiment);

/* prototypes.c */
void sn_read_prototypes(sn_experiment *experiment, const char *path);
void sn_design_hebb(sn_experiment *experiment);
/* One of a trial's prototypes. If they are drawn, it is written into `room`. */
const double *sn_prototype_of(const sn_experiment *experiment, uint32_t trial, uint32_t index, double *room);
/* The dot product of signs (-1, 0 or 1) with each of a trial's prototypes: N less twice their Hamming distance. */
void sn_overlaps(const sn_experiment *experiment, uint32_t trial, const double *signs, double *overlaps);
/* The size of the stored states of an orthogonal Hebb design, which may be 0; NAN for any other network. */
double sn_stored_size(const sn_experiment *experiment);
/* The largest x with x = height tanh(slope x). */
double sn_tanh_crossing(double height, double slope);

/* probes.c */
void sn_read_probes(sn_experiment *experiment);
/* Writes a trial's start, and the signs of its source as SN_IN_SIGNS. */
void sn_prepare_neurons(const sn_experiment *experiment, uint32_t trial, double *inputs);
/* The prototype that a trial should recall: the one that its probe was made from, or else the nearest to its start.
 * `room` is for the nodes. */
uint32_t sn_source_of(const sn_experiment *experiment, uint32_t trial, const double *start, double *room);

/* weights.c */
bool sn_weights_symmetric(const sn_plan *plan);
/* The sums of |w| over each row, or each column. The caller frees them. */
double *sn_weight_sizes(const sn_experiment *experiment, bool by_column);

/* readout.c. V and the energy are NAN where the network has none. */
double sn_neuron_v(const sn_experiment *experiment, const sn_frame *frame, uint32_t lane);
/* The mean of |1 - SIR| over the neurons whose field is not 0. */
double sn_neuron_sir_error(const sn_experiment *experiment, const sn_frame *frame, uint32_t lane);
double sn_neuron_energy(const sn_experiment *experiment, const sn_frame *frame, uint32_t lane);
/* Fills the measures from SN_RECALLED on. `room` is for twice the nodes. */
void sn_read_out(const sn_watch *watch, uint32_t lane, bool flickers, double held_from, double *room,
                 sn_result *result);

void sn_neuron_exact(const sn_experiment *experiment, json_t *exact);
void sn_neuron_describe_exact(const sn_experiment *experiment, const json_t *summary, GString *text);
void sn_neuron_describe_results(const sn_experiment *experiment, const json_t *summary, GString *text);
extern const sn_accumulator sn_recall_accumulator;
SN_SIMD_DECLARE(const sn_judge, sn_neuron_judge, );
