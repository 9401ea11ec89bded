/* The forms of delay and loss, as laws. A distribution becomes a table of thresholds, so that an engine draws from any
 * of them with integers alone. */
#include "experiment/links/links.h"
#include "math/random.h"
#include "math/scalar.h"

#include <math.h>

enum { MOST_DEFAULT_CAP = 10000 };

typedef struct delay_key {
    sn_experiment *experiment;
    sn_scenario *scenario;
    const char *path;
    double slot_ms; /* 0 if the key is in slots */
    double unit;    /* what a slot is in the key's own unit */
} delay_key;

typedef struct distribution {
    enum { GEOMETRIC, LOGNORMAL, PARETO } kind;
    double scale, shape;
} distribution;

static const char *under(const delay_key *key, const char *name)
{
    return sn_format(key->scenario, "%s.%s", key->path, name);
}

static uint32_t whole_slots(const delay_key *key, const char *path, double written)
{
    const double slots = written / key->unit;
    if (slots > SN_MAX_DELAY) {
        sn_reject(key->scenario, path, "%s is %.15g slots; the most is %d", path, slots, SN_MAX_DELAY);
    } else if (fabs(slots - round(slots)) > 1e-9) {
        sn_reject(key->scenario, path, "%s is %.15g slots, which is no whole number; write %.15g or %.15g", path, slots,
                  floor(slots) * key->unit, ceil(slots) * key->unit);
    }
    return sn_failed(key->scenario) ? 0 : (uint32_t)round(slots);
}

/* The chance of a delay of so many slots or fewer. A message can be used from the first slot after it lands. */
static double cumulative(distribution law, double slots)
{
    if (law.kind == GEOMETRIC) {
        return 1 - sn_pow(law.scale / (1 + law.scale), slots + 1);
    }
    if (law.kind == LOGNORMAL) {
        return sn_erfc(-sn_log(slots / law.scale) / (law.shape * G_SQRT2)) / 2;
    }
    return slots < law.scale ? 0 : 1 - sn_pow(law.scale / slots, law.shape);
}

/* From the chance of each delay from 0 to `most` or less. */
static void tabulate(sn_scenario *scenario, const double *chances, uint32_t most, sn_law *law)
{
    while (law->least < most && sn_chance(chances[law->least]) == 0) {
        law->least++;
    }
    law->most = most;
    law->n_thresholds = most - law->least;
    law->thresholds = sn_new(scenario, uint32_t, law->n_thresholds);
    for (size_t i = 0; i < law->n_thresholds; i++) {
        law->thresholds[i] = (uint32_t)(sn_chance(chances[law->least + i]) - 1);
    }
    law->capped = (uint32_t)SN_MIN(sn_chance(1 - chances[most]), UINT32_MAX);
}

static void read_distribution(const delay_key *key, distribution shape, sn_law *law, GString *words)
{
    const char *path = under(key, "cap");
    const bool given = sn_has(key->scenario, path);
    uint32_t cap = given ? whole_slots(key, path, sn_number(key->scenario, path)) : 0;
    if (sn_failed(key->scenario)) {
        return;
    }
    while (!given && cap < MOST_DEFAULT_CAP && cumulative(shape, cap) < 0.999) {
        cap++;
    }
    g_autofree double *chances = g_new(double, cap + 1);
    for (uint32_t slots = 0; slots <= cap; slots++) {
        chances[slots] = cumulative(shape, slots);
    }
    tabulate(key->scenario, chances, cap, law);
    g_string_append_printf(words, "%s, capped at %u", shape.kind == GEOMETRIC ? "" : ", rounded up", cap);
}

