/* Names of columns and keys, in words and with their units. */
#include "report/drawing.h"

typedef struct wording {
    const char *name, *words;
} wording;

static const wording units[] = {
    {"_bps_hz", "bit/s/Hz"}, {"_dbm", "dBm"}, {"_db", "dB"}, {"_mw", "mW"},    {"_w", "W"},   {"_ms", "ms"},
    {"_us", "\u00b5s"},      {"_hz", "Hz"},   {"_m", "m"},   {"_kmh", "km/h"}, {"_km", "km"}, {"_bps", "bit/s"},
};
static const char *const counted_in_slots[] = {"delay", "age", "period", NULL};
/* Keys and exact answers whose names alone would mislead. */
static const wording local[] = {
    {"beta_limit", "beta limit near the optimum"}, {"rate_per_slot", "rate per slot near the optimum"},
    {"network.hebb.random", "patterns"},           {"condition_14", "Uykan's condition 14"},
    {"condition_15", "Uykan's condition 15"},      {"sync_multiplier", "sync multiplier near a stored state"}};
static const wording capitals[] = {{"sir", "SIR"},       {"sinr", "SINR"}, {"rms", "RMS"},
                                   {"v", "imbalance V"}, {"snr", "SNR"},   {"wmmse", "WMMSE"},
                                   {"fplinq", "FPLinQ"}, {"p0", "P0"},     {"p5", "5th percentile"}};

static const char *look_up(const wording *table, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(table[i].name, name) == 0) {
            return table[i].words;
        }
    }
    return NULL;
}

char *sn_column_words(const char *name)
{
    if (look_up(local, SN_COUNT(local), name)) {
        return g_strdup(look_up(local, SN_COUNT(local), name));
    }
    g_autofree char *stem = g_strdup(name);
    const char *unit = NULL;
    for (size_t i = 0; !unit && i < SN_COUNT(units); i++) {
        if (g_str_has_suffix(stem, units[i].name)) {
            unit = units[i].words;
            stem[strlen(stem) - strlen(units[i].name)] = '\0';
        }
    }
    GString *words = g_string_new(NULL);
    g_auto(GStrv) parts = g_strsplit_set(stem, "_.", -1);
    for (char **part = parts; *part; part++) {
        const bool section =
            part == parts && strchr(stem, '.') && part[1] &&
            (strcmp(*part, "links") == 0 || strcmp(*part, "network") == 0 || strcmp(*part, "rule") == 0);
        const char *capital = look_up(capitals, SN_COUNT(capitals), *part);
        if (!section || strcmp(part[1], "name") == 0) {
            g_string_append_printf(words, "%s%s", words->len ? " " : "", capital ? capital : *part);
        }
        if (!unit && !part[1] && g_strv_contains(counted_in_slots, *part)) {
            unit = "slots";
        }
    }
    if (unit) {
        g_string_append_printf(words, " (%s)", unit);
    }
    return g_string_free(words, false);
}

const char *sn_column_label(sn_plot *plot, const char *name)
{
    g_autofree char *words = sn_column_words(name);
    return sn_plot_textf(plot, "%s", words);
}

char *sn_bare_words(const char *name)
{
    char *words = strchr(name, ' ') ? g_strdup(name) : sn_column_words(name);
    char *unit = strstr(words, " (");
    if (unit) {
        *unit = '\0';
    }
    return words;
}

char *sn_title_against(const char *y_name, const char *x_name)
{
    g_autofree char *y = sn_bare_words(y_name);
    g_autofree char *x = sn_bare_words(x_name);
    *y = g_ascii_toupper(*y);
    return g_strconcat(y, " against ", x, NULL);
}

const char *sn_number_words(sn_plot *plot, double value)
{
    const bool plain = fabs(value) >= 1000 && fabs(value) < 1e7;
    return isfinite(value) ? sn_plot_textf(plot, plain ? "%.0f" : "%.4g", value) : "\u2013";
}

static void describe_scalar(GString *text, const json_t *value)
{
    if (json_is_number(value)) {
        g_string_append_printf(text, "%.6g", json_number_value(value));
    } else if (json_is_string(value)) {
        g_string_append(text, json_string_value(value));
    } else if (json_is_boolean(value)) {
        g_string_append(text, json_is_true(value) ? "yes" : "no");
    }
}

static void describe_members(GString *text, const json_t *object)
{
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)object, key, member)
    {
        if (json_is_number(member) || json_is_string(member)) {
            g_autofree char *name = sn_column_words(key);
            g_string_append_printf(text, "%s%s ", text->len ? ", " : "", name);
            describe_scalar(text, member);
        }
    }
}

void sn_describe(GString *text, const json_t *value)
{
    enum { MOST_LISTED = 8 };
    describe_scalar(text, value);
    describe_members(text, value);
    const size_t count = json_array_size(value);
    for (size_t i = 0; i < SN_MIN(count, MOST_LISTED); i++) {
        g_string_append(text, text->len ? ", " : "");
        describe_scalar(text, json_array_get(value, i));
    }
    if (text->len && count > MOST_LISTED) {
        g_string_append_printf(text, " and %zu more", count - MOST_LISTED);
    }
}
