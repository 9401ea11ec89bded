/* Paired differences. Trial n meets the same delays, losses and channel at every point, so the difference between two
 * points is taken trial by trial. They are read back from trials.csv, which keeps memory flat. */
#include "formats/table_reader.h"
#include "study/describe.h"
#include "study/rows.h"

#include <math.h>

enum { ALL_PAIRS_UP_TO = 6, MOST_SHOWN = 24 };

typedef struct difference {
    sn_sample sample;
    double gained, lost;
    bool drawn;
} difference;

typedef struct pairing {
    const GArray *scores;
    const sn_study *study;
    uint64_t *offsets; /* [point] */
    sn_table *trials[2];
    int columns[SN_MAX_QUANTITIES]; /* in trials.csv, where success is the last */
    sn_stream_file out;
    sn_columns table;
    size_t pairs;
} pairing;

static bool read_trial(pairing *all, size_t side, double *values)
{
    sn_table *trials = all->trials[side];
    if (!sn_table_next(trials) || sn_table_width(trials) <= (size_t)all->columns[SN_SUCCESS]) {
        return false;
    }
    for (size_t quantity = 0; quantity < all->study->quantity_count; quantity++) {
        values[quantity] = sn_table_number(trials, all->columns[quantity]);
    }
    values[SN_SETTLING] = !isnan(values[SN_SETTLED_SLOT]);
    return true;
}

static sn_interval estimate(const sn_study *study, const difference *found, size_t quantity)
{
    const difference *of = &found[quantity];
    const sn_interval interval = study->quantities[quantity].yes_no
                                     ? sn_share_difference_interval(of->gained, of->lost, of->sample.moments.count)
                                     : sn_mean_interval(&of->sample);
    return of->drawn ? interval : sn_no_interval(interval.value);
}

static void write_heading(pairing *all, sn_error *err)
{
    const sn_study *study = all->study;
    g_autoptr(GString) text = g_string_new("point,baseline_point");
    sn_keys_header(study->sweep, text);
    g_string_append(text, ",baseline,pairs");
    for (size_t quantity = 0; quantity < study->quantity_count; quantity++) {
        g_autofree char *column = g_strconcat(study->quantities[quantity].name, "_diff", NULL);
        sn_interval_header(column, text);
        g_string_append_printf(text, quantity > SN_SETTLING ? ",%s_count" : "", column);
    }
    sn_file_drain(&all->out, g_string_append_c(text, '\n'), err);

    for (uint32_t a = 0; a < study->sweep->axis_count; a++) {
        sn_cell(&all->table, "%s", study->sweep->axes[a].key);
    }
    for (size_t i = 0; i < study->shown_count; i++) {
        sn_cell(&all->table, "%s", study->quantities[study->shown[i]].name);
    }
    sn_end_heading(&all->table);
}

static void describe_pair(pairing *all, const uint32_t points[2], const difference *found, double trials)
{
    const sn_study *study = all->study;
    for (const sn_axis *axis = study->sweep->axes; axis < study->sweep->axes + study->sweep->axis_count; axis++) {
        sn_cell(&all->table, axis == study->compared ? "%s - %s" : "%s", sn_level_at(axis, points[0])->label,
                sn_level_at(axis, points[1])->label);
    }
    for (size_t i = 0; i < study->shown_count; i++) {
        sn_interval_cell(&all->table, estimate(study, found, study->shown[i]),
                         found[study->shown[i]].sample.moments.count, trials);
    }
}

