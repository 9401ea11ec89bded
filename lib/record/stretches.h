/* Cuts a sweep's points into stretches, each of which one thread takes and then writes. Points that can be stepped as a
 * group (run/together.h) share a stretch; any other point is a stretch by itself. */
#pragma once

#include "record/session.h"

enum { SN_LONGEST_STRETCH = 256 };

/* For the recording's points from its next to `end` - 1, counted within its shard: where each stretch starts, and then
 * `end`, as uint32_t. The caller frees it. */
GArray *sn_cut_stretches(const sn_session *session, uint32_t end);
/* What the study knows of one such point. */
const sn_point_cost *sn_cost_at(const sn_session *session, uint32_t place);
