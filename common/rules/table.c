#include "rules/rule.h"

/* clang-format off */
#define RULES(ROW) \
    ROW(fm) \
    ROW(log) \
    ROW(sigmoid) \
    ROW(sigmoid_abs) \
    ROW(onebit) \
    ROW(alp) \
    ROW(second_order) \
    ROW(zander) \
    ROW(grandhi) \
    ROW(maxmin) \
    ROW(tpc) \
    ROW(fixed) \
    ROW(wmmse) \
    ROW(pricing) \
    ROW(waterfilling) \
    ROW(power_formula) \
    ROW(gqkp_adaptive) \
    ROW(gqkp_clip) \
    ROW(gqkp_formula) \
    ROW(gqkp_tanh) \
    ROW(tsp_clip) \
    ROW(tsp_formula) \
    ROW(tsp_tanh) \
    ROW(neuron_sigmoid) \
    ROW(neuron_onebit) \
    ROW(neuron_hopfield) \
    ROW(continuous_sigmoid) \
    ROW(continuous_hopfield) \
    ROW(neuron_formula) \
    ROW(relax) \
    ROW(linear_formula) \
    ROW(complex_memory) \
    ROW(real_memory)
/* clang-format on */

#define DECLARE(name) extern const sn_rule SN_SIMD(sn_rule_##name);
#define ADDRESS(name) &SN_SIMD(sn_rule_##name),

RULES(DECLARE)

const sn_rule *const SN_SIMD(sn_rules)[] = {RULES(ADDRESS) NULL};
