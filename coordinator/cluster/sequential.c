#include "cluster/sequential.h"

#include "math/random.h"

typedef struct block_answers {
    GByteArray *bytes;
    uint32_t asked; /* rounds */
    size_t due;     /* bytes, once it has answered them all */
    size_t read;    /* bytes that the collector has had */
} block_answers;

/* The rounds of one call, counted from 0. */
typedef struct rounds {
    sn_sequential *shared;
    const sn_batch *batch;
    int32_t first_slot;
    uint32_t width;         /* components that a node sends */
    size_t row;             /* doubles that it sends in a slot */
    double *start;          /* the first round's broadcast */
    uint32_t *firing;       /* [round] */
    double *changes;        /* [round][component][lane]: that node's next output */
    block_answers *answers; /* [block] */
} rounds;

uint32_t sn_sequential_stride(const sn_plan *plan, uint32_t blocks, uint32_t lanes)
{
    enum { LEAST_SAVING = 6, LEAST_STRIDE = 8, PASSES = 4 };
    const bool one_fires = plan->schedule->kind == SN_ROUND_ROBIN || (plan->schedule->kind == SN_SHUFFLE && lanes == 1);
    if (!one_fires || plan->varying || plan->absences || sn_plan_gates_sending(plan) || plan->rule->rescales ||
        plan->prices || blocks < LEAST_SAVING * plan->window) {
        return 0;
    }
    sn_plan slot_by_slot = *plan;
    slot_by_slot.window = 1;
    const size_t fullest =
        sn_round_up_length(&slot_by_slot, plan->nodes / blocks + 1, lanes, true, sn_round_after(&slot_by_slot, 0));
    const size_t stride = SN_MIN(((size_t)128 << 20) / (blocks * fullest * sizeof(double)), (size_t)PASSES * blocks);
    return stride >= LEAST_STRIDE ? (uint32_t)stride : 0;
}

/* The schedule as the engine draws it. collect() would catch any difference. */
static uint32_t who_fires(sn_sequential *self, uint32_t trial, uint32_t slot)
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
            sn_draw((sn_address){self->plan->seed, SN_STREAM_SCHEDULE, trial, 0, self->shuffled}).word[0];
        const uint32_t other = place + sn_word_below(word, nodes - place);
        const uint32_t drawn = self->order[other];
        self->order[other] = self->order[place];
        self->order[place] = drawn;
    }
    return self->order[slot % nodes];
}

static sn_span span_of(const rounds *self, uint32_t block)
{
    return sn_place_span(sn_hub_members(self->shared->hub), block);
}

static size_t answer_bytes(const rounds *self, sn_span span, uint32_t round)
{
    const sn_plan *plan = self->shared->plan;
    return sizeof(double) * sn_round_up_length(plan, span.count, self->batch->lanes, self->batch->traced,
                                               sn_round_after(plan, self->first_slot + (int32_t)round));
}

static void apply_change(const rounds *self, uint32_t round, double *down)
{
    sn_window_change(self->shared->plan, self->batch->lanes, self->firing[round], self->changes + round * self->row,
                     self->width, down);
}

/* Asks a block for every round before `end` that it has not played. */
static void catch_up(const rounds *self, uint32_t block, uint32_t end)
{
    block_answers *answers = &self->answers[block];
    const uint32_t from = answers->asked;
    const size_t whole = self->row * self->shared->plan->nodes;
    const size_t changes = end - 1 - from;
    const size_t bytes = (whole + changes * self->row) * sizeof(double);
    double *payload = memcpy(sn_payload_new(bytes), self->start, whole * sizeof(double));
    for (uint32_t round = 0; round < from; round++) {
        apply_change(self, round, payload);
    }
    memcpy(payload + whole, self->changes + from * self->row, changes * self->row * sizeof(double));
    for (const sn_span span = span_of(self, block); answers->asked < end; answers->asked++) {
        answers->due += answer_bytes(self, span, answers->asked);
    }
    sn_hub_ask(self->shared->hub, block, 1,
               &SN_MESSAGE_OF(ROUND, Round, round, .first_slot = (uint32_t)self->first_slot + from, .slots = 1,
                              .n_changed = changes, .changed = self->firing + from),
               payload, bytes);
}

