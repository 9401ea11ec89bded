/* Validates a scenario, and says what was read from each of its files. */
#include "api/handles.h"
#include "record/summary.h"
#include "worst/worst.h"

static void put_text(json_t *object, const char *name, const char *text)
{
    json_object_set_new(object, name, sn_json_string(text));
}

static json_t *reading_json(const sn_reading *reading)
{
    json_t *file = json_object();
    json_t *shape = json_array();
    json_t *columns = json_array();
    for (size_t axis = 0; axis < SN_COUNT(reading->shape) && reading->shape[axis]; axis++) {
        json_array_append_new(shape, json_integer((json_int_t)reading->shape[axis]));
    }
    for (char **column = reading->columns; column && *column; column++) {
        json_array_append_new(columns, json_string(*column));
    }
    put_text(file, "key", reading->key);
    put_text(file, "file", reading->file);
    json_object_set_new(file, "shape", shape);
    json_object_set_new(file, "columns", columns);
    put_text(file, "unit", reading->unit);
    put_text(file, "orientation", reading->orientation);
    put_text(file, "remark", reading->remark);
    return file;
}

static void describe_reading(const sn_reading *reading, GString *text)
{
    enum { MOST_COLUMNS = 4 };
    g_autoptr(GString) parts = g_string_new(NULL); /* each starts with "; " */
    for (size_t axis = 0; axis < SN_COUNT(reading->shape) && reading->shape[axis]; axis++) {
        g_string_append_printf(parts, "%s%zu", axis ? " by " : "; ", reading->shape[axis]);
    }
    g_string_append(parts, !reading->shape[0] || reading->shape[1] ? "" : reading->shape[0] > 1 ? " values" : " value");
    const size_t columns = reading->columns ? g_strv_length(reading->columns) : 0;
    for (size_t i = 0; i < SN_MIN(columns, MOST_COLUMNS); i++) {
        const char *lead = columns > 1 ? "; columns " : "; column ";
        g_string_append_printf(parts, "%s'%s'", i ? ", " : lead, reading->columns[i]);
    }
    g_string_append(parts, columns > MOST_COLUMNS ? ", ..." : "");
    if (reading->unit) {
        g_string_append_printf(parts, "; unit %s", reading->unit);
    }
    if (reading->orientation) {
        g_string_append_printf(parts, "; %s", reading->orientation);
    }
    if (reading->remark) {
        g_string_append_printf(parts, "; %s", reading->remark);
    }
    g_string_append_printf(text, "Read %s for %s%s%s.\n", reading->file, reading->key, parts->len ? ":" : "",
                           parts->str + (parts->len > 0));
}

sirnet_results *sirnet_check(const sirnet_scenario *scenario)
{
    if (!scenario) {
        return NULL;
    }
    g_auto(sn_call) call = sn_call_begin(scenario->context);
    g_autoptr(sn_experiment) experiment = sn_experiment_new(scenario->scenario, &call.err);
    if (!experiment) {
        return NULL;
    }
    sirnet_results *results = sn_results_new(scenario->context, sn_sink_memory());
    json_t *summary = results->summary = sn_summary_new(experiment);
    GString *text = results->text;
    sn_describe_setting(experiment, summary, text);
    sn_add_worst_bound(experiment, summary, text);
    json_t *files = json_array();
    for (size_t i = 0; i < experiment->scenario->readings->len; i++) {
        describe_reading(experiment->scenario->readings->pdata[i], text);
        json_array_append_new(files, reading_json(experiment->scenario->readings->pdata[i]));
    }
    json_object_set_new(summary, "files", files);
    return results;
}
