/* A symmetric travelling salesman problem, its files, and plain methods to hold the network against.
 * A tour lists the cities by position, counting from 0. */
#pragma once

#include "couplings/tour.h"
#include "experiment/experiment.h"

/* Sums of a thousand whole distances stay exact. */
#define SN_MAX_DISTANCE 1e12
#define SN_MAX_COORDINATE 1e11

typedef struct sn_cities {
    size_t count;
    double *distance; /* [city][city], with a zero diagonal */
    double *places;   /* [city][2], as east and north; NULL if there is no map */
    char **names;     /* or NULL */
} sn_cities;

/* The angle between two places, from their latitudes and longitudes; all in radians. */
double sn_arc_between(const double from[2], const double to[2]);

/* read_cities.c: those under whichever key of `network` gives them. Their memory is the scenario's. */
sn_cities sn_read_cities(sn_experiment *experiment);

/* tsplib.c. The results last as long as the scenario, which takes any fault. */
sn_cities sn_tsplib_read(sn_scenario *scenario, const char *path);
uint32_t *sn_tour_read(sn_scenario *scenario, const char *path, size_t cities);
/* The text of a .tour file. */
char *sn_tour_text(const sn_cities *cities, const uint32_t *tour, const char *name);

/* The same bits from whichever city, and whichever way round, the tour is written. */
double sn_tour_length(const sn_cities *cities, const uint32_t *tour);
/* From city 0, always on to the nearest that is left. */
void sn_tour_nearest(const sn_cities *cities, uint32_t *tour);
/* 2-opt: reverses stretches of the tour until none would shorten it. */
void sn_tour_two_opt(const sn_cities *cities, uint32_t *tour);
/* The shortest tour, by Held and Karp's recursion. Returns false if there are too many cities for that to be quick. */
bool sn_tour_shortest(const sn_cities *cities, uint32_t *tour);
/* Places ([city][2]) whose straight distances are roughly the true ones. */
void sn_cities_sketch(const sn_cities *cities, double *places);
