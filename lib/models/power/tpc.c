/* The 3gpp rule's settings beyond its numbers. */
#include "rules/tpc.h"

#include "math/scalar.h"
#include "models/power/power.h"

#include <math.h>

enum { SUBCARRIERS_PER_BLOCK = 12 };

static void refuse_what_does_not_apply(sn_scenario *scenario, const sn_power *power, sn_tpc_mode mode)
{
    const char *whole[] = {"rule.resource_blocks", "rule.tpc_delay"};
    for (size_t i = 0; i < SN_COUNT(whole); i++) {
        if (sn_number(scenario, whole[i]) != floor(sn_number(scenario, whole[i]))) {
            sn_reject(scenario, whole[i], "%s is %g; write a whole number", whole[i], sn_number(scenario, whole[i]));
        }
    }
    const double spacing_khz = sn_number(scenario, "rule.subcarrier_khz");
    if (spacing_khz != ldexp(SN_TPC_BASE_KHZ, ilogb(spacing_khz / SN_TPC_BASE_KHZ))) {
        sn_reject(scenario, "rule.subcarrier_khz", "rule.subcarrier_khz is %g; write 15, 30, 60, 120, 240, 480 or 960",
                  spacing_khz);
    }
    if (mode == SN_TPC_OPEN && (sn_has(scenario, "rule.commands") || sn_number(scenario, "rule.tpc_delay") > 0 ||
                                sn_number(scenario, "rule.tpc_bit_error") > 0)) {
        sn_reject(
            scenario, "rule.mode",
            "an open loop has no TPC commands to list, delay or garble; write rule.mode: accumulate, or absolute");
    }
    if (sn_has(scenario, "start.power")) {
        sn_reject(scenario, "start.power", "3gpp starts from its open-loop power; remove the start, or change p0_dbm");
    }
    if (power->channel && power->channel->downlink && !power->channel->paired) {
        sn_reject(scenario, "network.direction",
                  "3gpp controls the uplink; write direction: uplink, or use another rule");
    }
}

void sn_read_tpc(sn_experiment *experiment, sn_power *power)
{
    sn_scenario *scenario = experiment->scenario;
    if (!sn_rule_has(experiment, SN_TRAIT_TPC)) {
        return;
    }
    const sn_matrix *commands = sn_has(scenario, "rule.commands") ? sn_numbers(scenario, "rule.commands") : NULL;
    if (commands && commands->count != SN_MAX(commands->rows, commands->columns)) {
        sn_reject(scenario, "rule.commands", "rule.commands is a matrix; give one list, which every mobile gets");
    }
    sn_default(scenario, "rule.mode", "%s", commands ? "accumulate" : "open");
    const sn_tpc_mode mode = sn_choice(scenario, "rule.mode");
    refuse_what_does_not_apply(scenario, power, mode);
    power->blocks_hz = SUBCARRIERS_PER_BLOCK * 1e3 * sn_number(scenario, "rule.subcarrier_khz") *
                       sn_number(scenario, "rule.resource_blocks");
    sn_rule_plan *rule = experiment->plan.rule;
    rule->data = sn_new(scenario, double, rule->n_data = SN_TPC_COMMANDS + (commands ? commands->count : 0));
    rule->data[SN_TPC_MODE] = mode;
    /* The standard's formula has limits in it. They stay the rule's, so that the network is the same for other rules.
     */
    rule->data[SN_TPC_LOW_W] = sn_has(scenario, "network.min_power") ? 0 : sn_from_db(SN_HANDSET_MIN_DBM) / 1000;
    power->capped = !sn_has(scenario, "network.max_power");
    rule->data[SN_TPC_HIGH_W] = power->capped ? sn_from_db(SN_HANDSET_MAX_DBM) / 1000 : INFINITY;
    if (commands) {
        memcpy(rule->data + SN_TPC_COMMANDS, commands->values, commands->count * sizeof *rule->data);
        experiment->last_event = (int32_t)((double)commands->count + sn_number(scenario, "rule.tpc_delay"));
    } else if (mode != SN_TPC_OPEN) {
        sn_default(scenario, "tolerance_db", "%g", SN_TPC_DEAD_ZONE_DB);
        power->has_integrator = mode == SN_TPC_ACCUMULATE;
        power->restless = sn_number(scenario, "rule.tpc_bit_error") > 0;
    }
    experiment->random |= sn_number(scenario, "rule.tpc_bit_error") > 0;
}

void sn_describe_tpc(const sn_experiment *experiment, GString *text)
{
    const sn_power *power = experiment->data;
    if (power->blocks_hz == 0) {
        return;
    }
    if (power->bandwidth_hz > 0 && power->bandwidth_hz != power->blocks_hz) {
        g_string_append_printf(text,
                               "That band is %s than the rule's resource blocks; for the noise in those alone, write "
                               "network.bandwidth_hz: %.0f.\n",
                               power->bandwidth_hz > power->blocks_hz ? "wider" : "narrower", power->blocks_hz);
    }
    if (power->capped) {
        g_string_append_printf(text, "The network has no most power, but the rule keeps to a handset's %d dBm.\n",
                               SN_HANDSET_MAX_DBM);
    }
}
