/* Distributions and baselines over a run's drops, with intervals that take each drop as one sample. */
#include "math/scalar.h"
#include "models/power/cellular/geometry.h"
#include "models/power/measures.h"

#include <math.h>

enum { RULE = SN_BASELINES, POLICIES };
enum { SUM_RATE, TOTAL_POWER_W, OUTAGE, FIGURES };

static const char *const policy_names[POLICIES] = {"full-power", "least-power", "max-min", "wmmse", "rule"};
static const char *const figure_names[FIGURES] = {"sum_rate_bps_hz", "total_power_w", "outage"};

/* Of the drops' shares at or below each level. */
typedef struct cdf_sums {
    double sum[SN_LEVELS], squares[SN_LEVELS], cubes[SN_LEVELS];
} cdf_sums;

/* How a CDF is shown. */
typedef struct view {
    const char *name;
    size_t cdf;       /* which of them */
    double offset_db; /* added to the levels */
    int percent_step; /* between the percentiles given, from the 5th to the 95th */
    bool as_rate;
} view;

static const view policy_views[] = {{"sir_db", SN_OF_SIR, .percent_step = 45},
                                    {"rate_bps_hz", SN_OF_SIR, .as_rate = true, .percent_step = 45},
                                    {"power_dbm", SN_OF_POWER, .percent_step = 45},
                                    {0}};

typedef struct policy {
    sn_sample figures[FIGURES]; /* over the drops that have baselines */
    double drops;               /* that add to the CDFs */
    cdf_sums cdfs[SN_CDF_KINDS];
} policy;

typedef struct totals {
    uint32_t first, count;
    struct details {
        policy policies[POLICIES];
        cdf_sums geometry[SN_GEOMETRY_KINDS];
    } details[]; /* one, if there is anything to gather; then each link's outage */
} totals;

static size_t bytes(const sn_experiment *experiment)
{
    const size_t details = sizeof(struct details) + experiment->plan.nodes * sizeof(sn_moments);
    return sizeof(totals) + (experiment->model_values ? details : 0);
}

static sn_moments *link_outages(totals *self)
{
    return (sn_moments *)(self->details + 1);
}

static void add_cdf(cdf_sums *to, const float cdf[SN_LEVELS])
{
    for (size_t level = 0; level < SN_LEVELS; level++) {
        const double share = cdf[level];
        to->sum[level] += share;
        to->squares[level] += share * share;
        to->cubes[level] += share * share * share;
    }
}

/* Losses lie above the levels' range: a layout's from 30 to 230 dB, and given ones from 0. */
static view geometry_view(const sn_power *power, sn_geometry_kind kind)
{
    const double loss_offset_db = power->channel->layout == SN_GIVEN ? 100 : 130;
    return (view){sn_geometry_names[kind], kind, .offset_db = kind == SN_COUPLING_LOSS ? loss_offset_db : 0,
                  .percent_step = 5};
}

static void add_geometry(cdf_sums *to, const sn_experiment *experiment, const double *values_db)
{
    for (sn_geometry_kind kind = 0; kind < SN_GEOMETRY_KINDS; kind++) {
        const double offset_db = geometry_view(experiment->data, kind).offset_db;
        double count[SN_LEVELS] = {0};
        for (uint32_t link = 0; link < experiment->plan.nodes; link++) {
            count[sn_level_of(*values_db++ - offset_db)]++;
        }
        float cdf[SN_LEVELS];
        sn_accumulate(count, cdf);
        add_cdf(&to[kind], cdf);
    }
}

static void add_cdfs(policy *to, float (*cdf)[SN_LEVELS])
{
    if (isnan(cdf[0][0])) {
        return;
    }
    to->drops++;
    for (size_t quantity = 0; quantity < SN_CDF_KINDS; quantity++) {
        add_cdf(&to->cdfs[quantity], cdf[quantity]);
    }
}

