/* Follows a script of delays, or lets a search choose them. */
#pragma once

#include "plan/grid.h"

/* In place of a delay: the link follows its law. */
enum { SN_UNSCRIPTED = -2 };

typedef enum sn_fate_kind { SN_MESSAGE_FATES, SN_REPORT_FATES, SN_FIRING_FATES, SN_FATE_KINDS } sn_fate_kind;

/* Stands in for the rows of a plan's scripts, so that each of eight or more lanes can follow a pattern of its own. */
typedef struct sn_fate_chooser {
    void *context;
    /* Fills [link][lane] with the delays of what is sent in a slot, within the script's range or SN_LOST. Reports, and
     * messages drawn for each sender, have a link for each node. For firings, fills [node][lane] with 0 or SN_LOST. */
    void (*choose)(void *context, sn_fate_kind kind, int32_t slot, int32_t *fates);
} sn_fate_chooser;

/* Brings each cell's delay up to the slot of sending. Call it for every slot in turn; `first` marks the first call. */
void sn_script_delays(const sn_script *script, const sn_grid *grid, int32_t slot, bool first, int32_t *delays);
/* Fills [unit] with -1 where the script fires the node in this slot, and 0 elsewhere. */
void sn_script_firing(const sn_script *script, const sn_grid *grid, int32_t slot, int32_t *fired);
/* Whether a script from the wire is safe to follow. NULL is. */
bool sn_script_holds(const sn_script *script, uint32_t nodes, bool has_delays);
