/* The range of the companies' results in 3GPP's calibration, to go behind a run's own CDF. */
#include "report/drawing.h"

enum { PERCENT_STEP = 5, PERCENTILES = 19 };

static double share_of(double index)
{
    return PERCENT_STEP * (index + 1) / 100;
}

/* The share at which a curve of percentiles reaches x, held within the 5th and 95th. */
static double share_at(const double curve[PERCENTILES], double x)
{
    for (int i = 0; i < PERCENTILES; i++) {
        if (x <= curve[i]) {
            return share_of(i == 0 ? 0 : i - (curve[i] - x) / (curve[i] - curve[i - 1]));
        }
    }
    return share_of(PERCENTILES - 1);
}

void sn_plot_calibration(sn_plot *plot, const sn_saved_run *run, const char *quantity)
{
    const json_t *reported = json_object_get(sn_run_json(run, "calibration"), quantity);
    if (!reported) {
        return;
    }
    /* Runs of other networks may be laid over this one, so the legend says what the range is for. */
    const char *scenario = sn_run_text(run, "calibration.scenario");
    const char *label = sn_run_textf(run, "companies' range for %s at 6 GHz (3GPP R1-165974)", scenario);
    sn_series *range = sn_plot_series(plot, (sn_style){label, SN_LINE, SN_INK});
    sn_series *mean = sn_plot_series(plot, (sn_style){"companies' mean", SN_DOTS, SN_INK, .size = 0.6});
    double least[PERCENTILES];
    double most[PERCENTILES];
    for (int i = 0; i < PERCENTILES; i++) {
        const json_t *at = json_object_get(reported, sn_run_textf(run, "p%d", PERCENT_STEP * (i + 1)));
        least[i] = sn_json_get(at, "least");
        most[i] = sn_json_get(at, "most");
        sn_series_add(mean, sn_json_get(at, "mean"), share_of(i));
    }
    for (int low = 0, high = 0; high < PERCENTILES;) {
        const double x = low < PERCENTILES && least[low] <= most[high] ? least[low++] : most[high++];
        sn_series_add_interval(range, x, NAN, share_at(most, x), share_at(least, x));
    }
    plot->caption =
        sn_run_textf(run, "%s Grey is the range that 20 companies reported for TR 38.901's %s calibration, in %s.",
                     plot->caption, scenario, sn_run_text(run, "calibration.source"));
}

void sn_state_calibration(sn_report *report, const sn_saved_run *run)
{
    const json_t *calibration = sn_run_json(run, "calibration");
    if (!calibration || run->is_study) {
        return;
    }
    g_autoptr(GString) gaps = g_string_new(NULL);
    for (const sn_distributed *of = sn_distributed_quantities; of < sn_distributed_quantities + SN_DISTRIBUTED; of++) {
        if (!json_object_get(calibration, of->name)) {
            continue;
        }
        const double gap_db = sn_json_get(json_object_get(calibration, of->name), "largest_gap_db");
        sn_append_item(gaps, "%s ", sn_bare_words(run, of->name));
        g_string_append_printf(gaps, isnan(gap_db) ? "off the scale" : "%.1f dB", gap_db);
    }
    sn_report_finding(report,
                      "The largest gaps from the companies' mean in 3GPP's %s calibration, at every fifth percentile, "
                      "are: %s.",
                      sn_run_text(run, "calibration.scenario"), gaps->str);
}
