#include "cluster/turns.h"

#include "engine/window.h"
#include "math/random.h"

struct sn_turns {
    sn_hub *hub;
    const sn_plan *plan;
    uint32_t blocks, trial;
    bool traced;
    uint32_t *order;   /* the shuffle so far, */
    uint32_t shuffled; /* in slots */

    int32_t first_slot;
    uint32_t lanes;
    size_t row;           /* doubles that one node sends in a slot */
    double *start;        /* the first round's broadcast */
    uint32_t *firing;     /* [round] */
    double *changes;      /* [round][component][lane]: that node's next output */
    size_t *before[2];    /* [round]: doubles in the answers to earlier rounds, of a smaller block and of a larger */
    uint32_t *played;     /* [block]: rounds asked of it */
    GByteArray **answers; /* [block] */
};

uint32_t sn_turns_stride(const sn_plan *plan, uint32_t blocks, uint32_t lanes)
{
    enum { LEAST_SAVING = 6, LEAST_STRIDE = 8, PASSES = 4 };
    const bool one_fires = plan->schedule->kind == SN_ROUND_ROBIN || (plan->schedule->kind == SN_SHUFFLE && lanes == 1);
    if (!one_fires || plan->varying || plan->absences || sn_plan_gates_sending(plan) ||
        sn_rule_find(plan->rule->model, plan->rule->name)->rescale || blocks < LEAST_SAVING * plan->window) {
        return 0;
    }
    sn_plan slot_by_slot = *plan;
    slot_by_slot.window = 1;
    const size_t fullest =
        sn_round_up_length(&slot_by_slot, plan->nodes / blocks + 1, lanes, true, sn_round_after(&slot_by_slot, 0));
    const size_t stride = SN_MIN(((size_t)128 << 20) / (blocks * fullest * sizeof(double)), (size_t)PASSES * blocks);
    return stride >= LEAST_STRIDE ? (uint32_t)stride : 0;
}

sn_turns *sn_turns_new(sn_hub *hub, const sn_plan *plan, uint32_t blocks, uint32_t trial, bool traced)
{
    const sn_turns turns = {hub,
                            plan,
                            blocks,
                            trial,
                            traced,
                            .played = g_new(uint32_t, blocks),
                            .order = g_new(uint32_t, plan->nodes),
                            .answers = g_new(GByteArray *, blocks)};
    for (uint32_t block = 0; block < blocks; block++) {
        turns.answers[block] = g_byte_array_new();
    }
    return g_memdup2(&turns, sizeof turns);
}

void sn_turns_free(sn_turns *turns)
{
    if (turns) {
        for (uint32_t block = 0; block < turns->blocks; block++) {
            g_byte_array_unref(turns->answers[block]);
        }
        void *arrays[] = {turns->order,     turns->start,     turns->firing, turns->changes,
                          turns->before[0], turns->before[1], turns->played, turns->answers};
        for (size_t i = 0; i < SN_COUNT(arrays); i++) {
            g_free(arrays[i]);
        }
        g_free(turns);
    }
}

/* The schedule as the engine draws it. sn_turns_confirm would catch any difference. */
static uint32_t who_fires(sn_turns *turns, uint32_t slot)
{
    const uint32_t nodes = turns->plan->nodes;
    g_assert(nodes > 0);
    if (turns->plan->schedule->kind == SN_ROUND_ROBIN) {
        return slot % nodes;
    }
    if (!turns->shuffled || turns->shuffled > slot) {
        turns->shuffled = 0;
        for (uint32_t node = 0; node < nodes; node++) {
            turns->order[node] = node;
        }
    }
    for (; turns->shuffled <= slot; turns->shuffled++) {
        const uint32_t place = turns->shuffled % nodes;
        const uint32_t word =
            sn_draw((sn_address){turns->plan->seed, SN_STREAM_SCHEDULE, turns->trial, 0, turns->shuffled}).word[0];
        const uint32_t other = place + sn_word_below(word, nodes - place);
        const uint32_t drawn = turns->order[other];
        turns->order[other] = turns->order[place];
        turns->order[place] = drawn;
    }
    return turns->order[slot % nodes];
}

static uint32_t count_of(const sn_turns *turns, uint32_t block)
{
    return sn_block_count(turns->plan->nodes, turns->blocks, block);
}

static size_t answered_before(const sn_turns *turns, uint32_t block, uint32_t round)
{
    return turns->before[count_of(turns, block) - turns->plan->nodes / turns->blocks][round];
}

const double *sn_turns_answer(const sn_turns *turns, uint32_t block, uint32_t round)
{
    return (const double *)turns->answers[block]->data + answered_before(turns, block, round);
}