static void read_samples(const delay_key *key, sn_law *law, GString *words)
{
    size_t count = 0;
    const int32_t *delays = sn_read_measured(key->experiment, under(key, "samples"), key->slot_ms, &count);
    g_autofree double *chances = g_new0(double, SN_MAX_DELAY + 1);
    uint32_t most = 0;
    size_t arrived = 0;
    for (size_t i = 0; delays && i < count; i++) {
        if (delays[i] >= 0) {
            chances[delays[i]]++;
            most = SN_MAX(most, (uint32_t)delays[i]);
            arrived++;
        }
    }
    for (uint32_t slots = 0; slots < most; slots++) {
        chances[slots + 1] += chances[slots];
    }
    for (uint32_t slots = 0; slots <= most; slots++) {
        chances[slots] /= (double)SN_MAX(arrived, 1);
    }
    tabulate(key->scenario, chances, most, law);
    g_string_append_printf(words, "delay drawn from %zu samples of %u to %u slots", arrived, law->least, most);
    if (arrived < count) {
        sn_note(key->experiment,
                "%zu of the %zu samples in %s were lost messages. Only the others give delays; set the loss itself, or "
                "replay them as a trace.",
                count - arrived, count, key->path);
    }
}

static void read_trace(const delay_key *key, sn_law *law, GString *words)
{
    law->trace = sn_read_measured(key->experiment, under(key, "trace"), key->slot_ms, &law->n_trace);
    law->stagger = (uint32_t)sn_number(key->scenario, under(key, "stagger"));
    law->least = law->trace ? SN_MAX_DELAY : 0;
    for (size_t i = 0; law->trace && i < law->n_trace; i++) {
        if (law->trace[i] >= 0) {
            law->least = SN_MIN(law->least, (uint32_t)law->trace[i]);
            law->most = SN_MAX(law->most, (uint32_t)law->trace[i]);
        }
    }
    g_string_append_printf(words, "a trace of %zu delays of %u to %u slots", law->n_trace, law->least, law->most);
}

static double slots_under(const delay_key *key, const char *name)
{
    return sn_number(key->scenario, under(key, name)) / key->unit;
}

static void read_form(const delay_key *key, sn_law *law, GString *words)
{
    sn_scenario *scenario = key->scenario;
    if (sn_has(scenario, under(key, "uniform"))) {
        const sn_extent ends = sn_range(scenario, under(key, "uniform"));
        law->least = whole_slots(key, under(key, "uniform"), ends.low);
        law->most = whole_slots(key, under(key, "uniform"), ends.high);
        g_string_append_printf(words, "delay uniform from %u to %u slots", law->least, law->most);
    } else if (sn_has(scenario, under(key, "geometric"))) {
        const distribution shape = {GEOMETRIC, slots_under(key, "geometric.mean")};
        g_string_append_printf(words, "geometric delay of mean %g slots", shape.scale);
        read_distribution(key, shape, law, words);
    } else if (sn_has(scenario, under(key, "lognormal"))) {
        distribution shape = {LOGNORMAL, slots_under(key, "lognormal.median")};
        shape.shape = sn_number(scenario, under(key, "lognormal.sigma"));
        g_string_append_printf(words, "log-normal delay of median %g slots and sigma %g", shape.scale, shape.shape);
        read_distribution(key, shape, law, words);
    } else if (sn_has(scenario, under(key, "pareto"))) {
        distribution shape = {PARETO, slots_under(key, "pareto.least")};
        shape.shape = sn_number(scenario, under(key, "pareto.shape"));
        g_string_append_printf(words, "Pareto delay from %g slots with shape %g", shape.scale, shape.shape);
        read_distribution(key, shape, law, words);
    } else if (sn_has(scenario, under(key, "samples"))) {
        read_samples(key, law, words);
    } else if (sn_has(scenario, under(key, "trace"))) {
        read_trace(key, law, words);
    } else {
        sn_reject(scenario, key->path, "%s names no form; give uniform, geometric, lognormal, pareto, samples or trace",
                  key->path);
    }
}

/* Times for each link are measurements, like samples. */
static void round_up(const delay_key *key, sn_matrix *delays)
{
    bool rounded = false;
    for (size_t i = 0; i < delays->count && !sn_failed(key->scenario); i++) {
        const double slots = delays->values[i] / key->unit;
        const bool whole = fabs(slots - round(slots)) <= 1e-9;
        if (slots > SN_MAX_DELAY) {
            sn_reject_entry(key->scenario, key->path, delays, i, "is %.15g slots; the most is %d", slots, SN_MAX_DELAY);
        } else if (!whole && key->slot_ms == 0) {
            sn_reject_entry(key->scenario, key->path, delays, i,
                            "is %.15g; write whole slots, or give times under a key ending in _ms", slots);
        }
        delays->values[i] = whole ? round(slots) : ceil(slots);
        rounded |= !whole;
    }
    if (rounded) {
        sn_note(key->experiment, SN_ROUNDED_UP_NOTE, key->path, key->slot_ms);
    }
}

