/* What a node that was started by hand shows of itself, on standard output. */
#pragma once

#include "engine/engine.h"

/* Starts zeroed. */
typedef struct sn_display {
    const sn_rule *rule;
    bool powers, unshown, line_open;
    int32_t node, slot;
    double state, sir, target;
    double next_s;
} sn_display;

/* Takes a unit that is about to be stepped. A terminal's one line is rewritten; elsewhere there is one a second. */
void sn_display_unit(sn_display *display, const sn_block *block, size_t unit);
/* Has the engine show the first unit that fires in each slot. */
void sn_display_follow(sn_display *display, sn_engine *engine);
/* Shows the last that it took. */
void sn_display_end(sn_display *display);
