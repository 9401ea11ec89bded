/* Names of columns and keys, in words and with their units. */
#include "report/drawing.h"

static const sn_wording units[] = {
    {"_bps_hz", "bit/s/Hz"}, {"_dbm", "dBm"}, {"_db", "dB"}, {"_mw", "mW"},    {"_w", "W"},   {"_ms", "ms"},
    {"_us", "\u00b5s"},      {"_hz", "Hz"},   {"_m", "m"},   {"_kmh", "km/h"}, {"_km", "km"}, {"_bps", "bit/s"},
};
static const char *const counted_in_slots[] = {"delay", "age", "period", NULL};
static const char *const sections[] = {"links", "network", "rule", NULL};
/* Keys and exact answers whose names alone would mislead. */
static const sn_wording local[] = {
    {"beta_limit", "beta limit near the optimum"}, {"rate_per_slot", "rate per slot near the optimum"},
    {"network.hebb.random", "patterns"},           {"condition_14", "Uykan's condition 14"},
    {"condition_15", "Uykan's condition 15"},      {"sync_multiplier", "sync multiplier near a stored state"}};
static const sn_wording capitals[] = {{"sir", "SIR"},       {"sinr", "SINR"}, {"rms", "RMS"},
                                      {"v", "imbalance V"}, {"snr", "SNR"},   {"wmmse", "WMMSE"},
                                      {"fplinq", "FPLinQ"}, {"p0", "P0"},     {"p5", "5th percentile"}};

const char *sn_look_up(const sn_wording *table, size_t count, const char *name, const char *otherwise)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(table[i].name, name) == 0) {
            return table[i].words;
        }
    }
    return otherwise;
}

char *sn_column_words(const sn_saved_run *run, const char *name)
{
    g_autofree char *stem = g_strdup(name);
    const char *unit = NULL;
    for (size_t i = 0; !unit && i < SN_COUNT(units); i++) {
        if (g_str_has_suffix(stem, units[i].name)) {
            unit = units[i].words;
            stem[strlen(stem) - strlen(units[i].name)] = '\0';
        }
    }
    g_autoptr(GString) words = g_string_new(NULL);
    g_auto(GStrv) parts = g_strsplit_set(stem, "_.", -1);
    for (char **part = parts; *part; part++) {
        const bool section = part == parts && strchr(stem, '.') && part[1] && g_strv_contains(sections, *part);
        if (!section || strcmp(part[1], "name") == 0) {
            g_string_append_printf(words, "%s%s", words->len ? " " : "",
                                   sn_look_up(capitals, SN_COUNT(capitals), *part, *part));
        }
        if (!unit && !part[1] && g_strv_contains(counted_in_slots, *part)) {
            unit = "slots";
        }
    }
    g_string_append_printf(words, unit ? " (%s)" : "", unit);
    return sn_run_textf(run, "%s", sn_look_up(local, SN_COUNT(local), name, words->str));
}

char *sn_bare_words(const sn_saved_run *run, const char *name)
{
    char *words = strchr(name, ' ') ? sn_run_textf(run, "%s", name) : sn_column_words(run, name);
    char *unit = strstr(words, " (");
    if (unit) {
        *unit = '\0';
    }
    return words;
}

char *sn_capitalised(const sn_saved_run *run, const char *words)
{
    return sn_run_textf(run, "%c%s", g_ascii_toupper(*words), *words ? words + 1 : "");
}

const char *sn_title_against(const sn_saved_run *run, const char *y_name, const char *x_name)
{
    return sn_run_textf(run, "%s against %s", sn_capitalised(run, sn_bare_words(run, y_name)),
                        sn_bare_words(run, x_name));
}

const char *sn_number_words(const sn_saved_run *run, double value)
{
    const bool plain = fabs(value) >= 1000 && fabs(value) < 1e7;
    return isfinite(value) ? sn_run_textf(run, plain ? "%.0f" : "%.4g", value) : "\u2013";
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

const char *sn_describe(const sn_saved_run *run, const json_t *value)
{
    enum { MOST_LISTED = 8 };
    g_autoptr(GString) text = g_string_new(NULL);
    describe_scalar(text, value);
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)value, key, member)
    {
        if (json_is_number(member) || json_is_string(member)) {
            sn_append_item(text, "%s ", sn_column_words(run, key));
            describe_scalar(text, member);
        }
    }
    const size_t count = json_array_size(value);
    for (size_t i = 0; i < SN_MIN(count, MOST_LISTED); i++) {
        g_string_append(text, text->len ? ", " : "");
        describe_scalar(text, json_array_get(value, i));
    }
    return sn_run_textf(run, text->len && count > MOST_LISTED ? "%s and %zu more" : "%s", text->str,
                        count - MOST_LISTED);
}
