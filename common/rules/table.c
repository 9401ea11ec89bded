#include "rules/rule.h"

/* WIDE marks those whose file is listed as WIDE in CMakeLists.txt. */
/* clang-format off */
#define RULES(ROW, WIDE) \
    ROW(fm) \
    WIDE(log) \
    WIDE(sigmoid) \
    WIDE(sigmoid_abs) \
    ROW(onebit) \
    ROW(alp) \
    ROW(second_order) \
    ROW(zander) \
    ROW(grandhi) \
    ROW(maxmin) \
    WIDE(tpc) \
    ROW(fixed) \
    WIDE(wmmse) \
    WIDE(pricing) \
    WIDE(waterfilling) \
    WIDE(power_formula) \
    ROW(gqkp_adaptive) \
    WIDE(gqkp_clip) \
    WIDE(gqkp_formula) \
    WIDE(gqkp_tanh) \
    WIDE(tsp_clip) \
    WIDE(tsp_formula) \
    WIDE(tsp_tanh) \
    WIDE(neuron_sigmoid) \
    WIDE(neuron_onebit) \
    WIDE(neuron_hopfield) \
    WIDE(continuous_sigmoid) \
    WIDE(continuous_hopfield) \
    WIDE(neuron_formula) \
    ROW(relax) \
    ROW(linear_formula) \
    WIDE(complex_memory) \
    WIDE(real_memory)
/* clang-format on */

#define DECLARE(name) extern const sn_rule SN_NARROW(sn_rule_##name);
#define DECLARE_WIDE(name) extern const sn_rule SN_SIMD(sn_rule_##name);
#define ADDRESS(name) &SN_NARROW(sn_rule_##name),
#define ADDRESS_WIDE(name) &SN_SIMD(sn_rule_##name),

RULES(DECLARE, DECLARE_WIDE)

const sn_rule *const SN_SIMD(sn_rules)[] = {RULES(ADDRESS, ADDRESS_WIDE) NULL};
