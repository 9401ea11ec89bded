#include "experiment/build.h"

#include "util/limits.h"

#include <string.h>

enum { ALWAYS_DENSE_NODES = 64 };

void *sn_message_new(sn_scenario *scenario, const ProtobufCMessageDescriptor *descriptor)
{
    void *message = sn_new(scenario, char, descriptor->sizeof_message);
    protobuf_c_message_init(descriptor, message);
    return message;
}

bool sn_nodes_fit(sn_experiment *experiment, size_t nodes, size_t engine_bytes)
{
    enum { COMPONENT_BYTES = 700 }; /* for the plan, the inputs, the monitor and the summary */
    sn_scenario *scenario = experiment->scenario;
    const double bytes = (double)engine_bytes + (double)nodes * experiment->plan.width * COMPONENT_BYTES;
    experiment->trial_bytes = SN_MAX(experiment->trial_bytes, bytes);
    return sn_require_memory(bytes, (sn_where){scenario->file, 0}, "one trial",
                             "reduce the nodes, the links or the longest delay", &scenario->error) == SN_OK;
}

void sn_set_nodes(sn_experiment *experiment, size_t nodes, const char *path)
{
    if (nodes < 1 || nodes > SN_MAX_NODES) {
        sn_reject(experiment->scenario, path, "%s makes %zu nodes; use from 1 to %d", path, nodes, SN_MAX_NODES);
        nodes = 1;
    }
    experiment->plan.nodes = experiment->plan.count = (uint32_t)nodes;
    experiment->scenario->nodes = nodes;
    experiment->inputs = sn_new(experiment->scenario, double, sn_plan_inputs(&experiment->plan) * nodes);
    sn_fill_input(experiment, SN_IN_OWN, 1);
    sn_fill_input(experiment, SN_IN_PRESENT, 1);
}

void sn_read_input(sn_experiment *experiment, sn_input input, const char *path)
{
    const size_t nodes = experiment->plan.nodes;
    memcpy(sn_input_of(experiment, input), sn_per_node(experiment->scenario, path, nodes), nodes * sizeof(double));
}

void sn_fill_input(sn_experiment *experiment, sn_input input, double value)
{
    for (size_t node = 0; node < experiment->plan.nodes; node++) {
        sn_input_of(experiment, input)[node] = value;
    }
}

const sn_matrix *sn_read_network_matrix(sn_experiment *experiment, const char *path, const char *hint)
{
    sn_scenario *scenario = experiment->scenario;
    sn_matrix *matrix = sn_shared_numbers(scenario, path, SN_FORM_SQUARE, 0);
    if (!matrix) {
        return NULL;
    }
    if (matrix->rows != matrix->columns || matrix->layers != 1) {
        sn_reject(scenario, path, "%s has %zu rows of %zu numbers%s; give one square matrix, a row for each receiver%s",
                  sn_spelt(scenario, path), matrix->rows, matrix->columns, matrix->layers > 1 ? ", in a stack" : "",
                  *sn_shape_hint(matrix) ? sn_shape_hint(matrix) : hint);
        return NULL;
    }
    const bool transpose = sn_flag(scenario, "network.transpose");
    if (transpose && matrix->rows_are == SN_RECEIVERS) {
        sn_reject(scenario, "network.transpose",
                  "network.transpose says that the rows are transmitters, but %s labels them as receivers; remove "
                  "transpose, or correct the labels",
                  matrix->file);
    } else if (transpose && matrix->rows_are != SN_TRANSMITTERS) { /* such labels have turned it already */
        sn_matrix_transpose(matrix);
        if (sn_peek(scenario, sn_spelt(scenario, path))->file) {
            sn_reading_of(scenario, path)->orientation = matrix->edge_list
                                                             ? "every link reversed, by network.transpose"
                                                             : "rows are transmitters, by network.transpose";
        }
    }
    sn_set_nodes(experiment, matrix->rows, path);
    experiment->labels = scenario->labels = matrix->rows > 1 ? matrix->labels : NULL;
    return sn_failed(scenario) ? NULL : matrix;
}

