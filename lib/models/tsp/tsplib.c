/* TSPLIB's problem and tour files: lines of KEY : value, then sections of numbers. */
#include "models/tsp/cities.h"
#include "optimisation/scanner.h"

#include <math.h>
#include <string.h>

enum { EUC_2D, CEIL_2D, ATT, GEO, EXPLICIT };
enum { FULL_MATRIX, UPPER_ROW, LOWER_ROW, UPPER_DIAG_ROW, LOWER_DIAG_ROW, FUNCTION, UNSAID = -1 };
static const char *const types[] = {"EUC_2D", "CEIL_2D", "ATT", "GEO", "EXPLICIT", NULL};
static const char *const layouts[] = {"FULL_MATRIX",    "UPPER_ROW", "LOWER_ROW", "UPPER_DIAG_ROW",
                                      "LOWER_DIAG_ROW", "FUNCTION",  NULL};

/* Reads a key into `key` and the first word of its value into scanner->word; a section's numbers are left to be read.
 * Returns false at EOF or the end of the file. */
static bool next_key(sn_scanner *scanner, char key[static 64])
{
    if (!sn_next_word(scanner)) {
        return false;
    }
    const size_t length = strcspn(scanner->word, ":");
    const char *rest = scanner->at - strlen(scanner->word) + length;
    g_snprintf(key, 64, "%.*s", (int)length, scanner->word);
    for (char *c = key; *c; c++) {
        *c = g_ascii_isprint(*c) ? g_ascii_toupper(*c) : '?';
    }
    rest += strspn(rest, " \t");
    const bool section = g_str_has_suffix(key, "_SECTION");
    if (strcmp(key, "EOF") == 0) {
        return false;
    }
    if (!g_ascii_isalpha(*key) || (!section && *rest != ':')) {
        sn_scanner_reject(scanner, "found '%s' where a line of KEY : value should be; %s", key,
                          g_ascii_isalpha(*key) ? "write it so, or remove it"
                                                : "check that DIMENSION and the layout match the numbers given");
        return false;
    }
    scanner->at = rest + (*rest == ':');
    scanner->at += strspn(scanner->at, " \t");
    *scanner->word = '\0';
    if (!section && !strchr("\r\n", *scanner->at)) {
        sn_next_line(scanner);
        scanner->word[strcspn(scanner->word, " \t")] = '\0';
    }
    return true;
}

static int choose(sn_scanner *scanner, const char *key, const char *const *names)
{
    for (int i = 0; names[i]; i++) {
        if (g_ascii_strcasecmp(scanner->word, names[i]) == 0) {
            return i;
        }
    }
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    g_autofree char *valid = g_utf8_make_valid(scanner->word, -1);
    sn_scanner_reject(scanner, "%s is '%s', which is not supported; use %s%s", key, valid, names[1] ? "one of: " : "",
                      list);
    return UNSAID;
}

/* Reads one city's number, which must be new. Returns it counting from 0. */
static uint32_t next_city(sn_scanner *scanner, size_t count, bool *seen)
{
    const uint32_t city = (uint32_t)sn_next_number(scanner, "a city's number", 1, (double)count, true) - 1;
    if (seen[city]) {
        sn_scanner_reject(scanner, "city %u comes twice; list each of the %zu cities once", city + 1, count);
    }
    seen[city] = true;
    return city;
}

static double *read_places(sn_scenario *scenario, sn_scanner *scanner, size_t count)
{
    double *places = sn_new(scenario, double, 2 * count);
    g_autofree bool *seen = g_new0(bool, count);
    for (size_t i = 0; i < count && scanner->err->status == SN_OK; i++) {
        double *place = places + 2 * (size_t)next_city(scanner, count, seen);
        place[0] = sn_next_number(scanner, "a coordinate", -SN_MAX_COORDINATE, SN_MAX_COORDINATE, false);
        place[1] = sn_next_number(scanner, "a coordinate", -SN_MAX_COORDINATE, SN_MAX_COORDINATE, false);
    }
    return places;
}

