/* The map of a drop, the distributions of SIR, power and rate beside the baselines', and the optimum. */
#include "report/drawing.h"

enum { MOST_JOINED = 400, FEW_LINKS = 8 };

typedef struct place {
    double x, y;
    size_t serving;
} place;

/* Keeps the last slot in the file. */
static void read_layout(const sn_saved_run *run, GArray *sites, GArray *mobiles)
{
    g_autoptr(sn_table) table = sn_run_table(run, "layout.csv");
    const int kind = sn_table_column(table, "kind");
    const int index = sn_table_column(table, "index");
    const int x = sn_table_column(table, "x_m");
    const int y = sn_table_column(table, "y_m");
    const int serving = sn_table_column(table, "serving");
    while (sn_table_next(table)) {
        GArray *list = strcmp(sn_table_text(table, kind), "site") == 0 ? sites : mobiles;
        const double site = sn_table_number(table, serving);
        if (sn_table_number(table, index) == 0) {
            g_array_set_size(list, 0);
        }
        const place at = {sn_table_number(table, x), sn_table_number(table, y),
                          site >= 0 && site < sites->len ? (size_t)site : SIZE_MAX};
        g_array_append_val(list, at);
    }
}

static double setting(const sn_saved_run *run, const char *path)
{
    const sn_value *value = sn_value_find(run->scenario, path);
    double number;
    return value && value->text && sn_parse_number(value->text, &number) ? number : NAN;
}

static void draw_cells(sn_plot *plot, const GArray *sites, double spacing_m)
{
    sn_series *edges = sn_plot_series(plot, (sn_style){NULL, SN_PATH, SN_GREY, .size = 0.5});
    for (size_t site = 0; site < sites->len; site++) {
        const place *at = &g_array_index(sites, place, site);
        for (int corner = 0; corner <= 6; corner++) {
            const double angle = G_PI / 6 + corner * G_PI / 3;
            sn_series_add(edges, at->x + spacing_m / sqrt(3) * cos(angle), at->y + spacing_m / sqrt(3) * sin(angle));
        }
        sn_series_add(edges, NAN, NAN);
    }
}

/* A line across the whole map would only show that the world wraps, so long ones are left out. */
static void draw_links(sn_plot *plot, const GArray *sites, const GArray *mobiles, double spacing_m)
{
    sn_series *links = sn_plot_series(plot, (sn_style){NULL, SN_PATH, SN_GREY, .faint = true});
    for (size_t i = 0; i < mobiles->len; i++) {
        const place *mobile = &g_array_index(mobiles, place, i);
        const place *site = mobile->serving < sites->len ? &g_array_index(sites, place, mobile->serving) : NULL;
        if (site && !(hypot(site->x - mobile->x, site->y - mobile->y) > 1.2 * spacing_m)) {
            sn_series_add(links, mobile->x, mobile->y);
            sn_series_add(links, site->x, site->y);
            sn_series_add(links, NAN, NAN);
        }
    }
}

