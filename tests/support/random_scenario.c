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

static const char *links(GRand *random, int nodes, bool powers, bool per_link)
{
    const bool per_sender = g_rand_int_range(random, 0, 5) == 0 && !per_link;
    const char *delays[] = {"0",
                            "1",
                            "3",
                            "{uniform: [0, 4]}",
                            "{uniform: [2, 9]}",
                            "{geometric: {mean: 2}, cap: 6}",
                            "{pareto: {least: 1, shape: 1.5}, cap: 40}",
                            "{trace: [1, 4, -1, 2, 2], stagger: 2}",
                            per_sender || !nodes ? "2" : matrix(random, nodes, 0, 1, 5, 1, "%.0f")};
    const char *losses[] = {"0", "0", "0.3", "{burst: {enter: 0.1, leave: 0.4}}"};
    const char *extras[] = {"",
                            "",
                            ", in_order: true",
                            ", send: on-update",
                            ", quantise: {bits: 9}",
                            ", script: [[0, 1, all, 5], [2, all, all, 1], [3, 0, all, -1]], script_period: 5",
                            powers ? ", threshold_db: 0.05" : ", threshold: 0.02",
                            ", stalls: [{nodes: 1, slots: [3, 17]}]",
                            ", outages: [{from: 0, slots: [5, 20]}], overrides: [{from: 1, delay: 6, loss: 0.5}]"};
    const char *reports[] = {"", "", ", report_delay: 2", ", report_script: [[0, 1, 3], [2, all, -1], [4, all, 1]]",
                             ", report_delay: {uniform: [0, 3]}, report_loss: 0.2"};
    const char *delay = PICK(random, delays);
    const char *loss = PICK(random, losses);
    const char *extra = PICK(random, extras);
    return sn_textf("{delay: %s, loss: %s, per: %s%s%s}", delay, loss, per_sender ? "sender" : "link", extra,
                    powers ? PICK(random, reports) : "");
}

/* One kind of scenario: the lines for its model, rule and network. */
typedef struct setting {
    const char *text;
    int nodes; /* 0 if the model works them out */
    bool powers, needs_sync, per_link;
} setting;

static const char *whole_numbers(GRand *random, int count, int low, int high)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        g_string_append_printf(text, "%s%d", i ? ", " : "", g_rand_int_range(random, low, high + 1));
    }
    return sn_textf("[%s]", text->str);
}

static const char *signs(GRand *random, int count)
{
    g_autoptr(GString) text = g_string_new("[1");
    for (int i = 1; i < count; i++) {
        g_string_append(text, g_rand_boolean(random) ? ", 1" : ", -1");
    }
    return sn_textf("%s]", text->str);
}

static int pick_size(GRand *random, double *density)
{
    const int sizes[] = {2, 3, 5, 7, 9, 11};
    const bool sparse = g_rand_int_range(random, 0, 10) == 0;
    *density = sparse ? 0.12 : 1;
    return sparse ? 67 : PICK(random, sizes);
}

static setting fixed_gains(GRand *random, uint32_t turn)
{
    const char *rules[] = {"zander",
                           "grandhi",
                           "maxmin",
                           "fm",
                           "{name: log, beta: 0.3, compensate: true}",
                           "sigmoid",
                           "{name: sigmoid-abs, alpha_mw: 0.5, sigma_per_mw: 4}",
                           "{name: onebit, decay: {slots: 20}}",
                           "alp",
                           "second-order"};
    const size_t rule = turn % SN_COUNT(rules);
    double density;
    const int nodes = pick_size(random, &density);
    const char *text = sn_textf(
        "model: power-control\nrule: %s\nnetwork: {gains: %s, %smin_power_mw: 0.001, max_power_mw: 50, target_sir: 2}",
        rules[rule], matrix(random, nodes, 1, 0, 0.4 / (nodes * density), density, "%.4f"),
        rule < 2 ? "" : "noise_mw: 0.1, ");
    return (setting){.text = text, .nodes = nodes, .powers = true, .needs_sync = rule < 3};
}

static setting cells(GRand *random, uint32_t turn)
{
    const char *rules[] = {"{name: 3gpp, mode: accumulate}", "log", "onebit"};
    const char *channels[] = {"shadowing: {sd_db: 6}", "fading: rayleigh, speed_kmh: 60", "fading: {correlation: 0.9}",
                              "propagation: uma", "propagation: umi, fading: rician, antenna: {tilt_deg: 6}"};
    const char *layouts[] = {"rings: 1, users_per_cell: 1",
                             "rings: 0, sectors: 3, users_per_cell: 2, indoor_share: 0.5"};
    const bool sectored = g_rand_boolean(random);
    const char *text = sn_textf("model: power-control\nrule: %s\nmeasure: {baseline_drops: 2}\nnetwork: {layout: "
                                "{name: hex, %s}, %s}",
                                rules[turn % SN_COUNT(rules)], layouts[sectored], PICK(random, channels));
    return (setting){.text = text, .nodes = sectored ? 6 : 7, .powers = true};
}

static setting neurons(GRand *random, uint32_t turn)
{
    const char *rules[] = {"dsgm", "fs", "hopfield"};
    double density;
    const int nodes = pick_size(random, &density);
    if (turn % 5 < 2) {
        const char *storages[] = {"hebb", "hebb", "projection", "storkey"};
        return (setting){
            .text = sn_textf("model: sir-network\nrule: %s\nnetwork: {hebb: {random: 3, neurons: %d, storage: %s}}",
                             rules[turn % SN_COUNT(rules)], nodes, PICK(random, storages)),
            .nodes = nodes};
    }
    const double reach = nodes * density;
    const char *text =
        sn_textf("model: sir-network\nrule: %s\nnetwork: {weights: %s, bias: 0.1}", rules[turn % SN_COUNT(rules)],
                 matrix(random, nodes, 0, -3 / reach, 3 / reach, density, "%.4f"));
    return (setting){.text = text, .nodes = nodes};
}

