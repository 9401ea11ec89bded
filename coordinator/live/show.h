/* --watch and --pace: a table of the nodes as a run goes, and slowing the run down. Neither changes a result. */
#pragma once

#include "run/job.h"

typedef struct sn_show {
    bool watch, pace;
    double pace_ms; /* 0 until known */

    const sn_experiment *experiment;
    const bool *present; /* [node]; NULL if all always are */
    double *ages;        /* [node]: at its last update */
    double origin_s;     /* when slot 0 was due; NAN before the first frame */
    double next_draw;
    int lines;        /* of the table now on the terminal */
    unsigned notices; /* how many had been printed when it was drawn */
} sn_show;

/* Chooses the default pace, and makes a paced experiment exchange every slot. */
void sn_show_prepare(sn_show *show, sn_experiment *experiment);
void sn_show_attach(sn_show *show, sn_job *job);
/* Erases the table from a terminal, since the results follow. */
void sn_show_end(sn_show *show);
