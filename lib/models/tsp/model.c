/* The travelling salesman: from the scenario's cities to a plan. */
#include "engine/engine.h"
#include "math/dense.h"
#include "models/tsp/cities.h"
#include "optimisation/optimiser.h"
#include "rules/descent.h"

#include <math.h>
#include <string.h>

enum { MOST_CITIES_PER_LINK = 64, MOST_PER_LINK_MEGABYTES = 1024 };
G_STATIC_ASSERT((int)SN_MAX_CITIES <= SN_MAX_ANSWER);

static const sn_key keys[] = {
    {"network.file", SN_FILE, "a TSPLIB file, or else network.cities, network.distances or network.random_cities"},
    {"network.cities", SN_NUMBERS, "a row of x, y for each city, or of lat, lon under such a header",
     .low = -SN_MAX_COORDINATE, .high = SN_MAX_COORDINATE, .content = SN_OF_CITY},
    {"network.distances", SN_NUMBERS, "the symmetric matrix of distances", .high = SN_MAX_DISTANCE},
    {"network.random_cities", SN_NUMBER, "so many cities, placed in the unit square by the seed",
     .low = SN_LEAST_CITIES, .high = SN_MAX_CITIES, .whole = true},
    {"network.optimum", SN_NUMBER, "the length of the shortest tour, if it is known"},
    {"network.optimal_tour", SN_FILE, "a TSPLIB .tour file that holds the shortest tour"},
    {"penalty.c", SN_NUMBER, "the free parameter C; by default 1e-5, or 0.01 if the shortest distance is tied",
     .high = 1e6},
    SN_OPTIMISER_KEYS("saddle"),
    {0},
};

static bool decode(const sn_optimiser *optimiser, const double *outputs, size_t stride, uint32_t *tour)
{
    const size_t n = optimiser->length;
    memset(tour, 0xff, n * sizeof *tour);
    for (uint32_t city = 0; city < n; city++) {
        size_t visits = 0;
        for (size_t position = 0; position < n; position++) {
            if (outputs[(city * n + position) * stride] > 0.5) {
                visits += tour[position] == UINT32_MAX ? 1 : 2;
                tour[position] = city;
            }
        }
        if (visits != 1) {
            return false;
        }
    }
    return true;
}

static double cost(const sn_optimiser *optimiser, const uint32_t *tour)
{
    return sn_tour_length(optimiser->problem, tour);
}

static void polish(const sn_optimiser *optimiser, uint32_t *tour)
{
    sn_tour_two_opt(optimiser->problem, tour);
}

static bool baseline(const sn_optimiser *optimiser, uint32_t *tour)
{
    sn_tour_nearest(optimiser->problem, tour);
    polish(optimiser, tour);
    return true;
}

static sn_status save(const sn_optimiser *optimiser, const uint32_t *tour, const sn_tables *tables, const char *stem,
                      sn_error *err)
{
    g_autofree char *name = g_strconcat(stem, ".tour", NULL);
    g_autofree char *text = sn_tour_text(optimiser->problem, tour, name);
    return tables->append(tables->context, name, text, strlen(text), err);
}

static const sn_problem_kind kind = {
    .cost_name = "tour_length",
    .polished_name = "polished_tour_length",
    .answer_name = "tour",
    .cost_words = "length",
    .baseline_words = "nearest neighbour with 2-opt",
    .polish_words = "2-opt",
    .counts_from = 1,
    .invalid_words = "do not make a tour",
    .decode = decode,
    .cost = cost,
    .polish = polish,
    .baseline = baseline,
    .save = save,
};

static void read_optimum(sn_experiment *experiment, const sn_cities *cities)
{
    sn_scenario *scenario = experiment->scenario;
    if (sn_has(scenario, "network.optimal_tour")) {
        const char *path = sn_file(scenario, "network.optimal_tour");
        sn_set_optimum(experiment, path ? sn_tour_read(scenario, path, cities->count) : NULL, "given");
    } else {
        uint32_t *tour = sn_new(scenario, uint32_t, cities->count);
        sn_set_optimum(experiment, sn_tour_shortest(cities, tour) ? tour : NULL, "enumeration");
    }
}

