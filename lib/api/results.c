/* Results as a whole: loading, saving, the summary and the report. */
#include "api/handles.h"
#include "formats/whole_table.h"
#include "record/summary.h"
#include "report/report.h"

#include <string.h>

sirnet_results *sn_results_new(sirnet_context *context, sn_sink *sink)
{
    const sirnet_results results = {
        .context = g_atomic_rc_box_acquire(context),
        .sink = sink,
        .text = g_string_new(NULL),
        .arrays = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref),
        .labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)sn_whole_table_free),
    };
    return g_memdup2(&results, sizeof results);
}

void sn_results_open(sirnet_results *results, const char *folder)
{
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    sn_sink_free(results->sink);
    results->sink = sn_sink_folder(absolute);
    sn_sink_pin(results->sink);
    sirnet_results_files(results); /* listed now, while the files are these results' */
}

void sirnet_results_free(sirnet_results *results)
{
    if (results) {
        g_hash_table_unref(results->arrays);
        g_hash_table_unref(results->labels);
        g_hash_table_unref(results->tables);
        g_free(results->summary_text);
        g_free(results->report);
        g_strfreev(results->files);
        g_string_free(results->text, true);
        json_decref(results->summary);
        sn_sink_free(results->sink);
        sirnet_context_free(results->context);
        g_free(results);
    }
}

sirnet_results *sirnet_results_load(sirnet_context *context, const char *folder)
{
    if (!context) {
        return NULL;
    }
    g_auto(sn_call) call = sn_call_begin(context);
    if (!sn_call_has(&call, folder, "folder")) {
        return NULL;
    }
    g_autoptr(sirnet_results) results = sn_results_new(context, NULL);
    sn_results_open(results, folder);
    results->summary = sn_saved_summary(results->sink, &call.err);
    return results->summary ? g_steal_pointer(&results) : NULL;
}

static bool has_files(sn_call *call, sirnet_results *results)
{
    if (!*sirnet_results_files(results)) {
        sn_fail(&call->err, SN_BAD_INPUT, "a check gives only a summary and a text; run the scenario");
    }
    return call->err.status == SN_OK;
}

static void copy_file(const sn_sink *from, const char *name, sn_sink *to, sn_error *err)
{
    g_autoptr(GBytes) bytes = sn_sink_require(from, name, err);
    if (bytes) {
        sn_sink_share(to, name, bytes, err);
    }
}

sirnet_status sirnet_results_save(sirnet_results *results, const char *folder)
{
    if (!results) {
        return SIRNET_BAD_INPUT;
    }
    g_auto(sn_call) call = sn_call_begin(results->context);
    g_autoptr(sn_sink) to = sn_sink_folder(folder);
    if (!sn_call_has(&call, folder, "folder") || !has_files(&call, results) ||
        sn_sink_claim(to, "", false, &call.err) != SN_OK) {
        return sn_call_status(&call);
    }
    for (char **name = results->files; *name && call.err.status == SN_OK; name++) {
        if (strcmp(*name, "summary.json") != 0) {
            copy_file(results->sink, *name, to, &call.err);
        }
    }
    if (call.err.status == SN_OK && sn_report_write(to, results->summary, &call.err) == SN_OK) {
        copy_file(results->sink, "summary.json", to, &call.err); /* last, since it vouches for the rest */
    }
    return sn_call_status(&call);
}

json_t *sn_results_json(const sirnet_results *results)
{
    return results ? results->summary : NULL;
}

const char *sirnet_results_summary(sirnet_results *results)
{
    if (results && !results->summary_text) {
        g_auto(sn_call) call = sn_call_begin(results->context);
        results->summary_text = sn_summary_text(results->summary);
    }
    return results ? results->summary_text : NULL;
}

const char *sirnet_results_text(sirnet_results *results)
{
    return results ? results->text->str : NULL;
}

const char *sirnet_results_fingerprint(sirnet_results *results)
{
    if (!results) {
        return NULL;
    }
    g_auto(sn_call) call = sn_call_begin(results->context);
    const char *fingerprint = json_string_value(json_object_get(results->summary, "fingerprint"));
    if (!fingerprint) {
        sn_fail(&call.err, SN_BAD_INPUT, "these results have no fingerprint; only finished work has one");
    }
    return fingerprint;
}

const char *sirnet_results_report(sirnet_results *results)
{
    if (results && !results->report) {
        g_auto(sn_call) call = sn_call_begin(results->context);
        results->report = has_files(&call, results) ? sn_report_page(results->sink, &call.err) : NULL;
    }
    return results ? results->report : NULL;
}

const char *const *sirnet_results_files(sirnet_results *results)
{
    if (results && !results->files) {
        results->files = sn_sink_names(results->sink);
    }
    return results ? (const char *const *)results->files : NULL;
}
