/* Each matrix, override and outage splits the classes of links that it touches. */
#include "experiment/links/links.h"

#define NO_CLASS UINT32_MAX

typedef struct classes {
    sn_experiment *experiment;
    GPtrArray *laws;
    uint32_t *class_of; /* [link], or [sender] */
    size_t count;
    bool per_sender;
} classes;

/* What happens to some links. */
typedef struct change {
    const bool *from, *to; /* NULL: to all, by the matrix */
    bool both_ways;
    const sn_law *delay, *loss;
    const sn_matrix *delays, *losses;
    uint32_t outage[2];
} change;

typedef struct split {
    uint64_t old_class;
    double value;
} split;

static guint hash_split(const void *key)
{
    return g_double_hash(&((const split *)key)->value) * 31 + (guint)((const split *)key)->old_class;
}

static gboolean same_split(const void *a, const void *b)
{
    return ((const split *)a)->old_class == ((const split *)b)->old_class &&
           ((const split *)a)->value == ((const split *)b)->value;
}

static sn_law *changed_law(sn_scenario *scenario, const sn_law *old, const change *how, double value)
{
    sn_law *law = sn_keep(scenario, g_memdup2(how->delay ? how->delay : old, sizeof *law));
    const sn_law *loss = how->loss ? how->loss : old;
    law->loss = how->losses ? value : loss->loss;
    law->burst_enter = loss->burst_enter;
    law->burst_leave = loss->burst_leave;
    law->burst_loss = loss->burst_loss;
    if (how->delays) {
        law->least = law->most = (uint32_t)value;
    }
    if (how->outage[1]) {
        law->outages = sn_new(scenario, uint32_t, old->n_outages + 2);
        for (size_t i = 0; i < old->n_outages + 2; i++) {
            law->outages[i] = i < old->n_outages ? old->outages[i] : how->outage[i - old->n_outages];
        }
        law->n_outages += 2;
    }
    return law;
}

/* Returns false for a node's place for itself, which is no link. `receiver` must not be past the link's. */
static bool find_ends(const classes *all, size_t link, size_t *receiver, size_t *sender)
{
    const sn_plan *plan = &all->experiment->plan;
    if (all->per_sender) {
        *sender = link;
        return true;
    }
    while (link >= (plan->n_row_start ? plan->row_start[*receiver + 1] : (*receiver + 1) * plan->nodes)) {
        ++*receiver;
    }
    *sender = plan->n_row_start ? plan->senders[link] : link - *receiver * plan->nodes;
    return *sender != *receiver;
}

static void apply(classes *all, const change *how)
{
    if (sn_failed(all->experiment->scenario)) {
        return;
    }
    if (!all->class_of) {
        all->class_of = sn_new(all->experiment->scenario, uint32_t, all->count + 1);
    }
    const sn_matrix *matrix = how->delays ? how->delays : how->losses;
    g_autoptr(GHashTable) made = g_hash_table_new_full(hash_split, same_split, g_free, NULL);
    size_t receiver = 0;
    size_t sender = 0;
    for (size_t link = 0; link < all->count; link++) {
        if (!find_ends(all, link, &receiver, &sender)) {
            all->class_of[link] = NO_CLASS;
            continue;
        }
        if (!matrix && !(how->from[sender] && how->to[receiver]) &&
            !(how->both_ways && how->from[receiver] && how->to[sender])) {
            continue;
        }
        const split key = {all->class_of[link], matrix ? sn_matrix_at(matrix, receiver, sender) : 0};
        guint class = GPOINTER_TO_UINT(g_hash_table_lookup(made, &key)); /* a new class is never 0 */
        if (!class) {
            class = all->laws->len;
            g_ptr_array_add(all->laws,
                            changed_law(all->experiment->scenario, all->laws->pdata[key.old_class], how, key.value));
            g_hash_table_insert(made, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(class));
        }
        all->class_of[link] = class;
    }
}

static void apply_matrix(classes *all, const char *path, change how)
{
    const sn_matrix *matrix = how.delays ? how.delays : how.losses;
    const size_t nodes = all->experiment->plan.nodes;
    if (!matrix) {
        return;
    }
    if (all->per_sender && (matrix->row_of || matrix->count != nodes)) {
        sn_reject(all->experiment->scenario, path,
                  "with 'per: sender', %s takes one number, or one for each of the %zu nodes", path, nodes);
    } else if (!all->per_sender && (matrix->rows != nodes || matrix->columns != nodes || matrix->layers != 1)) {
        sn_reject(all->experiment->scenario, path,
                  "%s is %zu by %zu; give one number, a matrix of %zu by %zu with a row for each receiver%s", path,
                  matrix->rows, matrix->columns, nodes, nodes, how.delays ? ", or a range as {uniform: [0, 8]}" : "");
    }
    apply(all, &how);
}

