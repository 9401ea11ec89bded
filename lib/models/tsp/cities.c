#include "models/tsp/cities.h"

#include "math/scalar.h"

#include <math.h>

enum { MOST_EXACT_CITIES = 15 };

double sn_arc_between(const double from[2], const double to[2])
{
    const double across = sn_cos(from[1] - to[1]);
    const double cosine = ((1 + across) * sn_cos(from[0] - to[0]) - (1 - across) * sn_cos(from[0] + to[0])) / 2;
    return sn_acos(CLAMP(cosine, -1, 1));
}

static double between(const sn_cities *cities, size_t from, size_t to)
{
    return cities->distance[from * cities->count + to];
}

double sn_tour_length(const sn_cities *cities, const uint32_t *tour)
{
    const size_t n = cities->count;
    size_t at = 0;
    while (tour[at] != 0) {
        at++;
    }
    const size_t step = tour[(at + 1) % n] < tour[(at + n - 1) % n] ? 1 : n - 1;
    double length = 0;
    for (size_t leg = 0; leg < n; leg++, at = (at + step) % n) {
        length += between(cities, tour[at], tour[(at + step) % n]);
    }
    return length;
}

static void swap(uint32_t *tour, size_t a, size_t b)
{
    const uint32_t city = tour[a];
    tour[a] = tour[b];
    tour[b] = city;
}

void sn_tour_nearest(const sn_cities *cities, uint32_t *tour)
{
    for (size_t i = 0; i < cities->count; i++) {
        tour[i] = (uint32_t)i;
    }
    for (size_t i = 1; i < cities->count; i++) {
        for (size_t j = i + 1; j < cities->count; j++) {
            const double gain = between(cities, tour[i - 1], tour[i]) - between(cities, tour[i - 1], tour[j]);
            if (gain > 0 || (gain == 0 && tour[j] < tour[i])) {
                swap(tour, i, j);
            }
        }
    }
}

void sn_tour_two_opt(const sn_cities *cities, uint32_t *tour)
{
    const size_t n = cities->count;
    for (bool shortened = true; shortened;) {
        shortened = false;
        for (size_t i = 1; i + 1 < n; i++) {
            for (size_t j = i + 1; j < n; j++) {
                const uint32_t before = tour[i - 1];
                const uint32_t after = tour[j + 1 < n ? j + 1 : 0];
                /* Rounding keeps order, so a sum that looks smaller is smaller, and the search ends. */
                if (between(cities, before, tour[j]) + between(cities, tour[i], after) <
                    between(cities, before, tour[i]) + between(cities, tour[j], after)) {
                    for (size_t a = i, b = j; a < b; a++, b--) {
                        swap(tour, a, b);
                    }
                    shortened = true;
                }
            }
        }
    }
}

/* shortest[set][last] is the shortest path from the last city of all through the set. Returns the set's best city to
 * leave from for `to`. */
static uint32_t best_way(const sn_cities *cities, const double *shortest, uint32_t set, size_t to, double *length)
{
    const size_t others = cities->count - 1;
    uint32_t best = 0;
    *length = set ? INFINITY : between(cities, others, to);
    for (uint32_t left = set; left; left &= left - 1) {
        const uint32_t last = (uint32_t)__builtin_ctz(left);
        const double way = shortest[set * others + last] + between(cities, last, to);
        best = way < *length ? last : best;
        *length = SN_MIN(way, *length);
    }
    return best;
}

bool sn_tour_shortest(const sn_cities *cities, uint32_t *tour)
{
    if (cities->count > MOST_EXACT_CITIES) {
        return false;
    }
    const size_t others = cities->count - 1;
    const uint32_t all = (1U << others) - 1;
    g_autofree double *shortest = g_new(double, (all + 1) * others);
    for (uint32_t set = 1; set <= all; set++) {
        for (uint32_t left = set; left; left &= left - 1) {
            const uint32_t last = (uint32_t)__builtin_ctz(left);
            best_way(cities, shortest, set ^ 1U << last, last, &shortest[set * others + last]);
        }
    }
    tour[0] = (uint32_t)others;
    for (uint32_t set = all, i = 1; set; set ^= 1U << tour[i++]) {
        double length;
        tour[i] = best_way(cities, shortest, set, tour[i - 1], &length);
    }
    return true;
}

/* The squared distance that the first axis leaves unexplained, once there is one. */
static double residue(const sn_cities *cities, const double *places, size_t axis, size_t a, size_t b)
{
    const double along = axis ? places[2 * a] - places[2 * b] : 0;
    return SN_MAX(between(cities, a, b) * between(cities, a, b) - along * along, 0);
}

/* Each axis runs between the two cities that lie farthest apart, and the law of cosines places the rest on it. */
void sn_cities_sketch(const sn_cities *cities, double *places)
{
    const size_t n = cities->count;
    for (size_t axis = 0; axis < 2; axis++) {
        size_t ends[2] = {0, 0};
        double span = 0;
        for (size_t a = 0; a < n; a++) {
            for (size_t b = 0; b < a; b++) {
                if (residue(cities, places, axis, a, b) > span) {
                    ends[0] = a;
                    ends[1] = b;
                    span = residue(cities, places, axis, a, b);
                }
            }
        }
        for (size_t city = 0; city < n; city++) {
            const double lead =
                residue(cities, places, axis, ends[0], city) - residue(cities, places, axis, ends[1], city);
            places[2 * city + axis] = span > 0 ? (lead + span) / (2 * sqrt(span)) : 0;
        }
    }
}
