/* A pattern as scripts, as a scenario and in words. */
#include "worst/pattern.h"

#include <string.h>

typedef struct script_row {
    uint32_t slot;
    int32_t from, to, delay;
} script_row;

static bool is_link(const sn_space *space, size_t fate)
{
    return space->bounds[fate].from != space->bounds[fate].to;
}

/* Boyer and Moore's vote: the value of most links if there is one, and the smaller of two that tie. */
static int32_t commonest(const sn_space *space, const int32_t *fates, size_t begin, size_t end)
{
    int32_t leader = 0;
    int32_t least = INT32_MAX;
    size_t lead = 0;
    for (size_t fate = begin; fate < end; fate++) {
        if (is_link(space, fate)) {
            leader = lead ? leader : fates[fate];
            lead = fates[fate] == leader ? lead + 1 : lead - 1;
            least = SN_MIN(least, fates[fate]);
        }
    }
    return lead || least == INT32_MAX ? leader : least;
}

/* The links that differ from `before`, or if that is NULL from `value`. Adds a row for each, unless `rows` is NULL. */
static size_t list_changes(const sn_space *space, const int32_t *fates, const int32_t *before, int32_t value,
                           size_t begin, size_t end, uint32_t slot, GArray *rows)
{
    size_t count = 0;
    for (size_t fate = begin; fate < end; fate++) {
        if (is_link(space, fate) && fates[fate] != (before ? before[fate] : value)) {
            count++;
            if (rows) {
                g_array_append_vals(
                    rows, &(script_row){slot, space->bounds[fate].from, space->bounds[fate].to, fates[fate]}, 1);
            }
        }
    }
    return count;
}

/* The same, but where it is shorter, with a row for all the links into a node and then the exceptions. */
static size_t list_by_receiver(const sn_space *space, const int32_t *fates, const int32_t *before, int32_t value,
                               sn_fate_kind kind, uint32_t slot, GArray *rows)
{
    size_t count = 0;
    for (size_t begin = space->first[kind], end = begin; begin < space->first[kind + 1]; begin = end) {
        const int32_t to = space->bounds[begin].to;
        while (end < space->first[kind + 1] && space->bounds[end].to == to) {
            end++;
        }
        const int32_t common = commonest(space, fates, begin, end);
        const bool together = 1 + list_changes(space, fates, NULL, common, begin, end, slot, NULL) <
                              list_changes(space, fates, before, value, begin, end, slot, NULL);
        if (together && rows) {
            g_array_append_vals(rows, &(script_row){slot, SN_ALL_NODES, to, common}, 1);
        }
        count += together + list_changes(space, fates, together ? NULL : before, together ? common : value, begin, end,
                                         slot, rows);
    }
    return count;
}

/* What the links of one kind start each period with. */
static int32_t usual_delay(const sn_space *space, const sn_pattern *pattern, sn_fate_kind kind)
{
    const int32_t delay = commonest(space, pattern->fates, space->first[kind], space->first[kind + 1]);
    return SN_MAX(delay, 0);
}

static GArray *delay_script(const sn_space *space, const sn_pattern *pattern, sn_fate_kind kind)
{
    const size_t begin = space->first[kind];
    const size_t end = space->first[kind + 1];
    const int32_t usual = usual_delay(space, pattern, kind);
    GArray *rows = g_array_new(false, false, sizeof(script_row));
    for (uint32_t slot = 0; slot < pattern->length; slot++) {
        const int32_t *fates = sn_fates_in(pattern, slot);
        const int32_t *before = slot ? sn_fates_in(pattern, slot - 1) : NULL;
        if (before && memcmp(fates + begin, before + begin, (end - begin) * sizeof *fates) == 0) {
            continue;
        }
        const int32_t common = commonest(space, fates, begin, end);
        const bool together = 1 + list_by_receiver(space, fates, NULL, common, kind, slot, NULL) <
                              list_by_receiver(space, fates, before, usual, kind, slot, NULL);
        if (together) {
            g_array_append_vals(rows, &(script_row){slot, SN_ALL_NODES, SN_ALL_NODES, common}, 1);
        }
        list_by_receiver(space, fates, together ? NULL : before, together ? common : usual, kind, slot, rows);
    }
    return rows;
}

