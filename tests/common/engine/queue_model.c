/* The engine against the plainest reading of the contract: every message is an entry in a list, with a slot of sending
 * and a slot of arrival. The two share nothing but the addresses of the draws. */
#include "math/random.h"
#include "support/command.h"
#include "support/in_memory.h"

enum { NODES = 5, SLOTS = 60 };

typedef struct settings {
    uint32_t seed, trial, lane;
    int schedule; /* sync, round-robin, shuffle, random, periodic */
    int least, most, report_delay;
    double loss, report_loss;
    double mean; /* of a geometric delay, capped at `most`; 0 for a uniform one */
    bool in_order, on_update, per_sender, compensate;
    double gain[NODES][NODES];
} settings;

typedef struct message {
    int sent, arrives;
    double value;
} message;

typedef struct model {
    const settings *set;
    double power[SLOTS + 2][NODES], seen[SLOTS + 1][NODES];
    bool fired[SLOTS + 1][NODES];
    message mail[NODES][NODES][SLOTS + 1];
    int count[NODES][NODES];
    int order[NODES];
    double age, used, capped;
} model;

static uint32_t word(const settings *set, sn_stream stream, int node, int slot, int sender)
{
    const sn_address address = {set->seed, stream, set->trial, (uint32_t)node, (uint32_t)slot, (uint32_t)sender / 4};
    return sn_draw(address).word[sender % 4];
}

static bool scheduled(model *m, int slot, int node)
{
    switch (m->set->schedule) {
    case 1:
        return slot % NODES == node;
    case 2:
        return m->order[slot % NODES] == node;
    case 3:
        return word(m->set, SN_STREAM_SCHEDULE, node, slot, 0) / 0x1p32 < 0.4;
    case 4:
        return slot % (node + 1) == node / 2;
    default:
        return true;
    }
}

static void send(model *m, int slot, int to, int from)
{
    const settings *set = m->set;
    const int node = set->per_sender ? from : to;
    const int column = set->per_sender ? 0 : from;
    if ((set->on_update && !m->fired[slot - 1][from]) ||
        word(set, SN_STREAM_LOSS, node, slot, column) / 0x1p32 < set->loss) {
        return;
    }
    const double share = word(set, SN_STREAM_DELAY, node, slot, column) / 0x1p32;
    const int delay = set->mean > 0 ? (int)(log1p(-share) / log(set->mean / (1 + set->mean)))
                                    : set->least + (int)(share * (set->most - set->least + 1));
    int arrives = slot + SN_MIN(delay, set->most);
    m->capped += to != from && delay > set->most;
    int *count = &m->count[to][from];
    if (set->in_order && *count) {
        arrives = SN_MAX(arrives, m->mail[to][from][*count - 1].arrives);
    }
    m->mail[to][from][(*count)++] = (message){slot, arrives, m->power[slot][from]};
}

static message view(const model *m, int slot, int to, int from)
{
    message newest = {0, 0, m->power[0][from]};
    for (int i = 0; i < m->count[to][from]; i++) {
        newest = m->mail[to][from][i].arrives <= slot ? m->mail[to][from][i] : newest;
    }
    return newest;
}

static void update(model *m, int slot, int node)
{
    const settings *set = m->set;
    double age = 0;
    m->seen[slot][node] = 1e-4;
    for (int from = 0; from < NODES; from++) {
        if (from != node) {
            m->seen[slot][node] += set->gain[node][from] * view(m, slot, node, from).value;
            age += slot - view(m, slot, node, from).sent;
        }
    }
    /* The newest report that has come since the node last fired. */
    int report = INT_MIN;
    for (int k = slot; k >= 0 && (k == slot || !m->fired[k][node]) && report == INT_MIN; k--) {
        const int made = k - set->report_delay;
        report =
            word(set, SN_STREAM_REPORT_LOSS, node, made, 0) / 0x1p32 < set->report_loss ? INT_MIN : SN_MAX(made, 0);
    }
    const double power = m->power[slot + 1][node] = m->power[slot][node];
    m->fired[slot][node] = scheduled(m, slot, node) && report != INT_MIN;
    if (m->fired[slot][node]) {
        const double sir = (set->compensate ? power : m->power[report][node]) / m->seen[report][node];
        m->power[slot + 1][node] = power * (0.8 + 0.2 * 2 / sir);
        m->age += slot < SLOTS ? age : 0;
        m->used += slot < SLOTS ? NODES - 1 : 0;
    }
}

static void simulate(model *m)
{
    for (int node = 0; node < NODES; node++) {
        m->power[0][node] = 1e-3 * (node + 1);
        m->order[node] = node;
    }
    for (int slot = 0; slot <= SLOTS; slot++) {
        int *place = &m->order[slot % NODES];
        int *other = place + (int)(word(m->set, SN_STREAM_SCHEDULE, 0, slot, 0) / 0x1p32 * (NODES - slot % NODES));
        const int drawn = *other;
        *other = *place;
        *place = drawn;
        for (int link = 0; slot > 0 && link < NODES * NODES; link++) {
            send(m, slot, link / NODES, link % NODES);
        }
        for (int node = 0; node < NODES; node++) {
            update(m, slot, node);
        }
    }
}

