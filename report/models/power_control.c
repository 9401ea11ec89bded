/* The map of a drop, the distributions of SIR, power and rate beside the baselines', and the optimum. */
#include "report/drawing.h"

enum { MOST_JOINED = 400, FEW_LINKS = 8 };

const sn_distributed sn_distributed_quantities[SN_DISTRIBUTED] = {
    {"sir_db", "Distribution of SIR", "SIR (dB)"},
    {"power_dbm", "Distribution of power", "power (dBm)"},
    {"rate_bps_hz", "Distribution of rate", "rate (bit/s/Hz)"},
    {"coupling_loss_db", "Distribution of coupling loss", "loss to the serving cell (dB)", true},
    {"geometry_db", "Distribution of geometry", "downlink SIR, all cells at one power (dB)", true},
    {"geometry_without_noise_db", "Distribution of geometry without noise", "downlink SIR without noise (dB)", true},
};

typedef struct place {
    double x, y;
    size_t serving;
    double azimuth_deg; /* of a sector; else NAN */
    bool indoor;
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
                          site >= 0 && site < sites->len ? (size_t)site : SIZE_MAX,
                          sn_table_named(table, "azimuth_deg"), !isnan(sn_table_named(table, "depth_m"))};
        g_array_append_val(list, at);
    }
}

static double setting(const sn_saved_run *run, const char *path)
{
    const sn_value *value = sn_value_find(run->scenario, path);
    double number;
    return value && value->text && sn_parse_number(value->text, &number) ? number : NAN;
}

