/* What the 3gpp rule and its model agree on. The rule's data is its mode, then any commands, one for each slot. */
#pragma once

typedef enum sn_tpc_mode { SN_TPC_OPEN, SN_TPC_ABSOLUTE, SN_TPC_ACCUMULATE } sn_tpc_mode;

/* Within this of its target, a receiver asks for no change. */
#define SN_TPC_DEAD_ZONE_DB 0.5