sn_term *sn_add_term(sn_experiment *experiment, const char *coupling)
{
    sn_plan *plan = &experiment->plan;
    g_assert(plan->n_terms < SN_MAX_TERMS);
    sn_term *term = plan->terms[plan->n_terms++] = sn_new_message(experiment->scenario, Term, term);
    term->coupling = (char *)coupling;
    return term;
}

static size_t count_links(const sn_matrix *matrix)
{
    size_t links = 0;
    for (size_t i = 0; i < matrix->count; i++) {
        links += matrix->values[i] != 0 && !(matrix->row_of && matrix->row_of[i] == matrix->column_of[i]);
    }
    for (size_t i = 0; !matrix->row_of && i < matrix->count; i += matrix->columns + 1) {
        links -= matrix->values[i] != 0;
    }
    return links;
}

sn_term *sn_add_matrix_term(sn_experiment *experiment, const sn_matrix *matrix, bool may_thin, double *diagonal)
{
    sn_scenario *scenario = experiment->scenario;
    sn_plan *plan = &experiment->plan;
    const size_t nodes = plan->nodes;
    sn_term *term = sn_add_term(experiment, "matrix");
    const size_t links = may_thin && nodes > ALWAYS_DENSE_NODES ? count_links(matrix) : SIZE_MAX;
    const bool sparse = links <= nodes * nodes / 4;
    if (!sparse && nodes > SN_MAX_DENSE_NODES) {
        sn_reject(scenario, "network", "a dense network may have %d nodes, not %zu; drop the weak links",
                  SN_MAX_DENSE_NODES, nodes);
        return term;
    }
    term->n_weights = sparse ? links : nodes * nodes;
    term->weights = sn_new(scenario, double, term->n_weights + 1);
    if (sparse) {
        plan->n_row_start = nodes + 1;
        plan->row_start = sn_new(scenario, uint32_t, nodes + 1);
        plan->senders = sn_new(scenario, uint32_t, links + 1);
    }
    term->self = diagonal ? NULL : sn_new(scenario, double, nodes);
    if (diagonal) {
        memset(diagonal, 0, nodes * sizeof *diagonal);
    }
    for (size_t i = 0, row = 0; i < matrix->count; i++) {
        row = matrix->row_of ? matrix->row_of[i] : row + (i == (row + 1) * nodes);
        const size_t column = matrix->row_of ? matrix->column_of[i] : i - row * nodes;
        if (row == column && diagonal) {
            diagonal[row] = matrix->values[i];
        } else if (row == column) {
            term->self[row] = matrix->values[i];
            term->n_self = matrix->values[i] != 0 ? nodes : term->n_self;
        } else if (!sparse) {
            term->weights[row * nodes + column] = matrix->values[i];
        } else if (matrix->values[i] != 0) {
            term->weights[plan->n_senders] = matrix->values[i];
            plan->senders[plan->n_senders++] = (uint32_t)column;
            plan->row_start[row + 1]++;
        }
    }
    for (size_t row = 0; sparse && row < nodes; row++) {
        plan->row_start[row + 1] += plan->row_start[row];
    }
    return term;
}

void sn_add_pause(sn_experiment *experiment, uint32_t node, uint32_t from, uint32_t to, bool absent)
{
    sn_plan *plan = &experiment->plan;
    if ((plan->n_pauses & (plan->n_pauses - 1)) == 0) { /* full: it grows at each power of two */
        sn_pause **pauses = sn_new(experiment->scenario, sn_pause *, 2 * plan->n_pauses + 1);
        for (size_t i = 0; i < plan->n_pauses; i++) {
            pauses[i] = plan->pauses[i];
        }
        plan->pauses = pauses;
    }
    sn_pause *pause = plan->pauses[plan->n_pauses++] = sn_new_message(experiment->scenario, Pause, pause);
    *pause = (sn_pause){.base = pause->base, .node = node, .from = from, .to = to, .absent = absent};
    plan->absences |= absent;
    experiment->last_event = SN_MAX(experiment->last_event, (int32_t)(to > SN_MAX_SLOTS ? from : to));
}
