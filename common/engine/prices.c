/* The stage before a slot's messages, in a plan with prices: each node measures its field, and prices it. */
#include "engine/parts.h"

sn_block sn_engine_measure(sn_engine *engine, const double *outputs)
{
    const sn_plan *plan = engine->plan;
    const size_t units = engine->grid.units;
    const int32_t slot = engine->progress->priced++;
    sn_take_outputs(engine, slot, outputs, 0, plan->width);
    if (plan->varying) {
        sn_advance_couplings(engine, slot);
    }
    SN_SIMD_PICK(sn_true_field)(engine, slot, engine->fields.values);
    engine->field_in_use = engine->fields.values;
    if (plan->links->report_noise_db > 0) {
        SN_SIMD_PICK(sn_add_noise)(engine);
    }
    sn_block block = sn_engine_block(engine, 0, units);
    block.report = NULL;
    if (plan->rates && plan->rates->fair_slots > 0) {
        SN_SIMD_PICK(sn_follow_rates)(&block, engine->input + SN_IN_WEIGHT * units);
    }
    block.next = engine->output + plan->width * units;
    return block;
}

void sn_engine_price(sn_engine *engine, const double *outputs)
{
    const sn_block block = sn_engine_measure(engine, outputs);
    engine->rule->price(&block);
    sn_send_prices(engine);
}

const double *sn_arrive_with_prices(sn_engine *engine, int32_t slot, const double *outputs)
{
    const sn_plan *plan = engine->plan;
    const bool priced = engine->progress->priced > slot;
    /* In a free run, a message belongs to the slot in which it is heard. */
    const int32_t sent_in = priced || !outputs || plan->schedule->kind == SN_FREE ? slot : slot - 1;
    sn_take_outputs(engine, sent_in, outputs, plan->width, engine->sent_width);
    if (!priced) {
        sn_engine_price(engine, outputs);
    }
    sn_ready_messages(engine, sent_in, slot == 0);
    return engine->fields.values;
}
