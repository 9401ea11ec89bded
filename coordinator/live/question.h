/* What a guest is asked, and the check of its answer. */
#pragma once

#include "cluster/hub.h"

/* One node that is about to fire. */
typedef struct sn_asked {
    sn_block block;
    size_t unit;
} sn_asked;

/* They are all in one trial and slot. */
void sn_ask_guest(sn_hub *hub, uint32_t place, const sn_experiment *experiment, const sn_asked *nodes, size_t count);
/* Returns the states, as [node][component]; or else NULL, and the guest is lost for what was wrong with them. */
const double *sn_take_answer(sn_hub *hub, uint32_t place, const sn_experiment *experiment, const sn_asked *nodes,
                             size_t count, const sn_message *message);
