#include "models/power/radio.h"

#include "models/power/direct.h"

#include <math.h>
#include <string.h>

enum { FEW_SWEEPS = 1000 };
static const double FADED_W = 1e-100;

/* About a fifth of a second's work, but never so few that a large network gets a poor answer. */
static size_t most_sweeps(const sn_radio *radio)
{
    return CLAMP(200000000 / sn_radio_work(radio), 100, 200000);
}

typedef struct perron {
    bool targets, noise, capped;
    bool apart; /* each resource is scaled by itself, so none waits for another to fade away */
    bool brief; /* elimination may take over early */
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
 * Links that nobody's interference keeps up fade away, and then no longer hold the lower bound down; without
 * noise that leaves it unproved. */
static sn_bracket iterate(const sn_radio *radio, perron problem, double *power_w)
{
    const size_t count = problem.apart && radio->paths ? sn_channel_resources(radio->paths->channel) : 1;
    const double tolerance = radio->rough ? 1e-9 : 1e-13;
    g_autofree part *parts = g_new(part, count);
    g_autofree double *image = sn_radio_array(radio);
    memcpy(power_w, radio->present, radio->links * sizeof *power_w);
    sn_bracket radius = {0, INFINITY};
    const size_t sweeps = problem.brief ? SN_MIN(most_sweeps(radio), FEW_SWEEPS) : most_sweeps(radio);
    for (size_t sweep = 0; sweep < sweeps; sweep++) {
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
                power_w[i] > SN_MAX(floor_w(radio, problem, i), FADED_W) ? SN_MIN(bounds->low, ratio) : bounds->low;
            bounds->high = SN_MAX(bounds->high, ratio);
        }
        radius = (sn_bracket){0, 0};
        bool all_close = true;
        for (const part *one = parts; one < parts + count; one++) {
            radius.low = SN_MAX(radius.low, SN_MIN(one->radius.low, one->radius.high));
            radius.high = SN_MAX(radius.high, one->radius.high);
            all_close &= one->radius.high - one->radius.low <= tolerance * one->radius.high;
        }
        if (!(radius.high < 1e300)) {
            radius = (sn_bracket){0, INFINITY};
            break;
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

/* Whether some set of links keeps up these powers times `level` by itself, which proves a radius of at least that. */
static bool proves(const sn_radio *radio, const double *power_w, double level)
{
    enum { MOST_PASSES = 4 };
    g_autofree double *kept_w = sn_radio_array(radio);
    g_autofree double *image = sn_radio_array(radio);
    for (size_t i = 0; i < radio->links; i++) {
        kept_w[i] = power_w[i] > FADED_W ? power_w[i] : 0;
    }
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        sn_radio_cross(radio, kept_w, image);
        bool dropped = false;
        bool any_kept = false;
        for (size_t i = 0; i < radio->links; i++) {
            if (kept_w[i] > 0 && !(image[i] / radio->own[i] * radio->target[i] / kept_w[i] >= level)) {
                kept_w[i] = 0;
                dropped = true;
            }
            any_kept |= kept_w[i] > 0;
        }
        if (!dropped || !any_kept) {
            return any_kept;
        }
    }
    return false;
}

static bool is_decided(sn_bracket radius, double pivot)
{
    return pivot > 0 ? radius.high < pivot || radius.low >= pivot : radius.low >= radius.high * (1 - 2e-11);
}

/* A part of a network has no larger a radius than the whole. In most layouts a few close links set it, and iteration
 * finds them long before the faint powers of the rest have settled. 0 if there is no such small part. */
static double radius_of_loudest(const sn_radio *radio, const double *power_w)
{
    g_autofree double *loud = sn_radio_array(radio);
    size_t count = 0;
    for (size_t i = 0; i < radio->links; i++) {
        loud[i] = power_w[i] > 1e-12;
        count += loud[i] > 0;
    }
    sn_radio loudest = *radio;
    loudest.present = loud;
    return count <= radio->links / 2 ? sn_direct_radius(&loudest, 0).low : 0;
}

/* From the powers and the bracket that iteration left. */
static sn_bracket finish_radius(const sn_radio *radio, const double *power_w, sn_bracket found, double pivot)
{
    sn_bracket radius = {0, found.high};
    if (!is_decided(radius, pivot) && found.low > 0 && proves(radio, power_w, found.low)) {
        radius.low = found.low;
    }
    if (!is_decided(radius, pivot)) {
        radius = sn_overlap_of(radius, (sn_bracket){radius_of_loudest(radio, power_w), INFINITY});
    }
    return is_decided(radius, pivot) ? radius : sn_overlap_of(radius, sn_direct_radius(radio, pivot));
}

sn_bracket sn_radio_radius_bounds(const sn_radio *radio, double pivot)
{
    g_autofree double *vector = sn_radio_array(radio);
    const sn_bracket found =
        iterate(radio, (perron){.targets = true, .apart = true, .brief = true, .pivot = pivot}, vector);
    return finish_radius(radio, vector, found, pivot);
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
    const double tolerance = radio->rough ? 1e-10 : 1e-15;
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
            finite &= now_w < SN_HUGE_POWER_W;
            moved |= fabs(step_w[i]) > tolerance * now_w;
            power_w[i] = now_w;
        }
        if (!moved || !finite) {
            return finite;
        }
        const bool leapt = !radio->rough && leap(radio, last_step_w, step_w, power_w);
        for (size_t i = 0; i < radio->links; i++) {
            last_step_w[i] = leapt ? 0 : step_w[i];
        }
    }
    bool solved = sn_direct_least_power(radio, power_w);
    for (size_t i = 0; i < radio->links; i++) {
        solved &= power_w[i] < SN_HUGE_POWER_W;
    }
    return solved;
}

