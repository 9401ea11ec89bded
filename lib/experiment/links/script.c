/* Scripts: tables of delays, or of firings, by slot. One comes from a CSV file, or from a list of rows. */
#include "experiment/links/links.h"
#include "formats/rows.h"
#include "util/limits.h"

#include <math.h>

enum { SLOT, FROM, TO, DELAY, FIELDS };

static const struct form {
    const char *header;
    const char *names[FIELDS]; /* NULL for a field that it lacks */
} forms[] = {[SN_MESSAGE_FATES] = {"slot,from,to,delay", {"slot", "from", "to", "delay"}},
             [SN_REPORT_FATES] = {"slot,node,delay", {"slot", "node", NULL, "delay"}},
             [SN_FIRING_FATES] = {"slot,node", {"slot", "node"}}};

typedef struct script_row {
    int32_t fields[FIELDS];
} script_row;

typedef struct reader {
    sn_experiment *experiment;
    const struct form *form;
    const char *period_key;
    uint32_t period;
    GArray *rows;
    sn_where where;
} reader;

#define FAULT(self, ...) sn_reject_at((self)->experiment->scenario, (self)->where, __VA_ARGS__)

static bool read_whole(const char *text, double least, double most, int32_t *value)
{
    double number;
    const bool good = sn_parse_number(text, &number) && number >= least && number <= most && number == floor(number);
    *value = good ? (int32_t)number : 0;
    return good;
}

static int32_t read_node(const reader *self, const char *text)
{
    const int32_t node = sn_node_named(self->experiment, text);
    if (node < 0 && *text && strcmp(text, "all") != 0) {
        FAULT(self, "'%.60s' is no node; write a number from 0 to %u or a node's label, or leave it empty for all",
              text, self->experiment->plan.nodes - 1);
    }
    return node;
}

static void add_row(reader *self, const char *const texts[FIELDS])
{
    script_row row = {{0, read_node(self, texts[FROM]), texts[TO] ? read_node(self, texts[TO]) : SN_ALL_NODES}};
    int32_t *fields = row.fields;
    if (!read_whole(texts[SLOT], 0, SN_MAX_SLOTS - 1, &fields[SLOT])) {
        FAULT(self, "the slot is '%.60s'; write a whole number from 0 to %d", texts[SLOT], SN_MAX_SLOTS - 1);
    } else if (self->period && (uint32_t)fields[SLOT] >= self->period) {
        FAULT(self, "slot %d never comes, since %s is %u; write slots from 0 to %u, or raise the period", fields[SLOT],
              self->period_key, self->period, self->period - 1);
    } else if (texts[DELAY] && !read_whole(texts[DELAY], SN_LOST, SN_MAX_DELAY, &fields[DELAY])) {
        FAULT(self, "the delay is '%.60s'; write whole slots from 0 to %d, or -1 for a lost message", texts[DELAY],
              SN_MAX_DELAY);
    } else if (fields[TO] != SN_ALL_NODES && fields[TO] == fields[FROM]) {
        FAULT(self, "from and to are the same node, whose own value is never late; remove the row");
    } else if (fields[TO] != SN_ALL_NODES && self->experiment->plan.links->per_sender) {
        FAULT(self, "with 'per: sender', all receivers get a message together; leave 'to' empty, or set links.per to "
                    "link");
    }
    g_array_append_val(self->rows, row);
}

static size_t field_count(const struct form *form)
{
    return 2 + (form->names[TO] != NULL) + (form->names[DELAY] != NULL);
}

static void read_list(reader *self, const sn_value *list)
{
    for (size_t i = 0; i < sn_value_length(list) && !sn_failed(self->experiment->scenario); i++) {
        const sn_value *row = sn_value_item(list, i);
        self->where = row->where;
        if (row->kind != SN_LIST || sn_value_length(row) != field_count(self->form)) {
            FAULT(self, "row %zu of the script is not [%s]; write each row so", i, self->form->header);
            return;
        }
        const char *texts[FIELDS] = {0};
        for (size_t field = 0, place = 0; field < FIELDS; field++) {
            if (self->form->names[field]) {
                const sn_value *item = sn_value_item(row, place++);
                texts[field] = item->kind == SN_SCALAR ? item->text : "a list";
            }
        }
        add_row(self, texts);
    }
}

/* Tries each separator, until the first row names every field. */
static bool find_columns(const struct form *form, sn_rows *rows, ptrdiff_t columns[FIELDS])
{
    for (const char *separator = SN_SEPARATORS; *separator; separator++) {
        sn_rows_rewind(rows, *separator);
        size_t found = 0;
        const bool has_row = sn_rows_next(rows);
        for (size_t field = 0; has_row && field < FIELDS; field++) {
            columns[field] = form->names[field] ? sn_rows_find(rows, form->names[field]) : SN_NO_COLUMN;
            found += columns[field] != SN_NO_COLUMN;
        }
        if (found == field_count(form)) {
            return true;
        }
    }
    return false;
}

static void read_table(reader *self, char *bytes, size_t length)
{
    sn_scenario *scenario = self->experiment->scenario;
    g_autofree char *copy = NULL;
    const char *text = sn_decode_text(bytes, &length, &copy);
    const sn_wanted wanted = {0};
    g_auto(sn_rows) rows =
        sn_rows_open(text ? text : "", text ? length : 0, self->where.file, &wanted, &scenario->error);
    ptrdiff_t columns[FIELDS] = {0};
    if (!find_columns(self->form, &rows, columns)) {
        FAULT(self, "a script is a CSV file with the header %s, or a list of such rows", self->form->header);
    }
    const size_t width = rows.width;
    while (!sn_failed(scenario) && sn_rows_next(&rows)) {
        self->where.line = rows.line;
        g_auto(GStrv) cells = sn_rows_texts(&rows, 0);
        const char *texts[FIELDS];
        for (size_t field = 0; field < FIELDS; field++) {
            texts[field] = !self->form->names[field]             ? NULL
                           : (size_t)columns[field] < rows.count ? cells[columns[field]]
                                                                 : "";
        }
        if (rows.width < field_count(self->form) || rows.count > width) {
            FAULT(self, "this row has %zu fields, but the header has %zu; give one for each", rows.width, width);
        }
        add_row(self, texts);
    }
}