static size_t count_lost(const sn_pattern *pattern, uint32_t from, uint32_t to, size_t begin, size_t end)
{
    size_t lost = 0;
    for (uint32_t slot = from; slot < to; slot++) {
        const int32_t *fates = sn_fates_in(pattern, slot);
        for (size_t fate = begin; fate < end; fate++) {
            lost += fates[fate] == SN_LOST;
        }
    }
    return lost;
}

static size_t count_idle(const sn_space *space, const sn_pattern *pattern)
{
    return count_lost(pattern, 0, pattern->length, space->first[SN_FIRING_FATES], space->count);
}

static GArray *firing_script(const sn_space *space, const sn_pattern *pattern, uint32_t slots)
{
    const size_t begin = space->first[SN_FIRING_FATES];
    GArray *rows = g_array_new(false, false, sizeof(script_row));
    for (uint32_t slot = 0; slot < slots; slot++) {
        if (count_lost(pattern, slot, slot + 1, begin, space->count)) {
            list_changes(space, sn_fates_in(pattern, slot), NULL, SN_LOST, begin, space->count, slot, rows);
        } else {
            g_array_append_vals(rows, &(script_row){slot, SN_ALL_NODES}, 1);
        }
    }
    return rows;
}

size_t sn_witness_rows(const sn_space *space, const sn_pattern *pattern)
{
    g_autoptr(GArray) messages = delay_script(space, pattern, SN_MESSAGE_FATES);
    g_autoptr(GArray) reports = delay_script(space, pattern, SN_REPORT_FATES);
    g_autoptr(GArray) firings = firing_script(space, pattern, count_idle(space, pattern) ? pattern->length : 0);
    return messages->len + reports->len + firings->len;
}

static void append_node(GString *csv, int32_t node)
{
    g_string_append_printf(csv, node == SN_ALL_NODES ? "," : ",%d", node);
}

/* Gives the scenario a file that is only in memory until it is saved. */
static void put_script(sn_scenario *scenario, sn_fate_kind kind, const GArray *rows, sn_error *err)
{
    static const char *const forms[][3] = {
        [SN_MESSAGE_FATES] = {"links.script", "delays.csv", "slot,from,to,delay\n"},
        [SN_REPORT_FATES] = {"links.report_script", "reports.csv", "slot,node,delay\n"},
        [SN_FIRING_FATES] = {"schedule.file", "firings.csv", "slot,node\n"}};
    GString *csv = g_string_new(forms[kind][2]);
    for (size_t i = 0; i < rows->len; i++) {
        const script_row *row = &g_array_index(rows, script_row, i);
        g_string_append_printf(csv, "%u", row->slot);
        append_node(csv, row->from);
        if (kind == SN_MESSAGE_FATES) {
            append_node(csv, row->to);
        }
        g_string_append_printf(csv, kind == SN_FIRING_FATES ? "\n" : ",%d\n", row->delay);
    }
    g_autoptr(sn_value) value = sn_value_new(SN_SCALAR, (sn_where){sn_intern(forms[kind][1]), 0});
    value->array = g_string_free_to_bytes(csv);
    value->text = g_strdup(forms[kind][1]);
    value->file = g_strdup(value->text);
    sn_scenario_set(scenario, forms[kind][0], value, err);
}

static void put_number(sn_scenario *scenario, const char *path, int64_t number, sn_error *err)
{
    g_autofree char *setting = g_strdup_printf("%s=%" G_GINT64_FORMAT, path, number);
    sn_scenario_assign(scenario, setting, err);
}

static void drop(sn_value *map, const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    for (char **name = list; map && *name; name++) {
        g_ptr_array_remove(map->items, sn_value_child(map, *name));
    }
}

static bool names_a_group(const sn_value *value, const sn_value *groups)
{
    if (value && value->kind == SN_SCALAR) {
        g_autofree char *name = g_ascii_strdown(value->text, -1);
        return sn_value_child(groups, name);
    }
    bool names = false;
    for (size_t i = 0; i < sn_value_length(value) && !names; i++) {
        names = names_a_group(sn_value_item(value, i), groups);
    }
    return names;
}

/* Groups that only the overrides named go with them, since a key that has no effect is refused. */
static void drop_unused_groups(sn_value *root)
{
    const char *const users[] = {"links.outages", "links.partitions", "links.stalls", "network.events"};
    const sn_value *groups = sn_value_find(root, "links.groups");
    for (size_t i = 0; groups && i < SN_COUNT(users); i++) {
        if (names_a_group(sn_value_find(root, users[i]), groups)) {
            return;
        }
    }
    drop(sn_value_child(root, "links"), "groups");
}

