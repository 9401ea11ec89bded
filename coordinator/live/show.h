/* --watch and --pace: a run as something to look at. Neither changes a result. */
#pragma once

#include "run/job.h"

typedef struct sn_show {
    bool watch, pace;
    double pace_ms; /* 0 until known */

    const sn_experiment *experiment;
    const bool *present; /* [node]; NULL if all always are */
    double *ages;        /* [node]: at its last update */
    double began, first_s, next_draw;
    int lines;
} sn_show;

/* Settles the pace, and has a paced experiment exchange every slot. */
void sn_show_prepare(sn_show *show, sn_experiment *experiment);
void sn_show_attach(sn_show *show, sn_job *job);
/* Wipes the table from a terminal, since the results follow. */
void sn_show_end(sn_show *show);