static void read_rows(reader *self, const char *path)
{
    sn_scenario *scenario = self->experiment->scenario;
    const sn_value *value = sn_raw(scenario, path);
    g_autofree char *bytes = NULL;
    size_t length = 0;
    if (!value || value->kind == SN_MAP) {
        sn_reject(scenario, path, "%s must name a CSV file with the header %s, or list such rows", path,
                  self->form->header);
    } else if (value->kind == SN_LIST) {
        read_list(self, value);
    } else if (value->array) {
        self->where = value->where;
        length = g_bytes_get_size(value->array);
        bytes = memcpy(g_malloc0(length + 1), g_bytes_get_data(value->array, NULL), length);
    } else {
        self->where = (sn_where){sn_file(scenario, path), 0};
        bytes = sn_failed(scenario) ? NULL
                                    : sn_read_limited(self->where.file, SN_MAX_DATA_FILE_MB, "give a shorter script",
                                                      &length, &scenario->error);
    }
    if (bytes) {
        read_table(self, bytes, length);
    }
}

static int by_slot(const void *a, const void *b)
{
    return ((const script_row *)a)->fields[SLOT] - ((const script_row *)b)->fields[SLOT];
}

static int32_t *column_of(const reader *self, size_t field)
{
    int32_t *values = sn_new(self->experiment->scenario, int32_t, self->rows->len + 1);
    for (size_t i = 0; i < self->rows->len; i++) {
        values[i] = g_array_index(self->rows, script_row, i).fields[field];
    }
    return values;
}

void sn_script_cover(sn_script *script, const sn_law *law)
{
    script->least = script->n_usual ? SN_MAX_DELAY : law->least;
    script->most = script->n_usual ? 0 : law->least;
    for (size_t i = 0; i < script->n_usual + script->n_delays; i++) {
        const int32_t delay = i < script->n_usual ? (int32_t)script->usual[i] : script->delays[i - script->n_usual];
        if (delay != SN_LOST) {
            script->least = SN_MIN(script->least, (uint32_t)delay);
            script->most = SN_MAX(script->most, (uint32_t)delay);
        }
    }
}

sn_script *sn_read_script(sn_experiment *experiment, sn_fate_kind kind, const char *path, const char *period_key,
                          GString *words)
{
    sn_scenario *scenario = experiment->scenario;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(script_row));
    const double *periods =
        sn_has(scenario, period_key) && kind == SN_FIRING_FATES ? sn_per_node(scenario, period_key, 1) : NULL;
    reader self = {.experiment = experiment,
                   .form = &forms[kind],
                   .period_key = period_key,
                   .period = (uint32_t)(periods ? *periods : sn_number_or(scenario, period_key, 0)),
                   .rows = rows};
    read_rows(&self, path);
    g_array_sort(rows, by_slot); /* which is stable, so later rows still win */

    sn_script *script = sn_new_message(scenario, Script, script);
    script->period = self.period;
    script->n_slots = script->n_from = rows->len;
    script->slots = (uint32_t *)column_of(&self, SLOT);
    script->from = column_of(&self, FROM);
    if (kind != SN_FIRING_FATES) {
        script->n_to = script->n_delays = rows->len;
        script->to = column_of(&self, TO);
        script->delays = column_of(&self, DELAY);
        if (!script->period && rows->len) {
            experiment->last_event = SN_MAX(experiment->last_event, (int32_t)script->slots[rows->len - 1]);
        }
    }
    if (words) {
        sn_append_item(words, "a script of %u row%s", rows->len, rows->len == 1 ? "" : "s");
        g_string_append_printf(words, script->period ? " that repeats every %u slots" : "", script->period);
    }
    return script;
}

double sn_read_firing_script(sn_experiment *experiment)
{
    const uint32_t nodes = experiment->plan.nodes;
    const sn_script *script = experiment->plan.schedule->script =
        sn_read_script(experiment, SN_FIRING_FATES, "schedule.file", "schedule.period", NULL);
    if (sn_failed(experiment->scenario)) {
        return 1;
    }
    if (!script->n_slots) {
        sn_reject(experiment->scenario, "schedule.file",
                  "the script fires no node; give a row slot,node for each firing");
        return 1;
    }
    const uint32_t length = script->period ? script->period : script->slots[script->n_slots - 1] + 1;
    g_autofree uint32_t *firings = g_new0(uint32_t, nodes + 1); /* the first counts the rows for all */
    for (size_t i = 0; i < script->n_slots; i++) {
        firings[script->from[i] + 1]++;
    }
    uint32_t fewest = length;
    uint32_t idle = 0;
    for (uint32_t node = 0; node < nodes; node++) {
        const uint32_t count = firings[0] + firings[node + 1];
        fewest = count ? SN_MIN(fewest, count) : fewest;
        idle += !count;
    }
    if (idle) {
        sn_note(experiment, "The schedule's script never fires %u of the nodes, so no rest can be shown.", idle);
    }
    if (!script->period) {
        sn_default(experiment->scenario, "slots", "%u", length);
    }
    return ceil((double)length / fewest);
}