static void add_baseline(policy *to, const sn_experiment *experiment, const sn_result *result, sn_baseline baseline)
{
    const sn_power *power = experiment->data;
    const double *sir = sn_baseline_values(experiment, result, baseline, SN_OF_SIR);
    const double *power_w = sn_baseline_values(experiment, result, baseline, SN_OF_POWER);
    const double *target = experiment->inputs + (size_t)SN_IN_TARGET * experiment->plan.nodes;
    sn_histograms histograms = {0};
    double figures[FIGURES] = {0};
    double links = 0;
    for (size_t link = 0; link < experiment->plan.nodes; link++) {
        if (!isnan(sir[link])) {
            links++;
            figures[SUM_RATE] += sn_log1p(sir[link]) / G_LN2;
            figures[TOTAL_POWER_W] += power_w[link];
            figures[OUTAGE] += sir[link] * power->outage_margin * (1 + 1e-6) < target[link];
            histograms.count[SN_OF_SIR][sn_level_of(sn_to_db(sir[link]))]++;
            histograms.count[SN_OF_POWER][sn_level_of(sn_to_db(power_w[link]) + 30)]++;
        }
    }
    figures[OUTAGE] = power->has_targets ? figures[OUTAGE] / links : NAN;
    float cdf[SN_CDF_KINDS][SN_LEVELS];
    for (size_t quantity = 0; quantity < SN_CDF_KINDS; quantity++) {
        sn_accumulate(histograms.count[quantity], cdf[quantity]);
    }
    add_cdfs(to, cdf);
    for (size_t figure = 0; links > 0 && figure < FIGURES; figure++) {
        sn_sample_add(&to->figures[figure], figures[figure]);
    }
}

static void add(void *own, const sn_experiment *experiment, const sn_result *result)
{
    totals *self = own;
    const sn_power *power = experiment->data;
    self->first = self->count++ ? self->first : result->trial;
    if (power->distributions && result->outcome != SN_DIVERGING) {
        const sn_power_values model_values = sn_power_values_of(experiment, result);
        add_cdfs(&self->details->policies[RULE], model_values.cdf);
        for (uint32_t link = 0; link < experiment->plan.nodes; link++) {
            sn_moments_add(&link_outages(self)[link], model_values.outage[link]);
        }
    }
    if (power->has_geometry) {
        add_geometry(self->details->geometry, experiment, sn_power_values_of(experiment, result).geometry);
    }
    if (result->trial < power->baseline_drops) {
        sn_sample *figures = self->details->policies[RULE].figures;
        sn_sample_add(&figures[SUM_RATE], result->measures[SN_SUM_RATE]);
        sn_sample_add(&figures[TOTAL_POWER_W], result->measures[SN_TOTAL_POWER_W]);
        sn_sample_add(&figures[OUTAGE], result->measures[SN_OUTAGE]);
        for (sn_baseline baseline = 0; baseline < SN_BASELINES; baseline++) {
            add_baseline(&self->details->policies[baseline], experiment, result, baseline);
        }
    }
}

static json_t *json_interval(sn_interval interval)
{
    return json_pack("{so so so}", "value", sn_json_number(interval.value), "lo", sn_json_number(interval.lo), "hi",
                     sn_json_number(interval.hi));
}

json_t *sn_json_mean(const sn_experiment *experiment, sn_sample sample, double most)
{
    sample.high = most;
    const sn_interval mean = sn_mean_interval(&sample);
    return json_interval(sn_sampling_of(experiment) == SN_DRAWN ? mean : sn_no_interval(mean.value));
}

typedef struct band {
    float share[SN_LEVELS], low[SN_LEVELS], high[SN_LEVELS];
} band;

/* In a tail a few drops make most of the share, so the band must allow for skew. */
static void find_band(const cdf_sums *of, double drops, bool drawn, band *cdf)
{
    for (size_t level = 0; level < SN_LEVELS; level++) {
        const double sum = of->sum[level];
        const double mean = sum / drops;
        const double squares = of->squares[level] - mean * sum;
        const double cubes = of->cubes[level] - mean * (3 * squares + mean * sum);
        const bool varies = squares > 1e-12 * of->squares[level]; /* any less is rounding */
        const sn_interval share = !drawn || drops < 2 ? sn_no_interval(mean)
                                  : varies            ? sn_skewed_interval(&(sn_sample){{drops, mean, squares}, cubes})
                                                      : (sn_interval){mean, mean, mean};
        cdf->share[level] = (float)share.value;
        cdf->low[level] = (float)CLAMP(share.lo, 0, 1);
        cdf->high[level] = (float)CLAMP(share.hi, 0, 1);
    }
}

static double shown(const view *as, double db)
{
    if (as->as_rate) {
        return isinf(db) ? SN_MAX(db, 0) : sn_log1p(sn_from_db(db)) / G_LN2;
    }
    return as->offset_db == 0 ? db : round((db + as->offset_db) * SN_LEVELS_PER_DB) / SN_LEVELS_PER_DB;
}

