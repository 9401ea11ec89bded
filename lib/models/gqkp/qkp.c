/* Billionnet and Soutif's files: a name, n, the items' profits, the pairs' profits, 0, the capacity and the weights. */
#include "models/gqkp/knapsack.h"
#include "optimisation/scanner.h"

sn_knapsack sn_qkp_read(sn_scenario *scenario, const char *path)
{
    g_auto(sn_scanner) scanner = sn_scanner_open(path, &scenario->error);
    const double most = SN_MAX_COEFFICIENT;
    sn_next_word(&scanner);
    const size_t n =
        (size_t)sn_next_number(&scanner, "the number of items, after a one-word name,", 1, SN_MAX_ITEMS, true);
    const sn_knapsack problem = sn_knapsack_new(scenario, n, 1);
    for (size_t i = 0; i < n && !sn_failed(scenario); i++) {
        problem.q[i] = 0 - sn_next_number(&scanner, "an item's profit", -most, most, false);
    }
    for (size_t i = 0; i < n; i++) {
        for (size_t j = i + 1; j < n && !sn_failed(scenario); j++) {
            problem.p[i * n + j] = 0 - sn_next_number(&scanner, "a pair's profit", -most, most, false);
            problem.p[j * n + i] = problem.p[i * n + j];
        }
    }
    problem.exactly[0] =
        sn_next_number(&scanner, "the kind of constraint (0 for at most, 1 for exactly)", 0, 1, true) > 0;
    problem.bounds[0] = sn_next_number(&scanner, "the capacity", 0, most, true);
    double total = 0;
    for (size_t i = 0; i < n && !sn_failed(scenario); i++) {
        total += problem.rows[i] = sn_next_number(&scanner, "a weight", 0, most, true);
    }
    if (total == 0) {
        sn_scanner_reject(&scanner, "every weight is 0, so the capacity constrains nothing; give some item a weight");
    }
    if (sn_next_word(&scanner) && g_ascii_strncasecmp(scanner.word, "Comments", 8) != 0) {
        sn_scanner_reject(&scanner,
                          "more follows the %zu weights; check the number of items, or put 'Comments' before it", n);
    }
    return problem;
}