/* Whether only the ratios of the powers matter. */
static bool is_free_of_scale(const sn_radio *radio, perron problem)
{
    for (size_t i = 0; problem.noise && i < radio->links; i++) {
        if (radio->present[i] > 0 && (radio->noise_w[i] > 0 || floor_w(radio, problem, i) > FADED_W)) {
            return false;
        }
    }
    return true;
}

static sn_bracket reciprocal(sn_bracket bracket)
{
    return (sn_bracket){1 / bracket.high, 1 / bracket.low};
}

static sn_bracket share(const sn_radio *radio, perron problem, double *power_w)
{
    const sn_bracket found = iterate(radio, problem, power_w);
    sn_radio untargeted = *radio;
    untargeted.target = radio->present; /* 1 for every link that counts */
    g_autofree double *better_w = g_memdup2(power_w, radio->links * sizeof *power_w);
    sn_bracket sir = reciprocal(found);
    if (is_free_of_scale(radio, problem)) {
        /* Any bounds that leave this out are as good as those that were found. */
        const double pivot = radio->rough && sn_is_closed(found) ? found.low : 0;
        const sn_bracket radius = finish_radius(&untargeted, power_w, found, pivot);
        sir = reciprocal(radius);
        if (!sn_is_closed((sn_bracket){radius.low, found.high}) && sn_is_closed(radius) && radius.high > 0) {
            sn_direct_perron_vector(&untargeted, radius.high, better_w);
        }
    } else if (!sn_is_closed(found)) {
        sir = sn_direct_common_sir(&untargeted, problem.budget_w, sir, better_w);
    }
    /* Elimination holds all resources to one SIR. */
    const bool together = !problem.apart || !radio->paths || sn_channel_resources(radio->paths->channel) == 1;
    if (together && memcmp(power_w, better_w, radio->links * sizeof *power_w) != 0) {
        memcpy(power_w, better_w, radio->links * sizeof *power_w);
        normalise(radio, problem, &(part){0}, 1, power_w);
    }
    return sir;
}

sn_bracket sn_radio_common_sir(const sn_radio *radio, double budget_w, double *power_w)
{
    const bool capped = isfinite(radio->high_w[0]);
    const bool noise = capped || budget_w > 0;
    return share(radio, (perron){.noise = noise, .capped = capped, .brief = !noise, .budget_w = budget_w}, power_w);
}

sn_bracket sn_radio_max_min(const sn_radio *radio, double *power_w)
{
    const bool capped = isfinite(radio->high_w[0]);
    return share(radio, (perron){.noise = capped, .capped = capped, .apart = true}, power_w);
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
    if (sn_radio_radius_bounds(radio, 1).high < 1) {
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
