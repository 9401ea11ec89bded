#include "cluster/sequential.h"

#include "engine/window.h"
#include "math/random.h"

struct sn_sequential {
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

uint32_t sn_sequential_stride(const sn_plan *plan, uint32_t blocks, uint32_t lanes)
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

sn_sequential *sn_sequential_new(sn_hub *hub, const sn_plan *plan, uint32_t blocks, uint32_t trial, bool traced)
{
    const sn_sequential sequential = {hub,
                                      plan,
                                      blocks,
                                      trial,
                                      traced,
                                      .played = g_new(uint32_t, blocks),
                                      .order = g_new(uint32_t, plan->nodes),
                                      .answers = g_new(GByteArray *, blocks)};
    for (uint32_t block = 0; block < blocks; block++) {
        sequential.answers[block] = g_byte_array_new();
    }
    return g_memdup2(&sequential, sizeof sequential);
}

void sn_sequential_free(sn_sequential *sequential)
{
    if (sequential) {
        for (uint32_t block = 0; block < sequential->blocks; block++) {
            g_byte_array_unref(sequential->answers[block]);
        }
        void *arrays[] = {sequential->order,     sequential->start,     sequential->firing, sequential->changes,
                          sequential->before[0], sequential->before[1], sequential->played, sequential->answers};
        for (size_t i = 0; i < SN_COUNT(arrays); i++) {
            g_free(arrays[i]);
        }
        g_free(sequential);
    }
}

/* The schedule as the engine draws it. sn_sequential_confirm would catch any difference. */
static uint32_t who_fires(sn_sequential *sequential, uint32_t slot)
{
    const uint32_t nodes = sequential->plan->nodes;
    g_assert(nodes > 0);
    if (sequential->plan->schedule->kind == SN_ROUND_ROBIN) {
        return slot % nodes;
    }
    if (!sequential->shuffled || sequential->shuffled > slot) {
        sequential->shuffled = 0;
        for (uint32_t node = 0; node < nodes; node++) {
            sequential->order[node] = node;
        }
    }
    for (; sequential->shuffled <= slot; sequential->shuffled++) {
        const uint32_t place = sequential->shuffled % nodes;
        const uint32_t word = sn_draw((sn_address){sequential->plan->seed, SN_STREAM_SCHEDULE, sequential->trial, 0,
                                                   sequential->shuffled})
                                  .word[0];
        const uint32_t other = place + sn_word_below(word, nodes - place);
        const uint32_t drawn = sequential->order[other];
        sequential->order[other] = sequential->order[place];
        sequential->order[place] = drawn;
    }
    return sequential->order[slot % nodes];
}

static uint32_t count_of(const sn_sequential *sequential, uint32_t block)
{
    return sn_block_count(sequential->plan->nodes, sequential->blocks, block);
}

static size_t answered_before(const sn_sequential *sequential, uint32_t block, uint32_t round)
{
    return sequential->before[count_of(sequential, block) - sequential->plan->nodes / sequential->blocks][round];
}

const double *sn_sequential_answer(const sn_sequential *sequential, uint32_t block, uint32_t round)
{
    return (const double *)sequential->answers[block]->data + answered_before(sequential, block, round);
}

static void apply_change(const sn_sequential *sequential, uint32_t round, double *down)
{
    sn_window_change(sequential->plan, sequential->lanes, sequential->firing[round],
                     sequential->changes + round * sequential->row, sequential->row / sequential->lanes, down);
}

/* Asks a block for every round before `end` that it has not played. */
static void catch_up(sn_sequential *sequential, uint32_t block, uint32_t end)
{
    const uint32_t from = sequential->played[block];
    const size_t whole = sequential->row * sequential->plan->nodes;
    Sirnet__Round body = SIRNET__ROUND__INIT;
    body.first_slot = (uint32_t)sequential->first_slot + from;
    body.slots = 1;
    body.changed = sequential->firing + from;
    body.n_changed = end - 1 - from;
    const size_t bytes = (whole + body.n_changed * sequential->row) * sizeof(double);
    double *payload = memcpy(sn_payload_new(bytes), sequential->start, whole * sizeof(double));
    for (uint32_t round = 0; round < from; round++) {
        apply_change(sequential, round, payload);
    }
    memcpy(payload + whole, sequential->changes + from * sequential->row,
           body.n_changed * sequential->row * sizeof(double));
    sequential->played[block] = end;
    sn_hub_ask(sequential->hub, block, 1, &SN_MESSAGE(ROUND, round, &body), payload, bytes);
}

static bool take_answers(void *context, uint32_t block, const sn_received *received)
{
    sn_sequential *sequential = context;
    const bool due = block < sequential->blocks &&
                     sequential->answers[block]->len + received->payload_bytes ==
                         answered_before(sequential, block, sequential->played[block]) * sizeof(double);
    if (due) {
        g_byte_array_append(sequential->answers[block], received->payload, (guint)received->payload_bytes);
    }
    return due;
}

static void prepare(sn_sequential *sequential, int32_t first_slot, uint32_t count, uint32_t lanes, const double *down)
{
    const sn_plan *plan = sequential->plan;
    sequential->first_slot = first_slot;
    sequential->lanes = lanes;
    sequential->row = (size_t)sn_engine_sent_width(plan) * lanes;
    g_free(sequential->start);
    sequential->start = g_memdup2(down, sequential->row * plan->nodes * sizeof *down);
    sequential->firing = g_renew(uint32_t, sequential->firing, count);
    sequential->changes = g_renew(double, sequential->changes, sequential->row *count);
    for (uint32_t extra = 0; extra < 2; extra++) {
        size_t *before = sequential->before[extra] = g_renew(size_t, sequential->before[extra], count + 1);
        before[0] = 0;
        for (uint32_t round = 0; round < count; round++) {
            before[round + 1] = before[round] + sn_round_up_length(plan, plan->nodes / sequential->blocks + extra,
                                                                   lanes, sequential->traced,
                                                                   sn_round_after(plan, first_slot + (int32_t)round));
        }
    }
    for (uint32_t block = 0; block < sequential->blocks; block++) {
        sequential->played[block] = 0;
        g_byte_array_set_size(sequential->answers[block], 0);
    }
}

sn_status sn_sequential_play(sn_sequential *sequential, int32_t first_slot, uint32_t count, uint32_t lanes,
                             const double *down, sn_error *err)
{
    const uint32_t nodes = sequential->plan->nodes;
    prepare(sequential, first_slot, count, lanes, down);
    for (uint32_t round = 0; round < count; round++) {
        const uint32_t node = sequential->firing[round] = who_fires(sequential, (uint32_t)first_slot + round);
        const uint32_t block = sn_block_of(nodes, sequential->blocks, node);
        catch_up(sequential, block, round + 1);
        if (sn_hub_gather(sequential->hub, take_answers, sequential, err) != SN_OK) {
            return err->status;
        }
        /* An answer ends with the block's next outputs. */
        const size_t length = (size_t)count_of(sequential, block) * lanes;
        const double *outputs =
            sn_sequential_answer(sequential, block, round + 1) - count_of(sequential, block) * sequential->row;
        outputs += (size_t)(node - sn_block_first(nodes, sequential->blocks, block)) * lanes;
        for (size_t component = 0; component < sequential->row / lanes; component++) {
            memcpy(sequential->changes + round * sequential->row + component * lanes, outputs + component * length,
                   lanes * sizeof *outputs);
        }
    }
    for (uint32_t block = 0; block < sequential->blocks; block++) {
        if (sequential->played[block] < count) {
            catch_up(sequential, block, count);
        }
    }
    return sn_hub_gather(sequential->hub, take_answers, sequential, err);
}

bool sn_sequential_confirm(sn_sequential *sequential, uint32_t round, const double *down)
{
    apply_change(sequential, round, sequential->start);
    return memcmp(sequential->start, down, sequential->row * sequential->plan->nodes * sizeof *down) == 0;
}
