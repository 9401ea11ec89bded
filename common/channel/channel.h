/* A radio channel as the plan describes it. Its gains are a pure function of the seed, the trial and the slot.
 *
 * A path joins a mobile and a site. A cell is one site on one resource. Link i hears link j through the path between
 * j's transmitter and i's receiver, so mobiles times sites numbers stand for the whole matrix. Each sector
 * counts as a site; the sectors that stand in one place are a mast. */
#pragma once

#include "plan/plan.h"

typedef Sirnet__Channel sn_channel;
typedef Sirnet__Propagation sn_propagation;
typedef Sirnet__Antenna sn_antenna;

#define SN_GIVEN SIRNET__CHANNEL__LAYOUT__GIVEN
#define SN_HEX SIRNET__CHANNEL__LAYOUT__HEX
#define SN_PAIRS SIRNET__CHANNEL__LAYOUT__PAIRS
#define SN_POSITIONS SIRNET__CHANNEL__LAYOUT__POSITIONS

enum { SN_MAX_CELLS = 1 << 20 };

/* Whether the arrays have the sizes and values that drops and paths rely on. */
bool sn_channel_holds(const sn_channel *channel, uint32_t mobiles);

static inline uint32_t sn_channel_resources(const sn_channel *channel)
{
    return (uint32_t)channel->n_member_start - 1;
}

static inline uint32_t sn_channel_cells(const sn_channel *channel)
{
    return channel->sites * sn_channel_resources(channel);
}

static inline uint32_t sn_channel_sectors(const sn_channel *channel)
{
    return channel->sectors ? channel->sectors : 1;
}

static inline uint32_t sn_channel_masts(const sn_channel *channel)
{
    return channel->sites / sn_channel_sectors(channel);
}

static inline bool sn_channel_is_rician(const sn_channel *channel)
{
    return channel->fading && channel->rice_factor > 0;
}

static inline bool sn_channel_varies(const sn_channel *channel)
{
    return channel->fading || channel->step_slots;
}

static inline bool sn_channel_hands_over(const sn_channel *channel)
{
    return channel->step_slots && !channel->paired && !channel->n_serving && !channel->serves_cell;
}

/* Whether every transmitter has a fair chance of drawing a receiver that lies in the square. */
static inline bool sn_pairs_fit_inside(const sn_channel *channel)
{
    return channel->nearest_m >= 0 && 2 * channel->nearest_m <= channel->size_m &&
           channel->nearest_m <= channel->farthest_m && channel->farthest_m <= channel->size_m &&
           channel->size_m < 1e100;
}

/* The most transmitters that one receiver could hear: sites on the downlink, one resource's mobiles on the uplink. */
uint32_t sn_channel_transmitters(const sn_channel *channel);
