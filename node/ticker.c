#include "node/worker.h"
#include "realtime/live_node.h"

#include <math.h>
#include <stdlib.h>

enum { UNECHOED = 4096, DRIFT = 5000 /* no clock runs fast by one part in this many */ };
#define TIMED_EVERY_NS 20000000
#define FARTHEST_NS (INT64_C(1) << 60)

struct sn_ticker {
    const sn_plan *plan;
    uint32_t width;
    int64_t slot_ns, origin_ns, adjusted_ns;
    int32_t next_slot;
    uint64_t board_number;
    double *board; /* NULL until the first, which follows Go at once */

    /* Outputs that no board has shown yet, in a ring; and the delays of those that one has. */
    struct sent {
        int32_t stamp;
        int64_t at_ns;
    } sent[UNECHOED];
    size_t sent_begin, sent_end, echoes;
    float delay_ms[UNECHOED];
    uint32_t delay_slots[UNECHOED];
    sn_live_node *live_nodes[];
};

static bool restore(sn_ticker *ticker, const sn_received *go, sn_error *err)
{
    const sn_plan *plan = ticker->plan;
    const unsigned char *saved = go->payload;
    const size_t input_bytes = sn_plan_inputs(plan) * sizeof(double);
    size_t left = go->payload_bytes;
    for (uint32_t row = 0; row < plan->count; row++) {
        double inputs[SN_MAX_INPUTS];
        if (left < input_bytes) {
            return false;
        }
        memcpy(inputs, saved, input_bytes);
        sn_live_node *live_node = ticker->live_nodes[row] =
            sn_live_node_new(plan, plan->first + row, go->message->go->trial, inputs, 1, err);
        const size_t bytes = live_node ? input_bytes + sn_live_node_bytes(live_node) : SIZE_MAX;
        if (left < bytes) {
            return false;
        }
        sn_live_node_restore(live_node, saved + input_bytes);
        saved += bytes;
        left -= bytes;
        ticker->next_slot = SN_MAX(ticker->next_slot, sn_engine_progress(sn_live_node_engine(live_node)).slot);
    }
    return left == 0;
}

sn_ticker *sn_ticker_new(const sn_plan *plan, const sn_received *go, int64_t now_ns, sn_error *err)
{
    const Sirnet__Go *asked = go->message->go;
    if (!plan || plan->nodes > SN_MAX_FREE_NODES || !asked->slot_ns || asked->slot_ns > UINT64_C(1) << 40 ||
        asked->clock_ns < -FARTHEST_NS || asked->clock_ns > FARTHEST_NS) {
        sn_fail(err, SN_FAILED, "the coordinator sent a Go with no plan or clock to go by");
        return NULL;
    }
    sn_ticker *ticker = calloc(1, sizeof *ticker + plan->count * sizeof(sn_live_node *));
    if (!ticker) {
        abort(); /* as libzmq would */
    }
    ticker->plan = plan;
    ticker->width = sn_engine_sent_width(plan);
    ticker->slot_ns = (int64_t)asked->slot_ns;
    ticker->origin_ns = now_ns - asked->clock_ns;
    ticker->adjusted_ns = now_ns;
    if (!restore(ticker, go, err)) {
        sn_fail(err, SN_FAILED,
                "the coordinator sent a saved state of the wrong size; do all hosts run the same build?");
        sn_ticker_destroy(&ticker);
    }
    return ticker;
}

void sn_ticker_destroy(sn_ticker **ticker)
{
    if (*ticker) {
        for (uint32_t row = 0; row < (*ticker)->plan->count; row++) {
            sn_live_node_destroy(&(*ticker)->live_nodes[row]);
        }
        sn_payload_free((*ticker)->board);
        free(*ticker);
        *ticker = NULL;
    }
}

/* Slots are numbered alike everywhere, so that ages mean something. The quickest message tells the hub's time best. */
static void adjust_clock(sn_ticker *ticker, int64_t hub_ns, int64_t now_ns)
{
    ticker->origin_ns = SN_MIN(ticker->origin_ns + (now_ns - ticker->adjusted_ns) / DRIFT, now_ns - hub_ns);
    ticker->adjusted_ns = now_ns;
}

