/* Where nothing depends on the slot or on chance, a batch that comes back to earlier states, to the last bit, must go
 * round again. The engine then plays each slot from a tape of one period. The tape is not state: an engine that is
 * restored or narrowed just finds the cycle afresh. */
#pragma once

#include "engine/engine.h"

typedef struct sn_echo {
    bool listens, plays;
    int32_t marked_in, next_mark; /* slots */
    int32_t period;               /* 0 until the states come back to the mark */
    double *mark;                 /* the states of slot `marked_in`, and the outputs then on their way */
    double *tape;                 /* [slot % period]: states, outputs, moves and field */
} sn_echo;

/* Forgets all but whether to listen. */
void sn_echo_reset(sn_engine *engine);
/* While it listens and does not play, takes each slot once the true field is known. */
void sn_echo_listen(sn_engine *engine, const double *field);
/* While it plays, the engine's own arrays stand still. This points the frame at the current slot on the tape. */
void sn_echo_frame(sn_engine *engine);
/* Between slots: brings those arrays up to date, and resets. */
void sn_echo_stop(sn_engine *engine);
