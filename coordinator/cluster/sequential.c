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
    if (!one_fires || plan->varying || plan->absences || sn_plan_gates_sending(plan) || plan->rule->rescales ||
        blocks < LEAST_SAVING * plan->window) {
        return 0;
    }
    sn_plan slot_by_slot = *plan;
    slot_by_slot.window = 1;
    const size_t fullest =
        sn_round_up_length(&slot_by_slot, plan->nodes / blocks + 1, lanes, true, sn_round_after(&slot_by_slot, 0));
    const size_t stride = SN_MIN(((size_t)128 << 20) / (blocks * fullest * sizeof(double)), (size_t)PASSES * blocks);
    return stride >= LEAST_STRIDE ? (uint32_t)stride : 0;
}

sn_sequential *sn_sequential_new(sn_hub *hub, const sn_plan *plan, uint32_t blocks, uint32_t stride,
                                 const sn_batch *batch)
{
    const size_t row = (size_t)sn_engine_sent_width(plan) * batch->lanes;
    const sn_sequential self = {hub,
                                plan,
                                blocks,
                                batch->first,
                                batch->traced,
                                .order = g_new(uint32_t, plan->nodes),
                                .start = g_new(double, row * plan->nodes),
                                .firing = g_new(uint32_t, stride),
                                .changes = g_new(double, row *stride),
                                .before = {g_new0(size_t, stride + 1), g_new0(size_t, stride + 1)},
                                .played = g_new(uint32_t, blocks),
                                .answers = g_new(GByteArray *, blocks)};
    for (uint32_t block = 0; block < blocks; block++) {
        self.answers[block] = g_byte_array_new();
    }
    return g_memdup2(&self, sizeof self);
}

void sn_sequential_free(sn_sequential *self)
{
    if (self) {
        for (uint32_t block = 0; block < self->blocks; block++) {
            g_byte_array_unref(self->answers[block]);
        }
        void *arrays[] = {self->order,     self->start,     self->firing, self->changes,
                          self->before[0], self->before[1], self->played, self->answers};
        for (size_t i = 0; i < SN_COUNT(arrays); i++) {
            g_free(arrays[i]);
        }
        g_free(self);
    }
}

/* The schedule as the engine draws it. sn_sequential_confirm would catch any difference. */
static uint32_t who_fires(sn_sequential *self, uint32_t slot)
{
    const uint32_t nodes = self->plan->nodes;
    g_assert(nodes > 0);
    if (self->plan->schedule->kind == SN_ROUND_ROBIN) {
        return slot % nodes;
    }
    if (!self->shuffled || self->shuffled > slot) {
        self->shuffled = 0;
        for (uint32_t node = 0; node < nodes; node++) {
            self->order[node] = node;
        }
    }
    for (; self->shuffled <= slot; self->shuffled++) {
        const uint32_t place = self->shuffled % nodes;
        const uint32_t word =
            sn_draw((sn_address){self->plan->seed, SN_STREAM_SCHEDULE, self->trial, 0, self->shuffled}).word[0];
        const uint32_t other = place + sn_word_below(word, nodes - place);
        const uint32_t drawn = self->order[other];
        self->order[other] = self->order[place];
        self->order[place] = drawn;
    }
    return self->order[slot % nodes];
}

static size_t answered_before(const sn_sequential *self, uint32_t block, uint32_t round)
{
    const uint32_t count = sn_place_span(sn_hub_members(self->hub), block).count;
    return self->before[count - self->plan->nodes / self->blocks][round];
}

const double *sn_sequential_answer(const sn_sequential *self, uint32_t block, uint32_t round)
{
    return (const double *)self->answers[block]->data + answered_before(self, block, round);
}

static void apply_change(const sn_sequential *self, uint32_t round, double *down)
{
    sn_window_change(self->plan, self->lanes, self->firing[round], self->changes + round * self->row,
                     self->row / self->lanes, down);
}

