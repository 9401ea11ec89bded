/* What a search found: its tables, its part of the summary, and the words. */
#include "study/describe.h"
#include "study/rows.h"
#include "study/search.h"

#include <math.h>
#include <string.h>

static const char *const side_names[] = {"below", "above", "everywhere", "nowhere"};

static double value_of(const sn_probe *probe)
{
    return probe ? probe->value : NAN;
}

static uint64_t horizon_of(const sn_limit *limit)
{
    const sn_probe *end = limit->failing ? limit->failing : limit->passing;
    return SN_MIN(end->score.slot_limit << (limit->doublings - end->doublings), limit->most_slots);
}

static const char *side_name(const sn_limit *limit)
{
    return limit->undecided && limit->succeeds > SN_ABOVE ? "undecided" : side_names[limit->succeeds];
}

/* Its keys are also the columns of limit.csv. */
static json_t *json_limit(const sn_limit *limit)
{
    const bool above = limit->succeeds == SN_ABOVE;
    const double ends[] = {value_of(limit->passing), value_of(limit->failing)};
    const double sure[] = {value_of(limit->surely_passing), value_of(limit->surely_failing)};
    return json_pack("{so so so ss so so sb sb sb si sI}", "value",
                     sn_json_number(limit->succeeds <= SN_ABOVE ? ends[0] : NAN), "lo", sn_json_number(ends[above]),
                     "hi", sn_json_number(ends[!above]), "succeeds", side_name(limit), "sure_lo",
                     sn_json_number(sure[above]), "sure_hi", sn_json_number(sure[!above]), "monotone",
                     limit->changes->len <= 2, "converged", limit->converged, "decided", !limit->undecided, "doublings",
                     (int)limit->doublings, "slot_limit", (json_int_t)horizon_of(limit));
}

static sn_status write_limits(const sn_limit *limits, const sn_study *study, sn_sink *sink, sn_error *err)
{
    const sn_sweep *sweep = study->sweep;
    g_autoptr(json_t) answers = json_object();
    for (uint32_t point = 0; point < sweep->points; point++) {
        json_object_update(answers, limits[point].exact);
    }
    g_autoptr(json_t) columns = json_limit(limits);
    g_autoptr(GString) text = g_string_new("point");
    sn_keys_header(sweep, text);
    sn_json_header("", columns, text);
    sn_json_header("exact_", answers, text);
    for (uint32_t point = 0; point < sweep->points; point++) {
        g_autoptr(json_t) found = json_limit(&limits[point]);
        g_string_append_printf(text, "\n%u", point);
        sn_keys_row(sweep, point, text);
        sn_json_row(columns, found, text);
        sn_json_row(answers, limits[point].exact, text);
    }
    g_string_append_c(text, '\n');
    return sn_sink_put(sink, "limit.csv", text->str, text->len, err);
}

static void write_probes(const sn_limit *limits, const sn_search *search, const sn_study *study, sn_sink *sink,
                         sn_score *total, sn_error *err)
{
    g_autoptr(GString) text = g_string_new("point");
    sn_keys_header(study->sweep, text);
    sn_text_field(search->key, text);
    sn_score_header(study, g_string_append(text, ",doublings"));
    g_string_append(text, ",rerun\n");
    sn_stream_file out;
    sn_sink_open(sink, "probes.csv", &out, err);
    for (uint32_t point = 0; point < study->sweep->points && err->status == SN_OK; point++) {
        for (size_t i = 0; i < limits[point].probes->len; i++) {
            const sn_probe *probe = limits[point].probes->pdata[i];
            g_string_append_printf(text, "%u", point);
            sn_keys_row(study->sweep, point, text);
            sn_number_field(probe->value, text);
            sn_number_field(probe->doublings, text);
            sn_score_row(study, &probe->score, text);
            sn_rerun_field(study, &probe->score, probe->settings, text);
            g_string_append_c(text, '\n');
            sn_score_total(total, &probe->score);
        }
        sn_file_drain(&out, text, err);
    }
    sn_file_close(&out, err);
}

