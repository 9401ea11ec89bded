/* Probes: prototypes with some signs flipped, a trial each. */
#include "math/dense.h"
#include "math/random.h"
#include "models/neurons/neurons.h"

#include <string.h>

enum { MAX_EXHAUSTIVE = 10000000, USUAL_DRAWN_PROBES = 100 };

/* n choose k, or some number above the limit. */
static uint64_t choose(uint64_t n, uint64_t k)
{
    uint64_t ways = 1;
    for (uint64_t i = 0; i < SN_MIN(k, n - k) && ways <= MAX_EXHAUSTIVE; i++) {
        ways = ways * (n - i) / (i + 1);
    }
    return ways;
}

static void count_all(sn_experiment *experiment, sn_probes *probes, size_t prototypes)
{
    probes->sets = sn_new(experiment->scenario, uint64_t, probes->distances);
    for (size_t i = 0; i < probes->distances && probes->total <= MAX_EXHAUSTIVE; i++) {
        probes->sets[i] = choose(experiment->plan.nodes, (uint64_t)probes->distance[i]);
        probes->total += probes->sets[i] * prototypes;
    }
    if (probes->total > MAX_EXHAUSTIVE) {
        sn_reject(experiment->scenario, "start.probes.distance",
                  "there are over %d such probes; draw some instead, as in probes: {distance: %.0f, count: 1000}",
                  MAX_EXHAUSTIVE, probes->distance[probes->distances - 1]);
    }
}

void sn_read_probes(sn_experiment *experiment)
{
    const char *path = "start.probes.distance";
    sn_scenario *scenario = experiment->scenario;
    sn_neurons *neurons = experiment->data;
    sn_probes *probes = &neurons->probes;
    if (!neurons->prototypes.count) {
        sn_reject(scenario, "start.probes",
                  "probes are made from prototypes, and there are none; give network.hebb or network.prototypes");
    }
    const sn_matrix *distances = sn_numbers(scenario, path);
    for (size_t i = 0; distances && i < distances->count; i++) {
        if (distances->values[i] > experiment->plan.nodes) {
            sn_reject_entry(scenario, path, distances, i, "is %.0f, but a prototype has only %u signs to flip",
                            distances->values[i], experiment->plan.nodes);
        }
    }
    if (!distances || sn_failed(scenario)) {
        return;
    }
    *probes = (sn_probes){distances->count, distances->values};
    if (sn_has(scenario, "start.probes.count")) {
        probes->total = probes->distances * (uint64_t)sn_number(scenario, "start.probes.count");
    } else if (neurons->drawn) { /* there is no list of all probes to go through */
        sn_default(scenario, "trials", "%zu", probes->distances * USUAL_DRAWN_PROBES);
        return;
    } else {
        count_all(experiment, probes, neurons->prototypes.count);
    }
    if (probes->total > SN_MAX_TRIALS) {
        sn_reject(scenario, "start.probes.count", "that makes over %d trials; draw fewer probes", SN_MAX_TRIALS);
    }
    if (sn_failed(scenario)) {
        return;
    }
    if (!probes->sets && sn_has(scenario, "trials") && sn_number(scenario, "trials") > (double)probes->total) {
        sn_note(experiment, "There are more trials than start.probes.count asks for; each draws a probe of its own.");
    } else {
        sn_trial_for_each(experiment, probes->total, "probes");
    }
    experiment->draws_trials = !probes->sets;
}

typedef struct probe {
    uint32_t source, distance;
    uint64_t set, sets; /* its place among the sets of signs, in lexical order; no sets if it is drawn */
} probe;

/* All probes go by distance, then source, then set. Drawn ones take turns, so that any number of trials is even. */
static probe probe_of(const sn_neurons *neurons, uint32_t trial)
{
    const sn_probes *probes = &neurons->probes;
    const size_t sources = neurons->prototypes.count;
    if (!probes->sets) {
        const size_t turn = trial % probes->distances;
        return (probe){(uint32_t)((trial / probes->distances + turn) % sources), (uint32_t)probes->distance[turn]};
    }
    uint64_t index = trial % probes->total;
    size_t i = 0;
    while (index >= probes->sets[i] * sources) {
        index -= probes->sets[i++] * sources;
    }
    return (probe){.source = (uint32_t)(index / probes->sets[i]),
                   .distance = (uint32_t)probes->distance[i],
                   .set = index % probes->sets[i],
                   .sets = probes->sets[i]};
}

static void flip_listed(probe made, uint32_t nodes, double *signs)
{
    for (uint32_t node = 0; made.distance; node++) {
        const uint64_t with_node = made.sets * made.distance / (nodes - node);
        if (made.set < with_node) {
            signs[node] = -signs[node];
            made.sets = with_node;
            made.distance--;
        } else {
            made.set -= with_node;
            made.sets -= with_node;
        }
    }
}

/* Each node is flipped with the chance that keeps all sets equally likely. */
static void flip_drawn(sn_address address, uint32_t flips, uint32_t nodes, double *signs)
{
    sn_draws draws = {0};
    for (uint32_t node = 0; flips; node++) {
        if (node % 4 == 0) {
            address.node = node;
            draws = sn_draw(address);
        }
        if (sn_word_below(draws.word[node % 4], nodes - node) < flips) {
            signs[node] = -signs[node];
            flips--;
        }
    }
}

uint32_t sn_source_of(const sn_experiment *experiment, uint32_t trial, const double *start, double *room)
{
    const sn_neurons *neurons = experiment->data;
    if (neurons->probes.distances) {
        return probe_of(neurons, trial).source;
    }
    uint32_t nearest = 0;
    double most = -G_MAXDOUBLE;
    for (uint32_t i = 0; i < neurons->prototypes.count; i++) {
        const double overlap = sn_dot(start, sn_prototype_of(experiment, trial, i, room), experiment->plan.nodes);
        nearest = overlap > most ? i : nearest;
        most = SN_MAX(most, overlap);
    }
    return nearest;
}

void sn_prepare_neurons(const sn_experiment *experiment, uint32_t trial, double *inputs)
{
    const sn_neurons *neurons = experiment->data;
    const uint32_t nodes = experiment->plan.nodes;
    double *start = inputs + (size_t)SN_IN_START * nodes;
    double *signs = inputs + (size_t)SN_IN_SIGNS * nodes;
    if (!neurons->probes.distances) {
        sn_write_start(experiment, &neurons->starts, trial, inputs);
    }
    if (neurons->prototypes.count) {
        const uint32_t source = sn_source_of(experiment, trial, start, signs);
        memmove(signs, sn_prototype_of(experiment, trial, source, signs), nodes * sizeof *signs);
    }
    if (neurons->probes.distances) {
        const probe made = probe_of(neurons, trial);
        memcpy(start, signs, nodes * sizeof *start);
        if (made.sets) {
            flip_listed(made, nodes, start);
        } else {
            flip_drawn((sn_address){experiment->plan.seed, SN_STREAM_START, trial}, made.distance, nodes, start);
        }
    }
}
