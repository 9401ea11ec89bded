/* Delays that the user has measured. */
#include "experiment/links/links.h"
#include "formats/ping.h"

#include <math.h>

/* The delays one way, in milliseconds; NULL if the key names no log of ping's. */
static GArray *read_ping(sn_experiment *experiment, const char *path, double slot_ms)
{
    sn_scenario *scenario = experiment->scenario;
    const char *file = sn_file_if_any(scenario, path);
    size_t runs;
    GArray *pings = file ? sn_pings_read(file, scenario->format == 1, &runs, &scenario->error) : NULL;
    if (!pings) {
        return NULL;
    }
    if (slot_ms == 0) {
        sn_reject(scenario, path,
                  "%s is ping's output, which is in milliseconds; add _ms to the key, as in delay_ms, and give slot_ms",
                  file);
    }
    size_t lost = 0;
    for (size_t i = 0; i < pings->len; i++) {
        double *time_ms = &g_array_index(pings, double, i);
        lost += *time_ms < 0;
        *time_ms = *time_ms < 0 ? -1 : *time_ms / 2;
    }
    sn_reading *reading = sn_reading_of(scenario, path);
    reading->shape[0] = pings->len;
    reading->unit = "ms";
    reading->remark =
        sn_format(scenario, "round trips from %zu run%s of ping, %zu of them lost", runs, runs == 1 ? "" : "s", lost);
    return pings;
}

int32_t *sn_read_measured(sn_experiment *experiment, const char *path, double slot_ms, size_t *count)
{
    sn_scenario *scenario = experiment->scenario;
    g_autoptr(GArray) pings = read_ping(experiment, path, slot_ms);
    if (sn_failed(scenario)) {
        return NULL;
    }
    const sn_matrix *numbers = pings ? NULL : sn_numbers_as(scenario, path, SN_FORM_SERIES, 0);
    if (pings || (numbers && numbers->round_trips)) {
        sn_note(experiment, SN_ROUND_TRIPS_NOTE, sn_raw(scenario, path)->text);
    }
    const char *refused = sn_failed(scenario) ? sn_file_if_any(scenario, path) : NULL;
    if (refused && sn_is_other_log(refused)) {
        scenario->error = (sn_error){0}; /* this is better advice than the table reader's */
        sn_reject_at(
            scenario, (sn_where){refused, 0},
            "this is a tool's log, but only those of ping and fping -C are read; export the delays one way as a "
            "column headed delay_ms, with -1 for a lost message");
    }
    if (numbers && numbers->rows > 1 && numbers->columns > 1) {
        sn_reject(scenario, path, "%s has %zu columns; give one column of delays, or a header that calls it 'delay'",
                  path, numbers->columns);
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
            sn_reject_at(scenario, numbers ? sn_matrix_where(numbers, i) : sn_peek(scenario, path)->where,
                         "%s[%zu] is %.15g; %s", path, i, values[i], remedy);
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
        sn_note(experiment, SN_ROUNDED_UP_NOTE, path, slot_ms);
    }
    *count = length;
    return delays;
}
