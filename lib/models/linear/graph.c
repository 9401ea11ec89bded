/* Graphs, given or generated, and the matrices of consensus and PageRank on them. */
#include "math/random.h"
#include "models/linear/linear.h"

enum { MOST_EDGES = 20000000 };

typedef struct edge {
    uint32_t from, to;
    double weight;
} edge;

typedef struct graph {
    sn_experiment *experiment;
    const char *section;
    GArray *edges;
    bool directed; /* otherwise each edge counts both ways */
} graph;

static const char *key_of(const graph *self, const char *name)
{
    return sn_format(self->experiment->scenario, "%s.%s", self->section, name);
}

static edge *edge_at(const graph *self, size_t index)
{
    return &g_array_index(self->edges, edge, index);
}

static void add_edge(graph *self, size_t from, size_t to, double weight)
{
    const edge both[] = {{(uint32_t)from, (uint32_t)to, weight}, {(uint32_t)to, (uint32_t)from, weight}};
    if (weight != 0 && (self->directed || from != to)) {
        g_array_append_vals(self->edges, both, self->directed ? 1 : 2);
    }
}

static bool make_nodes(graph *self, double nodes, double edges, const char *path)
{
    enum { EDGE_BYTES = 120 };
    sn_experiment *experiment = self->experiment;
    if (nodes > SN_MAX_NODES || edges > MOST_EDGES) {
        sn_reject(experiment->scenario, path, "%s makes %.0f nodes and %.0f edges; use at most %d and %d", path, nodes,
                  edges, SN_MAX_NODES, MOST_EDGES);
    }
    if (!sn_failed(experiment->scenario) && sn_nodes_fit(experiment, (size_t)nodes, (size_t)edges * EDGE_BYTES)) {
        sn_set_nodes(experiment, (size_t)nodes, path);
    }
    return !sn_failed(experiment->scenario);
}

static void read_pairs(graph *self, const char *path)
{
    sn_scenario *scenario = self->experiment->scenario;
    const sn_matrix *pairs = sn_numbers(scenario, path);
    if (!pairs) {
        return;
    }
    if (pairs->columns < 2 || pairs->columns > 3 || pairs->layers > 1) {
        sn_reject(scenario, path, "%s must list edges as [from, to] or [from, to, weight]", path);
    }
    double last = 0;
    for (size_t i = 0; !sn_failed(scenario) && i < pairs->count; i++) {
        if (i % pairs->columns < 2 && pairs->values[i] != floor(pairs->values[i])) {
            sn_reject_entry(scenario, path, pairs, i, "is %g; write a node's number, from 0", pairs->values[i]);
        }
        last = i % pairs->columns < 2 ? SN_MAX(last, pairs->values[i]) : last;
    }
    if (!make_nodes(self, last + 1, (double)pairs->rows, path)) {
        return;
    }
    for (const double *row = pairs->values; row < pairs->values + pairs->count; row += pairs->columns) {
        add_edge(self, (size_t)row[0], (size_t)row[1], pairs->columns > 2 ? row[2] : 1);
    }
}

static void read_edges(graph *self, const char *path)
{
    if (sn_peek(self->experiment->scenario, path)->kind == SN_LIST) {
        read_pairs(self, path);
        return;
    }
    const sn_matrix *matrix = sn_read_network_matrix(self->experiment, path, "; an edge list needs the header from,to");
    for (size_t i = 0; matrix && i < matrix->count; i++) {
        add_edge(self, sn_matrix_column(matrix, i), sn_matrix_row(matrix, i), matrix->values[i]);
    }
}

static void make_ring(graph *self, const char *path)
{
    const double nodes = sn_number(self->experiment->scenario, path);
    if (make_nodes(self, nodes, nodes, path)) {
        for (size_t node = 0; node < (size_t)nodes; node++) {
            add_edge(self, node, (node + 1) % (size_t)nodes, 1);
        }
    }
}

static void make_grid(graph *self, const char *path)
{
    const sn_matrix *sides = sn_numbers(self->experiment->scenario, path);
    if (!sides || sides->count != 2) {
        sn_reject(self->experiment->scenario, path, "%s must be [rows, columns], such as [4, 5]", path);
        return;
    }
    const double nodes = sides->values[0] * sides->values[1];
    if (!make_nodes(self, nodes, 2 * nodes, path)) {
        return;
    }
    self->directed = false;
    const size_t columns = (size_t)sides->values[1];
    for (size_t node = 0; node < (size_t)nodes; node++) {
        if ((node + 1) % columns) {
            add_edge(self, node, node + 1, 1);
        }
        if (node + columns < (size_t)nodes) {
            add_edge(self, node, node + columns, 1);
        }
    }
}

/* Each edge joins two nodes drawn at random; one that is drawn twice counts once. */
static void make_random(graph *self, const char *path)
{
    sn_scenario *scenario = self->experiment->scenario;
    const double nodes = sn_number(scenario, key_of(self, "random.nodes"));
    const double edges = round(nodes * sn_number(scenario, key_of(self, "random.degree")) / (self->directed ? 1 : 2));
    if (!make_nodes(self, nodes, edges, path)) {
        return;
    }
    for (uint32_t i = 0; i < (uint32_t)edges; i++) {
        const sn_draws draws =
            sn_draw((sn_address){.seed = self->experiment->plan.seed, .stream = SN_STREAM_PLACEMENT, .node = i});
        const uint32_t from = sn_word_below(draws.word[0], (uint32_t)nodes);
        const uint32_t to = sn_word_below(draws.word[1], (uint32_t)nodes - 1);
        add_edge(self, from, to + (to >= from), 1);
    }
}

