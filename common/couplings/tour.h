/* The data of a "tour" term: these numbers, then the n by n scaled distances, symmetric with a zero diagonal.
 * Neuron x n + i says that city x is at position i. */
#pragma once

enum { SN_TOUR_CITIES, SN_TOUR_A, SN_TOUR_B, SN_TOUR_C, SN_TOUR_DISTANCES };
enum { SN_LEAST_CITIES = 3, SN_MAX_CITIES = 1000 };