/* With sectors, the table has a row for each, and `serving` counts those. */
static const char *cell_word(const GArray *sites)
{
    return sites->len && !isnan(g_array_index(sites, place, 0).azimuth_deg) ? "sector" : "site";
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

/* An arrow's shaft and head, the way that each sector faces. */
static void draw_sectors(sn_plot *plot, const GArray *sites, const GArray *mobiles, double spacing_m)
{
    const place *first = &g_array_index(sites, place, 0);
    double reach_m = 0;
    for (size_t i = 0; i < mobiles->len; i++) {
        const place *mobile = &g_array_index(mobiles, place, i);
        reach_m = fmax(reach_m, hypot(mobile->x - first->x, mobile->y - first->y));
    }
    const double length_m = isnan(spacing_m) ? 0.1 * reach_m : 0.3 * spacing_m;
    const double corners[][2] = {{0, 0}, {1, 0}, {0.75, 0.2}, {0.75, -0.2}, {1, 0}, {NAN, NAN}}; /* length, angle */
    sn_series *arrows = sn_plot_series(plot, (sn_style){"sector's azimuth", SN_PATH, SN_INK, .size = 0.6});
    for (const place *site = first; site < first + sites->len; site++) {
        for (size_t corner = 0; corner < SN_COUNT(corners); corner++) {
            const double angle = site->azimuth_deg * G_PI / 180 + corners[corner][1];
            sn_series_add(arrows, site->x + length_m * corners[corner][0] * cos(angle),
                          site->y + length_m * corners[corner][0] * sin(angle));
        }
    }
}

/* The copy of a site that is nearest to a mobile, in a world of hexagonal rings that wraps around. */
static place nearest_copy(const place *site, const place *mobile, double spacing_m, double rings)
{
    const double shift[] = {spacing_m * (1.5 * rings + 1), spacing_m * rings * sqrt(0.75)};
    place best = *site;
    for (int turn = 0; turn < 6; turn++) {
        const double angle = turn * G_PI / 3;
        const place copy = {site->x + shift[0] * cos(angle) - shift[1] * sin(angle),
                            site->y + shift[0] * sin(angle) + shift[1] * cos(angle)};
        if (hypot(copy.x - mobile->x, copy.y - mobile->y) < hypot(best.x - mobile->x, best.y - mobile->y)) {
            best = copy;
        }
    }
    return best;
}

static void draw_links(sn_plot *plot, const sn_saved_run *run, const GArray *sites, const GArray *mobiles,
                       double spacing_m, double rings)
{
    sn_series *links = sn_plot_series(plot, (sn_style){NULL, SN_PATH, SN_GREY, .size = 0.5});
    sn_series *copies = sn_plot_series(
        plot, (sn_style){"a site, across the wrapped edge", SN_DOTS, SN_GREY, SN_TRIANGLE, .dashed = true});
    for (size_t i = 0; i < mobiles->len; i++) {
        const place *mobile = &g_array_index(mobiles, place, i);
        if (mobile->serving >= sites->len) {
            continue;
        }
        const place *site = &g_array_index(sites, place, mobile->serving);
        const place end = nearest_copy(site, mobile, spacing_m, rings);
        sn_series_add(links, mobile->x, mobile->y);
        sn_series_add(links, end.x, end.y);
        sn_series_add(links, NAN, NAN);
        if (end.x != site->x || end.y != site->y) {
            sn_series_add(copies, end.x, end.y);
            sn_series_name_point(copies, sn_run_textf(run, "%s %zu, wrapped", cell_word(sites), mobile->serving));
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
    plot->caption =
        sn_run_textf(run, "Drop %.0f alone, in its last slot. %s", sn_run_number(run, "trial"),
                     mobiles->len <= MOST_JOINED
                         ? "A line joins each user to the site that serves it, which need not be the nearest."
                         : "Point at a user for the site that serves it, which need not be the nearest.");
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
        draw_links(plot, run, sites, mobiles, spacing_m, setting(run, "network.layout.rings"));
    }
    if (sites->len <= MOST_JOINED && g_str_equal(cell_word(sites), "sector")) {
        draw_sectors(plot, sites, mobiles, spacing_m);
    }
    const bool paired = !sn_value_find(run->scenario, "network.direction");
    sn_series *masts = sn_plot_series(
        plot, (sn_style){paired ? "transmitter" : "site", SN_DOTS, SN_INK, SN_TRIANGLE, .size = paired ? 0.7 : 1.2});
    for (size_t i = 0; i < sites->len; i++) {
        sn_series_add(masts, g_array_index(sites, place, i).x, g_array_index(sites, place, i).y);
        sn_series_name_point(masts, sn_run_textf(run, "%s %zu", paired ? "transmitter" : cell_word(sites), i));
    }
    const bool has_indoors = setting(run, "network.layout.indoor_share") > 0;
    sn_series *users =
        sn_plot_series(plot, (sn_style){has_indoors ? "outdoors" : NULL, SN_DOTS, has_indoors ? SN_GREY : 0});
    sn_series *indoors =
        has_indoors ? sn_plot_series(plot, (sn_style){"indoors", SN_DOTS, SN_GREY, SN_SQUARE, .size = 0.8}) : users;
    sn_series *absent = sn_plot_series(plot, (sn_style){"absent or removed", SN_DOTS, SN_GREY, SN_CROSS});
    for (size_t i = 0; i < mobiles->len; i++) {
        const place *at = &g_array_index(mobiles, place, i);
        const char *name = paired || at->serving >= sites->len
                               ? sn_run_node_label(run, i)
                               : sn_run_textf(run, "mobile %zu, served by %s %zu", i, cell_word(sites), at->serving);
        const double shade = sn_json_item(sir_db, i);
        sn_series *series = isnan(shade) ? absent : at->indoor ? indoors : users;
        if (isnan(shade)) {
            sn_series_add(series, at->x, at->y);
        } else {
            sn_series_add_shaded(series, at->x, at->y, shade);
        }
        sn_series_name_point(series, name);
    }
}

sn_plot *sn_open_distribution(sn_report *report, const sn_saved_run *run, const char *prefix, const sn_distributed *of)
{
    sn_plot *plot = sn_report_shared_plot(report, sn_run_textf(run, "%s%s", prefix, of->name), of->title);
    plot->x = (sn_plot_axis){of->label};
    plot->y = (sn_plot_axis){"share at or below", .low = 0, .high = 1};
    return plot;
}

/* Among several runs, only the rules are laid over each other. */
static void plot_distribution(sn_report *report, const sn_saved_run *run, const sn_distributed *of)
{
    const char *wanted = of->name;
    g_autoptr(sn_table) table = sn_run_table(run, "distributions.csv");
    const int policy = sn_table_column(table, "policy");
    const int quantity = sn_table_column(table, "quantity");
    const char *current = NULL;
    sn_series *series = NULL;
    while (sn_table_next(table)) {
        const bool is_rule = of->of_network || strcmp(sn_table_text(table, policy), "rule") == 0;
        if (strcmp(sn_table_text(table, quantity), wanted) != 0 || (run->label && !is_rule)) {
            continue;
        }
        if (g_strcmp0(current, sn_table_text(table, policy)) != 0) {
            current = sn_run_textf(run, "%s", sn_table_text(table, policy));
            sn_plot *plot = sn_open_distribution(report, run, "distribution-", of);
            if (!plot->caption) {
                plot->caption = of->of_network
                                    ? "Over all users, without fading. The curve's band is its 95% interval over drops."
                                    : "Over all links and measured slots. Bands are 95% intervals over drops.";
                plot->section = json_object_get(sn_run_json(run, "calibration"), wanted) ? SN_OF_STUDY : plot->section;
                plot->meaning = sn_explanation(run, wanted);
                sn_plot_calibration(plot, run, wanted);
            }
            const char *words = of->of_network ? "this run"
                                : is_rule      ? json_string_value(sn_run_json(run, "rule"))
                                               : current;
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
static const char *describe_drops(const sn_saved_run *run, json_t *baselines)
{
    double most = 0;
    const char *policy;
    json_t *entry;
    json_object_foreach(baselines, policy, entry)
    {
        most = fmax(most, sn_json_get(entry, "drops"));
    }
    const char *words = sn_run_textf(run, "Means over the same %.0f drops, with 95%% intervals.", most);
    json_object_foreach(baselines, policy, entry)
    {
        if (sn_json_get(entry, "drops") < most) {
            words = sn_run_textf(run, "%s Only %.0f count for %s.", words, sn_json_get(entry, "drops"), policy);
        }
    }
    return words;
}

void sn_plot_policies(sn_plot *plot, const json_t *policies, const char *figure, const char *rule_label)
{
    sn_series *bars = sn_plot_series(plot, (sn_style){NULL, SN_BARS});
    const char *policy;
    json_t *entry;
    json_object_foreach((json_t *)policies, policy, entry)
    {
        const double x = sn_axis_category(&plot->x, strcmp(policy, "rule") == 0 ? rule_label : policy);
        const json_t *mean = figure ? json_object_get(entry, figure) : entry;
        sn_series_add_interval(bars, x, sn_json_get(mean, "value"), sn_json_get(mean, "lo"), sn_json_get(mean, "hi"));
    }
}

static void plot_baselines(sn_report *report, const sn_saved_run *run, const char *figure, const char *title)
{
    json_t *baselines = (json_t *)sn_run_json(run, "baselines");
    if (json_object_size(baselines) < 2) {
        return;
    }
    sn_plot *plot = sn_report_plot(report, sn_run_textf(run, "baselines-%s", figure), title);
    plot->caption = describe_drops(run, baselines);
    plot->meaning = sn_explanation(run, figure);
    plot->y = (sn_plot_axis){sn_column_words(run, figure), .from_zero = true};
    sn_plot_policies(plot, baselines, figure, sn_run_text(run, "rule"));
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
        if (!isnan(sn_json_item(measured, link) + sn_json_item(theory, link))) {
            sn_series_add(fixed, (double)link, sn_json_item(theory, link));
            sn_series_add(found, (double)link, sn_json_item(measured, link));
            sn_series_name_point(found, sn_run_node_label(run, link));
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
    if (sn_run_json(run, "exact.drop")) {
        plot->caption = sn_run_textf(run, "Drop %.0f alone. The optimum is for its mean gains in slot 0.",
                                     sn_run_number(run, "exact.drop"));
    }
    plot->x = (sn_plot_axis){"exact optimum (dBm)"};
    plot->y = (sn_plot_axis){"power in the last slot (dBm)"};
    sn_series *equal = sn_plot_series(plot, (sn_style){"equal", SN_LINE, SN_INK, .dashed = true});
    sn_series *last = sn_plot_series(plot, (sn_style){"a link", SN_DOTS});
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t link = 0; link < links; link++) {
        const double optimum = dbm(optimum_w, link);
        sn_series_add(last, optimum, dbm(last_w, link));
        sn_series_name_point(last, sn_run_node_label(run, link));
        least = isfinite(optimum) ? fmin(least, optimum) : least;
        most = fmax(most, optimum);
    }
    sn_series_add(equal, least, least);
    sn_series_add(equal, most, most);
}

void sn_plot_power_control(sn_report *report, const sn_saved_run *run)
{
    plot_map(report, run);
    for (size_t i = 0; i < SN_DISTRIBUTED; i++) {
        plot_distribution(report, run, &sn_distributed_quantities[i]);
    }
    plot_baselines(report, run, "sum_rate_bps_hz", "Sum rate beside the baselines");
    plot_baselines(report, run, "outage", "Outage beside the baselines");
    plot_link_outage(report, run);
    plot_optimum(report, run);
}
