/* The keys of the sum rate: rows of the power-control model's table. */
#pragma once

#include "scenario/keys.h"

/* clang-format off */
#define SN_RATE_KEYS \
    {"network.goal", SN_CHOICE, "what is measured; by default sum-rate if the rule seeks rate, or there are weights, carriers, or random gains with no target", .choices = "targets|sum-rate"}, \
    {"network.carriers", SN_NUMBER, "sum-rate: how many carriers share each link's max_power; by default 1, or as the gains have", .low = 1, .high = SN_MAX_WIDTH, .whole = true}, \
    {"network.weights", SN_PER_NODE, "sum-rate: the weight of each link's rate; by default 1", .low = 1e-30, .high = 1e30}, \
    {"network.fair_slots", SN_NUMBER, "sum-rate: for proportional fairness, divide each weight by the link's average rate over about so many slots", .low = 1, .high = SN_MAX_SLOTS}, \
    {"network.rate.gap_db", SN_NUMBER, "sum-rate: a measured rate is log2(1 + SIR / gap)", "0", .high = 100}, \
    {"network.rate.max_sir_db", SN_NUMBER, "sum-rate: a higher SIR adds nothing to a measured rate", .low = -100, .high = 300}, \
    {"measure.baseline_slots", SN_NUMBER, "sum-rate: in how many of the measured slots of a varying channel to work out the baselines", "4", .low = 1, .high = 10000, .whole = true}, \
    {"measure.baseline_delay", SN_NUMBER, "sum-rate: how many slots old the gains of the late WMMSE baseline are", "1", .high = SN_MAX_DELAY, .whole = true}, \
    {"measure.best_on_off", SN_FLAG, "sum-rate: add the best choice of links to switch on, for up to 16 links", "false"}
/* clang-format on */
