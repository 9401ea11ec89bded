/* Recall over the trials of a run, by the Hamming distance of their starts: recall.csv, and a few pictures. */
#include "models/neurons/neurons.h"

enum {
    DISTANCE,
    PROBES,
    READOUTS,
    UNTIED = READOUTS + SN_READOUTS,
    UNTIED_RECALLED,
    LAST_RECALL_SLOT,
    DIVERGING,
    COLUMNS
};

typedef uint32_t row[COLUMNS];

/* The accumulator's memory is a row for each distance from 0 to N, and then the examples. */
static size_t row_count(const sn_experiment *experiment)
{
    return ((const sn_neurons *)experiment->data)->prototypes.count ? (size_t)experiment->plan.nodes + 1 : 0;
}

static sn_examples *examples_of(void *self, const sn_experiment *experiment)
{
    return (sn_examples *)((row *)self + row_count(experiment));
}

static size_t bytes(const sn_experiment *experiment)
{
    return row_count(experiment) * sizeof(row) + sn_examples_bytes(&((const sn_neurons *)experiment->data)->prototypes);
}

static void add(void *self, const sn_experiment *experiment, const sn_result *result)
{
    if (!row_count(experiment)) {
        return;
    }
    const double *measures = result->measures;
    const uint32_t distance = (uint32_t)measures[SN_DISTANCE];
    size_t readout = 0;
    while (readout < SN_READOUTS && measures[SN_RECALLED + readout] == 0) {
        readout++;
    }
    uint32_t *counts = ((row *)self)[distance];
    counts[DISTANCE] = distance;
    counts[PROBES]++;
    counts[readout < SN_READOUTS ? READOUTS + readout : DIVERGING]++;
    counts[UNTIED] += measures[SN_TIED] == 0;
    if (measures[SN_RECALLED] == 1) {
        counts[UNTIED_RECALLED] += measures[SN_TIED] == 0;
        counts[LAST_RECALL_SLOT] = SN_MAX(counts[LAST_RECALL_SLOT], (uint32_t)measures[SN_RECALL_SLOT]);
    }
    sn_examples_add(examples_of(self, experiment), &((const sn_neurons *)experiment->data)->prototypes, result,
                    (uint32_t)measures[SN_SOURCE], distance,
                    readout < SN_READOUTS ? experiment->measures[SN_RECALLED + readout].name
                                          : sn_outcome_names[SN_DIVERGING]);
}

static sn_status finish(void *self, const sn_experiment *experiment, json_t *summary, const sn_tables *tables,
                        sn_error *err)
{
    if (!row_count(experiment)) {
        return SN_OK;
    }
    const char *names[COLUMNS + 1] = {"distance",        "probes",           [UNTIED] = "untied",
                                      "untied_recalled", "last_recall_slot", "diverging"};
    for (size_t readout = 0; readout < SN_READOUTS; readout++) {
        names[READOUTS + readout] = experiment->measures[SN_RECALLED + readout].name;
    }
    g_autofree char *header = g_strjoinv(",", (char **)names);
    g_autoptr(GString) text = g_string_new(NULL);
    json_t *rows = json_array();
    for (size_t distance = 0; distance < row_count(experiment); distance++) {
        const uint32_t *counts = ((row *)self)[distance];
        if (!counts[PROBES]) {
            continue;
        }
        json_t *entry = json_object();
        for (size_t c = 0; c < COLUMNS; c++) {
            const bool defined = c != LAST_RECALL_SLOT || counts[READOUTS];
            json_object_set_new(entry, names[c], defined ? json_integer(counts[c]) : json_null());
            sn_append_double(text, sn_json_get(entry, names[c]));
            g_string_append_c(text, c + 1 < COLUMNS ? ',' : '\n');
        }
        json_array_append_new(rows, entry);
    }
    json_object_set_new(summary, "recall", rows);
    tables->table(tables->context, "recall.csv", header, text->str, err);
    return sn_examples_save(examples_of(self, experiment), &((const sn_neurons *)experiment->data)->prototypes,
                            experiment, SN_IN_START, summary, tables, err);
}

const sn_accumulator sn_recall_accumulator = {bytes, add, finish};