static void plot_map(sn_report *report, const sn_saved_run *run)
{
    g_autoptr(GArray) sites = g_array_new(false, false, sizeof(place));
    g_autoptr(GArray) mobiles = g_array_new(false, false, sizeof(place));
    read_layout(run, sites, mobiles);
    const json_t *sir_db = sn_run_json(run, "final.sir_db");
    if (!mobiles->len || json_array_size(sir_db) != mobiles->len) {
        return;
    }
    sn_plot *plot = sn_report_plot(report, "map", "Sites and users, coloured by SIR");
    plot->caption = sn_plot_textf(plot, "Drop %.0f in its last slot.", sn_run_number(run, "trial"));
    plot->x = (sn_plot_axis){"x (m)"};
    plot->y = (sn_plot_axis){"y (m)"};
    plot->z = (sn_plot_axis){"SIR (dB)"};
    plot->equal_aspect = true;
    plot->most_points = 8 * (size_t)(sites->len + mobiles->len);
    const double spacing_m = setting(run, "network.layout.spacing_m");
    if (!isnan(spacing_m) && sites->len <= MOST_JOINED) {
        draw_cells(plot, sites, spacing_m);
    }
    if (mobiles->len <= MOST_JOINED) {
        draw_links(plot, sites, mobiles, spacing_m);
    }
    const bool paired = !sn_value_find(run->scenario, "network.direction");
    sn_series *masts = sn_plot_series(
        plot, (sn_style){paired ? "transmitter" : "site", SN_DOTS, SN_INK, SN_TRIANGLE, .size = paired ? 0.7 : 1.2});
    for (size_t i = 0; i < sites->len; i++) {
        sn_series_add(masts, g_array_index(sites, place, i).x, g_array_index(sites, place, i).y);
    }
    sn_series *users = sn_plot_series(plot, (sn_style){NULL, SN_DOTS});
    sn_series *absent = NULL;
    for (size_t i = 0; i < mobiles->len; i++) {
        const place *at = &g_array_index(mobiles, place, i);
        if (json_is_number(json_array_get(sir_db, i))) {
            sn_series_add_shaded(users, at->x, at->y, json_number_value(json_array_get(sir_db, i)));
        } else {
            absent =
                absent ? absent : sn_plot_series(plot, (sn_style){"absent or removed", SN_DOTS, SN_GREY, SN_CROSS});
            sn_series_add(absent, at->x, at->y);
        }
    }
}

/* Among several runs, only the rules are laid over each other. */
static void plot_distribution(sn_report *report, const sn_saved_run *run, const char *wanted, const char *title,
                              const char *label)
{
    g_autoptr(sn_table) table = sn_run_table(run, "distributions.csv");
    const int policy = sn_table_column(table, "policy");
    const int quantity = sn_table_column(table, "quantity");
    g_autofree char *name = g_strconcat("distribution-", wanted, NULL);
    g_autofree char *current = NULL;
    sn_series *series = NULL;
    while (sn_table_next(table)) {
        const bool is_rule = strcmp(sn_table_text(table, policy), "rule") == 0;
        if (strcmp(sn_table_text(table, quantity), wanted) != 0 || (run->label && !is_rule)) {
            continue;
        }
        if (g_strcmp0(current, sn_table_text(table, policy)) != 0) {
            g_free(current);
            current = g_strdup(sn_table_text(table, policy));
            sn_plot *plot = sn_report_shared_plot(report, name, title);
            plot->x = (sn_plot_axis){label};
            plot->y = (sn_plot_axis){"share at or below", .low = 0, .high = 1};
            plot->caption = "Over all links and measured slots. Bands are 95% intervals over drops.";
            const char *words = is_rule ? json_string_value(sn_run_json(run, "rule")) : current;
            series =
                sn_plot_series(plot, (sn_style){run->label ? run->label : words, SN_STEPS, run->colour,
                                                .dashed = !is_rule, .size = is_rule ? 1.4 : 0.8,
                                                .outside_range = strcmp(current, "wmmse") == 0 && wanted[0] == 's'});
            sn_series_add(series, sn_table_named(table, "value") - 1e-6, 0);
        }
        sn_series_add_interval(series, sn_table_named(table, "value"), sn_table_named(table, "share"),
                               sn_table_named(table, "share_lo"), sn_table_named(table, "share_hi"));
    }
}

/* A policy has no result in a drop where it diverged, or has no answer. */
static const char *describe_drops(sn_plot *plot, json_t *baselines)
{
    double most = 0;
    const char *policy;
    json_t *entry;
    json_object_foreach(baselines, policy, entry)
    {
        most = fmax(most, sn_json_get(entry, "drops"));
    }
    const char *words = sn_plot_textf(plot, "Means over the same %.0f drops, with 95%% intervals.", most);
    json_object_foreach(baselines, policy, entry)
    {
        if (sn_json_get(entry, "drops") < most) {
            words = sn_plot_textf(plot, "%s Only %.0f count for %s.", words, sn_json_get(entry, "drops"), policy);
        }
    }
    return words;
}

