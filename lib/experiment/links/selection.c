/* Sets of nodes and spans of slots. */
#include "experiment/links/links.h"

#include <math.h>
#include <string.h>

int32_t sn_node_named(sn_experiment *experiment, const char *text)
{
    sn_scenario *scenario = experiment->scenario;
    double number;
    if (sn_parse_number(text, &number) && number >= 0 && number < experiment->plan.nodes && number == floor(number)) {
        return (int32_t)number;
    }
    if (!scenario->node_of_label && experiment->labels) {
        scenario->node_of_label = g_hash_table_new(g_str_hash, g_str_equal);
        for (uint32_t node = experiment->plan.nodes; node > 0; node--) {
            g_hash_table_insert(scenario->node_of_label, experiment->labels[node - 1], GUINT_TO_POINTER(node));
        }
    }
    return scenario->node_of_label ? GPOINTER_TO_INT(g_hash_table_lookup(scenario->node_of_label, text)) - 1 : -1;
}

static void select_value(sn_experiment *experiment, const sn_value *value, bool in_group, GArray *chosen)
{
    sn_scenario *scenario = experiment->scenario;
    if (value->kind == SN_LIST) {
        for (size_t i = 0; i < sn_value_length(value); i++) {
            select_value(experiment, sn_value_item(value, i), in_group, chosen);
        }
        return;
    }
    const char *text = value->kind == SN_SCALAR ? value->text : "{...}";
    const int32_t node = sn_node_named(experiment, text);
    if (node >= 0) {
        g_array_append_val(chosen, node);
        return;
    }
    g_autofree char *name = g_ascii_strdown(text, -1);
    const sn_value *groups = in_group ? NULL : sn_raw(scenario, "links.groups");
    const sn_value *group = groups && groups->kind == SN_MAP ? sn_value_child(groups, name) : NULL;
    if (group) {
        select_value(experiment, group, true, chosen);
    } else {
        sn_reject_at(scenario, value->where,
                     "'%.60s' is no node; write a number from 0 to %u, a node's label or a name from links.groups",
                     text, experiment->plan.nodes - 1);
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void sort_without_repeats(GArray *nodes)
{
    g_array_sort(nodes, ascending);
    guint kept = 0;
    for (guint i = 0; i < nodes->len; i++) {
        const uint32_t node = g_array_index(nodes, uint32_t, i);
        if (!kept || node != g_array_index(nodes, uint32_t, kept - 1)) {
            g_array_index(nodes, uint32_t, kept++) = node;
        }
    }
    g_array_set_size(nodes, kept);
}

sn_selection sn_read_nodes(sn_experiment *experiment, const char *path)
{
    sn_selection selection = {.listed = g_array_new(false, false, sizeof(uint32_t))};
    const sn_value *value = sn_raw(experiment->scenario, path);
    if (value) {
        select_value(experiment, value, false, selection.listed);
        sort_without_repeats(selection.listed);
    } else if (g_str_has_suffix(path, ".nodes")) {
        sn_reject(experiment->scenario, path, "%s is missing; name the nodes, as in [0, 1]", path);
    } else {
        selection.others = true;
    }
    return selection;
}

bool sn_is_selected(const sn_selection *selection, uint32_t node)
{
    return (bool)g_array_binary_search(selection->listed, &node, ascending, NULL) != selection->others;
}

void sn_selection_clear(sn_selection *selection)
{
    g_clear_pointer(&selection->listed, g_array_unref);
}

void sn_read_span(sn_experiment *experiment, const char *item, uint32_t span[2])
{
    g_autofree char *path = g_strconcat(item, ".slots", NULL);
    const sn_extent slots = sn_range(experiment->scenario, path);
    span[0] = (uint32_t)slots.low;
    span[1] = (uint32_t)slots.high + 1;
    experiment->last_event = SN_MAX(experiment->last_event, (int32_t)span[1]);
}