static change read_ends(classes *all, const char *item)
{
    sn_scenario *scenario = all->experiment->scenario;
    const char *to = sn_format(scenario, "%s.to", item);
    const char *both_ways = sn_format(scenario, "%s.both_ways", item);
    change how = {sn_read_nodes(all->experiment, sn_format(scenario, "%s.from", item))};
    how.to = sn_read_nodes(all->experiment, to);
    how.both_ways = sn_flag(scenario, both_ways);
    if (all->per_sender && (sn_has(scenario, to) || how.both_ways)) {
        sn_reject(scenario, item, "with 'per: sender' all receivers fare alike, so %s can name only 'from'", item);
    }
    return how;
}

static void read_override(classes *all, const char *item)
{
    sn_scenario *scenario = all->experiment->scenario;
    g_autoptr(GString) unused = g_string_new(NULL);
    sn_law *law = sn_new_message(scenario, Law, law);
    change how = read_ends(all, item);
    const bool delay = sn_has(scenario, sn_format(scenario, "%s.delay", item)) ||
                       sn_has(scenario, sn_format(scenario, "%s.delay_ms", item));
    how.delay = delay ? law : NULL;
    how.loss = sn_has(scenario, sn_format(scenario, "%s.loss", item)) ? law : NULL;
    if (sn_read_delay(all->experiment, item, "delay", law, unused) ||
        sn_read_loss(all->experiment, item, "loss", law, unused) || !(how.delay || how.loss)) {
        sn_reject(scenario, item, "%s must give one delay or one loss, or both, for all of its links", item);
    }
    apply(all, &how);
}

static void read_outage(classes *all, const char *item)
{
    change how = read_ends(all, item);
    sn_read_span(all->experiment, sn_format(all->experiment->scenario, "%s.slots", item), &how.outage[0],
                 &how.outage[1]);
    apply(all, &how);
}

static void read_partition(classes *all, const char *item)
{
    sn_scenario *scenario = all->experiment->scenario;
    bool *rest = sn_new(scenario, bool, all->experiment->plan.nodes);
    change how = {sn_read_nodes(all->experiment, sn_format(scenario, "%s.nodes", item)), rest, true};
    for (uint32_t node = 0; node < all->experiment->plan.nodes; node++) {
        rest[node] = !how.from[node];
    }
    if (all->per_sender) {
        sn_reject(scenario, item,
                  "with 'per: sender' all receivers fare alike, so there can be no partition; use 'per: link'");
    }
    sn_read_span(all->experiment, sn_format(scenario, "%s.slots", item), &how.outage[0], &how.outage[1]);
    apply(all, &how);
}

/* Only laws that some link follows go into the plan: another could only narrow the lookahead. */
static void keep_used_laws(classes *all)
{
    sn_links *links = all->experiment->plan.links;
    g_autofree uint32_t *place = g_new0(uint32_t, all->laws->len); /* 1 + its new number */
    links->laws = sn_new(all->experiment->scenario, sn_law *, all->laws->len);
    links->laws[0] = all->laws->pdata[0];
    for (size_t link = 0; all->class_of && link < all->count; link++) {
        const uint32_t class = all->class_of[link];
        if (class != NO_CLASS && !place[class]) {
            links->laws[links->n_laws++] = all->laws->pdata[class];
            place[class] = (uint32_t)links->n_laws;
        }
        all->class_of[link] = class == NO_CLASS ? 0 : place[class] - 1;
    }
    links->n_laws = SN_MAX(links->n_laws, 1);
    links->link_law = all->class_of;
    links->n_link_law = links->n_laws > 1 ? all->count : 0;
}

void sn_class_links(sn_experiment *experiment, const sn_law *usual, const sn_matrix *delays, const sn_matrix *losses,
                    GString *words)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_plan *plan = &experiment->plan;
    g_autoptr(GPtrArray) laws = g_ptr_array_new();
    g_ptr_array_add(laws, (void *)usual);
    classes all = {.experiment = experiment,
                   .laws = laws,
                   .class_of = NULL,
                   .count = plan->links->per_sender ? plan->nodes : sn_plan_links(plan),
                   .per_sender = plan->links->per_sender};
    apply_matrix(&all, sn_has(scenario, "links.delay_ms") ? "links.delay_ms" : "links.delay",
                 (change){.delays = delays});
    apply_matrix(&all, "links.loss", (change){.losses = losses});
    const struct {
        const char *name;
        void (*read)(classes *all, const char *item);
    } lists[] = {{"override", read_override}, {"outage", read_outage}, {"partition", read_partition}};
    for (size_t l = 0; l < SN_COUNT(lists); l++) {
        const size_t count = sn_value_length(sn_peek(scenario, sn_format(scenario, "links.%ss", lists[l].name)));
        for (size_t i = 0; i < count && !sn_failed(scenario); i++) {
            lists[l].read(&all, sn_format(scenario, "links.%ss.%zu", lists[l].name, i));
        }
        if (count) {
            g_string_append_printf(words, "%s%zu %s%s", words->len ? ", " : "", count, lists[l].name,
                                   count > 1 ? "s" : "");
        }
    }
    keep_used_laws(&all);
}