static void put_delays(sn_scenario *scenario, const sn_space *space, const sn_pattern *pattern, sn_error *err)
{
    const char *const keys[] = {[SN_MESSAGE_FATES] = "links.delay", [SN_REPORT_FATES] = "links.report_delay"};
    drop(sn_value_child(scenario->root, "links"),
         "delay delay_ms loss overrides report_delay report_delay_ms report_loss");
    drop_unused_groups(scenario->root);
    for (sn_fate_kind kind = 0; kind <= (space->experiment->plan.links->report ? SN_REPORT_FATES : SN_MESSAGE_FATES);
         kind++) {
        g_autoptr(GArray) delays = delay_script(space, pattern, kind);
        put_number(scenario, keys[kind], usual_delay(space, pattern, kind), err);
        if (delays->len) {
            put_script(scenario, kind, delays, err);
        }
        if (delays->len && pattern->repeats && pattern->length > 1) {
            put_number(scenario, "links.script_period", pattern->length, err);
        }
    }
}

static void put_schedule(sn_scenario *scenario, const sn_space *space, const sn_pattern *pattern, uint32_t slots,
                         sn_error *err)
{
    const bool idles = count_idle(space, pattern);
    drop(scenario->root, "schedule");
    sn_scenario_assign(scenario, idles ? "schedule.name=script" : "schedule.name=sync", err);
    if (idles) {
        g_autoptr(GArray) firings = firing_script(space, pattern, pattern->repeats ? pattern->length : slots);
        put_script(scenario, SN_FIRING_FATES, firings, err);
    }
    if (idles && pattern->repeats) {
        put_number(scenario, "schedule.period", pattern->length, err);
    }
}

bool sn_trials_differ(const sn_space *space)
{
    sn_experiment scripted = *space->experiment;
    const sn_plan *plan = &scripted.plan;
    scripted.random = plan->schedule->kind == SN_SHUFFLE || scripted.rule->draws || plan->links->report_noise_db > 0;
    return scripted.trials > 1 && sn_sampling_of(&scripted) != SN_REPEATED;
}

sn_experiment *sn_witness_experiment(const sn_space *space, const sn_pattern *pattern, uint32_t slots, sn_error *err)
{
    const sn_experiment *experiment = space->experiment;
    g_autoptr(sn_scenario) scenario = sn_scenario_copy(experiment->scenario);
    drop(scenario->root, "sweep");
    put_delays(scenario, space, pattern, err);
    if (experiment->plan.schedule->kind == SN_RANDOM) {
        put_schedule(scenario, space, pattern, slots, err);
    }
    put_number(scenario, "slots", slots, err);
    if (!sn_trials_differ(space)) {
        put_number(scenario, "trials", 1, err);
    }
    if (pattern->perturbed) {
        sn_scenario_assign(scenario, experiment->perturbation, err);
    }
    return err->status == SN_OK ? sn_experiment_new(scenario, err) : NULL;
}

static void append_fate(GString *text, int32_t delay)
{
    g_string_append_printf(text,
                           delay == SN_LOST ? "lost"
                           : delay == 0     ? "on time"
                                            : "%d slot%s late",
                           delay, delay == 1 ? "" : "s");
}

static void append_name(GString *text, const char *before, const sn_experiment *experiment, int32_t node)
{
    if (node != SN_ALL_NODES) {
        g_autofree char *name = sn_node_name(experiment, (uint32_t)node);
        g_string_append_printf(text, " %s %s %s", before, experiment->model->node_word, name);
    }
}

bool sn_splits_by_sign(const sn_space *space, const sn_pattern *pattern, int32_t delays[2])
{
    delays[0] = delays[1] = SN_UNSCRIPTED;
    for (size_t fate = 0; fate < space->first[SN_REPORT_FATES]; fate++) {
        const double weight = sn_fate_weight(space, fate);
        int32_t *delay = &delays[weight < 0];
        if (weight != 0 && *delay != SN_UNSCRIPTED && *delay != pattern->fates[fate]) {
            return false;
        }
        *delay = weight != 0 ? pattern->fates[fate] : *delay;
    }
    return pattern->length == 1 && delays[0] >= 0 && delays[1] >= 0 && delays[0] != delays[1];
}