static void apply_change(const sn_turns *turns, uint32_t round, double *down)
{
    sn_window_change(turns->plan, turns->lanes, turns->firing[round], turns->changes + round * turns->row,
                     turns->row / turns->lanes, down);
}

/* Asks a block for every round before `end` that it has not played. */
static void catch_up(sn_turns *turns, uint32_t block, uint32_t end)
{
    const uint32_t from = turns->played[block];
    const size_t whole = turns->row * turns->plan->nodes;
    Sirnet__Round body = SIRNET__ROUND__INIT;
    body.first_slot = (uint32_t)turns->first_slot + from;
    body.slots = 1;
    body.changed = turns->firing + from;
    body.n_changed = end - 1 - from;
    const size_t bytes = (whole + body.n_changed * turns->row) * sizeof(double);
    double *payload = memcpy(sn_payload_new(bytes), turns->start, whole * sizeof(double));
    for (uint32_t round = 0; round < from; round++) {
        apply_change(turns, round, payload);
    }
    memcpy(payload + whole, turns->changes + from * turns->row, body.n_changed * turns->row * sizeof(double));
    turns->played[block] = end;
    sn_hub_ask(turns->hub, block, 1, &SN_MESSAGE(ROUND, round, &body), payload, bytes);
}

static bool take_answers(void *context, uint32_t block, const sn_received *received)
{
    sn_turns *turns = context;
    const bool due = block < turns->blocks && turns->answers[block]->len + received->payload_bytes ==
                                                  answered_before(turns, block, turns->played[block]) * sizeof(double);
    if (due) {
        g_byte_array_append(turns->answers[block], received->payload, (guint)received->payload_bytes);
    }
    return due;
}

static void prepare(sn_turns *turns, int32_t first_slot, uint32_t count, uint32_t lanes, const double *down)
{
    const sn_plan *plan = turns->plan;
    turns->first_slot = first_slot;
    turns->lanes = lanes;
    turns->row = (size_t)sn_engine_sent_width(plan) * lanes;
    g_free(turns->start);
    turns->start = g_memdup2(down, turns->row * plan->nodes * sizeof *down);
    turns->firing = g_renew(uint32_t, turns->firing, count);
    turns->changes = g_renew(double, turns->changes, turns->row *count);
    for (uint32_t extra = 0; extra < 2; extra++) {
        size_t *before = turns->before[extra] = g_renew(size_t, turns->before[extra], count + 1);
        before[0] = 0;
        for (uint32_t round = 0; round < count; round++) {
            before[round + 1] =
                before[round] + sn_round_up_length(plan, plan->nodes / turns->blocks + extra, lanes, turns->traced,
                                                   sn_round_after(plan, first_slot + (int32_t)round));
        }
    }
    for (uint32_t block = 0; block < turns->blocks; block++) {
        turns->played[block] = 0;
        g_byte_array_set_size(turns->answers[block], 0);
    }
}

sn_status sn_turns_play(sn_turns *turns, int32_t first_slot, uint32_t count, uint32_t lanes, const double *down,
                        sn_error *err)
{
    const uint32_t nodes = turns->plan->nodes;
    prepare(turns, first_slot, count, lanes, down);
    for (uint32_t round = 0; round < count; round++) {
        const uint32_t node = turns->firing[round] = who_fires(turns, (uint32_t)first_slot + round);
        const uint32_t block = sn_block_of(nodes, turns->blocks, node);
        catch_up(turns, block, round + 1);
        if (sn_hub_gather(turns->hub, take_answers, turns, err) != SN_OK) {
            return err->status;
        }
        /* An answer ends with the block's next outputs. */
        const size_t length = (size_t)count_of(turns, block) * lanes;
        const double *outputs = sn_turns_answer(turns, block, round + 1) - count_of(turns, block) * turns->row;
        outputs += (size_t)(node - sn_block_first(nodes, turns->blocks, block)) * lanes;
        for (size_t component = 0; component < turns->row / lanes; component++) {
            memcpy(turns->changes + round * turns->row + component * lanes, outputs + component * length,
                   lanes * sizeof *outputs);
        }
    }
    for (uint32_t block = 0; block < turns->blocks; block++) {
        if (turns->played[block] < count) {
            catch_up(turns, block, count);
        }
    }
    return sn_hub_gather(turns->hub, take_answers, turns, err);
}

bool sn_turns_confirm(sn_turns *turns, uint32_t round, const double *down)
{
    apply_change(turns, round, turns->start);
    return memcmp(turns->start, down, turns->row * turns->plan->nodes * sizeof *down) == 0;
}
