/* Engines that step the same trials of the same network under different rules, parameters or inputs. They meet the same
 * channel and the same fates, so one more engine, the lead, works those out for all. Each member gives the bits that it
 * would give alone. */
#pragma once

#include "engine/engine.h"

enum { SN_MAX_MEMBERS = 32 };

typedef struct sn_group sn_group;

/* Of the work that each member would do alone. */
typedef enum sn_sharing { SN_SHARES_LITTLE, SN_SHARES_SOME, SN_SHARES_MOST } sn_sharing;

sn_sharing sn_group_sharing(const sn_plan *plan);
/* The fewest members that gain by being a group; UINT32_MAX if this plan leaves them nothing to share. */
uint32_t sn_group_least(const sn_plan *plan);
/* The memory that each member adds to a group of so many. */
size_t sn_group_member_bytes(const sn_plan *plan, uint32_t members, uint32_t lanes);
/* A copy of the plan, less whatever the members of a group may differ in. It borrows the plan's arrays. */
sn_plan sn_group_common_plan(const sn_plan *plan);

/* Each plan is of the whole network, and must outlive the group. Returns NULL and fills err on failure. */
sn_group *sn_group_new(const sn_plan *const *plans, uint32_t count, uint32_t lanes, sn_error *err);
void sn_group_free(sn_group *group);
/* It stays the group's, and must not be narrowed or saved. */
sn_engine *sn_group_member(const sn_group *group, uint32_t index);

/* Begins a batch, with any member's arguments to sn_engine_start. Start each member after this. */
void sn_group_start(sn_group *group, const uint32_t *trials, const double *inputs, size_t stride);
/* In place of sn_engine_arrive, for the members with a bit in `running`. Observe and update each of them after this. A
 * member that is left out once stays out until the next batch. */
void sn_group_arrive(sn_group *group, uint32_t running);