static bool take_answers(void *context, uint32_t block, const sn_received *received)
{
    const rounds *self = context;
    const block_answers *answers = block < self->shared->blocks ? &self->answers[block] : NULL;
    if (!answers || answers->bytes->len + received->payload_bytes != answers->due) {
        return false;
    }
    g_byte_array_append(answers->bytes, received->payload, (guint)received->payload_bytes);
    return true;
}

/* Asks the block that fires in each round, and at the end all the others. */
static sn_status ask(rounds *self, uint32_t count, sn_error *err)
{
    sn_sequential *shared = self->shared;
    const size_t lanes = self->batch->lanes;
    for (uint32_t round = 0; round < count; round++) {
        const uint32_t node = who_fires(shared, self->batch->first, (uint32_t)self->first_slot + round);
        const uint32_t block = sn_block_of(shared->plan->nodes, shared->blocks, node);
        self->firing[round] = node;
        catch_up(self, block, round + 1);
        if (sn_hub_gather(shared->hub, take_answers, self, err) != SN_OK) {
            return err->status;
        }
        /* An answer ends with the block's next outputs. */
        const sn_span span = span_of(self, block);
        const GByteArray *answer = self->answers[block].bytes;
        const double *outputs = (const double *)(answer->data + answer->len) - span.count * self->row;
        for (size_t c = 0; c < self->width; c++) {
            memcpy(self->changes + round * self->row + c * lanes,
                   outputs + (c * span.count + node - span.first) * lanes, lanes * sizeof *outputs);
        }
    }
    for (uint32_t block = 0; block < shared->blocks; block++) {
        if (self->answers[block].asked < count) {
            catch_up(self, block, count);
        }
    }
    return sn_hub_gather(shared->hub, take_answers, self, err);
}

/* Collects one round's answers, and checks that they give the broadcast that was assumed for the next. */
static bool collect(const rounds *self, uint32_t round, sn_collector *collector, double *down, sn_error *err)
{
    for (uint32_t block = 0; block < self->shared->blocks; block++) {
        const sn_span span = span_of(self, block);
        block_answers *answers = &self->answers[block];
        sn_collector_take(collector, span.first, span.count, (const double *)(answers->bytes->data + answers->read),
                          down);
        answers->read += answer_bytes(self, span, round);
    }
    const sn_round ended = sn_collector_close(collector);
    apply_change(self, round, self->start);
    if (memcmp(self->start, down, self->row * self->shared->plan->nodes * sizeof *down) != 0) {
        sn_fail(err, SN_FAILED, "a node changed its output in slot %d without firing; run with --no-lookahead",
                ended.first);
        return false;
    }
    return self->shared->collected(self->shared->context, ended, err);
}

sn_status sn_sequential_play(sn_sequential *sequential, const sn_batch *batch, sn_collector *collector, double *down,
                             sn_error *err)
{
    const sn_plan *plan = sequential->plan;
    rounds self = {.shared = sequential, .batch = batch, .first_slot = sn_collector_round(collector).first};
    self.width = sn_engine_sent_width(plan);
    self.row = (size_t)self.width * batch->lanes;
    const uint32_t count = SN_MIN(sequential->stride, plan->slots - (uint32_t)self.first_slot);
    g_autofree double *start = self.start = g_memdup2(down, self.row * plan->nodes * sizeof *down);
    g_autofree uint32_t *firing = self.firing = g_new(uint32_t, count);
    g_autofree double *changes = self.changes = g_new(double, self.row *count);
    g_autofree block_answers *answers = self.answers = g_new0(block_answers, sequential->blocks);
    g_autoptr(GPtrArray) buffers = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    for (uint32_t block = 0; block < sequential->blocks; block++) {
        g_ptr_array_add(buffers, answers[block].bytes = g_byte_array_new());
    }
    bool goes_on = ask(&self, count, err) == SN_OK;
    for (uint32_t round = 0; goes_on && round < count; round++) {
        goes_on = collect(&self, round, collector, down, err);
    }
    return err->status;
}
