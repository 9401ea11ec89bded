#include "study/results.h"

#include "record/summary.h"
#include "report/report.h"
#include "study/rows.h"

static json_t *next_answers(FILE *file)
{
    return json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL);
}

static void write_rows(const sn_ledger *ledger, FILE *answers, sn_stream_file *out, sn_error *err)
{
    const sn_study *study = ledger->study;
    g_autoptr(json_t) names = json_object();
    for (size_t turn = 0; turn < ledger->scores->len; turn++) {
        json_object_update_new(names, next_answers(answers));
    }
    rewind(answers);
    g_autoptr(GString) text = g_string_new("point");
    sn_keys_header(study->sweep, text);
    sn_score_header(study, text);
    sn_json_header("exact_", names, text);
    sn_file_drain(out, g_string_append(text, ",rerun\n"), err);
    for (size_t turn = 0; turn < ledger->scores->len; turn++) {
        const sn_score *score = sn_ledger_score(ledger, turn);
        g_autoptr(json_t) exact = next_answers(answers);
        g_string_printf(text, "%u", (uint32_t)score->point);
        sn_keys_row(study->sweep, (uint32_t)score->point, text);
        sn_score_row(study, score, text);
        sn_json_row(names, exact, text);
        sn_rerun_field(study, score, NULL, text);
        sn_file_drain(out, g_string_append_c(text, '\n'), err);
    }
}

static void write_sweep_table(const sn_ledger *ledger, sn_error *err)
{
    g_autofree char *path = sn_ledger_path(ledger, SN_PART_EXACT);
    FILE *answers = fopen(path, "re");
    if (!answers) {
        sn_fail(err, SN_FAILED, "cannot read %s: %m", path);
        return;
    }
    sn_stream_file out;
    if (sn_file_open(&out, ledger->folder, "sweep.csv", err) == SN_OK) {
        write_rows(ledger, answers, &out, err);
    }
    sn_file_close(&out, err);
    fclose(answers);
}

static void add_totals(const sn_ledger *ledger, json_t *summary)
{
    sn_score total = {0};
    json_int_t imprecise = 0;
    for (size_t turn = 0; turn < ledger->scores->len; turn++) {
        const sn_score *score = sn_ledger_score(ledger, turn);
        sn_score_total(&total, score);
        imprecise += ledger->study->precision > 0 && !sn_score_is_precise(score, ledger->study);
    }
    sn_summary_add_score(summary, &total);
    const sn_shard shard = ledger->shard;
    json_object_update_new(json_object_get(summary, "sweep"),
                           json_pack("{si sI so?}", "points_done", (int)ledger->scores->len, "imprecise_points",
                                     imprecise, "shard",
                                     shard.count ? json_pack("[ii]", (int)shard.index, (int)shard.count) : NULL));
}

sn_status sn_study_close(json_t *summary, const char *folder, GString *text, sn_error *err)
{
    if (sn_summary_close(summary, folder, err) == SN_OK) {
        g_string_append_printf(text, "Fingerprint %s\nResults are in %s\n", sn_json_text(summary, "fingerprint"),
                               folder);
        sn_append_report_path(folder, text);
    }
    return err->status;
}

sn_status sn_sweep_conclude(sn_ledger *ledger, json_t *summary, GString *text, sn_error *err)
{
    sn_ledger_clear_conclusions(ledger);
    sn_ledger_close(ledger, err);
    write_sweep_table(ledger, err);
    add_totals(ledger, summary);
    const bool whole = !ledger->shard.count;
    if (err->status == SN_OK) {
        sn_tell_points(ledger, text);
    }
    if (err->status == SN_OK && whole && ledger->study->compared) {
        sn_write_pairs(ledger, text, err);
    }
    if (sn_study_close(summary, ledger->folder, text, err) == SN_OK && whole) {
        sn_ledger_tidy(ledger);
    }
    return err->status;
}