static void describe_rows(const sn_space *space, const sn_pattern *pattern, sn_fate_kind kind, GString *text)
{
    enum { MOST_SPOKEN = 4 };
    g_autoptr(GArray) delays = delay_script(space, pattern, kind);
    const int32_t usual = usual_delay(space, pattern, kind);
    const script_row *rows = (const script_row *)delays->data;
    if (delays->len <= MOST_SPOKEN) {
        const size_t first = delays->len && rows[0].slot == 0 && rows[0].from == rows[0].to; /* it sets all */
        append_fate(g_string_append(text, delays->len > first ? " are " : " are always "),
                    first ? rows[0].delay : usual);
        for (size_t i = first; i < delays->len; i++) {
            g_string_append_printf(text, rows[i].slot ? "; from slot %u" : i > first ? "," : "; but", rows[i].slot);
            g_string_append(text, rows[i].from == rows[i].to ? " all" : " those");
            append_name(text, "from", space->experiment, rows[i].from);
            append_name(text, "to", space->experiment, rows[i].to);
            append_fate(g_string_append(text, " are "), rows[i].delay);
        }
        return;
    }
    int32_t least = usual;
    int32_t most = usual;
    bool loses = false;
    for (size_t i = 0; i < delays->len; i++) {
        loses |= rows[i].delay == SN_LOST;
        least = rows[i].delay == SN_LOST ? least : SN_MIN(least, rows[i].delay);
        most = SN_MAX(most, rows[i].delay);
    }
    g_string_append_printf(text, " have delays of %d to %d slots%s, which differ by link%s, in a script of %u rows",
                           least, most, loses ? " or are lost" : "", pattern->length > 1 ? " and slot" : "",
                           delays->len);
}

void sn_describe_pattern(const sn_space *space, const sn_pattern *pattern, GString *text)
{
    int32_t by_sign[2];
    if (sn_splits_by_sign(space, pattern, by_sign)) {
        append_fate(g_string_append(text, "Messages are always "), by_sign[0]);
        append_fate(g_string_append(text, " on links of positive weight, and "), by_sign[1]);
        g_string_append(text, " on links of negative weight");
    } else {
        describe_rows(space, pattern, SN_MESSAGE_FATES, g_string_append(text, "Messages"));
    }
    if (space->experiment->plan.links->report) {
        describe_rows(space, pattern, SN_REPORT_FATES, g_string_append(text, ". Reports"));
    }
    const size_t idle = count_idle(space, pattern);
    if (idle) {
        g_string_append_printf(text, ". Nodes skip %zu of their %zu turns in %u slots", idle,
                               (size_t)pattern->length * space->experiment->plan.nodes, pattern->length);
    }
    if (pattern->repeats && pattern->length > 1) {
        g_string_append_printf(text, ". This repeats every %u slots", pattern->length);
    }
    g_string_append(text, pattern->perturbed ? ". The start is moved a little, to break its symmetry." : ".");
}

void sn_witness_timeline(const sn_space *space, const sn_pattern *pattern, GString *csv)
{
    enum { MOST_OF_A_KIND = 64, MOST_SLOTS = 256, LEAST_SLOTS = 12 };
    static const char *const kinds[] = {"message", "report", "firing"};
    const uint32_t slots = CLAMP(pattern->length + (pattern->repeats ? pattern->length : pattern->length / 8 + 2),
                                 LEAST_SLOTS, MOST_SLOTS);
    g_string_append(csv, "kind,from,to,slot,delay\n");
    for (size_t kind = 0; kind < SN_FATE_KINDS; kind++) {
        size_t shown = 0;
        for (size_t fate = space->first[kind]; fate < space->first[kind + 1] && shown < MOST_OF_A_KIND; fate++) {
            if (!is_link(space, fate) || (kind == SN_MESSAGE_FATES && sn_fate_weight(space, fate) == 0)) {
                continue;
            }
            shown++;
            for (uint32_t slot = 0; slot < slots; slot++) {
                append_node(g_string_append(csv, kinds[kind]), space->bounds[fate].from);
                append_node(csv, space->bounds[fate].to);
                g_string_append_printf(csv, ",%u,%d\n", slot, sn_fates_in(pattern, slot)[fate]);
            }
        }
    }
}
