/* The 3gpp rule's settings beyond its numbers. */
#include "rules/tpc.h"

#include "models/build.h"
#include "models/power/power.h"

#include <math.h>

static void refuse_what_does_not_apply(sn_scenario *scenario, const sn_power *power, sn_tpc_mode mode)
{
    const char *whole[] = {"rule.resource_blocks", "rule.tpc_delay"};
    for (size_t i = 0; i < SN_COUNT(whole); i++) {
        if (sn_number(scenario, whole[i]) != floor(sn_number(scenario, whole[i]))) {
            sn_reject(scenario, whole[i], "%s is %g; write a whole number", whole[i], sn_number(scenario, whole[i]));
        }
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
    if (!sn_rule_is(experiment, "3gpp")) {
        return;
    }
    const sn_matrix *commands = sn_has(scenario, "rule.commands") ? sn_numbers(scenario, "rule.commands") : NULL;
    if (commands && commands->count != SN_MAX(commands->rows, commands->columns)) {
        sn_reject(scenario, "rule.commands", "rule.commands is a matrix; give one list, which every mobile gets");
    }
    sn_default(scenario, "rule.mode", "%s", commands ? "accumulate" : "open");
    const sn_tpc_mode mode = sn_choice(scenario, "rule.mode");
    refuse_what_does_not_apply(scenario, power, mode);
    sn_rule_plan *rule = experiment->plan.rule;
    rule->data = sn_new(scenario, double, rule->n_data = 1 + (commands ? commands->count : 0));
    rule->data[0] = mode;
    if (commands) {
        memcpy(rule->data + 1, commands->values, commands->count * sizeof *rule->data);
        experiment->last_event = (int32_t)((double)commands->count + sn_number(scenario, "rule.tpc_delay"));
    } else if (mode != SN_TPC_OPEN) {
        sn_default(scenario, "tolerance_db", "%g", SN_TPC_DEAD_ZONE_DB);
        power->winds = mode == SN_TPC_ACCUMULATE;
        power->restless = sn_number(scenario, "rule.tpc_bit_error") > 0;
    }
    experiment->random |= sn_number(scenario, "rule.tpc_bit_error") > 0;
}