/* What theory gives for the key, as exact.beta_limit does for rule.beta. That of one drop is no limit of many. */
static double theory_of(const sn_limit *limit, const sn_search *search)
{
    const char *dot = strrchr(search->key, '.');
    g_autofree char *name = g_strconcat(dot ? dot + 1 : search->key, "_limit", NULL);
    return json_object_get(limit->exact, "drop") ? NAN : sn_json_get(limit->exact, name);
}

static void range_cell(sn_columns *table, const sn_probe *passing, const sn_probe *failing, bool above)
{
    const sn_probe *lo = above ? failing : passing;
    const sn_probe *hi = above ? passing : failing;
    if (lo && hi) {
        sn_cell(table, "%.15g to %.15g", lo->value, hi->value);
    } else {
        sn_cell(table, lo ? "over %.15g" : hi ? "under %.15g" : "-", value_of(lo ? lo : hi));
    }
}

/* The values that succeed. A range that starts within the search must say where. */
static void verdict_cell(sn_columns *table, const sn_limit *limit)
{
    const char *const verdicts[] = {"up to %.15g", "from %.15g", "all succeed", "none succeeds"};
    const sn_probe *const *changes = (const sn_probe *const *)limit->changes->pdata;
    if (limit->succeeds == SN_BELOW && !changes[0]->passes) {
        sn_cell(table, "from %.15g up to %.15g", changes[1]->value, limit->passing->value);
    } else if (limit->undecided && limit->succeeds > SN_ABOVE) {
        sn_cell(table, "undecided");
    } else {
        sn_cell(table, verdicts[limit->succeeds], value_of(limit->passing));
    }
}

static void describe_table(const sn_limit *limits, const sn_search *search, const sn_study *study, GString *text)
{
    const sn_sweep *sweep = study->sweep;
    bool has_theory = false;
    for (uint32_t point = 0; point < sweep->points; point++) {
        has_theory |= !isnan(theory_of(&limits[point], search));
    }
    sn_columns table = {0};
    sn_key_cells(&table, sweep, NULL);
    const char *headings[] = {search->key, "bracket", study->random ? "allowing for chance" : NULL,
                              has_theory ? "theory" : NULL, "slots"};
    for (size_t i = 0; i < SN_COUNT(headings); i++) {
        if (headings[i]) {
            sn_cell(&table, "%s", headings[i]);
        }
    }
    for (size_t i = 0; i < study->shown_count; i++) {
        sn_cell(&table, "%s", study->quantities[study->shown[i]].name);
    }
    sn_end_heading(&table);
    for (uint32_t point = 0; point < sweep->points; point++) {
        const sn_limit *limit = &limits[point];
        const bool above = limit->succeeds == SN_ABOVE;
        sn_key_cells(&table, sweep, &point);
        verdict_cell(&table, limit);
        if (limit->succeeds > SN_ABOVE) { /* there may be no limit at all, on either side */
            sn_cell(&table, "-");
        } else {
            range_cell(&table, limit->passing, limit->undecided ? limit->surely_failing : limit->failing, above);
        }
        if (study->random) {
            range_cell(&table, limit->surely_passing, limit->surely_failing, above);
        }
        if (has_theory) {
            sn_cell(&table, isnan(theory_of(limit, search)) ? "-" : "%.5g", theory_of(limit, search));
        }
        sn_cell(&table, "%.0f", (double)horizon_of(limit));
        for (size_t i = 0; i < study->shown_count; i++) {
            sn_estimate_cell(&table, &(limit->passing ? limit->passing : limit->failing)->score, study,
                             study->shown[i]);
        }
    }
    sn_lay_out(&table, g_string_append_c(text, '\n'));
}

#define warn(warnings, ...) json_array_append_new(warnings, json_sprintf(__VA_ARGS__))