/* A percentile's interval is where the band around the CDF crosses its share (Woodruff's method). */
static json_t *percentiles(const band *cdf, const view *as)
{
    json_t *found = json_object();
    for (int percent = 5; percent <= 95; percent += as->percent_step) {
        const double share = percent / 100.0;
        const sn_interval db = {sn_percentile_db(cdf->share, share), sn_percentile_db(cdf->high, share),
                                sn_percentile_db(cdf->low, share)};
        g_autofree char *name = g_strdup_printf("p%d", percent);
        const sn_interval in_unit = {shown(as, db.value), shown(as, db.lo), shown(as, db.hi)};
        json_t *entry = json_interval(in_unit);
        if (isinf(in_unit.value)) {
            const double end_db = sn_level_db(db.value < 0 ? 0 : SN_LEVELS - 1);
            json_object_set_new(entry, db.value < 0 ? "below" : "above", json_real(shown(as, end_db)));
        }
        json_object_set_new(found, name, entry);
    }
    return found;
}

/* A row at each level where the CDF rises. */
static void add_rows(const char *policy_name, const view *as, const band *cdf, GString *csv)
{
    for (int level = 0; level < SN_LEVELS; level++) {
        if (cdf->share[level] > (level ? cdf->share[level - 1] : 0)) {
            const double db = sn_level_db(level);
            g_string_append_printf(csv, "%s,%s,%.6g,%.6g", policy_name, as->name, shown(as, db), cdf->share[level]);
            g_string_append_printf(csv, isnan(cdf->low[level]) ? ",,\n" : ",%.6g,%.6g\n", cdf->low[level],
                                   cdf->high[level]);
        }
    }
}

/* `views` ends with a NULL name. */
static json_t *describe(const char *name, const cdf_sums *cdfs, double drops, const view *views, bool drawn,
                        GString *csv)
{
    json_t *entry = json_pack("{sI}", "drops", (json_int_t)drops);
    for (const view *as = views; as->name; as++) {
        band cdf;
        find_band(&cdfs[as->cdf], drops, drawn, &cdf);
        json_object_set_new(entry, as->name, percentiles(&cdf, as));
        add_rows(name, as, &cdf, csv);
    }
    return entry;
}

static void report_details(totals *self, const sn_experiment *experiment, json_t *summary, GString *csv)
{
    const bool drawn = sn_sampling_of(experiment) == SN_DRAWN;
    json_t *distributions = json_object();
    json_t *baselines = json_object();
    for (size_t turn = 0; turn < POLICIES; turn++) {
        const size_t index = (RULE + turn) % POLICIES;
        const policy *one = &self->details->policies[index];
        if (one->drops > 0) {
            json_object_set_new(distributions, policy_names[index],
                                describe(policy_names[index], one->cdfs, one->drops, policy_views, drawn, csv));
        }
        if (one->figures[SUM_RATE].moments.count > 0) {
            json_t *entry = json_pack("{sI}", "drops", (json_int_t)one->figures[SUM_RATE].moments.count);
            for (size_t figure = 0; figure < FIGURES; figure++) {
                json_object_set_new(entry, figure_names[figure],
                                    sn_json_mean(experiment, one->figures[figure], figure == OUTAGE ? 1 : INFINITY));
            }
            json_object_set_new(baselines, policy_names[index], entry);
        }
    }
    const sn_power *power = experiment->data;
    if (power->has_geometry && self->count > 0) {
        const view views[] = {geometry_view(power, SN_COUPLING_LOSS),
                              geometry_view(power, SN_GEOMETRY),
                              geometry_view(power, SN_GEOMETRY_WITHOUT_NOISE),
                              {0}};
        json_t *network = describe("network", self->details->geometry, self->count, views, drawn, csv);
        json_object_set_new(distributions, "network", network);
        if (power->calibration) {
            json_object_set_new(summary, "calibration", sn_compare_calibration(power->calibration, network));
        }
    }
    json_t *outages = json_array();
    for (uint32_t link = 0; link < experiment->plan.nodes; link++) {
        const sn_moments *outage = &link_outages(self)[link];
        json_array_append_new(outages, sn_json_number(outage->count > 0 ? outage->mean : NAN));
    }
    json_object_update_new(summary, json_pack("{so so so}", "distributions", distributions, "baselines", baselines,
                                              "link_outage", outages));
}

static sn_status finish(void *own, const sn_experiment *experiment, json_t *summary, const sn_tables *tables,
                        sn_error *err)
{
    totals *self = own;
    if (((const sn_power *)experiment->data)->channel && self->first > 0) {
        json_t *exact = json_object();
        sn_power_exact_of(experiment, self->first, exact);
        json_object_set_new(summary, "exact", exact);
    }
    if (experiment->model_values) {
        g_autoptr(GString) csv = g_string_new(NULL);
        report_details(self, experiment, summary, csv);
        tables->table(tables->context, "distributions.csv", "policy,quantity,value,share,share_lo,share_hi", csv->str,
                      err);
    }
    return sn_save_channel(experiment, self->first, self->count, tables, err);
}

const sn_accumulator sn_power_accumulator = {.bytes = bytes, .add = add, .finish = finish};
