/* The part of the user's gains that a block of links reads, so that a process is sent no more than that. */
#pragma once

#include "base/error.h"
#include "channel/channel.h"

/* Makes `part` a copy of `whole` with only the gains that mobiles first .. first + count - 1 need. It borrows all else.
 * If that would save little, or memory is short, it borrows the gains too. */
void sn_stack_part(const sn_channel *whole, uint32_t mobiles, uint32_t first, uint32_t count, sn_channel *part);
void sn_stack_part_clear(sn_channel *part);

/* Puts the gains of a part that was unpacked from a message back in their places, with zeros between. */
sn_status sn_stack_spread(sn_channel *part, sn_error *err);
