#include "models/power/radio.h"

#include <glib.h>
#include <lapacke.h>
#include <math.h>

enum { MOST_LAPACK_LINKS = 1500 };

/* About a fifth of a second's work, but never so few that a large network gets a poor answer. */
static size_t most_sweeps(const sn_radio *radio)
{
    return CLAMP(200000000 / sn_radio_work(radio), 100, 200000);
}

typedef struct perron {
    bool targets, noise, capped;
    bool apart; /* each resource is scaled by itself, so none waits for another to fade away */
    double budget_w, pivot;
} perron;

typedef struct part {
    double size;
    sn_bracket radius;
} part;

static part *part_of(const sn_radio *radio, perron problem, part *parts, size_t link)
{
    return problem.apart && radio->paths ? parts + radio->paths->channel->resource[link] : parts;
}

/* Within each link's limits, one that is held at its least power gets more than the common SIR. Otherwise this only
 * keeps powers from vanishing. */
static double floor_w(const sn_radio *radio, perron problem, size_t link)
{
    return problem.capped && problem.budget_w == 0 ? SN_MAX(radio->low_w[link], 1e-200) : 1e-200;
}

static void normalise(const sn_radio *radio, perron problem, part *parts, size_t count, double *power_w)
{
    for (size_t i = 0; i < count; i++) {
        parts[i].size = 0;
    }
    for (size_t i = 0; i < radio->links; i++) {
        double *size = &part_of(radio, problem, parts, i)->size;
        *size = problem.budget_w > 0 ? *size + power_w[i] / problem.budget_w
                                     : SN_MAX(*size, power_w[i] / (problem.capped ? radio->high_w[i] : 1));
    }
    for (size_t i = 0; i < radio->links; i++) {
        const double scaled_w = power_w[i] / part_of(radio, problem, parts, i)->size;
        power_w[i] = radio->present[i] > 0 ? SN_MAX(scaled_w, floor_w(radio, problem, i)) : 0;
    }
}

/* Power iteration, with Collatz and Wielandt's bounds. The shift stops it from cycling, as it would with two links.
 * Links that nobody's interference keeps up fade away, and then no longer hold the lower bound down. */
static sn_bracket iterate(const sn_radio *radio, perron problem, double *power_w)
{
    const size_t count = problem.apart && radio->paths ? sn_channel_resources(radio->paths->channel) : 1;
    const double tolerance = radio->repeatable ? 1e-9 : 1e-13;
    g_autofree part *parts = g_new(part, count);
    g_autofree double *image = sn_radio_array(radio);
    memcpy(power_w, radio->present, radio->links * sizeof *power_w);
    sn_bracket radius = {0, INFINITY};
    for (size_t sweep = 0; sweep < most_sweeps(radio); sweep++) {
        normalise(radio, problem, parts, count, power_w);
        sn_radio_cross(radio, power_w, image);
        for (size_t i = 0; i < count; i++) {
            parts[i].radius = (sn_bracket){INFINITY, 0};
        }
        for (size_t i = 0; i < radio->links; i++) {
            sn_bracket *bounds = &part_of(radio, problem, parts, i)->radius;
            image[i] = radio->present[i] * (image[i] + (problem.noise ? radio->noise_w[i] : 0)) / radio->own[i] *
                       (problem.targets ? radio->target[i] : 1);
            const double ratio = power_w[i] > 0 ? image[i] / power_w[i] : 0;
            bounds->low =
                power_w[i] > SN_MAX(floor_w(radio, problem, i), 1e-100) ? SN_MIN(bounds->low, ratio) : bounds->low;
            bounds->high = SN_MAX(bounds->high, ratio);
        }
        radius = (sn_bracket){0, 0};
        bool all_close = true;
        for (const part *one = parts; one < parts + count; one++) {
            radius.low = SN_MAX(radius.low, SN_MIN(one->radius.low, one->radius.high));
            radius.high = SN_MAX(radius.high, one->radius.high);
            all_close &= one->radius.high - one->radius.low <= tolerance * one->radius.high;
        }
        if (all_close || (problem.targets && radius.high - radius.low <= tolerance * radius.high) ||
            (problem.pivot > 0 && (problem.pivot > radius.high || problem.pivot < radius.low))) {
            break;
        }
        for (size_t i = 0; i < radio->links; i++) {
            const double high = part_of(radio, problem, parts, i)->radius.high;
            power_w[i] = high > 0 ? image[i] + 0.25 * high * power_w[i] : power_w[i];
        }
    }
    normalise(radio, problem, parts, count, power_w);
    return radius;
}

sn_bracket sn_radio_radius_bounds(const sn_radio *radio, double pivot)
{
    g_autofree double *vector = sn_radio_array(radio);
    return iterate(radio, (perron){.targets = true, .apart = true, .pivot = pivot}, vector);
}

