#include "models/power/radio.h"

#include <glib.h>
#include <lapacke.h>
#include <math.h>

enum { MOST_LAPACK_LINKS = 1500 };

static size_t entries(const sn_radio *radio)
{
    return radio->row_start ? radio->row_start[radio->links] : radio->links * radio->links;
}

/* About a fifth of a second's work, but never so few that a large network gets a poor answer. */
static size_t most_sweeps(const sn_radio *radio)
{
    return CLAMP(200000000 / (entries(radio) + 20 * radio->links), 100, 200000);
}

static double from_others_w(const sn_radio *radio, size_t link, const double *power_w)
{
    double sum[4] = {0}; /* four chains hide the adder's latency */
    if (radio->row_start) {
        for (size_t i = radio->row_start[link]; i < radio->row_start[link + 1]; i++) {
            sum[0] += radio->cross[i] * power_w[radio->senders[i]];
        }
        return sum[0];
    }
    const double *row = radio->cross + link * radio->links;
    size_t j = 0;
    for (; j + 4 <= radio->links; j += 4) {
        for (size_t part = 0; part < 4; part++) {
            sum[part] += row[j + part] * power_w[j + part];
        }
    }
    for (; j < radio->links; j++) {
        sum[0] += row[j] * power_w[j];
    }
    return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

double sn_radio_interference_w(const sn_radio *radio, size_t link, const double *power_w)
{
    return radio->noise_w[link] + from_others_w(radio, link, power_w);
}

typedef struct perron {
    bool targets, noise, capped;
    double budget_w, pivot;
} perron;

static void normalise(const sn_radio *radio, perron problem, double *power_w)
{
    double size = 0;
    for (size_t i = 0; i < radio->links; i++) {
        size = problem.budget_w > 0 ? size + power_w[i] / problem.budget_w
                                    : SN_MAX(size, power_w[i] / (problem.capped ? radio->high_w[i] : 1));
    }
    for (size_t i = 0; i < radio->links; i++) {
        power_w[i] = SN_MAX(power_w[i] / size, 1e-200);
    }
}

/* Power iteration, with Collatz and Wielandt's bounds. The shift stops it from cycling, as it would with two links.
 * Links that nobody's interference keeps up fade away, and then no longer hold the lower bound down. */
static sn_bracket iterate(const sn_radio *radio, perron problem, double *power_w)
{
    g_autofree double *image = g_new(double, radio->links);
    for (size_t i = 0; i < radio->links; i++) {
        power_w[i] = 1;
    }
    sn_bracket radius = {0, INFINITY};
    for (size_t sweep = 0; sweep < most_sweeps(radio); sweep++) {
        normalise(radio, problem, power_w);
        radius = (sn_bracket){INFINITY, 0};
        for (size_t i = 0; i < radio->links; i++) {
            image[i] = (from_others_w(radio, i, power_w) + (problem.noise ? radio->noise_w[i] : 0)) / radio->own[i] *
                       (problem.targets ? radio->target[i] : 1);
            radius.low = power_w[i] > 1e-100 ? SN_MIN(radius.low, image[i] / power_w[i]) : radius.low;
            radius.high = SN_MAX(radius.high, image[i] / power_w[i]);
        }
        if (radius.high - radius.low <= 1e-13 * radius.high ||
            (problem.pivot > 0 && (problem.pivot > radius.high || problem.pivot < radius.low))) {
            break;
        }
        for (size_t i = 0; i < radio->links; i++) {
            power_w[i] = image[i] + 0.25 * radius.high * power_w[i];
        }
    }
    normalise(radio, problem, power_w);
    return radius;
}

sn_bracket sn_radio_radius_bounds(const sn_radio *radio, double pivot)
{
    g_autofree double *vector = g_new(double, radio->links);
    return iterate(radio, (perron){.targets = true, .pivot = pivot}, vector);
}

/* The caller frees it. */
static double *dense_f(const sn_radio *radio)
{
    const size_t n = radio->links;
    double *f = g_new0(double, n *n);
    for (size_t i = 0; i < n; i++) {
        const size_t first = radio->row_start ? radio->row_start[i] : i * n;
        const size_t end = radio->row_start ? radio->row_start[i + 1] : first + n;
        for (size_t at = first; at < end; at++) {
            f[i * n + (radio->row_start ? radio->senders[at] : at - first)] =
                radio->target[i] * radio->cross[at] / radio->own[i];
        }
    }
    return f;
}

bool sn_radio_eigenvalues(const sn_radio *radio, double *real, double *imaginary)
{
    if (radio->links > MOST_LAPACK_LINKS / 3) {
        return false;
    }
    const lapack_int n = (lapack_int)radio->links;
    g_autofree double *f = dense_f(radio);
    return LAPACKE_dgeev(LAPACK_COL_MAJOR, 'N', 'N', n, f, n, real, imaginary, NULL, 1, NULL, 1) == 0;
}

double sn_radio_radius(const sn_radio *radio)
{
    const sn_bracket bounds = sn_radio_radius_bounds(radio, 0);
    g_autofree double *values = g_new(double, 2 * radio->links);
    if (bounds.high - bounds.low <= 1e-12 * bounds.high ||
        !sn_radio_eigenvalues(radio, values, values + radio->links)) {
        return bounds.high; /* the upper bound converges even where the network falls into parts */
    }
    double radius = 0;
    for (size_t i = 0; i < radio->links; i++) {
        radius = fmax(radius, hypot(values[i], values[radio->links + i]));
    }
    return radius;
}

/* Solves exactly for the links that are not at a limit, and says whether that is the fixed point. */
static bool solve_directly(const sn_radio *radio, double *power_w)
{
    const size_t n = radio->links;
    g_autofree double *system = dense_f(radio);
    g_autofree double *answer = g_new(double, n);
    g_autofree lapack_int *pivots = g_new(lapack_int, n);
    for (size_t i = 0; i < n; i++) {
        const bool pinned = power_w[i] <= radio->low_w[i] || power_w[i] >= radio->high_w[i];
        for (size_t j = 0; j < n; j++) {
            system[i * n + j] = (i == j) - (pinned ? 0 : system[i * n + j]);
        }
        answer[i] = pinned ? power_w[i] : radio->target[i] * radio->noise_w[i] / radio->own[i];
    }
    bool holds = LAPACKE_dgesv(LAPACK_ROW_MAJOR, (lapack_int)n, 1, system, (lapack_int)n, pivots, answer, 1) == 0;
    for (size_t i = 0; i < n; i++) {
        const double needed_w = radio->target[i] * sn_radio_interference_w(radio, i, answer) / radio->own[i];
        power_w[i] = CLAMP(needed_w, radio->low_w[i], radio->high_w[i]);
        holds &= fabs(power_w[i] - answer[i]) <= 1e-9 * answer[i];
    }
    return holds;
}

bool sn_radio_least_power(const sn_radio *radio, double *power_w)
{
    for (size_t i = 0; i < radio->links; i++) {
        power_w[i] = radio->low_w[i];
    }
    for (size_t sweep = 0; sweep < most_sweeps(radio); sweep++) { /* from below, each power only rises */
        bool moved = false;
        for (size_t i = 0; i < radio->links; i++) {
            const double needed_w = radio->target[i] * sn_radio_interference_w(radio, i, power_w) / radio->own[i];
            const double next_w = CLAMP(needed_w, radio->low_w[i], radio->high_w[i]);
            if (!(next_w < 1e100)) {
                return false;
            }
            moved |= next_w - power_w[i] > 1e-15 * next_w;
            power_w[i] = next_w;
        }
        if (!moved) {
            return true;
        }
    }
    return radio->links <= MOST_LAPACK_LINKS && solve_directly(radio, power_w);
}

double sn_radio_common_sir(const sn_radio *radio, double budget_w, double *power_w)
{
    const bool capped = isfinite(radio->high_w[0]);
    return 1 /
           iterate(radio, (perron){.noise = capped || budget_w > 0, .capped = capped, .budget_w = budget_w}, power_w)
               .high;
}
