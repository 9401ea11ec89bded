/* What is made from a sweep's points once they are in: the tables across points, and the summary's totals. */
#include "formats/table_reader.h"
#include "record/points.h"
#include "study/describe.h"
#include "study/rows.h"

/* The next point's "exact" and "tables". */
static json_t *next_answers(FILE *file)
{
    g_autofree char *line = NULL; /* jansson would take the file's lock for every character */
    const ssize_t length = getline(&line, &(size_t){0}, file);
    return length > 0 ? json_loadb(line, (size_t)length, 0, NULL) : NULL;
}

/* Points may differ in their answers, tables and columns. `tables` gets an object of columns for each table. */
static void gather_names(const sn_recording *recording, FILE *file, json_t *exact, json_t *tables)
{
    for (size_t turn = 0; turn < recording->scores->len; turn++) {
        g_autoptr(json_t) answers = next_answers(file);
        json_object_update(exact, json_object_get(answers, "exact"));
        json_t *own = json_object_get(answers, "tables");
        for (void *at = json_object_iter(own); at; at = json_object_iter_next(own, at)) {
            const char *name = json_object_iter_key(at);
            if (!json_object_get(tables, name) && g_str_has_suffix(name, ".csv") && !strchr(name, '/')) {
                json_object_set_new(tables, name, json_object());
            }
            g_auto(GStrv) columns = g_strsplit(sn_json_text(json_object_iter_value(at), "header"), ",", -1);
            for (char **column = columns; *column; column++) {
                json_object_set_new(json_object_get(tables, name), *column, json_null());
            }
        }
    }
}

static void write_sweep_rows(const sn_recording *recording, FILE *file, json_t *names, sn_stream_file *out,
                             sn_error *err)
{
    const sn_study *study = recording->study;
    g_autoptr(GString) text = g_string_new("point");
    sn_keys_header(study->sweep, text);
    sn_score_header(study, text);
    sn_json_header("exact_", names, text);
    sn_file_drain(out, g_string_append(text, ",rerun\n"), err);
    for (size_t turn = 0; turn < recording->scores->len; turn++) {
        const sn_score *score = sn_score_at(recording->scores, turn);
        g_autoptr(json_t) answers = next_answers(file);
        g_string_printf(text, "%u", (uint32_t)score->point);
        sn_keys_row(study->sweep, (uint32_t)score->point, text);
        sn_score_row(study, score, text);
        sn_json_row(names, json_object_get(answers, "exact"), text);
        sn_rerun_field(study, score, NULL, text);
        sn_file_drain(out, g_string_append_c(text, '\n'), err);
    }
}

/* One point's rows of a model's table, under all the table's columns. */
static void add_model_rows(uint32_t point, const json_t *table, json_t *columns, GString *text)
{
    g_autofree char *csv = g_strconcat(sn_json_text(table, "header"), "\n", sn_json_text(table, "rows"), NULL);
    g_autoptr(sn_table) own = sn_table_from_stream(fmemopen(csv, strlen(csv), "r"));
    while (sn_table_next(own)) {
        g_string_append_printf(text, "%u", point);
        for (void *at = json_object_iter(columns); at; at = json_object_iter_next(columns, at)) {
            sn_text_field(sn_table_text(own, sn_table_column(own, json_object_iter_key(at))), text);
        }
        g_string_append_c(text, '\n');
    }
}

static void write_model_rows(const sn_recording *recording, FILE *file, const char *name, json_t *columns,
                             sn_stream_file *out, sn_error *err)
{
    g_autoptr(GString) text = g_string_new("point");
    sn_json_header("", columns, text);
    g_string_append_c(text, '\n');
    for (size_t turn = 0; turn < recording->scores->len; turn++) {
        g_autoptr(json_t) answers = next_answers(file);
        const json_t *table = json_object_get(json_object_get(answers, "tables"), name);
        if (table) {
            add_model_rows((uint32_t)sn_score_at(recording->scores, turn)->point, table, columns, text);
        }
        sn_file_drain(out, text, err);
    }
}

static void write_tables(const sn_recording *recording, sn_error *err)
{
    g_autoptr(FILE) file = sn_sink_read(recording->sink, sn_recording_name(recording, SN_PART_ANSWERS));
    if (!file) {
        sn_fail(err, SN_FAILED, "cannot read %s: %m", sn_recording_name(recording, SN_PART_ANSWERS));
        return;
    }
    g_autoptr(json_t) exact = json_object();
    g_autoptr(json_t) tables = json_object();
    gather_names(recording, file, exact, tables);
    sn_stream_file out;
    if (sn_sink_open(recording->sink, "sweep.csv", &out, err) == SN_OK && fseek(file, 0, SEEK_SET) == 0) {
        write_sweep_rows(recording, file, exact, &out, err);
    }
    sn_file_close(&out, err);
    for (void *at = json_object_iter(tables); at; at = json_object_iter_next(tables, at)) {
        const char *name = json_object_iter_key(at);
        if (sn_sink_open(recording->sink, name, &out, err) == SN_OK && fseek(file, 0, SEEK_SET) == 0) {
            write_model_rows(recording, file, name, json_object_iter_value(at), &out, err);
        }
        sn_file_close(&out, err);
    }
}

/* Returns the number of trials. */
static uint64_t add_totals(const sn_recording *recording, json_t *summary)
{
    sn_score total = {0};
    json_int_t imprecise = 0;
    for (size_t turn = 0; turn < recording->scores->len; turn++) {
        const sn_score *score = sn_score_at(recording->scores, turn);
        sn_score_total(&total, score);
        imprecise += !sn_score_is_precise(score, recording->study);
    }
    sn_summary_add_score(summary, &total);
    json_object_update_new(json_object_get(summary, "sweep"),
                           json_pack("{si sI so?}", "points_done", (int)recording->scores->len, "imprecise_points",
                                     imprecise, "shard", sn_shard_json(recording->origin.shard)));
    return total.trials;
}

sn_status sn_sweep_conclude(sn_session *session, sn_error *err)
{
    sn_recording *recording = &session->recording;
    if (recording->checkpoint) { /* an interrupted sweep drew its points so far */
        sn_sink_remove(recording->sink, "plots/*.svg");
    }
    sn_recording_close(recording, add_totals(recording, session->summary), err);
    write_tables(recording, err);
    if (err->status == SN_OK) {
        sn_describe_points(recording->study, recording->scores, sn_sink_path(recording->sink), session->text);
    }
    if (err->status == SN_OK && !recording->origin.shard.count && recording->study->compared) {
        sn_write_pairs(recording->study, recording->scores, recording->sink, recording->starts[SN_PART_TRIALS],
                       session->text, err);
    }
    return sn_session_finish(session, err);
}
