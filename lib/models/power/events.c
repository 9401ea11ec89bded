/* `network.events`: links that join and leave. */
#include "experiment/links/links.h"
#include "models/power/power.h"

static gint by_slot(gconstpointer a, gconstpointer b)
{
    return ((const sn_link_event *)a)->slot - ((const sn_link_event *)b)->slot;
}

static void read_event(sn_experiment *experiment, size_t index, GArray *events)
{
    sn_scenario *scenario = experiment->scenario;
    const char *slot_path = sn_format(scenario, "network.events.%zu.slot", index);
    const int32_t slot = (int32_t)sn_number(scenario, slot_path);
    const size_t before = events->len;
    for (int joins = 0; joins < 2; joins++) {
        const char *path = sn_format(scenario, "network.events.%zu.%s", index, joins ? "join" : "leave");
        g_auto(sn_selection) chosen = sn_read_nodes(experiment, path); /* it lists none if the key is absent */
        for (size_t i = 0; i < chosen.listed->len; i++) {
            g_array_append_vals(events, &(sn_link_event){slot, sn_listed_node(&chosen, i), joins}, 1);
        }
    }
    if (events->len == before) {
        sn_reject(scenario, slot_path, "this event names no link; add join or leave, as in {slot: %d, join: 3}", slot);
    }
    if (sn_has(scenario, "slots") && slot > sn_number(scenario, "slots")) {
        sn_reject(scenario, slot_path, "the event in slot %d comes after the last slot; move it, or raise slots", slot);
    }
}

/* A link's events must take turns, and it is away from the start if the first is a join. */
static void add_absences(sn_experiment *experiment, const sn_power *power)
{
    g_autofree const sn_link_event **last = g_new0(const sn_link_event *, experiment->plan.nodes);
    for (const sn_link_event *event = power->events; event < power->events + power->event_count; event++) {
        const sn_link_event *before = last[event->link];
        if (before && (before->joins == event->joins || before->slot == event->slot)) {
            sn_reject(experiment->scenario, "network.events",
                      "link %u %s in slot %d and %s in slot %d; let it join and leave by turns, in different slots",
                      event->link, before->joins ? "joins" : "leaves", before->slot, event->joins ? "joins" : "leaves",
                      event->slot);
        } else if (event->joins && event->slot > 0) {
            sn_add_pause(experiment, event->link, before ? (uint32_t)before->slot : 0, (uint32_t)event->slot, true);
        }
        last[event->link] = event;
    }
    uint32_t leaving = 0;
    for (uint32_t link = 0; link < experiment->plan.nodes; link++) {
        if (last[link] && !last[link]->joins) {
            sn_add_pause(experiment, link, (uint32_t)last[link]->slot, UINT32_MAX, true);
            leaving++;
        }
    }
    if (leaving == experiment->plan.nodes) {
        sn_reject(experiment->scenario, "network.events",
                  "every link leaves, so there is nothing to measure; let one stay");
    }
}

void sn_mark_absent(const sn_plan *plan, int32_t slot, double *present)
{
    for (size_t i = 0; i < plan->n_pauses; i++) {
        const sn_pause *pause = plan->pauses[i];
        if (pause->absent && (uint32_t)slot >= pause->from && (uint32_t)slot < pause->to) {
            present[pause->node] = 0;
        }
    }
}

void sn_read_events(sn_experiment *experiment, sn_power *power)
{
    sn_scenario *scenario = experiment->scenario;
    GArray *events = g_array_new(false, false, sizeof(sn_link_event));
    const size_t count = sn_value_length(sn_peek(scenario, "network.events"));
    for (size_t i = 0; i < count && !sn_failed(scenario); i++) {
        read_event(experiment, i, events);
    }
    g_array_sort(events, by_slot);
    power->event_count = events->len;
    power->events = sn_keep(scenario, g_array_free(events, false));
    if (power->event_count) {
        add_absences(experiment, power);
    }
}