static void plot_baselines(sn_report *report, const sn_saved_run *run, const char *figure, const char *title)
{
    json_t *baselines = (json_t *)sn_run_json(run, "baselines");
    if (json_object_size(baselines) < 2) {
        return;
    }
    g_autofree char *name = g_strconcat("baselines-", figure, NULL);
    sn_plot *plot = sn_report_plot(report, name, title);
    plot->caption = describe_drops(plot, baselines);
    plot->y = (sn_plot_axis){sn_column_label(plot, figure), .from_zero = true};
    sn_series *bars = sn_plot_series(plot, (sn_style){NULL, SN_BARS});
    const char *policy;
    json_t *entry;
    json_object_foreach(baselines, policy, entry)
    {
        const char *rule = strcmp(policy, "rule") == 0 ? json_string_value(sn_run_json(run, "rule")) : NULL;
        const json_t *mean = json_object_get(entry, figure);
        sn_series_add_interval(bars, sn_axis_category(&plot->x, rule ? rule : policy), sn_json_get(mean, "value"),
                               sn_json_get(mean, "lo"), sn_json_get(mean, "hi"));
    }
}

static void plot_link_outage(sn_report *report, const sn_saved_run *run)
{
    const json_t *measured = sn_run_json(run, "link_outage");
    const json_t *theory = sn_run_json(run, "exact.rayleigh_outage");
    if (!theory || !measured || sn_value_find(run->scenario, "network.layout")) {
        return;
    }
    sn_plot *plot = sn_report_plot(report, "outage", "Each link's outage");
    plot->x = (sn_plot_axis){"link", .whole = true};
    plot->y = (sn_plot_axis){"share of slots", .from_zero = true};
    sn_series *fixed =
        sn_plot_series(plot, (sn_style){"theory, for fixed powers", SN_DOTS, SN_GREY, SN_DIAMOND, .size = 1.5});
    sn_series *found = sn_plot_series(plot, (sn_style){"measured", SN_DOTS});
    for (size_t link = 0; link < json_array_size(measured); link++) {
        if (json_is_number(json_array_get(measured, link)) && json_is_number(json_array_get(theory, link))) {
            sn_series_add(fixed, (double)link, json_number_value(json_array_get(theory, link)));
            sn_series_add(found, (double)link, json_number_value(json_array_get(measured, link)));
        }
    }
}

static double dbm(const json_t *powers_w, size_t link)
{
    return 30 + 10 * log10(json_number_value(json_array_get(powers_w, link)));
}

/* With few links, the plot of power against slot shows this. */
static void plot_optimum(sn_report *report, const sn_saved_run *run)
{
    const json_t *last_w = sn_run_json(run, "final.power_w");
    const json_t *optimum_w = sn_run_json(run, "exact.power_w");
    const size_t links = json_array_size(last_w);
    if (links <= FEW_LINKS || json_array_size(optimum_w) != links) {
        return;
    }
    sn_plot *plot = sn_report_plot(report, "optimum", "Last power beside the optimum");
    plot->x = (sn_plot_axis){"exact optimum (dBm)"};
    plot->y = (sn_plot_axis){"power in the last slot (dBm)"};
    sn_series *equal = sn_plot_series(plot, (sn_style){"equal", SN_LINE, SN_INK, .dashed = true});
    sn_series *last = sn_plot_series(plot, (sn_style){"a link", SN_DOTS});
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t link = 0; link < links; link++) {
        const double optimum = dbm(optimum_w, link);
        sn_series_add(last, optimum, dbm(last_w, link));
        least = isfinite(optimum) ? fmin(least, optimum) : least;
        most = fmax(most, optimum);
    }
    sn_series_add(equal, least, least);
    sn_series_add(equal, most, most);
}

void sn_plot_power_control(sn_report *report, const sn_saved_run *run)
{
    if (run->is_study) { /* its tables mix the rows of many points */
        return;
    }
    plot_map(report, run);
    plot_distribution(report, run, "sir_db", "Distribution of SIR", "SIR (dB)");
    plot_distribution(report, run, "power_dbm", "Distribution of power", "power (dBm)");
    plot_distribution(report, run, "rate_bps_hz", "Distribution of rate", "rate (bit/s/Hz)");
    plot_baselines(report, run, "sum_rate_bps_hz", "Sum rate beside the baselines");
    plot_baselines(report, run, "outage", "Outage beside the baselines");
    plot_link_outage(report, run);
    plot_optimum(report, run);
}
