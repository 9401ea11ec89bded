/* Names of columns and keys, in words and with their units. */
#include "report/parts.h"

#include <string.h>

typedef struct wording {
    const char *name, *words;
} wording;

static const wording units[] = {
    {"_bps_hz", "bit/s/Hz"}, {"_dbm", "dBm"}, {"_db", "dB"}, {"_mw", "mW"},    {"_w", "W"},   {"_ms", "ms"},
    {"_us", "\u00b5s"},      {"_hz", "Hz"},   {"_m", "m"},   {"_kmh", "km/h"}, {"_km", "km"}, {"_bps", "bit/s"},
};
static const wording counted_in_slots[] = {{"delay"}, {"age"}, {"period"}, {"tau"}};
static const wording capitals[] = {{"sir", "SIR"}, {"sinr", "SINR"}, {"rms", "RMS"}, {"v", "V"}, {"snr", "SNR"}};

static const char *look_up(const wording *table, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(table[i].name, name) == 0) {
            return table[i].words ? table[i].words : name;
        }
    }
    return NULL;
}

char *sn_column_words(const char *name)
{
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
        if (!unit && !part[1] && look_up(counted_in_slots, SN_COUNT(counted_in_slots), *part)) {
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
