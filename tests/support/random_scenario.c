#include "support/random_scenario.h"

#include "support/command.h"

#define PICK(random, list) (list)[g_rand_int_range(random, 0, SN_COUNT(list))]

static const char *matrix(GRand *random, int nodes, double diagonal, double low, double high, double density,
                          const char *format)
{
    g_autoptr(GString) text = g_string_new("[");
    for (int i = 0; i < nodes; i++) {
        for (int j = 0; j < nodes; j++) {
            g_string_append(text, j ? ", " : i ? "], [" : "[");
            const double value = g_rand_double_range(random, low, high) * (g_rand_double(random) < density);
            g_string_append_printf(text, format, i == j ? diagonal : value);
        }
    }
    return sn_textf("%s]]", text->str);
}

static const char *links(GRand *random, int nodes, bool powers)
{
    const bool per_sender = g_rand_int_range(random, 0, 5) == 0;
    const char *delays[] = {"0",
                            "1",
                            "3",
                            "{uniform: [0, 4]}",
                            "{uniform: [2, 9]}",
                            "{geometric: {mean: 2}, cap: 6}",
                            "{pareto: {least: 1, shape: 1.5}, cap: 40}",
                            "{trace: [1, 4, -1, 2, 2], stagger: 2}",
                            per_sender ? "2" : matrix(random, nodes, 0, 1, 5, 1, "%.0f")};
    const char *losses[] = {"0", "0", "0.3", "{burst: {enter: 0.1, leave: 0.4}}"};
    const char *extras[] = {"",
                            "",
                            ", in_order: true",
                            ", send: on-update",
                            ", quantise: {bits: 9}",
                            powers ? ", threshold_db: 0.05" : ", threshold: 0.02",
                            ", stalls: [{nodes: 1, slots: [3, 17]}]",
                            ", outages: [{from: 0, slots: [5, 20]}], overrides: [{from: 1, delay: 6, loss: 0.5}]"};
    const char *reports[] = {"", "", ", report_delay: 2", ", report_delay: {uniform: [0, 3]}, report_loss: 0.2"};
    const char *delay = PICK(random, delays);
    const char *loss = PICK(random, losses);
    const char *extra = PICK(random, extras);
    return sn_textf("{delay: %s, loss: %s, per: %s%s%s}", delay, loss, per_sender ? "sender" : "link", extra,
                    powers ? PICK(random, reports) : "");
}

const char *sn_random_scenario(uint32_t seed)
{
    const char *rules[] = {"fm",
                           "{name: log, beta: 0.3, compensate: true}",
                           "sigmoid",
                           "{name: sigmoid-abs, alpha_mw: 0.5, sigma_per_mw: 4}",
                           "{name: onebit, decay: {slots: 20}}",
                           "alp",
                           "second-order",
                           "zander",
                           "grandhi",
                           "maxmin",
                           "dsgm",
                           "fs",
                           "hopfield"};
    const char *schedules[] = {"sync", "round-robin", "shuffle", "{name: random, probability: 0.6}",
                               "{name: periodic, period: 3, phase: 1}"};
    const int sizes[] = {2, 3, 5, 7, 9, 11};
    const int trials[] = {3, 9, 21, 37};
    const size_t rule = seed % SN_COUNT(rules);
    const bool powers = rule < 10;
    const bool balancing = powers && rule >= 7;
    const bool sparse = seed % 10 == 9;
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const int nodes = sparse ? 67 : PICK(random, sizes);
    const double density = sparse ? 0.12 : 1;
    const double reach = nodes * density;
    const char *network =
        powers ? sn_textf("{gains: %s, %smin_power_mw: 0.001, max_power_mw: 50, target_sir: 2}",
                          matrix(random, nodes, 1, 0, 0.4 / reach, density, "%.4f"),
                          rule == 7 || rule == 8 ? "" : "noise_mw: 0.1, ")
               : sn_textf("{weights: %s, bias: 0.1}", matrix(random, nodes, 0, -3 / reach, 3 / reach, density, "%.4f"));
    const char *link_text = links(random, nodes, powers);
    const int slots = g_rand_int_range(random, 90, 200);
    const int count = PICK(random, trials);
    return sn_textf("model: %s\nrule: %s\nnetwork: %s\nschedule: %s\nlinks: %s\nslots: %d\ntrials: %d\nseed: "
                    "%u\nrecord: {trials: 3}\n",
                    powers ? "power-control" : "sir-network", rules[rule], network,
                    balancing ? "sync" : schedules[seed % SN_COUNT(schedules)], link_text, slots, count, seed);
}
