/* The one engine: it steps a block of nodes through a batch of trials. It knows no socket, file or clock.
 *
 * Each slot goes through arrive (everyone's outputs are in), observe (views, fields, who fires) and update. Observing
 * may run ahead of arrival by the least delay; window.h does so for blocks in other processes. */
#pragma once

#include "engine/pool.h"
#include "engine/script.h"
#include "plan/frame.h"
#include "plan/store.h"
#include "rules/rule.h"

typedef struct sn_engine sn_engine;

/* Refuses a plan that an engine could not run safely, as one from the wire may be. */
sn_status sn_plan_check(const sn_plan *plan, sn_error *err);

/* `lanes` is 1 or a multiple of 8. The plan must outlive the engine. Returns NULL and fills err on failure. */
sn_engine *sn_engine_new(const sn_plan *plan, uint32_t lanes, sn_error *err);
void sn_engine_destroy(sn_engine **engine);
/* The memory that sn_engine_new would take. */
size_t sn_engine_bytes(const sn_plan *plan, uint32_t lanes);

/* Begins a batch at slot 0. `inputs` is [row][node of the block][lane], with `stride` between rows. */
void sn_engine_start(sn_engine *engine, const uint32_t *trials, const double *inputs, size_t stride, bool traced);

/* Takes the whole network's outputs for the next slot not yet in, as [component][node][lane] with no padding; NULL
 * if the block is the whole network. Returns that slot's true field ([component][unit]), or NULL if it has no detail.
 */
const double *sn_engine_arrive(sn_engine *engine, const double *outputs);
/* With prices, a block in another process may need those of a slot before it can step it (see window.h). This takes
 * that slot's outputs and makes the block's prices; sn_engine_arrive then takes the same slot again, with everyone's.
 * Without this call, the prices that arrive with a slot are those of the slot before. */
void sn_engine_price(sn_engine *engine, const double *outputs);
/* The same in two steps, for a caller that makes the prices: it writes them into the block's `next`. */
sn_block sn_engine_measure(sn_engine *engine, const double *outputs);
void sn_send_prices(sn_engine *engine);
/* Describes the current slot, for the block's nodes. Its `field` holds only if this slot was the last to arrive.
 * The frame is valid until the next update. */
const sn_frame *sn_engine_observe(sn_engine *engine);
/* Fires the slot just observed and moves to the next. */
void sn_engine_update(sn_engine *engine);
/* The same, but the units marked in `given` ([unit]; NULL marks all) take their states from `next`, which is
 * [component][node][lane] with no padding, and keep the rule's private states. The others follow the rule. As ever,
 * only a unit that fires moves, and within its limits. With several lanes, it needs sn_engine_show_all. */
void sn_engine_update_to(sn_engine *engine, const double *next, const bool *given);
/* From now on, observing works out who fires and what every unit sees, even where the rule would not need it. */
void sn_engine_show_all(sn_engine *engine);

/* The components that a node sends each slot: the rule's outputs, and perhaps when it last chose to send. */
uint32_t sn_engine_sent_width(const sn_plan *plan);
/* What the block sends in the current slot, as [component][unit]. */
const double *sn_engine_outputs(const sn_engine *engine);

typedef struct sn_progress {
    int32_t slot;    /* the current one */
    int32_t arrived; /* how many slots' outputs are in */
    int32_t traced;
    int32_t priced; /* in how many slots the block has made its prices */
} sn_progress;

sn_progress sn_engine_progress(const sn_engine *engine);
const sn_plan *sn_engine_plan(const sn_engine *engine);
uint32_t sn_engine_lanes(const sn_engine *engine);

/* Between slots, these bytes are all that changes: save them, or overwrite them with a copy from an engine with the
 * same plan and lanes. */
unsigned char *sn_engine_snapshot(sn_engine *engine, size_t *bytes);
/* Between slots, replaces the engine by one whose lane l is the old lane keep[l]; `lanes` is a multiple of 8. */
sn_status sn_engine_compact(sn_engine **engine, const uint32_t *keep, uint32_t lanes, sn_error *err);

/* The pool, or NULL for none, must outlive its use. It changes no result. */
void sn_engine_set_pool(sn_engine *engine, sn_pool *pool);

/* For a caller that observes each slot as it arrives, and seldom reads the true field: leaves that to
 * sn_frame_need_field, where the nodes have no use for it themselves. */
void sn_engine_defer_field(sn_engine *engine);

/* Calls `step` in place of the rule's. `fired` is [unit], nonzero for those that fire; NULL if all do. */
typedef void sn_step_hook(void *context, const sn_block *block, const int32_t *fired);
void sn_engine_hook_step(sn_engine *engine, sn_step_hook *step, void *context);

/* For a search: the chooser stands in for the rows of the plan's scripts. The engine must not be narrowed. */
void sn_engine_choose_fates(sn_engine *engine, sn_fate_chooser chooser);

/* For a caller that paces the engine itself. Between observing and updating: whether a unit is about to fire, what the
 * rule is about to be given for all units, and a way to let the slot pass with none firing. */
bool sn_engine_fires(const sn_engine *engine, size_t unit);
sn_block sn_engine_peek(sn_engine *engine);
void sn_engine_hold(sn_engine *engine);
/* After the update of a slot with detail: its frame again, with the new state, output, move and tally. */
const sn_frame *sn_engine_review(sn_engine *engine);
