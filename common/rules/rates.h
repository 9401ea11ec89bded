/* The arithmetic of the sum rate, which the rules on the nodes and the central baselines share. */
#pragma once

#include "rules/radio.h"
#include "rules/rule.h"

/* These two take numbers or vectors. A price is the weighted rate, in nats, that a further watt of interference costs.
 */
#define SN_PRICE(weight, signal_w, field_w) ((weight) * (signal_w) / ((field_w) * ((field_w) + (signal_w))))
/* The factor by which WMMSE multiplies a link's amplitude. */
#define SN_WMMSE_GROWTH(weight, gain, field_w, price, cost)                                                            \
    ((weight) * (gain) / ((field_w) * ((gain) * (price) + (cost))))

/* A power below this share of the budget falls to its floor, before its numbers become too small to be fast. */
#define SN_SILENT_SHARE 1e-30

/* Brings each unit's `next` within its floor and budget, by scaling down what lies above the floor. */
SN_SIMD_DECLARE(void, sn_keep_budget, (const sn_block *block));
/* Proportional fairness: moves each link's average rate towards that of this slot, and writes its new weight. */
SN_SIMD_DECLARE(void, sn_follow_rates, (const sn_block *block, double *weight));

SN_SIMD_DECLARE(const sn_rule, sn_rule_wmmse, );