static void compare_counts(const model *m, const sn_frame *frame)
{
    double overtaken = 0;
    double arrived = 0;
    for (int link = 0; link < NODES * NODES; link++) {
        const int to = link / NODES;
        const int from = link % NODES;
        for (int i = 0; to != from && i < m->count[to][from]; i++) {
            const message *one = &m->mail[to][from][i];
            arrived += one->sent <= SLOTS - m->set->least;
            overtaken += one->arrives <= SLOTS && view(m, one->arrives, to, from).sent != one->sent;
        }
    }
    sn_assert_near(sn_frame_tally(frame, SN_TALLY_AGE, m->set->lane), m->age, 0);
    sn_assert_near(sn_frame_tally(frame, SN_TALLY_VALUES_USED, m->set->lane), m->used, 0);
    sn_assert_near(sn_frame_tally(frame, SN_TALLY_SENT, m->set->lane) -
                       sn_frame_tally(frame, SN_TALLY_LOST, m->set->lane),
                   arrived, 0);
    sn_assert_near(sn_frame_tally(frame, SN_TALLY_CAPPED, m->set->lane), m->capped, 0);
    /* The engine may know already of some that are still under way. */
    const double counted = sn_frame_tally(frame, SN_TALLY_OVERTAKEN, m->set->lane);
    cr_assert(m->set->in_order ? counted == 0
                               : counted >= overtaken &&
                                     counted <= overtaken + NODES * (NODES - 1) * (m->set->most - m->set->least));
}

static void compare(void *context, const sn_frame *frame)
{
    const model *m = context;
    for (uint32_t node = 0; node < NODES; node++) {
        const double power = sn_frame_at(frame, frame->state, 0, node, m->set->lane);
        const bool fired = !isnan(sn_frame_at(frame, frame->age, 0, node, m->set->lane));
        if (fabs(power / m->power[frame->slot][node] - 1) > 1e-11 || fired != m->fired[frame->slot][node]) {
            cr_assert_fail("seed %u, slot %d, node %u: %.17g against %.17g", m->set->seed, frame->slot, node, power,
                           m->power[frame->slot][node]);
        }
    }
    if (frame->slot == SLOTS && !m->set->per_sender) {
        compare_counts(m, frame);
    }
}

static const char *scenario_of(const settings *set)
{
    const char *schedules[] = {"sync", "round-robin", "shuffle", "{name: random, probability: 0.4}",
                               "{name: periodic, period: [1, 2, 3, 4, 5], phase: [0, 0, 1, 1, 2]}"};
    const char *gains = "";
    for (int i = 0; i < NODES; i++) {
        const double *row = set->gain[i];
        gains = sn_textf("%s[%.17g, %.17g, %.17g, %.17g, %.17g], ", gains, row[0], row[1], row[2], row[3], row[4]);
    }
    const char *delay = set->mean > 0 ? sn_textf("{geometric: {mean: %g}, cap: %d}", set->mean, set->most)
                                      : sn_textf("{uniform: [%d, %d]}", set->least, set->most);
    return sn_textf(
        "{model: power-control, rule: {name: fm, beta: 0.2, compensate: %s}, slots: %d, seed: %u, schedule: %s,"
        " network: {gains: [%s], noise_mw: 0.1, target_sir: 2}, start: {power_mw: [1, 2, 3, 4, 5]},"
        " links: {delay: %s, loss: %g, in_order: %s, send: %s, per: %s, report_delay: %d, "
        "report_loss: %g}}",
        set->compensate ? "yes" : "no", SLOTS, set->seed, schedules[set->schedule], gains, delay, set->loss,
        set->in_order ? "yes" : "no", set->on_update ? "on-update" : "every-slot", set->per_sender ? "sender" : "link",
        set->report_delay, set->report_loss);
}

Test(queue_model, the_engine_follows_it_slot_by_slot, .timeout = 300)
{
    for (uint32_t seed = 0; seed < 400; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const uint32_t bits = g_rand_int(random);
        settings set = {.seed = seed,
                        .trial = 16 + seed % 8,
                        .lane = bits & 1 ? seed % 8 : 0,
                        .schedule = (int)(seed % 5),
                        .least = bits >> 1 & 3,
                        .report_delay = bits & 8 ? (int)(bits >> 4 & 3) : 0,
                        .loss = bits & 64 ? 0.35 : 0,
                        .report_loss = (bits >> 7 & 3) == 0 ? 0.3 : 0,
                        .in_order = (bits >> 9 & 3) == 0,
                        .on_update = (bits >> 11 & 3) == 0,
                        .per_sender = (bits >> 13 & 3) == 0,
                        .compensate = bits >> 15 & 1};
        set.most = set.least + (bits >> 16 & 1 ? g_rand_int_range(random, 1, bits >> 17 & 3 ? 24 : 400) : 0);
        if ((bits >> 19 & 3) == 0) { /* short tables are compared whole, and long ones looked up */
            set.least = 0;
            set.most = g_rand_int_range(random, 1, 90);
            set.mean = set.most / 2.0;
        }
        for (int link = 0; link < NODES * NODES; link++) {
            set.gain[link / NODES][link % NODES] = link % (NODES + 1) ? g_rand_double_range(random, 0, 0.15) : 1;
        }
        g_autofree model *m = g_new0(model, 1);
        m->set = &set;
        simulate(m);
        g_autoptr(sn_experiment) experiment = sn_test_experiment(scenario_of(&set));
        sn_test_frames(experiment, set.trial - set.lane, bits & 1 ? 8U << (bits >> 21 & 1) : 1, compare, m);
    }
}