static void read_weights(sn_scanner *scanner, sn_cities *cities, int layout)
{
    const size_t n = cities->count;
    for (size_t x = 0; x < n; x++) {
        const size_t from = layout == UPPER_ROW ? x + 1 : layout == UPPER_DIAG_ROW ? x : 0;
        const size_t to = layout == LOWER_ROW ? x : layout == LOWER_DIAG_ROW ? x + 1 : n;
        for (size_t y = from; y < to && scanner->err->status == SN_OK; y++) {
            const double distance = sn_next_number(scanner, "a distance", 0, SN_MAX_DISTANCE, false);
            if (layout == FULL_MATRIX && y < x && distance != cities->distance[x * n + y]) {
                sn_scanner_reject(scanner,
                                  "city %zu to %zu is %.15g, but %.15g the other way; make the matrix symmetric", x + 1,
                                  y + 1, distance, cities->distance[x * n + y]);
            }
            cities->distance[x * n + y] = cities->distance[y * n + x] = x == y ? 0 : distance;
        }
    }
}

/* From degrees.minutes. */
static double degrees(double written)
{
    return trunc(written) + 5 * (written - trunc(written)) / 3;
}

/* TSPLIB's own pi and radius, on which its published lengths depend. */
static double on_the_globe(const double *a, const double *b)
{
    const double radians[] = {3.141592 * degrees(a[0]) / 180, 3.141592 * degrees(a[1]) / 180,
                              3.141592 * degrees(b[0]) / 180, 3.141592 * degrees(b[1]) / 180};
    return floor(6378.388 * sn_arc_between(radians, radians + 2) + 1);
}

static void measure(sn_cities *cities, const double *coordinates, int type)
{
    const size_t n = cities->count;
    for (size_t x = 0; x < n; x++) {
        for (size_t y = 0; y < x; y++) {
            const double *a = coordinates + 2 * x;
            const double *b = coordinates + 2 * y;
            const double square = (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]);
            cities->distance[x * n + y] = cities->distance[y * n + x] = type == EUC_2D    ? floor(sqrt(square) + 0.5)
                                                                        : type == CEIL_2D ? ceil(sqrt(square))
                                                                        : type == ATT     ? ceil(sqrt(square / 10))
                                                                                          : on_the_globe(a, b);
        }
    }
}

typedef struct problem {
    sn_scenario *scenario;
    sn_cities cities; /* none before the DIMENSION */
    int type, layout;
    double *coordinates;
    bool weighed;
} problem;

static void read_section(sn_scanner *scanner, const char *key, problem *read)
{
    const bool weights = strcmp(key, "EDGE_WEIGHT_SECTION") == 0;
    const bool display = strcmp(key, "DISPLAY_DATA_SECTION") == 0;
    if (!weights && !display && strcmp(key, "NODE_COORD_SECTION") != 0) {
        sn_scanner_reject(scanner, "%s is not supported; give NODE_COORD_SECTION or EDGE_WEIGHT_SECTION alone", key);
    } else if (!read->cities.count) {
        sn_scanner_reject(scanner, "%s comes before any DIMENSION; add a line such as 'DIMENSION : 14' above it", key);
    } else if (weights ? read->weighed : (display ? read->cities.places : read->coordinates) != NULL) {
        sn_scanner_reject(scanner, "%s comes twice; keep one", key);
    } else if (!weights) {
        double **places = display ? &read->cities.places : &read->coordinates;
        *places = read_places(read->scenario, scanner, read->cities.count);
    } else if (read->type != EXPLICIT || read->layout == UNSAID || read->layout == FUNCTION) {
        sn_scanner_reject(scanner,
                          "%s needs 'EDGE_WEIGHT_TYPE : EXPLICIT' and an EDGE_WEIGHT_FORMAT such as FULL_MATRIX; "
                          "add them above it",
                          key);
    } else {
        read_weights(scanner, &read->cities, read->layout);
        read->weighed = true;
    }
}