const sn_matrix *sn_read_delay(sn_experiment *experiment, const char *section, const char *name, sn_law *law,
                               GString *words)
{
    sn_scenario *scenario = experiment->scenario;
    delay_key key = {experiment, scenario, .path = sn_format(scenario, "%s.%s", section, name), .unit = 1};
    const char *in_ms = sn_format(scenario, "%s_ms", key.path);
    if (sn_has(scenario, in_ms)) {
        if (sn_has(scenario, key.path)) {
            sn_reject(scenario, in_ms, "%s and %s say the same thing; keep one", key.path, in_ms);
        } else if (!sn_has(scenario, "slot_ms")) {
            sn_reject(scenario, in_ms, "%s needs the length of a slot; give slot_ms too", in_ms);
        }
        key.path = in_ms;
        key.unit = key.slot_ms = sn_number(scenario, "slot_ms");
    }
    if (sn_failed(scenario) || !sn_has(scenario, key.path)) {
        return NULL;
    }
    if (sn_peek(scenario, key.path)->kind == SN_MAP) {
        read_form(&key, law, words);
        return NULL;
    }
    sn_matrix *delays = sn_numbers_as(scenario, key.path, SN_FORM_LINKS, scenario->nodes);
    if (!delays) {
        return NULL;
    }
    if (delays->round_trips) {
        sn_note(experiment, SN_ROUND_TRIPS_NOTE, sn_peek(scenario, key.path)->text);
    }
    if (delays->count > 1 || delays->row_of) {
        round_up(&key, delays);
        g_string_append(words, "a delay for each link");
        return delays;
    }
    law->least = law->most = whole_slots(&key, key.path, delays->values[0]);
    g_string_append_printf(words, law->most ? "delay %u slot%s" : "", law->most, law->most == 1 ? "" : "s");
    return NULL;
}

static double mean_loss(const sn_law *law)
{
    const double bad = law->burst_enter > 0 ? law->burst_enter / (law->burst_enter + law->burst_leave) : 0;
    return bad * law->burst_loss + (1 - bad) * law->loss;
}

const sn_matrix *sn_read_loss(sn_experiment *experiment, const char *section, const char *name, sn_law *law,
                              GString *words)
{
    sn_scenario *scenario = experiment->scenario;
    const char *path = sn_format(scenario, "%s.%s", section, name);
    if (!sn_has(scenario, path)) {
        return NULL;
    }
    if (sn_peek(scenario, path)->kind == SN_MAP) {
        law->burst_enter = sn_number(scenario, sn_format(scenario, "%s.burst.enter", path));
        law->burst_leave = sn_number(scenario, sn_format(scenario, "%s.burst.leave", path));
        law->burst_loss = sn_number(scenario, sn_format(scenario, "%s.burst.bad", path));
        law->loss = sn_number(scenario, sn_format(scenario, "%s.burst.good", path));
        sn_append_item(words, "%.3g%% loss in bursts of %.3g slots", 100 * mean_loss(law), 1 / law->burst_leave);
        return NULL;
    }
    const sn_matrix *losses = sn_numbers_as(scenario, path, SN_FORM_LINKS, scenario->nodes);
    if (!losses || losses->count > 1 || losses->row_of) {
        sn_append_item(words, "a loss for each link");
        return losses;
    }
    law->loss = losses->values[0];
    if (law->loss > 0) {
        sn_append_item(words, "%g%% loss", 100 * law->loss);
    }
    return NULL;
}

double sn_law_wait(const sn_law *law)
{
    double delay = law->n_thresholds ? law->least : (law->least + law->most) / 2.0;
    for (size_t i = 0; i < law->n_thresholds; i++) {
        delay += (UINT32_MAX - law->thresholds[i]) * 0x1p-32;
    }
    const double loss = mean_loss(law);
    return delay + (loss < 1 ? loss / (1 - loss) : 0);
}