/* Asks a block for every round before `end` that it has not played. */
static void catch_up(sn_sequential *self, uint32_t block, uint32_t end)
{
    const uint32_t from = self->played[block];
    const size_t whole = self->row * self->plan->nodes;
    Sirnet__Round body = SIRNET__ROUND__INIT;
    body.first_slot = (uint32_t)self->first_slot + from;
    body.slots = 1;
    body.changed = self->firing + from;
    body.n_changed = end - 1 - from;
    const size_t bytes = (whole + body.n_changed * self->row) * sizeof(double);
    double *payload = memcpy(sn_payload_new(bytes), self->start, whole * sizeof(double));
    for (uint32_t round = 0; round < from; round++) {
        apply_change(self, round, payload);
    }
    memcpy(payload + whole, self->changes + from * self->row, body.n_changed * self->row * sizeof(double));
    self->played[block] = end;
    sn_hub_ask(self->hub, block, 1, &SN_MESSAGE(ROUND, round, &body), payload, bytes);
}

static bool take_answers(void *context, uint32_t block, const sn_received *received)
{
    sn_sequential *self = context;
    const bool due = block < self->blocks && self->answers[block]->len + received->payload_bytes ==
                                                 answered_before(self, block, self->played[block]) * sizeof(double);
    if (due) {
        g_byte_array_append(self->answers[block], received->payload, (guint)received->payload_bytes);
    }
    return due;
}

static void prepare(sn_sequential *self, int32_t first_slot, uint32_t count, uint32_t lanes, const double *down)
{
    const sn_plan *plan = self->plan;
    self->first_slot = first_slot;
    self->lanes = lanes;
    self->row = (size_t)sn_engine_sent_width(plan) * lanes;
    memcpy(self->start, down, self->row * plan->nodes * sizeof *down);
    for (uint32_t extra = 0; extra < 2; extra++) {
        size_t *before = self->before[extra];
        for (uint32_t round = 0; round < count; round++) {
            before[round + 1] =
                before[round] + sn_round_up_length(plan, plan->nodes / self->blocks + extra, lanes, self->traced,
                                                   sn_round_after(plan, first_slot + (int32_t)round));
        }
    }
    for (uint32_t block = 0; block < self->blocks; block++) {
        self->played[block] = 0;
        g_byte_array_set_size(self->answers[block], 0);
    }
}

sn_status sn_sequential_play(sn_sequential *self, int32_t first_slot, uint32_t count, uint32_t lanes,
                             const double *down, sn_error *err)
{
    const uint32_t nodes = self->plan->nodes;
    prepare(self, first_slot, count, lanes, down);
    for (uint32_t round = 0; round < count; round++) {
        const uint32_t node = self->firing[round] = who_fires(self, (uint32_t)first_slot + round);
        const uint32_t block = sn_block_of(nodes, self->blocks, node);
        catch_up(self, block, round + 1);
        if (sn_hub_gather(self->hub, take_answers, self, err) != SN_OK) {
            return err->status;
        }
        /* An answer ends with the block's next outputs. */
        const sn_span span = sn_place_span(sn_hub_members(self->hub), block);
        const size_t length = (size_t)span.count * lanes;
        const double *outputs = sn_sequential_answer(self, block, round + 1) - span.count * self->row;
        outputs += (size_t)(node - span.first) * lanes;
        for (size_t component = 0; component < self->row / lanes; component++) {
            memcpy(self->changes + round * self->row + component * lanes, outputs + component * length,
                   lanes * sizeof *outputs);
        }
    }
    for (uint32_t block = 0; block < self->blocks; block++) {
        if (self->played[block] < count) {
            catch_up(self, block, count);
        }
    }
    return sn_hub_gather(self->hub, take_answers, self, err);
}

bool sn_sequential_confirm(sn_sequential *self, uint32_t round, const double *down)
{
    apply_change(self, round, self->start);
    return memcmp(self->start, down, self->row * self->plan->nodes * sizeof *down) == 0;
}