/* The first point less the second, over the trials that both have. */
static void write_pair(pairing *all, const uint32_t points[2], sn_error *err)
{
    const sn_study *study = all->study;
    const sn_score *score = sn_score_at(all->scores, points[0]);
    const sn_score *baseline = sn_score_at(all->scores, points[1]);
    const uint64_t trials = SN_MIN(score->trials, baseline->trials);
    sn_table_seek(all->trials[0], all->offsets[points[0]]);
    sn_table_seek(all->trials[1], all->offsets[points[1]]);
    difference found[SN_MAX_QUANTITIES] = {0};
    for (size_t quantity = 0; quantity < study->quantity_count; quantity++) {
        found[quantity].sample.low = score->samples[quantity].low - baseline->samples[quantity].high;
        found[quantity].sample.high = score->samples[quantity].high - baseline->samples[quantity].low;
        found[quantity].drawn = score->drawn || baseline->drawn;
    }
    for (uint64_t trial = 0; trial < trials; trial++) {
        double values[2][SN_MAX_QUANTITIES] = {0};
        if (!read_trial(all, 0, values[0]) || !read_trial(all, 1, values[1])) {
            sn_fail(err, SN_FAILED, "trials.csv has been changed; run the sweep again");
            return;
        }
        for (size_t quantity = 0; quantity < study->quantity_count; quantity++) {
            const double change = values[0][quantity] - values[1][quantity];
            sn_sample_add(&found[quantity].sample, change);
            found[quantity].gained += change > 0;
            found[quantity].lost += change < 0;
        }
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%u,%u", points[0], points[1]);
    sn_keys_row(study->sweep, points[0], text);
    sn_text_field(sn_level_at(study->compared, points[1])->label, text);
    g_string_append_printf(text, ",%.0f", (double)trials);
    for (size_t quantity = 0; quantity < study->quantity_count; quantity++) {
        sn_interval_row(estimate(study, found, quantity), text);
        g_string_append_printf(text, quantity > SN_SETTLING ? ",%.0f" : "", found[quantity].sample.moments.count);
    }
    sn_file_drain(&all->out, g_string_append_c(text, '\n'), err);
    if (all->pairs++ < MOST_SHOWN) {
        describe_pair(all, points, found, (double)trials);
    }
}

static void write_pairs(pairing *all, GString *text, sn_error *err)
{
    const sn_axis *axis = all->study->compared;
    for (size_t quantity = 0; quantity < all->study->quantity_count; quantity++) {
        all->columns[quantity] = sn_table_column(all->trials[0], all->study->quantities[quantity].name);
    }
    write_heading(all, err);
    for (uint32_t point = 0; point < all->study->sweep->points && err->status == SN_OK; point++) {
        const uint32_t level = sn_level_index(axis, point);
        const uint32_t baselines = axis->levels->len <= ALL_PAIRS_UP_TO ? level : SN_MIN(level, 1);
        for (uint32_t baseline = 0; baseline < baselines; baseline++) {
            write_pair(all, (uint32_t[]){point, point - (level - baseline) * axis->stride}, err);
        }
    }
    g_string_append(text, "Paired differences, trial by trial:\n");
    sn_lay_out(&all->table, text);
    if (all->pairs > MOST_SHOWN) {
        g_string_append_printf(text, "and %zu more in pairs.csv.\n", all->pairs - MOST_SHOWN);
    }
    g_string_append_c(text, '\n');
}

sn_status sn_write_pairs(const sn_study *study, const GArray *scores, sn_sink *sink, uint64_t start, GString *text,
                         sn_error *err)
{
    g_autofree uint64_t *offsets = g_new(uint64_t, scores->len + 1);
    offsets[0] = start;
    for (size_t point = 0; point < scores->len; point++) {
        offsets[point + 1] = offsets[point] + sn_score_at(scores, point)->bytes[SN_PART_TRIALS];
    }
    g_autoptr(sn_table) first = sn_table_from_stream(sn_sink_read(sink, "trials.csv"));
    g_autoptr(sn_table) second = sn_table_from_stream(sn_sink_read(sink, "trials.csv"));
    pairing all = {scores, study, offsets, {first, second}};
    if (!sn_table_name(first, 0) || !sn_table_name(second, 0)) {
        sn_fail(err, SN_FAILED, "cannot read trials.csv: %m");
    } else if (sn_sink_open(sink, "pairs.csv", &all.out, err) == SN_OK) {
        write_pairs(&all, text, err);
    }
    return sn_file_close(&all.out, err);
}