/* Talavan and Yanez's parameters, under which the stable corners are the tours. */
static void add_tour_term(sn_experiment *experiment, sn_optimiser *optimiser)
{
    const size_t n = optimiser->length;
    const double *distance = ((const sn_cities *)optimiser->problem)->distance;
    const double farthest = sn_extent_of(distance, n * n).high;
    const double longest = farthest > 0 ? farthest : 1;
    double shortest = INFINITY;
    for (size_t pair = 0; pair < n * n; pair++) {
        shortest = pair % (n + 1) ? SN_MIN(shortest, distance[pair]) : shortest;
    }
    /* Where shortest legs tie, as on a grid, only C drives the choice, and a tiny one leaves trials unsettled. */
    size_t tied = 0;
    for (size_t pair = 0; pair < n * n; pair++) {
        tied += pair / n < pair % n && distance[pair] - shortest < 1e-4 * longest;
    }
    sn_default(experiment->scenario, "penalty.c", tied > 1 ? "0.01" : "1e-5");
    const double c = sn_number(experiment->scenario, "penalty.c");
    sn_term *term = sn_add_term(experiment, "tour");
    term->n_data = SN_TOUR_DISTANCES + n * n;
    double *data = term->data = sn_new(experiment->scenario, double, term->n_data);
    data[SN_TOUR_CITIES] = (double)n;
    data[SN_TOUR_C] = c;
    data[SN_TOUR_B] = 3 + c;
    data[SN_TOUR_A] = data[SN_TOUR_B] - shortest / longest;
    sn_fill_input(experiment, SN_IN_BIAS, c * (double)n + 3);
    double largest = 0;
    for (size_t city = 0; city < n; city++) {
        double size = (data[SN_TOUR_A] + data[SN_TOUR_B]) * (double)(n - 1) + c * (double)(n * n);
        for (size_t pair = city * n; pair < (city + 1) * n; pair++) {
            data[SN_TOUR_DISTANCES + pair] = distance[pair] / longest;
            size += 2 * data[SN_TOUR_DISTANCES + pair];
        }
        for (size_t node = city * n; node < (city + 1) * n; node++) {
            sn_input_of(experiment, SN_IN_STEP_SCALE)[node] = 1 / size;
        }
        largest = SN_MAX(largest, size);
    }
    /* A large C makes the network stiff: steps shrink, and it takes more of them. */
    optimiser->dt = 0.02 * SN_MIN(1, 8 * (double)n / largest);
    experiment->rounds = (uint32_t)CLAMP(largest + (double)(n * n), experiment->rounds, 1e8);
    optimiser->energy_floor = -3 * (double)n - c * (double)(n * n) / 2;
    optimiser->energy_scale = longest;
}

/* A city has one output at all its positions, so the system is only n by n. */
static bool find_city_outputs(const sn_experiment *experiment, double *outputs)
{
    const double *data = experiment->plan.terms[0]->data;
    const size_t n = (size_t)data[SN_TOUR_CITIES];
    g_autofree double *matrix = g_new(double, n *n);
    for (size_t pair = 0; pair < n * n; pair++) {
        matrix[pair] = data[SN_TOUR_B] + data[SN_TOUR_C] * (double)n + 2 * data[SN_TOUR_DISTANCES + pair];
    }
    for (size_t city = 0; city < n; city++) {
        matrix[city * (n + 1)] += data[SN_TOUR_A] * (double)(n - 1) - data[SN_TOUR_B];
        outputs[city] = *sn_input_of(experiment, SN_IN_BIAS);
    }
    return sn_eliminate(matrix, outputs, n, NULL);
}

