/* Delays that the user has measured. */
#include "models/links/links.h"

#include <math.h>
#include <string.h>

enum { MOST_PING_BYTES = 256 << 20, MOST_PINGS = 10000000, SEQUENCE_WRAP = 65536 };

/* The number after the word, with a point or a comma; NAN if the line has none. */
static double number_after(const char *line, const char *word)
{
    const char *at = strstr(line, word);
    if (!at) {
        return NAN;
    }
    at += strlen(word);
    g_autofree char *digits = g_strdelimit(g_strndup(at, strspn(at, G_CSET_DIGITS ".,")), ",", '.');
    return g_ascii_isdigit(*digits) ? g_ascii_strtod(digits, NULL) : NAN;
}

GArray *sn_parse_ping(const char *text)
{
    GArray *times = g_array_new(false, false, sizeof(double));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    const double lost = -1;
    double last = NAN;
    for (char **line = lines; *line && times->len < MOST_PINGS; line++) {
        const double sequence = number_after(*line, "seq=");
        const double time_ms = fmax(number_after(*line, "time="), number_after(*line, "time<"));
        if (isnan(time_ms)) {
            if (strstr(*line, "Request timed out")) { /* Windows numbers no replies */
                g_array_append_val(times, lost);
            }
            continue;
        }
        const double ahead = isfinite(sequence - last)
                                 ? fmod(sequence - last + 1.5 * SEQUENCE_WRAP, SEQUENCE_WRAP) - SEQUENCE_WRAP / 2.0
                                 : 1;
        if (ahead < 1) { /* a late reply takes its own place, and a duplicate none */
            double *place = -ahead < times->len ? &g_array_index(times, double, times->len - 1 - (size_t)-ahead) : NULL;
            if (place && *place < 0) {
                *place = time_ms;
            }
            continue;
        }
        for (int missing = (int)ahead; missing > 1; missing--) {
            g_array_append_val(times, lost);
        }
        g_array_append_val(times, time_ms);
        last = sequence;
    }
    return times;
}

static GArray *read_ping(sn_experiment *experiment, const char *path, double slot_ms)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_value *value = sn_peek(scenario, path);
    double number;
    const char *file =
        value->kind == SN_SCALAR && !sn_parse_number(value->text, &number) && !strstr(value->text, ".mat:")
            ? sn_file(scenario, path)
            : NULL;
    g_autoptr(GMappedFile) mapped = file ? g_mapped_file_new(file, false, NULL) : NULL;
    const size_t length = mapped ? SN_MIN(g_mapped_file_get_length(mapped), MOST_PING_BYTES) : 0;
    if (!length || !g_strstr_len(g_mapped_file_get_contents(mapped), (gssize)SN_MIN(length, 4096), " from ")) {
        return NULL;
    }
    g_autofree char *text = g_strndup(g_mapped_file_get_contents(mapped), length);
    g_autoptr(GArray) times = sn_parse_ping(text);
    if (!times->len) {
        return NULL;
    }
    if (slot_ms == 0) {
        sn_reject(scenario, path,
                  "%s is ping's output, which is in milliseconds; add _ms to the key, as in delay_ms, and give slot_ms",
                  file);
    }
    for (size_t i = 0; i < times->len; i++) {
        double *time_ms = &g_array_index(times, double, i);
        *time_ms = *time_ms < 0 ? -1 : *time_ms / 2;
    }
    sn_note(experiment, "%s holds round trips; half of each is taken as the delay one way.", value->text);
    return g_steal_pointer(&times);
}

int32_t *sn_read_measured(sn_experiment *experiment, const char *path, double slot_ms, size_t *count)
{
    sn_scenario *scenario = experiment->scenario;
    g_autoptr(GArray) pings = read_ping(experiment, path, slot_ms);
    const sn_matrix *numbers = pings ? NULL : sn_numbers(scenario, path);
    if (numbers && numbers->rows > 1 && numbers->columns > 1) {
        sn_reject(scenario, path, "%s has %zu columns; give one column of delays", path, numbers->columns);
    }
    if (sn_failed(scenario) || !(pings || numbers)) {
        return NULL;
    }
    const double *values = pings ? &g_array_index(pings, double, 0) : numbers->values;
    const size_t length = pings ? pings->len : numbers->count;
    int32_t *delays = sn_new(scenario, int32_t, length);
    bool arrives = false;
    for (size_t i = 0; i < length; i++) {
        const double slots = values[i] == -1 ? -1 : slot_ms > 0 ? ceil(values[i] / slot_ms * (1 - 1e-12)) : values[i];
        const char *remedy = slots > SN_MAX_DELAY ? "the longest delay is " G_STRINGIFY(SN_MAX_DELAY) " slots"
                             : values[i] < 0 && values[i] != -1 ? "write 0 or more, or -1 for a lost message"
                             : slots != floor(slots) ? "write whole slots, or give times under a key ending in _ms"
                                                     : NULL;
        if (remedy) {
            sn_fail_at(&scenario->error, SN_BAD_INPUT,
                       numbers ? sn_matrix_where(numbers, i) : sn_peek(scenario, path)->where, "%s[%zu] is %.15g; %s",
                       path, i, values[i], remedy);
            return NULL;
        }
        delays[i] = (int32_t)slots;
        arrives |= slots >= 0;
    }
    if (!arrives) {
        sn_reject(scenario, path, "every message in %s was lost; give some delays", path);
        return NULL;
    }
    if (slot_ms > 0) {
        sn_note(experiment, "Each time in %s is rounded up to whole slots of %g ms.", path, slot_ms);
    }
    *count = length;
    return delays;
}