/* The caller frees it. */
static double *dense_f(const sn_radio *radio)
{
    const size_t n = radio->links;
    double *f = g_new0(double, n *n);
    for (size_t i = 0; i < n; i++) {
        sn_radio_row(radio, i, f + i * n);
        for (size_t j = 0; j < n; j++) {
            f[i * n + j] *= radio->present[i] * radio->present[j] * radio->target[i] / radio->own[i];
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

/* next = clip(F p + u) */
static void answer(const sn_radio *radio, const double *power_w, double *next_w)
{
    sn_radio_cross(radio, power_w, next_w);
    for (size_t i = 0; i < radio->links; i++) {
        const double needed_w = radio->target[i] * (radio->noise_w[i] + next_w[i]) / radio->own[i];
        next_w[i] = radio->present[i] * CLAMP(needed_w, radio->low_w[i], radio->high_w[i]);
    }
}

/* Solves exactly for the links that are not at a limit, and says whether that is the fixed point. */
static bool solve_directly(const sn_radio *radio, double *power_w)
{
    const size_t n = radio->links;
    g_autofree double *system = dense_f(radio);
    g_autofree double *solved_w = sn_radio_array(radio);
    g_autofree lapack_int *pivots = g_new(lapack_int, n);
    for (size_t i = 0; i < n; i++) {
        const bool pinned = power_w[i] <= radio->low_w[i] || power_w[i] >= radio->high_w[i];
        for (size_t j = 0; j < n; j++) {
            system[i * n + j] = (i == j) - (pinned ? 0 : system[i * n + j]);
        }
        solved_w[i] = pinned ? power_w[i] : radio->target[i] * radio->noise_w[i] / radio->own[i];
    }
    bool holds = LAPACKE_dgesv(LAPACK_ROW_MAJOR, (lapack_int)n, 1, system, (lapack_int)n, pivots, solved_w, 1) == 0;
    answer(radio, solved_w, power_w);
    for (size_t i = 0; i < n; i++) {
        holds &= fabs(power_w[i] - solved_w[i]) <= 1e-9 * solved_w[i];
    }
    return holds;
}

/* Once each step is the one before times a steady ratio, the rest are a geometric series, which this adds at once. The
 * iteration converges from any powers, so a poor leap only costs time. */
static bool leap(const sn_radio *radio, const double *last_step_w, const double *step_w, double *power_w)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < radio->links; i++) {
        const double ratio = step_w[i] / last_step_w[i];
        low = step_w[i] != 0 ? fmin(low, ratio) : low;
        high = step_w[i] != 0 ? fmax(high, ratio) : high;
    }
    const bool steady = low > 0 && low <= high && high - low < 0.01 * (1 - high);
    for (size_t i = 0; steady && i < radio->links; i++) {
        power_w[i] = SN_MAX(power_w[i] + step_w[i] * low / (1 - low), 0);
    }
    return steady;
}

bool sn_radio_least_power(const sn_radio *radio, double *power_w)
{
    const double tolerance = radio->repeatable ? 1e-10 : 1e-15;
    g_autofree double *next_w = sn_radio_array(radio);
    g_autofree double *last_step_w = sn_radio_array(radio);
    for (size_t sweep = 0; sweep < 2 * most_sweeps(radio); sweep++) {
        answer(radio, power_w, next_w);
        bool moved = false;
        bool finite = true;
        double *step_w = next_w;
        for (size_t i = 0; i < radio->links; i++) {
            const double now_w = next_w[i];
            step_w[i] = now_w - power_w[i];
            finite &= now_w < 1e100;
            moved |= fabs(step_w[i]) > tolerance * now_w;
            power_w[i] = now_w;
        }
        if (!moved || !finite) {
            return finite;
        }
        const bool leapt = !radio->repeatable && leap(radio, last_step_w, step_w, power_w);
        for (size_t i = 0; i < radio->links; i++) {
            last_step_w[i] = leapt ? 0 : step_w[i];
        }
    }
    return !radio->repeatable && radio->links <= MOST_LAPACK_LINKS && solve_directly(radio, power_w);
}

double sn_radio_common_sir(const sn_radio *radio, double budget_w, double *power_w)
{
    const bool capped = isfinite(radio->high_w[0]);
    return 1 /
           iterate(radio, (perron){.noise = capped || budget_w > 0, .capped = capped, .budget_w = budget_w}, power_w)
               .high;
}

double sn_radio_max_min(const sn_radio *radio, double *power_w)
{
    const bool capped = isfinite(radio->high_w[0]);
    return 1 / iterate(radio, (perron){.noise = capped, .capped = capped, .apart = true}, power_w).high;
}

/* With power limits, the link that falls furthest short once all have done their best; SIZE_MAX if none does. */
static size_t furthest_short(const sn_radio *radio, double *power_w, double *sir)
{
    sn_radio_least_power(radio, power_w);
    sn_radio_sirs(radio, power_w, sir);
    size_t worst = SIZE_MAX;
    double least = 1 - 1e-6;
    for (size_t i = 0; i < radio->links; i++) {
        if (radio->present[i] > 0 && sir[i] / radio->target[i] < least) {
            least = sir[i] / radio->target[i];
            worst = i;
        }
    }
    return worst;
}

/* Without limits, the link that takes the largest share of the others' tolerance as all powers grow. */
static size_t most_harmful(const sn_radio *radio, double *power_w, double *caused)
{
    if (iterate(radio, (perron){.targets = true, .apart = true, .pivot = 1}, power_w).high < 1) {
        return SIZE_MAX;
    }
    iterate(radio, (perron){.targets = true}, power_w);
    g_autofree double *weights = sn_radio_array(radio);
    for (size_t i = 0; i < radio->links; i++) {
        weights[i] = power_w[i] > 1e-9 ? radio->target[i] / (radio->own[i] * power_w[i]) : 0;
    }
    sn_radio_cross_back(radio, weights, caused);
    size_t worst = SIZE_MAX;
    for (size_t i = 0; i < radio->links; i++) {
        if (radio->present[i] > 0 && (worst == SIZE_MAX || caused[i] * power_w[i] > caused[worst] * power_w[worst])) {
            worst = i;
        }
    }
    return worst;
}

void sn_radio_remove(const sn_radio *radio, double *present)
{
    g_autofree double *power_w = sn_radio_array(radio);
    g_autofree double *spare = sn_radio_array(radio);
    size_t link;
    while ((link = (isfinite(radio->high_w[0]) ? furthest_short : most_harmful)(radio, power_w, spare)) != SIZE_MAX) {
        present[link] = 0;
    }
}