/* Waking for a board costs as much as a tick, so with short slots only some are timed, and by each node in turn. */
bool sn_ticker_times_boards(const sn_ticker *ticker)
{
    const int64_t every = SN_MAX(TIMED_EVERY_NS / ticker->slot_ns, 1);
    return ticker->next_slot < 2 || (ticker->next_slot + ticker->plan->first) % every == 0 ||
           sn_ticker_due_ns(ticker) == INT64_MAX;
}

/* An output comes back to its sender by the same path as it reaches the others, so one clock can time it. */
static void time_echoes(sn_ticker *ticker, int32_t stamp, int64_t now_ns)
{
    const int64_t usable_in = SN_MAX((now_ns - ticker->origin_ns) / ticker->slot_ns, ticker->next_slot);
    for (; ticker->sent_begin < ticker->sent_end && ticker->echoes < UNECHOED; ticker->sent_begin++) {
        const struct sent *sent = &ticker->sent[ticker->sent_begin % UNECHOED];
        if (sent->stamp > stamp) {
            break;
        }
        ticker->delay_ms[ticker->echoes] = sn_ticker_times_boards(ticker) ? (float)(now_ns - sent->at_ns) / 1e6F : NAN;
        ticker->delay_slots[ticker->echoes++] = (uint32_t)(usable_in - sent->stamp);
    }
}

sn_status sn_ticker_hear(sn_ticker *ticker, const sn_received *board, int64_t now_ns, sn_error *err)
{
    const Sirnet__Board *body = board->message->board;
    if (board->payload_bytes != sizeof(double) * ticker->width * ticker->plan->nodes ||
        body->n_stamps != ticker->plan->nodes || body->clock_ns < -FARTHEST_NS || body->clock_ns > FARTHEST_NS) {
        return sn_fail(err, SN_FAILED, "the coordinator sent a malformed board");
    }
    ticker->board = ticker->board ? ticker->board : sn_payload_new(board->payload_bytes);
    memcpy(ticker->board, board->payload, board->payload_bytes);
    ticker->board_number = body->number;
    adjust_clock(ticker, body->clock_ns, now_ns);
    time_echoes(ticker, body->stamps[ticker->plan->first], now_ns);
    return SN_OK;
}

int64_t sn_ticker_due_ns(const sn_ticker *ticker)
{
    return ticker->board && (uint32_t)ticker->next_slot < ticker->plan->slots
               ? ticker->origin_ns + ticker->next_slot * ticker->slot_ns
               : INT64_MAX;
}

bool sn_ticker_tick(sn_ticker *ticker, int64_t now_ns, sn_display *display, zmq_msg_t *frame)
{
    const sn_plan *plan = ticker->plan;
    const int32_t slot = (int32_t)SN_MIN((now_ns - ticker->origin_ns) / ticker->slot_ns, plan->slots);
    Sirnet__Tick tick = SIRNET__TICK__INIT;
    tick.slot = (uint32_t)slot;
    tick.missed = (uint32_t)(slot - ticker->next_slot);
    ticker->next_slot = slot + 1;
    if (tick.slot == plan->slots) {
        return false;
    }
    const size_t bytes = (size_t)plan->count * ticker->width * sizeof(double);
    double *outputs = sn_payload_new(bytes);
    for (uint32_t row = 0; row < plan->count; row++) {
        sn_live_node *live_node = ticker->live_nodes[row];
        sn_live_node_look(live_node, slot, ticker->board);
        if (display && row == 0) {
            const sn_block block = sn_engine_peek(sn_live_node_engine(live_node));
            sn_display_unit(display, &block, 0);
        }
        sn_live_node_fire(live_node, NULL);
        sn_live_node_outputs(live_node, outputs + (size_t)row * ticker->width, 1);
    }
    tick.board = ticker->board_number;
    tick.n_delay_ms = tick.n_delay_slots = ticker->echoes;
    tick.delay_ms = ticker->delay_ms;
    tick.delay_slots = ticker->delay_slots;
    sn_wire_pack(frame, &SN_MESSAGE(TICK, tick, &tick), outputs, bytes);
    ticker->echoes = 0;
    if (ticker->sent_end - ticker->sent_begin < UNECHOED) {
        ticker->sent[ticker->sent_end++ % UNECHOED] = (struct sent){slot + 1, now_ns};
    }
    return true;
}