static void read_entry(sn_scanner *scanner, const char *key, problem *read)
{
    const bool size = strcmp(key, "DIMENSION") == 0;
    const bool type = strcmp(key, "EDGE_WEIGHT_TYPE") == 0;
    if ((size && read->cities.count) || (type && read->type != UNSAID)) {
        sn_scanner_reject(scanner, "%s comes twice; keep one", key);
    } else if (size) {
        const size_t n = (size_t)sn_word_number(scanner, "DIMENSION", SN_LEAST_CITIES, SN_MAX_CITIES, true);
        read->cities = (sn_cities){.count = n, .distance = sn_new(read->scenario, double, n *n)};
    } else if (type) {
        read->type = choose(scanner, key, types);
    } else if (strcmp(key, "EDGE_WEIGHT_FORMAT") == 0) {
        read->layout = choose(scanner, key, layouts);
    } else if (strcmp(key, "TYPE") == 0) {
        choose(scanner, key, (const char *[]){"TSP", NULL});
    } else if (g_str_has_suffix(key, "_SECTION")) {
        read_section(scanner, key, read);
    }
}

sn_cities sn_tsplib_read(sn_scenario *scenario, const char *path)
{
    g_auto(sn_scanner) scanner = sn_scanner_open(path, &scenario->error);
    problem read = {.scenario = scenario, .type = UNSAID, .layout = UNSAID};
    for (char key[64]; next_key(&scanner, key);) {
        read_entry(&scanner, key, &read);
    }
    sn_cities cities = read.cities;
    double *coordinates = read.coordinates;
    const char *missing = !cities.count           ? "DIMENSION"
                          : read.type == UNSAID   ? "EDGE_WEIGHT_TYPE"
                          : read.type == EXPLICIT ? (read.weighed ? NULL : "EDGE_WEIGHT_SECTION")
                                                  : (coordinates ? NULL : "NODE_COORD_SECTION");
    if (missing || sn_failed(scenario)) {
        sn_scanner_reject(&scanner, "the file ends with no %s; a TSPLIB problem needs one", missing ? missing : "");
        return (sn_cities){0};
    }
    if (read.type != EXPLICIT) {
        measure(&cities, coordinates, read.type);
    }
    for (size_t i = 0; read.type == GEO && i < 2 * cities.count; i += 2) { /* latitude came first */
        const double north = degrees(coordinates[i]);
        coordinates[i] = degrees(coordinates[i + 1]);
        coordinates[i + 1] = north;
    }
    cities.places = cities.places ? cities.places : coordinates;
    return cities;
}

uint32_t *sn_tour_read(sn_scenario *scenario, const char *path, size_t cities)
{
    g_auto(sn_scanner) scanner = sn_scanner_open(path, &scenario->error);
    char key[64] = "";
    while (next_key(&scanner, key) && !g_str_has_suffix(key, "_SECTION")) {
        if (strcmp(key, "DIMENSION") == 0 && sn_word_number(&scanner, key, 1, 1e9, true) != (double)cities) {
            sn_scanner_reject(&scanner, "DIMENSION is %s, but the problem has %zu cities; give its own tour",
                              scanner.word, cities);
        }
    }
    if (strcmp(key, "TOUR_SECTION") != 0) {
        sn_scanner_reject(&scanner, "there is no TOUR_SECTION; give a TSPLIB .tour file");
    }
    uint32_t *tour = sn_new(scenario, uint32_t, cities);
    g_autofree bool *seen = g_new0(bool, cities);
    for (size_t i = 0; i < cities && !sn_failed(scenario); i++) {
        tour[i] = next_city(&scanner, cities, seen);
    }
    while (sn_next_word(&scanner) && strcmp(scanner.word, "EOF") != 0) {
        if (strcmp(scanner.word, "-1") != 0) {
            sn_scanner_reject(&scanner, "more follows the tour's %zu cities; give one tour, and end it with -1",
                              cities);
        }
    }
    return sn_failed(scenario) ? NULL : tour;
}

char *sn_tour_text(const sn_cities *cities, const uint32_t *tour, const char *name)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "NAME : %s\nCOMMENT : Length %.15g\nTYPE : TOUR\nDIMENSION : %zu\nTOUR_SECTION\n", name,
                    sn_tour_length(cities, tour), cities->count);
    for (size_t i = 0; i < cities->count; i++) {
        g_string_append_printf(text, "%u\n", tour[i] + 1);
    }
    return g_string_free(g_string_append(text, "-1\nEOF\n"), false);
}
