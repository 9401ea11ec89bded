/* The monitor's passes over all the states of a frame. */
#include "math/vec.h"
#include "run/cycles.h"

#define OCTAVES 4096.0 /* that the bits of a double span */

/* For powers, log2 / OCTAVES to within a tenth of an octave, read from the bits: weak links count as strong ones do. */
SN_INLINE sn_vec level_at(const double *state, bool powers)
{
    const sn_vec value = sn_load(state);
    return powers ? (sn_vec)((sn_bits)sn_abs(value) >> 12 | (sn_bits)sn_splat(1)) - 1.25 : value;
}

SN_INLINE double weigh_one_lane(const double *weights, const double *state, size_t nodes, bool powers)
{
    double sum = 0;
    size_t node = 0;
    for (; node + SN_WIDTH <= nodes; node += SN_WIDTH) {
        const sn_vec terms = sn_load(weights + node) * level_at(state + node, powers);
        for (size_t i = 0; i < SN_WIDTH; i++) {
            sum += terms[i];
        }
    }
    for (; node < nodes; node++) {
        sum += weights[node] * level_at(state + node - node % SN_WIDTH, powers)[node % SN_WIDTH];
    }
    return sum;
}

/* The weighted states of each component are summed in node order. The signature is written once and never read, since
 * its memory is far from any cache. */
SN_INLINE void sign(double *signature, const sn_cycles *cycles, const sn_frame *frame, bool powers)
{
    const size_t nodes = frame->nodes;
    const size_t lanes = frame->lanes;
    const double unit = powers ? OCTAVES : 1;
    for (size_t lane = 0; lane < lanes; lane += SN_INTS) {
        sn_vec total[2] = {0};
        for (size_t c = 0; c < cycles->experiment->plan.width; c++) {
            const double *weights = cycles->weights + c * nodes;
            const double *state = frame->state + c * frame->stride + lane;
            sn_vec sum[2] = {0};
            for (size_t node = 0; lanes > 1 && node < nodes; node++) {
                sum[0] += weights[node] * level_at(state + node * lanes, powers);
                sum[1] += weights[node] * level_at(state + node * lanes + SN_WIDTH, powers);
            }
            total[0] += unit * (lanes > 1 ? sum[0] : sn_splat(weigh_one_lane(weights, state, nodes, powers)));
            total[1] += unit * sum[1];
        }
        if (lanes == 1) {
            *signature = total[0][0];
        } else {
            sn_put(signature + lane, total[0]);
            sn_put(signature + lane + SN_WIDTH, total[1]);
        }
    }
}

void SN_SIMD(sn_sign_states)(const sn_cycles *cycles, const sn_frame *frame, double *signature)
{
    if (cycles->experiment->plan.log_scale) {
        sign(signature, cycles, frame, true);
    } else {
        sign(signature, cycles, frame, false);
    }
}

void SN_SIMD(sn_largest_of)(const sn_frame *frame, const double *array, uint32_t components, double *size)
{
    const size_t lanes = frame->lanes;
    const size_t units = frame->nodes * lanes;
    if (lanes == 1) {
        sn_vec most = {0};
        double last = 0;
        for (const double *row = array; row < array + components * frame->stride; row += frame->stride) {
            size_t u = 0;
            for (; u + SN_WIDTH <= units; u += SN_WIDTH) {
                most = sn_max(sn_abs(sn_load(row + u)), most);
            }
            for (; u < units; u++) {
                last = SN_MAX(fabs(row[u]), last);
            }
        }
        *size = SN_MAX(SN_MAX(SN_MAX(most[0], most[1]), SN_MAX(most[SN_WIDTH - 2], most[SN_WIDTH - 1])), last);
        return;
    }
    for (size_t lane = 0; lane < lanes; lane += SN_INTS) {
        sn_vec first = {0};
        sn_vec second = {0};
        for (const double *row = array; row < array + components * frame->stride; row += frame->stride) {
            for (size_t u = lane; u < units; u += lanes) {
                first = sn_max(sn_abs(sn_load(row + u)), first);
                second = sn_max(sn_abs(sn_load(row + u + SN_WIDTH)), second);
            }
        }
        sn_put(size + lane, first);
        sn_put(size + lane + SN_WIDTH, second);
    }
}

void SN_SIMD(sn_widen_extremes)(const double *state, size_t count, bool first, double *least, double *most)
{
    if (first) {
        memcpy(least, state, count * sizeof *state);
        memcpy(most, state, count * sizeof *state);
        return;
    }
#pragma GCC unroll 4
    for (size_t u = 0; u < count; u += SN_WIDTH) {
        const sn_vec value = sn_load(state + u);
        sn_put(least + u, sn_min(value, sn_load(least + u)));
        sn_put(most + u, sn_max(value, sn_load(most + u)));
    }
}
