/* What the 3gpp rule and its model agree on. */
#pragma once

/* The rule's data: its mode, the handset's own limits in watts, then any commands, one for each slot. */
enum { SN_TPC_MODE, SN_TPC_LOW_W, SN_TPC_HIGH_W, SN_TPC_COMMANDS };

typedef enum sn_tpc_mode { SN_TPC_OPEN, SN_TPC_ABSOLUTE, SN_TPC_ACCUMULATE } sn_tpc_mode;

/* The subcarrier spacing for which P0 is given. */
#define SN_TPC_BASE_KHZ 15.0

/* Within this of its target, a receiver asks for no change. */
#define SN_TPC_DEAD_ZONE_DB 0.5
