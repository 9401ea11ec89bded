/* A block's end of the exchange, and the sizes that both ends agree on. */
#include "engine/parts.h"

#include <string.h>

sn_pieces sn_pieces_of(const sn_plan *plan)
{
    const bool by_chance = plan->schedule->kind == SN_SHUFFLE || plan->schedule->kind == SN_RANDOM ||
                           plan->links->report || plan->absences || !sn_plan_shares_view(plan);
    /* The hub has the outputs already, unless they were rescaled after they passed through it; and they may be the
     * states too. */
    const bool sends_state = plan->rule->sends_state && !plan->rule->rescales && !plan->absences;
    const bool inputs_change = plan->varying || plan->rates; /* own gains and weights are then the engines' work */
    return (sn_pieces){.field = sn_plan_true_width(plan),
                       .sent = sn_engine_sent_width(plan),
                       .width = {[SN_PIECE_STATE] = sends_state ? 0 : plan->width,
                                 [SN_PIECE_OUTPUT] = plan->prices           ? plan->output_width
                                                     : plan->rule->rescales ? plan->width
                                                                            : 0,
                                 [SN_PIECE_INPUT] = inputs_change ? (uint32_t)sn_plan_inputs(plan) : 0,
                                 [SN_PIECE_SEEN] = plan->field_width,
                                 [SN_PIECE_AGE] = 1},
                       .counts_alike = !by_chance};
}

static sn_round stepping_round(const sn_plan *plan, int32_t arrived)
{
    const int32_t beyond = (int32_t)plan->slots + 1;
    const int32_t heard = SN_MIN(arrived ? (int32_t)plan->window : 1, beyond - arrived);
    const int32_t first = arrived + heard - 1;
    /* The last slot is stepped too, for its view; a last short round finds it stepped already. */
    const bool stepped = arrived && heard < (int32_t)plan->window;
    return (sn_round){.heard_first = arrived,
                      .heard_count = heard,
                      .first = first,
                      .count = stepped ? 0 : SN_MIN((int32_t)plan->window, beyond - first)};
}

sn_round sn_round_after(const sn_plan *plan, int32_t arrived)
{
    /* Every view starts with the prices of slot 0. */
    if (plan->prices && arrived <= (int32_t)plan->slots && (arrived == 0 || sn_plan_least_delay(plan) == 0)) {
        return (sn_round){.heard_first = arrived, .heard_count = 1, .first = arrived, .pricing = true};
    }
    return stepping_round(plan, arrived);
}

sn_round sn_round_next(const sn_plan *plan, sn_round round)
{
    return round.pricing ? stepping_round(plan, round.heard_first)
                         : sn_round_after(plan, round.heard_first + round.heard_count);
}

sn_round sn_window_round(const sn_engine *engine)
{
    const sn_progress *progress = engine->progress;
    return progress->priced > progress->arrived ? stepping_round(engine->plan, progress->arrived)
                                                : sn_round_after(engine->plan, progress->arrived);
}

size_t sn_round_down_length(const sn_plan *plan, uint32_t lanes, sn_round round)
{
    return (size_t)round.heard_count * sn_engine_sent_width(plan) * plan->nodes * lanes;
}

size_t sn_round_up_length(const sn_plan *plan, uint32_t count, uint32_t lanes, bool traced, sn_round round)
{
    const sn_pieces pieces = sn_pieces_of(plan);
    if (!round.heard_count || round.pricing) {
        return (size_t)pieces.sent * count * lanes;
    }
    size_t components = 0;
    size_t by_lane = 0;
    for (int32_t slot = round.heard_first; slot < round.heard_first + round.heard_count; slot++) {
        components += sn_plan_detail(plan, slot, traced) ? pieces.field : 0;
    }
    for (int32_t slot = round.first; slot < round.first + round.count; slot++) {
        const unsigned detail = sn_plan_detail(plan, slot, traced);
        by_lane += lanes + (detail ? SN_TALLIES * sn_tally_lanes(&pieces, lanes) : 0);
        for (sn_piece piece = 0; piece < SN_PIECES; piece++) {
            components += sn_piece_width(&pieces, piece, detail);
        }
        components += (uint32_t)slot < plan->slots ? pieces.sent : 0;
    }
    return components * count * lanes + by_lane;
}

static double *append(double *up, const double *from, uint32_t components, size_t length, size_t stride)
{
    for (uint32_t c = 0; c < components; c++, up += length) {
        sn_copy_piece(up, from + c * stride, length);
    }
    return up;
}

void sn_window_open(const sn_engine *engine, double *up)
{
    const sn_plan *plan = sn_engine_plan(engine);
    const uint32_t lanes = sn_engine_lanes(engine);
    append(up, sn_engine_outputs(engine), sn_engine_sent_width(plan), (size_t)plan->count * lanes,
           sn_units(plan->count, lanes));
}

double *sn_window_play(sn_engine *engine, const double *down, double *up)
{
    const sn_plan *plan = sn_engine_plan(engine);
    const uint32_t lanes = sn_engine_lanes(engine);
    const size_t length = (size_t)plan->count * lanes;
    const size_t stride = sn_units(plan->count, lanes);
    const sn_pieces pieces = engine->pieces;
    const sn_round round = sn_window_round(engine);
    if (round.pricing) {
        sn_engine_price(engine, down);
        return append(up, sn_engine_outputs(engine), pieces.sent, length, stride);
    }
    for (int32_t i = 0; i < round.heard_count; i++, down += (size_t)pieces.sent * plan->nodes * lanes) {
        const double *field = sn_engine_arrive(engine, down);
        up = append(up, field, field ? pieces.field : 0, length, stride);
    }
    for (int32_t i = 0; i < round.count; i++) {
        const sn_frame *frame = sn_engine_observe(engine);
        const double *arrays[SN_PIECES] = {frame->state, frame->output, frame->input, frame->seen, frame->age};
        up = append(up, frame->moved, 1, lanes, lanes);
        up = append(up, frame->tally, frame->detail ? SN_TALLIES : 0, frame->tally_lanes, frame->tally_lanes);
        for (sn_piece piece = 0; piece < SN_PIECES; piece++) {
            up = append(up, arrays[piece], sn_piece_width(&pieces, piece, frame->detail), length, stride);
        }
        if ((uint32_t)frame->slot < plan->slots) {
            sn_engine_update(engine);
            up = append(up, sn_engine_outputs(engine), pieces.sent, length, stride);
        }
    }
    return up;
}

void sn_window_change(const sn_plan *plan, uint32_t lanes, uint32_t node, const double *outputs, size_t components,
                      double *down)
{
    for (size_t c = 0; c < components; c++) {
        memcpy(down + (c * plan->nodes + node) * lanes, outputs + c * lanes, lanes * sizeof *down);
    }
}
