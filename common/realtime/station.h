/* One node of a free run: an engine of its own, fed whatever has arrived when its clock ticks. Simulated delay and loss
 * then act on that, as they do on true outputs in any other run. It knows no socket or clock, so the node, the hub and
 * a replay all run the same code. */
#pragma once

#include "engine/engine.h"

typedef struct sn_station sn_station;

/* `plan` is that of any block that holds the node, and must outlive the station. `inputs` is the node's own, with
 * `stride` between them. Returns NULL and fills err on failure. */
sn_station *sn_station_new(const sn_plan *plan, uint32_t node, uint32_t trial, const double *inputs, size_t stride,
                           sn_error *err);
void sn_station_destroy(sn_station **station);
sn_engine *sn_station_engine(const sn_station *station);

/* A board is everyone's newest outputs, as [component][node]. Give the first before all else. */
void sn_station_open(sn_station *station, const double *board);
/* Lets every slot before this one pass, with nothing new heard and no update. */
void sn_station_skip(sn_station *station, int32_t slot);
/* Skips to the slot and observes it. */
const sn_frame *sn_station_look(sn_station *station, int32_t slot, const double *board);
/* Updates by the rule, or to a guest's `answer` if that is not NULL. Returns sn_engine_review's frame. */
const sn_frame *sn_station_fire(sn_station *station, const double *answer);
/* Writes what the node now sends, with `stride` between components. */
void sn_station_outputs(const sn_station *station, double *to, size_t stride);

/* Between slots, all that changes. */
size_t sn_station_bytes(const sn_station *station);
void sn_station_save(const sn_station *station, unsigned char *to);
void sn_station_restore(sn_station *station, const unsigned char *from);
