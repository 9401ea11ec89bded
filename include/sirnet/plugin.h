/* Your own update rule for sirnet, in C or C++. This header is all that a plug-in needs:
 *
 *     cc -O3 -ffp-contract=off -shared -fPIC my_rule.c -o my_rule.so
 *     sirnet run cell.yaml --plugin my_rule.so --set rule=my-rule
 *
 * To keep the promise of one result wherever nodes run, compute each unit from that unit's own entries alone, keep
 * whatever must be remembered in its state, and take functions and random numbers from `math`, not from libm or rand.
 * Several threads call the rule at once. */
#ifndef SIRNET_PLUGIN_H
#define SIRNET_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __FAST_MATH__
#error "-ffast-math and -Ofast change how the whole process rounds; build the plug-in without them"
#endif

/* Put this before a function to have it compiled for wide vectors too, and chosen at run time. The bits are the same.
 */
#ifdef __x86_64__
#define SIRNET_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define SIRNET_VECTORISED
#endif

#define SIRNET_PLUGIN_ABI 2
#define SIRNET_MAX_PARAMETERS 16
#define SIRNET_MAX_STATES 8 /* of a plug-in's own */

/* A rule's traits. A rule counts as random unless it says that it is deterministic: that it draws nothing, and gives
 * the same answer in every trial that is given the same. If it then draws from `math`, it gets NaN. */
#define SIRNET_DETERMINISTIC 1U
/* A power-control rule that seeks rate, and sets a power on each of `width` carriers. */
#define SIRNET_CARRIERS 2U

typedef struct sirnet_block sirnet_block;

/* The same bits on every machine. Arithmetic, sqrt, fabs, floor and fma are exact, so use C's own. */
typedef struct sirnet_math {
    double (*exp)(double x);
    double (*log)(double x);
    double (*pow)(double x, double y);
    double (*sin)(double x);
    double (*cos)(double x);
    double (*tanh)(double x);
    double (*to_db)(double ratio);
    double (*from_db)(double db);

    /* The same values for `count` numbers at once, in vector instructions. `to` may be `from`. */
    void (*exp_all)(double *to, const double *from, size_t count);
    void (*log_all)(double *to, const double *from, size_t count);
    void (*pow_all)(double *to, const double *from, double y, size_t count);
    void (*tanh_all)(double *to, const double *from, size_t count);

    /* Fixed by the seed, the unit's trial and node, the slot and `draw`, which numbers the draws of one update from 0
     * to 2^24 - 1. The first is uniform in (0, 1), the second standard normal. */
    double (*uniform)(const sirnet_block *block, size_t unit, uint32_t draw);
    double (*normal)(const sirnet_block *block, size_t unit, uint32_t draw);
} sirnet_math;

/* Some units; a unit is one node in one trial. Each array has `count` entries. Some units are padding or do not fire
 * in this slot: compute them like the rest, and sirnet drops the result. Later versions add fields only at the end. */
struct sirnet_block {
    size_t count; /* a multiple of 8 */
    int32_t slot;
    uint32_t nodes;           /* in the whole network */
    const double *parameters; /* in the order declared */
    const int32_t *trial, *node;

    uint32_t width;        /* components of the model's state: 1, or 2 for a complex number */
    uint32_t output_width; /* of `output` */
    uint32_t field_width;  /* of `field` and `bias` */
    uint32_t size;         /* of this struct, in the sirnet that calls */

    /* Each is [component][unit]. state[0] is the power in W, or the neuron's state; in complex-memory, state[1] is its
     * imaginary part. The plug-in's own states follow, from state[width], and start at 0. */
    const double *const *state;
    double *const *next;
    double *const *output;

    /* A neuron's input, as it sees it. For a mobile, the interference plus noise in W that would give the reported SIR
     * at its present power: the reported SIR is own * state[0] / field[0]. */
    const double *const *field;
    const double *const *bias; /* the part of the field that comes from no other node: a mobile's noise */
    const double *own;         /* a mobile's reported gain; a neuron's a */
    const double *target;      /* a mobile's target SIR */
    const double *low, *high;  /* a mobile's power limits, which sirnet applies to `next` */

    const sirnet_math *math;
    const void *internal;

    /* For `step`: a mobile's newest report, as it was measured. Without report delay or loss, these are own, field[0]
     * and state[0]. */
    const double *reported_gain;         /* with any processing gain */
    const double *reported_interference; /* plus noise, in W */
    const double *reported_power;        /* in W */

    /* Where the goal is the sum rate, a component is a carrier, field[c] is its reported interference plus noise, and
     * `high` is the budget for all of them, which sirnet keeps. */
    const double *const *carrier_gain;  /* [carrier]: as reported, */
    const double *const *carrier_power; /* like the power at which it was measured */
    const double *weight;               /* of the link's rate */
};

typedef struct sirnet_parameter {
    const char *key; /* lower-case letters, digits and _; it becomes the scenario's rule.KEY */
    const char *help;
    double fallback;  /* NAN if it must be given */
    double low, high; /* the values allowed, ends included; both 0 allows any */
    int step_size;    /* nonzero if rule.decay scales it */
} sirnet_parameter;

typedef struct sirnet_rule {
    int abi;           /* SIRNET_PLUGIN_ABI */
    const char *model; /* such as "power-control" */
    const char *name;  /* lower-case letters, digits and - */
    const char *summary;
    sirnet_parameter parameters[SIRNET_MAX_PARAMETERS];
    uint32_t own_states; /* how many numbers each unit remembers, beyond the model's state */
    /* Optional: sets the first state, in `next`, which holds the scenario's start. The field is not known yet. */
    void (*init)(const sirnet_block *block);
    /* Writes every component of `next`. If one is NaN, or becomes infinite, the trial ends as diverging. */
    void (*step)(const sirnet_block *block);
    /* Optional: writes `output` from `state`. Without it, a node sends its state. */
    void (*output)(const sirnet_block *block);
    /* Optional: moves `next` into the set that the rule allows. It follows `init`, `step` and any guest's answer. */
    void (*project)(const sirnet_block *block);
    uint32_t traits; /* any of SIRNET_DETERMINISTIC and SIRNET_CARRIERS */
    /* Optional, for power control: writes a price for each carrier into `next`, from the state and the field just
     * measured. Prices travel under the links' delay and loss. In `step`, field[width + c] is then the sum of the
     * others' prices, each times the gain from this transmitter to their receiver; output[width + c] is its own. */
    void (*price)(const sirnet_block *block);
    uint64_t reserved[15]; /* leave it 0: later versions put new fields here, for which 0 means none */
} sirnet_rule;

/* The one thing that a plug-in defines. */
#ifdef __cplusplus
extern "C" {
#endif
extern __attribute__((visibility("default"))) const sirnet_rule sirnet_plugin;
#ifdef __cplusplus
}
#endif

#endif