static void find_warnings(const sn_limit *limit, const sn_search *search, const char *where, json_t *warnings)
{
    if (limit->changes->len > 2) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "%sthe response is not monotone: success", where);
        for (size_t i = 0; i < limit->changes->len; i += 2) {
            const sn_probe *before = limit->changes->pdata[i];
            g_string_append_printf(text, "%s %s between %.15g and %.15g", i ? "," : "",
                                   before->passes ? "ends" : "starts", before->value,
                                   value_of(limit->changes->pdata[i + 1]));
        }
        warn(warnings, "%s. The limit given is where it first ends.", text->str);
    }
    const double slots = (double)horizon_of(limit);
    const char *remedy = slots < limit->most_slots ? "raise --max-doublings" : "the trials can be no longer";
    if (limit->undecided && limit->succeeds == SN_EVERYWHERE) {
        warn(warnings, "%severy trial starts at rest, so stability is undecided; start the network elsewhere.", where);
    } else if (limit->undecided) {
        warn(warnings,
             "%s%s undecided: failing trials were still moving at %.0f slots, and may be slow, not unstable; %s.",
             where, limit->passing ? "the values just past the limit are" : "the range is", slots, remedy);
    } else if (!limit->converged && search->max_doublings) {
        warn(warnings, "%sthe bracket was still moving at %.0f slots; %s.", where, slots, remedy);
    }
    if (limit->succeeds > SN_ABOVE && !limit->undecided) {
        warn(warnings, "%s%s value tried from %.15g to %.15g succeeds; try another range%s.", where,
             limit->succeeds == SN_NOWHERE ? "no" : "every", search->from, search->to,
             limit->succeeds == SN_NOWHERE ? ", or another --criterion" : "");
    }
}

static void describe_reruns(const sn_limit *limits, const sn_study *study, const char *folder, GString *text)
{
    size_t commands = 0;
    for (uint32_t point = 0; point < study->sweep->points; point++) {
        const sn_probe *failing = limits[point].failing;
        if (failing && !study->facts[point].by_function && commands++ < SN_MOST_RERUNS_SHOWN) {
            g_string_append(text, commands == 1
                                      ? "\nTo rerun a trial that fails just past the limit, with a full trace:\n  "
                                      : "  ");
            sn_append_rerun(text, study, &failing->score, folder, failing->settings);
            g_string_append_c(text, '\n');
        }
    }
    g_string_append(text, commands > SN_MOST_RERUNS_SHOWN ? "and more in the rerun column of probes.csv.\n" : "");
    g_string_append_c(text, '\n');
}

sn_status sn_record_limits(const sn_limit *limits, const sn_search *search, const sn_study *study, sn_sink *sink,
                           json_t *summary, GString *text, sn_error *err)
{
    sn_score total = {0};
    if (write_limits(limits, study, sink, err) == SN_OK) {
        write_probes(limits, search, study, sink, &total, err);
    }
    sn_summary_add_score(summary, &total);
    json_t *all = json_array();
    json_t *warnings = json_array();
    for (uint32_t point = 0; point < study->sweep->points; point++) {
        json_t *found = json_pack("{ss sf}", "key", search->key, "share", search->share);
        json_object_update_new(found, json_limit(&limits[point]));
        json_array_append_new(all, found);
        g_autofree char *where = study->sweep->axis_count ? g_strdup_printf("at point %u, ", point) : g_strdup("");
        find_warnings(&limits[point], search, where, warnings);
    }
    if (study->random && sn_share_interval(study->most_trials, study->most_trials).lo < search->share) {
        warn(warnings, "%u trial%s cannot show with 95%% confidence that a share of %g succeeds%s.", study->most_trials,
             study->most_trials == 1 ? "" : "s", search->share,
             search->share < 1 ? "; raise trials" : ", nor can any number");
    }
    json_object_update_new(summary, json_pack("{sO so so sO}", "limit", json_array_get(all, 0), "limits", all,
                                              "warnings", warnings, "exact", limits[0].exact));
    describe_table(limits, search, study, text);
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        g_string_append_printf(text, "Warning: %s\n", json_string_value(json_array_get(warnings, i)));
    }
    describe_reruns(limits, study, sn_sink_path(sink), text);
    return err->status;
}
