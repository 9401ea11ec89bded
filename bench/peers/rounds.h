/* The benchmark network, for the peers in C: x_i += 0.1 tanh(5 (sum_j w_ij y_j(t - delay) - x_i)), y_i = tanh x_i.
 * One exchange carries `window` slots of `lanes` trials, as [node][slot][lane]. The loops vectorise, tanh included. */
#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct shape {
    int nodes, exchanges, lanes, window, processes;
    int count, row, share; /* nodes in a process; doubles in one exchange, from a node and from a process */
} shape;

typedef struct block {
    double *weights, *states, *sums, *outputs;
} block;

/* From NODES EXCHANGES [LANES [DELAY [PROCESSES]]]. */
static inline shape shape_from(int argc, char **argv, int processes)
{
    int given[] = {0, 0, 1, 0, processes};
    for (int i = 1; i < argc && i <= 5; i++) {
        given[i - 1] = (int)strtol(argv[i], NULL, 10);
    }
    shape s = {given[0], given[1], given[2], given[3] + 1, given[4] ? given[4] : given[0]};
    if (s.nodes < 1 || s.exchanges < 1 || s.lanes < 1 || s.window < 1 || s.processes < 1 || s.nodes % s.processes) {
        fprintf(stderr, "usage: %s NODES EXCHANGES [LANES [DELAY [PROCESSES]]]\n", argv[0]);
        exit(2);
    }
    s.count = s.nodes / s.processes;
    s.row = s.window * s.lanes;
    s.share = s.count * s.row;
    return s;
}

static inline double *doubles(int count)
{
    return calloc((size_t)count + 1, sizeof(double));
}

static inline block block_new(shape s, int process)
{
    const block b = {doubles(s.count * s.nodes), doubles(s.count * s.lanes), doubles(s.share), doubles(s.share)};
    for (int k = 0; k < s.count; k++) {
        const long i = process * s.count + k;
        for (long j = 0; j < s.nodes; j++) {
            const long hash = (i * 7919 + j * 104729 + 31 * i * j) % 2001;
            b.weights[k * s.nodes + j] = i == j ? 0 : (double)(hash - 1000) / 1000 * 4 / sqrt(s.nodes);
        }
        for (int c = 0; c < s.row; c++) {
            const double start = 0.5 * sin((double)(i + 1 + c % s.lanes));
            b.states[k * s.lanes + c % s.lanes] = start;
            b.outputs[k * s.row + c] = tanh(start);
        }
    }
    return b;
}

static inline void weigh(shape s, const double *restrict weights, const double *restrict heard, double *restrict sums)
{
    enum { TILE = 32 }; /* sums that stay in registers */
    int c = 0;
    for (; c + TILE <= s.row; c += TILE) {
        double tile[TILE] = {0};
        for (int j = 0; j < s.nodes; j++) {
#pragma GCC unroll 32
            for (int t = 0; t < TILE; t++) {
                tile[t] += weights[j] * heard[j * s.row + c + t];
            }
        }
        memcpy(sums + c, tile, sizeof tile);
    }
    for (; c < s.row; c++) {
        double sum = 0;
        for (int j = 0; j < s.nodes; j++) {
            sum += weights[j] * heard[j * s.row + c];
        }
        sums[c] = sum;
    }
}

static inline void update(int lanes, const double *restrict sums, double *restrict states, double *restrict outputs)
{
    for (int lane = 0; lane < lanes; lane++) {
        states[lane] += 0.1 * tanh(5 * (sums[lane] - states[lane]));
    }
    for (int lane = 0; lane < lanes; lane++) {
        outputs[lane] = tanh(states[lane]);
    }
}

static inline void block_step(shape s, const block *b, const double *heard)
{
    for (int k = 0; k < s.count; k++) {
        weigh(s, b->weights + k * s.nodes, heard, b->sums);
        for (int c = 0; c < s.row; c += s.lanes) {
            update(s.lanes, b->sums + c, b->states + k * s.lanes, b->outputs + k * s.row + c);
        }
    }
}

static inline void report(shape s, const double *heard, double seconds)
{
    double checksum = 0;
    for (int i = 0; i < s.nodes; i++) {
        checksum += heard[(i + 1) * s.row - s.lanes];
    }
    printf("checksum %.9f\nupdates_per_s %.0f\n", checksum, (double)s.nodes * s.row * s.exchanges / seconds);
}
