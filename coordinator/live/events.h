/* live.csv: all that a run took from the real world, in the order in which the hub met it. */
#pragma once

#include "experiment/experiment.h"
#include "formats/table_reader.h"
#include "util/file.h"

#define SN_EVENTS_FILE "live.csv"

typedef enum sn_event_kind {
    SN_EVENT_SLOT,   /* the hub's clock entered a slot */
    SN_EVENT_BOARD,  /* the hub sent everyone the newest outputs that it had */
    SN_EVENT_UPDATE, /* a node ticked, having last heard `board` */
    SN_EVENT_ASK,    /* a guest was sent its inputs, made from `board` */
    SN_EVENT_ANSWER, /* a guest gave `state` */
    SN_EVENT_JOIN,
    SN_EVENT_LEAVE,
    SN_EVENT_KINDS
} sn_event_kind;

/* What does not apply is -1, or NAN. */
typedef struct sn_live_event {
    sn_event_kind kind;
    int32_t trial, slot, node;
    int64_t board;
    double time_ms;
    double age, seen[SN_MAX_WIDTH], state[SN_MAX_WIDTH];
} sn_live_event;

sn_live_event sn_event_of(sn_event_kind kind, int32_t slot, int32_t node);

/* Each row ends in a checksum of itself and its line number, so that any damage shows where it is. */
typedef struct sn_event_file {
    sn_stream_file stream;
    uint32_t width; /* of `seen` and `state` */
    bool is_complex;
    uint64_t line; /* the last written or read */
    sn_table *reader;
    GString *row; /* for the checksum */
    bool intact;  /* the last row read has its checksum */
} sn_event_file;

sn_status sn_events_create(sn_event_file *file, const sn_experiment *experiment, const char *folder, sn_error *err);
sn_status sn_events_write(sn_event_file *file, const sn_live_event *event, sn_error *err);

sn_status sn_events_open(sn_event_file *file, const sn_experiment *experiment, const char *folder, sn_error *err);
/* False at the end, or after filling err for a row that is no event. */
bool sn_events_read(sn_event_file *file, sn_live_event *event, sn_error *err);
/* Fails at the last line read. */
__attribute__((format(printf, 3, 4))) sn_status sn_events_fail(const sn_event_file *file, sn_error *err,
                                                               const char *format, ...);
/* Fails unless the last row read is intact and holds what was recomputed. */
sn_status sn_events_confirm(const sn_event_file *file, const sn_live_event *recorded, const sn_live_event *recomputed,
                            sn_error *err);

/* Returns err->status. */
sn_status sn_events_close(sn_event_file *file, sn_error *err);
