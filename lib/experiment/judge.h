/* A model's own way of watching a batch. Whatever it sums over nodes, it sums in node order, so that a trial's measures
 * are the same alone or among others. */
#pragma once

#include "experiment/result.h"
#include "plan/store.h"

/* What the monitor asks of one judged frame. Each array is [lane]. */
typedef struct sn_watch {
    const sn_experiment *experiment;
    const sn_frame *frame;
    const double *scale;  /* the size of the states, against which differences count */
    const double *weight; /* how many slots this one stands for in the measures; NULL if none, in every lane */
    double *error;        /* to fill in, for the curves; NULL if not wanted */
} sn_watch;

struct sn_judge {
    size_t size;             /* of `self`, which is zeroed; anything that changes goes in the store */
    bool seldom_reads_field; /* `observe` reads the true field only to fill in the error */

    /* Optional. Arrays over nodes take sn_units(nodes, store->lanes) items. */
    void (*declare)(void *self, const sn_experiment *experiment, sn_store *store);
    void (*observe)(void *self, const sn_watch *watch);
    /* Optional: vetoes a rest, as at a saddle that the network is leaving too slowly to see. */
    bool (*may_rest)(const void *self, const sn_watch *watch, uint32_t lane);
    /* Optional: the first slot from which the lane has stayed at its goal; beyond the frame's slot if it is not there.
     */
    int32_t (*on_goal_from)(const void *self, uint32_t lane);
    /* Fills in the measures and model_values, after observing the trial's last frame. The rest of the result is done.
     */
    void (*finish)(void *self, const sn_watch *watch, uint32_t lane, sn_result *result);
};
