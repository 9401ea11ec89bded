/* The stage before a slot's messages, in a plan with prices: each node measures its field, and prices it. */
#include "engine/parts.h"

#include <string.h>

/* Copies components first .. end - 1 of the whole network's outputs into a slot of the history. */
static void take_outputs(sn_engine *engine, int32_t slot, const double *outputs, uint32_t first, uint32_t end)
{
    double *row = sn_history_at(&engine->outputs, slot);
    const size_t length = (size_t)engine->plan->nodes * engine->grid.lanes;
    for (uint32_t c = first; outputs && c < end; c++) {
        memcpy(row + c * engine->outputs.stride, outputs + c * length, length * sizeof *row);
    }
}

sn_block sn_engine_measure(sn_engine *engine, const double *outputs)
{
    const sn_plan *plan = engine->plan;
    const size_t units = engine->grid.units;
    const int32_t slot = engine->progress->priced++;
    take_outputs(engine, slot, outputs, 0, plan->width);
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
    take_outputs(engine, sent_in, outputs, plan->width, engine->sent_width);
    if (!priced) {
        sn_engine_price(engine, outputs);
    }
    if (plan->links->quantise_bits) {
        SN_SIMD_PICK(sn_quantise)(engine, sent_in);
    }
    for (uint32_t i = 0; slot == 0 && i < engine->view_count; i++) {
        sn_mailbox_start(&engine->views[i]);
    }
    return engine->fields.values;
}
