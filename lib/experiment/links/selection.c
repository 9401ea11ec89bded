/* Sets of nodes and spans of slots. */
#include "experiment/links/links.h"

#include <math.h>
#include <string.h>

static void select_value(sn_experiment *experiment, const sn_value *value, bool in_group, bool *chosen)
{
    sn_scenario *scenario = experiment->scenario;
    const uint32_t nodes = experiment->plan.nodes;
    if (value->kind == SN_LIST) {
        for (size_t i = 0; i < sn_value_length(value); i++) {
            select_value(experiment, sn_value_item(value, i), in_group, chosen);
        }
        return;
    }
    const char *text = value->kind == SN_SCALAR ? value->text : "{...}";
    double number;
    if (sn_parse_number(text, &number) && number >= 0 && number < nodes && number == floor(number)) {
        chosen[(size_t)number] = true;
        return;
    }
    for (uint32_t node = 0; experiment->labels && node < nodes; node++) {
        if (strcmp(experiment->labels[node], text) == 0) {
            chosen[node] = true;
            return;
        }
    }
    g_autofree char *name = g_ascii_strdown(text, -1);
    const sn_value *groups = in_group ? NULL : sn_raw(scenario, "links.groups");
    const sn_value *group = groups && groups->kind == SN_MAP ? sn_value_child(groups, name) : NULL;
    if (group) {
        select_value(experiment, group, true, chosen);
    } else {
        sn_fail_at(&scenario->error, SN_BAD_INPUT, value->where,
                   "'%.60s' is no node; write a number from 0 to %u, a node's label or a name from links.groups", text,
                   nodes - 1);
    }
}

const bool *sn_read_nodes(sn_experiment *experiment, const char *path)
{
    bool *chosen = sn_new(experiment->scenario, bool, experiment->plan.nodes);
    const sn_value *value = sn_raw(experiment->scenario, path);
    if (value) {
        select_value(experiment, value, false, chosen);
    } else if (g_str_has_suffix(path, ".nodes")) {
        sn_reject(experiment->scenario, path, "%s is missing; name the nodes, as in [0, 1]", path);
    } else {
        memset(chosen, true, experiment->plan.nodes);
    }
    return chosen;
}

void sn_read_span(sn_experiment *experiment, const char *path, uint32_t *from, uint32_t *to)
{
    double first;
    double last;
    sn_range(experiment->scenario, path, &first, &last);
    *from = (uint32_t)first;
    *to = (uint32_t)last + 1;
    experiment->last_event = SN_MAX(experiment->last_event, (int32_t)*to);
}