static bool find_saddle(const sn_experiment *experiment, double *saddle)
{
    const size_t n = ((const sn_optimiser *)experiment->data)->length;
    double outputs[SN_MAX_CITIES];
    const bool found = find_city_outputs(experiment, outputs);
    for (size_t node = 0; found && node < n * n; node++) {
        saddle[node] = outputs[node / n];
    }
    return found;
}

static void refuse_links(sn_scenario *scenario, size_t cities)
{
    sn_reject(scenario, "links.per",
              "%zu cities make %.3g links, too many to keep a view and a queue for each; write 'per: sender'", cities,
              (double)(cities * cities) * (double)(cities * cities - 1));
}

static void build(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_optimiser *optimiser = sn_optimiser_new(experiment, &kind);
    experiment->measures[SN_COST].range = experiment->measures[SN_POLISHED_COST].range = (sn_bounds)SN_AT_LEAST(0);
    experiment->error_name = "energy, as a tour length";
    sn_cities *cities = optimiser->problem = sn_new(scenario, sn_cities, 1);
    *cities = sn_read_cities(experiment);
    const size_t n = optimiser->length = cities->count;
    optimiser->size_words = sn_format(scenario, "%zu cities", n);
    sn_default(scenario, "links.per", "sender");
    if (sn_choice(scenario, "links.per") == 0 && n > MOST_CITIES_PER_LINK) {
        refuse_links(scenario, n);
    }
    if (sn_failed(scenario) || !sn_nodes_fit(experiment, n * n, 0)) {
        return;
    }
    sn_set_nodes(experiment, n * n, "network");
    optimiser->binary = experiment->plan.nodes;
    add_tour_term(experiment, optimiser);
    read_optimum(experiment, cities);
    /* The less noise, the more the fastest way down from the saddle stands out. Annealing does that work itself. */
    optimiser->usual_noise =
        sn_has(scenario, "rule.anneal") && sn_number(scenario, "rule.anneal") > 0 ? "1e-4" : "1e-9";
    sn_optimiser_start(experiment, find_saddle);
}

static void tune(sn_experiment *experiment)
{
    const sn_plan *plan = &experiment->plan;
    sn_optimiser_tune(experiment);
    if (!plan->links->per_sender && sn_engine_bytes(plan, 1) >> 20 > MOST_PER_LINK_MEGABYTES) {
        refuse_links(experiment->scenario, ((const sn_optimiser *)experiment->data)->length);
    }
}

static void exact(const sn_experiment *experiment, json_t *answers)
{
    const sn_optimiser *optimiser = experiment->data;
    const sn_cities *cities = optimiser->problem;
    const size_t n = cities->count;
    const double *data = experiment->plan.terms[0]->data;
    sn_optimiser_exact(experiment, answers);
    double values[2 * SN_MAX_CITIES];
    json_t *saddle = find_city_outputs(experiment, values) ? sn_json_numbers(values, n) : json_null();
    if (!cities->places) {
        sn_cities_sketch(cities, values);
    }
    json_t *names = cities->names ? json_array() : json_null();
    for (size_t city = 0; cities->names && city < n; city++) {
        json_array_append_new(names, json_string(cities->names[city]));
    }
    json_object_set_new(answers, "city_names", names);
    json_t *places = json_array();
    for (size_t city = 0; city < n; city++) {
        json_array_append_new(places, sn_json_numbers((cities->places ? cities->places : values) + 2 * city, 2));
    }
    json_object_update_new(answers, json_pack("{sf sf sf so so sb}", "a", data[SN_TOUR_A], "b", data[SN_TOUR_B], "c",
                                              data[SN_TOUR_C], "saddle", saddle, "places", places, "places_sketched",
                                              !cities->places));
}

const sn_model sn_model_tsp = {
    .name = "tsp",
    .summary = "a neuron for each city and position; its output v follows its field g down to a short tour",
    .rule = "clip",
    .keys = keys,
    .build = build,
    .tune = tune,
    .exact = exact,
    .describe_exact = sn_optimiser_describe_exact,
    SN_OPTIMISER_MODEL,
};