static setting complex_memory(GRand *random, uint32_t turn)
{
    if (turn % 5 < 2) {
        return (setting){.text = sn_textf("model: complex-memory\nnetwork: {input: %s, tau: %s}", signs(random, 10),
                                          matrix(random, 5, 0.02, 0, 0.09, 1, "%.2f")),
                         .nodes = 5,
                         .per_link = true};
    }
    const int lag = g_rand_int_range(random, 0, 6);
    return (setting){
        .text = sn_textf("model: complex-memory\nrule: %s\nnetwork: {input: %s, tau: 0.0%d, noise: {gaussian: 0.2}}",
                         turn % 3 ? "complex" : "real", signs(random, 10), lag)};
}

static setting knapsack(GRand *random, uint32_t turn)
{
    const char *rules[] = {"adaptive", "clip", "tanh"};
    const char *profits = whole_numbers(random, 5, -9, -1);
    return (setting){
        .text = sn_textf(
            "model: gqkp\nrule: %s\nstart: {noise: 0.2}\nnetwork: {q: %s, constraints: [{row: %s, at_most: 7}]}",
            rules[turn % SN_COUNT(rules)], profits, whole_numbers(random, 5, 2, 5))};
}

static setting tour(GRand *random, uint32_t turn)
{
    return (setting){.text = sn_textf("model: tsp\nrule: %s\nnetwork: {random_cities: %d}", turn % 2 ? "clip" : "tanh",
                                      g_rand_int_range(random, 3, 6))};
}

static setting linear(GRand *random, uint32_t turn)
{
    double density;
    const int nodes = pick_size(random, &density);
    const double most = 1.5 / (nodes * density);
    const char *networks[] = {sn_textf("matrix: %s", matrix(random, nodes, 0.1, -most, most, density, "%.4f")),
                              sn_textf("consensus: {ring: %d}", nodes),
                              sn_textf("pagerank: {random: {nodes: %d, degree: 3}}", nodes)};
    return (setting){.text = sn_textf("model: linear\nrule: {name: relax, step: 0.8}\nnetwork: {%s}",
                                      networks[turn % SN_COUNT(networks)]),
                     .nodes = nodes};
}

static setting rates(GRand *random, uint32_t turn)
{
    const char *rules[] = {"wmmse", "pricing", "waterfilling", "{name: pricing, step: 1}",
                           "{formula: 'weight / (1 / p_max + cost) * uniform()', send: sir / interference}"};
    const char *channels[] = {
        "random: gaussian, links: 9", "layout: {rings: 1, users_per_cell: 2}, fading: {doppler_hz: 20}",
        "layout: {cells: 3, users: 7, served_by: cell}, direction: downlink, fading: {correlation: 0.6}",
        "layout: {cells: 4, users_per_cell: 2}, speed_kmh: 9000, fading: rician",
        ("layout: {pairs: 6, side_m: 90, inside: true}, interferers: 2, "
         "events: [{slot: 5, join: 1}, {slot: 12, leave: 2}]")};
    const size_t rule = turn % SN_COUNT(rules);
    double density;
    const int nodes = g_rand_int_range(random, 0, 3) ? 0 : pick_size(random, &density);
    const char *network =
        nodes ? sn_textf("gains: %s, noise_w: 0.1, max_power_w: 1, weights: %s",
                         matrix(random, nodes, 1, 0, 0.8, density, "%.4f"), whole_numbers(random, nodes, 1, 3))
              : PICK(random, channels);
    const int carriers = g_rand_int_range(random, 1, 4);
    const bool fair = rule != 2 && g_rand_int_range(random, 0, 4) == 0;
    const char *text =
        sn_textf("model: power-control\nrule: %s\nmeasure: {baseline_drops: %d}\nnetwork: {%s, carriers: %d%s}",
                 rules[rule], turn % 4 ? 0 : 3, network, carriers, fair ? ", fair_slots: 10" : "");
    return (setting){.text = text, .nodes = nodes, .powers = true};
}

static const char *scenario_of(setting (*kind)(GRand *, uint32_t), uint32_t seed, int least_slots)
{
    const char *schedules[] = {"sync", "round-robin", "shuffle", "{name: random, probability: 0.6}",
                               "{name: periodic, period: 3, phase: 1}"};
    const int trials[] = {3, 9, 21, 37};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const setting chosen = kind(random, seed / 3);
    const char *link_text = links(random, chosen.nodes, chosen.powers, chosen.per_link);
    const int slots = g_rand_int_range(random, least_slots, 2 * least_slots + 20);
    const int count = PICK(random, trials);
    return sn_textf("%s\nschedule: %s\nlinks: %s\nslots: %d\ntrials: %d\nseed: %u\nrecord: {trials: 3}\n", chosen.text,
                    chosen.needs_sync ? "sync" : schedules[seed % SN_COUNT(schedules)], link_text, slots, count, seed);
}

const char *sn_random_scenario(uint32_t seed)
{
    setting (*const kinds[])(GRand *, uint32_t) = {fixed_gains, neurons, complex_memory, fixed_gains,
                                                   knapsack,    tour,    cells,          linear};
    return scenario_of(kinds[seed % SN_COUNT(kinds)], seed, 90);
}

const char *sn_random_rate_scenario(uint32_t seed)
{
    return scenario_of(rates, seed, 25);
}
