/* A scenario's cities: from a TSPLIB file, a table of places or distances, or chance. */
#include "formats/heading.h"
#include "math/random.h"
#include "math/scalar.h"
#include "models/tsp/cities.h"
#include "optimisation/optimiser.h"

#include <math.h>

static sn_cities cities_at(sn_scenario *scenario, double *places, size_t n, bool on_globe)
{
    const sn_cities cities = {n, sn_new(scenario, double, n *n), places};
    const double radian = SN_PI / 180;
    for (size_t x = 0; x < n; x++) {
        for (size_t y = 0; y < x; y++) {
            const double *a = places + 2 * x;
            const double *b = places + 2 * y;
            cities.distance[x * n + y] = cities.distance[y * n + x] =
                on_globe ? SN_EARTH_RADIUS_KM * sn_arc_between((double[]){a[1] * radian, a[0] * radian},
                                                               (double[]){b[1] * radian, b[0] * radian})
                         : sqrt((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]));
        }
    }
    return cities;
}

static bool column_is(const sn_matrix *table, size_t column, const char *words)
{
    const char *label = table->column_labels ? table->column_labels[column] : "";
    return sn_cell_is(sn_cell_of(label), words);
}

/* Two columns, or three of which the first only numbers the rows. */
static bool holds_places(const sn_matrix *table)
{
    const double first = table->values[0];
    bool numbered = table->columns == 3 && (first == 1 || (first == 0 && (table->rows > 3 || table->values[4] != 0)));
    for (size_t row = 0; numbered && row < table->rows; row++) {
        numbered = table->values[3 * row] == first + (double)row;
    }
    return table->columns == 2 || numbered;
}

static sn_cities read_places(sn_experiment *experiment, const char *path, const sn_matrix *table)
{
    sn_scenario *scenario = experiment->scenario;
    const size_t first = table->columns - 2;
    const bool north_first = column_is(table, first, "lat|latitude|y");
    const size_t east = first + north_first;
    const size_t north = first + !north_first;
    const bool on_globe = sn_in_degrees(table) ||
                          (column_is(table, north, "lat|latitude") && column_is(table, east, "lon|long|lng|longitude"));
    double *places = sn_new(scenario, double, 2 * table->rows);
    for (size_t city = 0; city < table->rows; city++) {
        places[2 * city] = table->values[city * table->columns + east];
        places[2 * city + 1] = table->values[city * table->columns + north];
        if (on_globe && fabs(places[2 * city + 1]) > 90) {
            sn_reject_entry(scenario, path, table, city * table->columns + north,
                            "is %g, which is no latitude; write degrees from -90 to 90", places[2 * city + 1]);
        }
    }
    if (on_globe) {
        sn_note(experiment, "the columns are latitude and longitude, so lengths are in km along great circles.");
    }
    return cities_at(scenario, places, table->rows, on_globe);
}

static sn_cities read_table(sn_experiment *experiment, const char *path, bool may_be_places, bool may_be_distances)
{
    sn_scenario *scenario = experiment->scenario;
    sn_matrix *table =
        sn_bounded_numbers(scenario, path, may_be_places ? SN_FORM_PLACES : SN_FORM_SQUARE, SN_MAX_CITIES);
    if (!table) {
        return (sn_cities){0};
    }
    const bool places = may_be_places && holds_places(table);
    if (!places) {
        sn_matrix_drop_numbering(table);
    }
    const size_t n = table->rows;
    if (n < SN_LEAST_CITIES || !(places || (may_be_distances && table->columns == n))) {
        sn_reject(scenario, path, "%s has %zu rows of %zu numbers; give %s%s%s, for %d cities or more", path, n,
                  table->columns, may_be_places ? "a row of x, y for each city" : "",
                  may_be_places && may_be_distances ? " or " : "", may_be_distances ? "a square matrix" : "",
                  SN_LEAST_CITIES);
        return (sn_cities){0};
    }
    if (places) {
        sn_cities cities = read_places(experiment, path, table);
        cities.names = table->labels;
        return cities;
    }
    for (size_t i = 0; i < n * n && !sn_failed(scenario); i++) {
        if (i % (n + 1) == 0 ? table->values[i] != 0 : table->values[i] < 0) {
            sn_reject_entry(scenario, path, table, i, "is %g; write 0 on the diagonal, and 0 or more elsewhere",
                            table->values[i]);
        }
    }
    sn_require_symmetry(scenario, path, table);
    return (sn_cities){.count = n, .distance = table->values, .names = table->labels};
}

static sn_cities read_file(sn_experiment *experiment)
{
    static const sn_key as_table[] = {
        {"network.file", SN_NUMBERS, "cities or distances", .low = -SN_MAX_COORDINATE, .high = SN_MAX_COORDINATE}, {0}};
    sn_scenario *scenario = experiment->scenario;
    if (g_regex_match_simple("\\.(csv|tsv|npy|mat)$", sn_text(scenario, "network.file"), G_REGEX_CASELESS | G_REGEX_RAW,
                             0)) {
        sn_allow(scenario, as_table);
        return read_table(experiment, "network.file", true, true);
    }
    const char *path = sn_file(scenario, "network.file");
    return path ? sn_tsplib_read(scenario, path) : (sn_cities){0};
}

sn_cities sn_read_cities(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    if (sn_has(scenario, "network.cities")) {
        return read_table(experiment, "network.cities", true, false);
    }
    if (sn_has(scenario, "network.distances")) {
        return read_table(experiment, "network.distances", false, true);
    }
    if (!sn_has(scenario, "network.random_cities")) {
        return read_file(experiment);
    }
    const size_t n = (size_t)sn_number(scenario, "network.random_cities");
    double *places = sn_new(scenario, double, 2 * n);
    for (uint32_t i = 0; i < 2 * n; i++) {
        const sn_draws draws = sn_draw((sn_address){experiment->plan.seed, SN_STREAM_PLACEMENT, .node = i / 2});
        places[i] = sn_word_uniform(draws.word[i % 2]);
    }
    return cities_at(scenario, places, n, false);
}
