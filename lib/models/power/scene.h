/* One trial's whole network, as the coordinator works it out for itself. */
#pragma once

#include "models/power/power.h"
#include "models/power/radio.h"

typedef struct sn_scene {
    sn_radio radio; /* of the links that are there in the end */
    double *own, *present;
    sn_channel channel;
    sn_paths paths;
    sn_store store;
} sn_scene;

/* In slot 0, with fading only if `faded`. It borrows the trial's `inputs`. The caller owns the result. */
sn_scene *sn_scene_new(const sn_experiment *experiment, uint32_t trial, const double *inputs, bool faded);
void sn_scene_free(sn_scene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_scene, sn_scene_free)

/* Enters each later slot in turn. */
void sn_scene_advance(sn_scene *scene, int32_t slot);
/* What each link would hear from the interferers that the channel leaves out, by their mean gains. */
void sn_scene_left_out(const sn_scene *scene, const double *power_w, double *left_out_w);

/* The inputs that follow from a trial's gains: own gains, who is removed, and a balancing rule's goal. */
void sn_prepare_links(const sn_experiment *experiment, uint32_t trial, double *inputs);
