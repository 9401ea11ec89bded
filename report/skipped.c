#include "report/skipped.h"

typedef struct stretch {
    double from, to, low, high;
} stretch;

/* Format 1 has no ranges.csv, so any skipped slot may hide a swing. An empty list under this key says so. */
static const char UNKNOWN[] = "unknown";

static char *key_of(double point, double node, const char *column)
{
    return g_strdup_printf("%.0f %.0f %s", point, node, column);
}

sn_swings *sn_swings_read(const sn_saved_run *run, const char *name, sn_series *const *wanted, size_t points)
{
    sn_swings *swings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    if (sn_run_number(run, "format") == 1) {
        g_hash_table_insert(swings, g_strdup(UNKNOWN), g_array_new(false, false, sizeof(stretch)));
    }
    g_autoptr(sn_table) table = sn_run_table(run, name);
    while (sn_table_next(table)) {
        const double point = wanted ? sn_table_named(table, "point") : 0;
        if (wanted && !(point >= 0 && point < (double)points && wanted[(size_t)point])) {
            continue;
        }
        g_autofree char *key = key_of(point, fmax(sn_table_named(table, "node"), 0),
                                      sn_table_text(table, sn_table_column(table, "column")));
        GArray *list = g_hash_table_lookup(swings, key);
        if (!list) {
            list = g_array_new(false, false, sizeof(stretch));
            g_hash_table_insert(swings, g_steal_pointer(&key), list);
        }
        const stretch row = {sn_table_named(table, "from_slot"), sn_table_named(table, "slot"),
                             sn_table_named(table, "low"), sn_table_named(table, "high")};
        g_array_append_val(list, row);
    }
    return swings;
}

const GArray *sn_swings_of(sn_swings *swings, size_t point, size_t node, const char *column)
{
    g_autofree char *key = key_of((double)point, (double)node, column);
    const GArray *known = g_hash_table_lookup(swings, key);
    return known ? known : g_hash_table_lookup(swings, UNKNOWN);
}

void sn_gapped_add(sn_gapped_line *to, double slot, double y, double low, double high)
{
    const size_t count = to->stretches ? to->stretches->len : 0;
    while (to->next < count && g_array_index(to->stretches, stretch, to->next).to < slot) {
        to->next++;
    }
    const stretch *in = to->next < count ? &g_array_index(to->stretches, stretch, to->next) : NULL;
    const bool adjacent = to->dots && slot <= to->last_slot + 1;
    const bool swung = in ? slot > in->from : to->stretches && !count;
    to->last_slot = slot;
    if (adjacent || !swung) {
        sn_series_add_interval(to->line, slot, y, low, high);
        return;
    }
    sn_series_add(to->line, slot, NAN);
    if (in && slot == in->to && (to->next + 1 == count || in[1].from > slot)) { /* the line starts again */
        sn_series_add_interval(to->line, slot, y, low, high);
    } else if (to->dots) {
        sn_series_add_interval(to->dots, slot, y, low, high);
    }
}

sn_series *sn_plot_gap_dots(sn_plot *plot, const sn_series *line)
{
    return sn_plot_series(plot, (sn_style){NULL, SN_DOTS, .size = 0.45, .with = line, .in_order = true});
}

sn_gapped_line sn_gapped_open(sn_plot *plot, sn_series *line, const GArray *stretches, bool has_band)
{
    const bool dotted = line && stretches && (!has_band || !stretches->len);
    return (sn_gapped_line){line, stretches, dotted ? sn_plot_gap_dots(plot, line) : NULL};
}

void sn_plot_swings(sn_plot *plot, const sn_saved_run *run, sn_style style, const GArray *stretches, double scale,
                    double last_slot)
{
    sn_series *band = NULL;
    double reached = NAN;
    for (size_t i = 0; stretches && i < stretches->len; i++) {
        const stretch *at = &g_array_index(stretches, stretch, i);
        if (!(at->from < last_slot)) {
            break;
        }
        if (!band) {
            band = sn_plot_series(plot, style);
        } else if (at->from > reached) {
            sn_series_add(band, reached, NAN);
        }
        reached = fmin(at->to, last_slot);
        sn_series_add_interval(band, at->from, NAN, scale * at->low, scale * at->high);
        sn_series_add_interval(band, reached, NAN, scale * at->low, scale * at->high);
    }
    const char *words = " Where slots are skipped and the first trial rose and fell between them, a band gives its "
                        "lowest and highest value.";
    const char *caption = plot->caption ? plot->caption : "";
    if (band && !strstr(caption, words)) {
        plot->caption = sn_run_textf(run, "%s%s", caption, words);
    }
}