static int by_receiver(const void *left, const void *right)
{
    const edge *a = left;
    const edge *b = right;
    return a->to != b->to ? (int)a->to - (int)b->to : (int)a->from - (int)b->from;
}

/* Sorts the edges. Of those between the same nodes, the heaviest stays. */
static void merge_edges(graph *self)
{
    g_array_sort(self->edges, by_receiver);
    guint kept = 0;
    for (size_t i = 0; i < self->edges->len; i++) {
        if (kept && by_receiver(edge_at(self, kept - 1), edge_at(self, i)) == 0) {
            edge_at(self, kept - 1)->weight = SN_MAX(edge_at(self, kept - 1)->weight, edge_at(self, i)->weight);
        } else {
            *edge_at(self, kept++) = *edge_at(self, i);
        }
    }
    g_array_set_size(self->edges, kept);
}

/* Returns the weight that leaves each node, or NULL after a fault. */
static double *read_graph(graph *self)
{
    static const struct {
        const char *name;
        void (*make)(graph *self, const char *path);
    } sources[] = {{"edges", read_edges}, {"ring", make_ring}, {"grid", make_grid}, {"random", make_random}};
    sn_scenario *scenario = self->experiment->scenario;
    size_t given = 0;
    for (size_t i = 0; i < SN_COUNT(sources); i++) {
        if (sn_has(scenario, key_of(self, sources[i].name)) && !given++) {
            sources[i].make(self, key_of(self, sources[i].name));
        }
    }
    if (given != 1) {
        sn_reject(scenario, self->section, "%s needs one graph; give edges, ring, grid or random, as in {ring: 8}",
                  self->section);
    }
    if (sn_failed(scenario)) {
        return NULL;
    }
    merge_edges(self);
    double *degree = sn_new(scenario, double, self->experiment->plan.nodes);
    for (size_t i = 0; i < self->edges->len; i++) {
        degree[edge_at(self, i)->from] += edge_at(self, i)->weight;
    }
    return degree;
}

static void add_edges_to_plan(const graph *self)
{
    const size_t count = self->edges->len;
    g_autofree double *values = g_new(double, count + 1);
    g_autofree uint32_t *rows = g_new(uint32_t, count + 1);
    g_autofree uint32_t *columns = g_new(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++) {
        values[i] = edge_at(self, i)->weight;
        rows[i] = edge_at(self, i)->to;
        columns[i] = edge_at(self, i)->from;
    }
    const size_t nodes = self->experiment->plan.nodes;
    const sn_matrix matrix = {.layers = 1,
                              .rows = nodes,
                              .columns = nodes,
                              .count = count,
                              .values = values,
                              .row_of = rows,
                              .column_of = columns};
    sn_add_matrix_term(self->experiment, &matrix, true, NULL);
}

static uint32_t root_of(uint32_t *parent, uint32_t node)
{
    while (parent[node] != node) {
        node = parent[node] = parent[parent[node]];
    }
    return node;
}

static bool is_connected(const graph *self)
{
    uint32_t parts = self->experiment->plan.nodes;
    g_autofree uint32_t *parent = g_new(uint32_t, parts);
    for (uint32_t node = 0; node < parts; node++) {
        parent[node] = node;
    }
    for (size_t i = 0; i < self->edges->len; i++) {
        const uint32_t from = root_of(parent, edge_at(self, i)->from);
        const uint32_t to = root_of(parent, edge_at(self, i)->to);
        parts -= from != to;
        parent[from] = to;
    }
    return parts == 1;
}

/* Metropolis weights: symmetric, so that without delay the mean is kept. */
void sn_read_consensus(sn_experiment *experiment, sn_linear *linear)
{
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(edge));
    graph self = {.experiment = experiment, .section = "network.consensus", .edges = edges};
    const double *degree = read_graph(&self);
    if (!degree) {
        return;
    }
    linear->consensus = true;
    linear->connected = is_connected(&self);
    g_autofree double *heard = g_new0(double, experiment->plan.nodes);
    for (size_t i = 0; i < edges->len; i++) {
        edge *link = edge_at(&self, i);
        link->weight /= 1 + SN_MAX(degree[link->from], degree[link->to]);
        heard[link->to] += link->weight;
    }
    for (uint32_t node = 0; node < experiment->plan.nodes; node++) {
        g_array_append_vals(edges, &(edge){node, node, 1 - heard[node]}, 1);
    }
    g_array_sort(edges, by_receiver);
    add_edges_to_plan(&self);
}

void sn_read_pagerank(sn_experiment *experiment)
{
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(edge));
    graph self = {.experiment = experiment, .section = "network.pagerank", .edges = edges, .directed = true};
    const double *degree = read_graph(&self);
    const double damping = sn_number(experiment->scenario, "network.pagerank.damping");
    if (!degree) {
        return;
    }
    for (size_t i = 0; i < edges->len; i++) {
        edge_at(&self, i)->weight *= damping / degree[edge_at(&self, i)->from];
    }
    add_edges_to_plan(&self);
    sn_fill_input(experiment, SN_IN_BIAS, (1 - damping) / experiment->plan.nodes);
}
