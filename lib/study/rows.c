#include "study/rows.h"

#include "plugin/plugin.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void sn_number_field(double value, GString *text)
{
    sn_append_double(g_string_append_c(text, ','), value);
}

void sn_text_field(const char *field, GString *text)
{
    sn_append_csv_text(g_string_append_c(text, ','), field);
}

void sn_keys_header(const sn_sweep *sweep, GString *text)
{
    for (const sn_axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        sn_text_field(axis->key, text);
    }
}

void sn_keys_row(const sn_sweep *sweep, uint32_t point, GString *text)
{
    for (const sn_axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        sn_text_field(sn_level_at(axis, point)->label, text);
    }
}

void sn_interval_header(const char *name, GString *text)
{
    g_string_append_printf(text, ",%s,%s_lo,%s_hi", name, name, name);
}

void sn_interval_row(sn_interval interval, GString *text)
{
    sn_number_field(interval.value, text);
    sn_number_field(interval.lo, text);
    sn_number_field(interval.hi, text);
}

void sn_score_header(const sn_study *study, GString *text)
{
    g_string_append(text, sn_sweep_axis(study->sweep, "trials") ? ",trials_run" : ",trials");
    for (size_t quantity = 0; quantity < study->quantity_count; quantity++) {
        g_autofree char *column = sn_quantity_column(study, quantity);
        sn_interval_header(column, text);
    }
    g_string_append(text, ",successes,settled,oscillating,fluctuating,diverging,not_settled");
    for (const sn_measure *measure = study->quantities + SN_GROWTH; measure->name; measure++) {
        const char *name = measure->name;
        g_string_append_printf(text, measure->yes_no ? ",%s_count" : ",%s_count,%s_min,%s_max", name, name, name);
    }
    g_string_append(text, ",settled_slot_max,delays_capped,slot_limit,fingerprint,failing_trial");
}

void sn_score_row(const sn_study *study, const sn_score *score, GString *text)
{
    g_string_append_printf(text, ",%" PRIu64, score->trials);
    for (size_t quantity = 0; quantity < study->quantity_count; quantity++) {
        sn_interval_row(sn_score_estimate(score, study, quantity), text);
    }
    g_string_append_printf(text, ",%.0f", score->successes[SN_SUCCESS]);
    for (size_t outcome = 0; outcome < SN_OUTCOMES; outcome++) {
        g_string_append_printf(text, ",%" PRIu64, score->outcomes[outcome]);
    }
    for (size_t quantity = SN_GROWTH; quantity < study->quantity_count; quantity++) {
        const sn_moments *moments = &score->samples[quantity].moments;
        g_string_append_printf(text, ",%.0f", moments->count);
        if (!study->quantities[quantity].yes_no) {
            sn_number_field(moments->count > 0 ? moments->least : NAN, text);
            sn_number_field(moments->count > 0 ? moments->most : NAN, text);
        }
    }
    sn_number_field(sn_largest_settled_slot(score), text);
    g_autofree char *fingerprint = sn_fingerprint_text(score->fingerprint);
    g_string_append_printf(text, ",%.0f,%" PRIu64 ",%s,", score->tally[SN_TALLY_CAPPED], score->slot_limit,
                           fingerprint);
    if (score->failing_trial >= 0) {
        g_string_append_printf(text, "%" PRId64, score->failing_trial);
    }
}

json_t *sn_json_texts(char *const *texts, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, sn_json_string(texts[i]));
    }
    return list;
}

void sn_json_header(const char *prefix, json_t *names, GString *text)
{
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at)) {
        g_autofree char *column = g_strconcat(prefix, json_object_iter_key(at), NULL);
        sn_text_field(column, text);
    }
}

void sn_json_row(json_t *names, const json_t *object, GString *text)
{
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at)) {
        const char *name = json_object_iter_key(at);
        const json_t *value = json_object_get(object, name);
        if (json_is_string(value)) {
            sn_text_field(json_string_value(value), text);
        } else {
            sn_number_field(json_is_boolean(value) ? json_is_true(value) : sn_json_get(object, name), text);
        }
    }
}

static void append_word(GString *text, const char *word)
{
    const bool plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_./+-=:,")];
    g_autofree char *quoted = plain ? g_strdup(word) : g_shell_quote(word);
    g_string_append(text, quoted);
}

void sn_append_path(GString *text, const char *path)
{
    append_word(g_string_append(text, *path == '-' ? " ./" : " "), path);
}

void sn_append_plugins(GString *text, const sn_study *study)
{
    for (size_t i = 0; i < study->plugins->len; i++) {
        sn_append_path(g_string_append(text, " --plugin"), ((const sn_plugin *)study->plugins->pdata[i])->path);
    }
}

void sn_append_rerun(GString *text, const sn_study *study, const sn_score *score, const char *folder,
                     const GPtrArray *settings)
{
    g_autofree char *path = g_build_filename(folder ? folder : "", "scenario.yaml", NULL);
    sn_append_path(g_string_append(text, "sirnet run"), path);
    sn_append_plugins(text, study);
    g_string_append_printf(text, " --point %" PRIu64 " --trial %" PRId64, score->point, score->failing_trial);
    g_string_append_printf(text, " --set slots=%" PRIu64, score->slot_limit);
    for (size_t i = 0; settings && i < settings->len; i++) {
        if (!g_str_has_prefix(settings->pdata[i], "slots=")) {
            append_word(g_string_append(text, " --set "), settings->pdata[i]);
        }
    }
    if (study->precision > 0) {
        g_string_append_printf(text, " --set trials=%u", study->max_trials);
    }
    g_string_append(text, " --set 'record={every: 1}' ");
    g_string_append(text, folder && study->placement ? study->placement : "--in-process"); /* no file depends on it */
}

void sn_rerun_field(const sn_study *study, const sn_score *score, const GPtrArray *settings, GString *text)
{
    g_autoptr(GString) command = g_string_new(NULL);
    if (sn_has_rerun(study, score)) {
        sn_append_rerun(command, study, score, NULL, settings);
    }
    sn_text_field(command->str, text);
}
