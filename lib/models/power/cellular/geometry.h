/* What a drop is like before any power control, in the terms of 3GPP's calibration. Coupling loss is the mean loss to
 * the serving cell, antenna gain included. Geometry is the downlink SIR with every cell at one power. */
#pragma once

#include "models/power/power.h"

typedef enum sn_geometry_kind {
    SN_COUPLING_LOSS,
    SN_GEOMETRY,
    SN_GEOMETRY_WITHOUT_NOISE,
    SN_GEOMETRY_KINDS
} sn_geometry_kind;

extern const char *const sn_geometry_names[SN_GEOMETRY_KINDS];
extern const char *const sn_geometry_words[SN_GEOMETRY_KINDS];

/* geometry.c: after the noise, the limits and `distributions` are known. */
void sn_read_geometry(sn_experiment *experiment, sn_power *power);
/* Every cell's power, for this mobile's geometry. */
double sn_site_power_w(const sn_experiment *experiment, uint32_t mobile);
/* Fills [sn_geometry_kind][mobile], for slot 0. */
void sn_measure_geometry(const sn_experiment *experiment, uint32_t trial, double *values_db);

/* calibration.c */
void sn_read_calibration(sn_experiment *experiment, sn_power *power);
/* The summary's `calibration`, from its `distributions.network`. The caller owns it. */
json_t *sn_compare_calibration(const struct sn_calibration *calibration, const json_t *network);
void sn_describe_calibration(const json_t *comparison, GString *text);
