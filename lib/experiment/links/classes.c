/* Each matrix, override and outage splits the classes of links that it touches. */
#include "experiment/links/links.h"

#define NO_CLASS UINT32_MAX

/* It adds an outage to an earlier class, or else has a law of its own, so that no list of outages is ever copied. */
typedef struct link_class {
    const sn_law *law; /* without outages */
    uint32_t earlier;  /* or NO_CLASS */
    uint32_t outage[2];
} link_class;

typedef struct classes {
    sn_experiment *experiment;
    sn_link_index index;
    GArray *list;       /* of link_class */
    uint32_t *class_of; /* [link], or [sender] */
    size_t count;
    bool per_sender;
} classes;

/* What happens to some links. */
typedef struct change {
    classes *all;
    sn_selection from, to;
    bool both_ways;
    const sn_law *delay, *loss;
    const sn_matrix *delays, *losses;
    uint32_t outage[2];
    GHashTable *made; /* from each split so far to its new class */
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
    return law;
}

static const link_class *class_at(const classes *all, uint32_t index)
{
    return &g_array_index(all->list, link_class, index);
}

static void change_link(void *context, size_t link, uint32_t receiver, uint32_t sender)
{
    const change *how = context;
    classes *all = how->all;
    const sn_matrix *matrix = how->delays ? how->delays : how->losses;
    const split key = {all->class_of[link], matrix ? sn_matrix_at(matrix, receiver, sender) : 0};
    guint index = GPOINTER_TO_UINT(g_hash_table_lookup(how->made, &key)); /* a new class is never 0 */
    if (!index) {
        const sn_law *old = class_at(all, all->class_of[link])->law;
        link_class made = {.law = old, .earlier = all->class_of[link], .outage = {how->outage[0], how->outage[1]}};
        if (!how->outage[1]) { /* these all come before the outages */
            made =
                (link_class){.law = changed_law(all->experiment->scenario, old, how, key.value), .earlier = NO_CLASS};
        }
        index = all->list->len;
        g_array_append_val(all->list, made);
        g_hash_table_insert(how->made, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(index));
    }
    all->class_of[link] = index;
}

static void change_link_back(void *context, size_t link, uint32_t receiver, uint32_t sender)
{
    const change *how = context;
    if (!sn_is_selected(&how->from, sender) || !sn_is_selected(&how->to, receiver)) { /* or it has changed already */
        change_link(context, link, receiver, sender);
    }
}

static void give_usual_class(void *class_of, size_t link, G_GNUC_UNUSED uint32_t receiver,
                             G_GNUC_UNUSED uint32_t sender)
{
    ((uint32_t *)class_of)[link] = 0;
}

static sn_selection every_node(void)
{
    return (sn_selection){.listed = g_array_new(false, false, sizeof(uint32_t)), .others = true};
}

/* Clears the change's selections. */
static void apply(classes *all, change *how)
{
    g_auto(sn_selection) from = how->from;
    g_auto(sn_selection) to = how->to;
    if (sn_failed(all->experiment->scenario)) {
        return;
    }
    if (!all->class_of) {
        g_auto(sn_selection) everyone = every_node();
        all->class_of = sn_new(all->experiment->scenario, uint32_t, all->count + 1);
        memset(all->class_of, 0xFF, all->count * sizeof *all->class_of); /* a node's place for itself keeps NO_CLASS */
        sn_visit_links(&all->index, &everyone, &everyone, give_usual_class, all->class_of);
    }
    g_autoptr(GHashTable) made = g_hash_table_new_full(hash_split, same_split, g_free, NULL);
    how->all = all;
    how->made = made;
    sn_visit_links(&all->index, &from, &to, change_link, how);
    if (how->both_ways) {
        sn_visit_links(&all->index, &to, &from, change_link_back, how);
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
    how.from = every_node();
    how.to = every_node();
    apply(all, &how);
}

static change read_ends(classes *all, const char *item)
{
    sn_scenario *scenario = all->experiment->scenario;
    g_autofree char *from = g_strconcat(item, ".from", NULL);
    g_autofree char *to = g_strconcat(item, ".to", NULL);
    g_autofree char *both_ways = g_strconcat(item, ".both_ways", NULL);
    change how = {.from = sn_read_nodes(all->experiment, from)};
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
    sn_read_span(all->experiment, item, how.outage);
    apply(all, &how);
}

static void read_partition(classes *all, const char *item)
{
    sn_scenario *scenario = all->experiment->scenario;
    change how = {.from = sn_read_nodes(all->experiment, sn_format(scenario, "%s.nodes", item)), .both_ways = true};
    how.to = (sn_selection){.listed = g_array_ref(how.from.listed), .others = true};
    if (all->per_sender) {
        sn_reject(scenario, item,
                  "with 'per: sender' all receivers fare alike, so there can be no partition; use 'per: link'");
    }
    sn_read_span(all->experiment, item, how.outage);
    apply(all, &how);
}

static sn_law *law_with_outages(const classes *all, uint32_t index)
{
    size_t count = 0;
    for (const link_class *at = class_at(all, index); at->earlier != NO_CLASS; at = class_at(all, at->earlier)) {
        count += 2;
    }
    if (!count) {
        return (sn_law *)class_at(all, index)->law;
    }
    sn_law *law = sn_keep(all->experiment->scenario, g_memdup2(class_at(all, index)->law, sizeof *law));
    law->outages = sn_new(all->experiment->scenario, uint32_t, law->n_outages = count);
    for (const link_class *at = class_at(all, index); at->earlier != NO_CLASS; at = class_at(all, at->earlier)) {
        count -= 2;
        memcpy(law->outages + count, at->outage, sizeof at->outage);
    }
    return law;
}

/* Only laws that some link follows go into the plan: another could only narrow the lookahead. */
static void keep_used_laws(classes *all)
{
    sn_links *links = all->experiment->plan.links;
    g_autofree uint32_t *place = g_new0(uint32_t, all->list->len); /* 1 + its new number */
    links->laws = sn_new(all->experiment->scenario, sn_law *, all->list->len);
    links->laws[0] = law_with_outages(all, 0);
    for (size_t link = 0; all->class_of && link < all->count; link++) {
        const uint32_t class = all->class_of[link];
        if (class != NO_CLASS && !place[class]) {
            links->laws[links->n_laws++] = law_with_outages(all, class);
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
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(link_class));
    g_array_append_vals(list, &(link_class){.law = usual, .earlier = NO_CLASS}, 1);
    classes all = {.experiment = experiment,
                   .index = {.plan = plan},
                   .list = list,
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
            g_autofree char *item = g_strdup_printf("links.%ss.%zu", lists[l].name, i);
            lists[l].read(&all, item);
        }
        if (count) {
            sn_append_item(words, "%zu %s%s", count, lists[l].name, count > 1 ? "s" : "");
        }
    }
    keep_used_laws(&all);
    sn_link_index_clear(&all.index);
}
