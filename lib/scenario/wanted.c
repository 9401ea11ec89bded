/* The headings, unit and advice that go with each kind of key. */
#include "scenario/lookup.h"

#include <string.h>

#define GAINS "gain|gains|pathgain|channelgain|rssi|rss|rsrp"
#define PATH_LOSSES "path_loss|pl|attenuation|lossdb|loss(db)|couplingloss"
#define DELAYS "delay|delays|latency|lag|owd|rtt|ping|roundtrip|roundtriptime|round-trip|round-triptime"
#define LOSSES "packetloss|lossrate|lossratio|lossprobability|per|plr"
#define NEVER "timestamp|seq|distance|jitter|bandwidth|throughput|pdr|prr"

static const struct content {
    const char *headings, *foreign, *missing;
} contents[] = {
    [SN_OF_ANYTHING] = {NULL},
    [SN_OF_GAIN] = {GAINS "|weight", "loss|" PATH_LOSSES "|" DELAYS "|" LOSSES "|" NEVER,
                    "write a number (for no coupling, 0, or -inf in dB)"},
    [SN_OF_PATH_LOSS] = {PATH_LOSSES "|weight", GAINS "|" DELAYS "|" LOSSES "|" NEVER,
                         "write a number (for no coupling, inf)"},
    [SN_OF_WEIGHT] = {"weight|weights|gain", DELAYS "|" LOSSES, "write a number (for no coupling, 0)"},
    [SN_OF_DELAY] = {DELAYS, "loss|" GAINS "|" PATH_LOSSES "|" LOSSES "|" NEVER,
                     "write the link's delay; a link that delivers nothing has a loss of 1"},
    [SN_OF_LOSS] = {"loss|losses|" LOSSES, GAINS "|" PATH_LOSSES "|" DELAYS "|" NEVER,
                    "write the share of messages that the link loses, 0 for none"},
    [SN_OF_NOISE] = {"noise|noisepower|noisefloor"},
    [SN_OF_TARGET] = {"target_sir|target|targets|targetsinr|sirtarget|sinrtarget|sir|sinr|gamma"},
    [SN_OF_MIN_POWER] = {"min_power|pmin|powermin"},
    [SN_OF_MAX_POWER] = {"max_power|pmax|powermax"},
    [SN_OF_START_POWER] = {"start_power|initialpower|p0|power"},
    [SN_OF_POSITION] = {"position|positions|coordinates", NULL, "give both coordinates, or remove the row"},
    [SN_OF_CITY] = {"cities|coordinates", NULL, "give both coordinates, or remove the row"},
    [SN_OF_PATTERN] = {NULL},
};

const char *sn_unit_of(const sn_key *key, const sn_spelling *spelling)
{
    static const char *const suffixes[][2] = {
        {"_w", "W"}, {"_mw", "mW"}, {"_dbm", "dBm"}, {"_db", "dB"}, {"_deg", "degrees"}};
    for (size_t i = 0; i < SN_COUNT(suffixes); i++) {
        if (g_str_has_suffix(*spelling->suffix ? spelling->suffix : key->path, suffixes[i][0])) {
            return suffixes[i][1];
        }
    }
    switch (key->content) {
    case SN_OF_DELAY:
        return strstr(key->path, "_ms") ? "ms" : "slots";
    case SN_OF_LOSS:
        return "fraction";
    case SN_OF_POSITION:
        return "m";
    default:
        return key->unit == SN_RATIO ? "linear" : NULL;
    }
}

/* A column may also be headed with the key's own name, unless that is a letter, as a node's may be. */
static const char *headings_of(sn_scenario *scenario, const sn_key *key, sn_form form)
{
    const char *listed = contents[key->content].headings;
    const char *name = strrchr(key->path, '.');
    if (form == SN_FORM_ANY || !name || strlen(++name) < 2 || (!listed && form == SN_FORM_PLACES)) {
        return listed;
    }
    const int length = (int)(strlen(name) - (g_str_has_suffix(name, "_deg") ? 4 : g_str_has_suffix(name, "ces")));
    return listed ? listed : sn_format(scenario, "%.*s", length, name);
}

sn_wanted sn_wanted_by(sn_scenario *scenario, const sn_entry *entry, sn_form form, size_t rows)
{
    if (scenario->format == 1) { /* its files were read alike for every key */
        return (sn_wanted){.key = entry->name, .format_1 = true};
    }
    const struct content *content = &contents[entry->key->content];
    return (sn_wanted){.form = form,
                       .rows = rows,
                       .names = scenario->labels,
                       .key = entry->name,
                       .unit = sn_unit_of(entry->key, entry->spelling),
                       .headings = headings_of(scenario, entry->key, form),
                       .foreign = content->foreign,
                       .missing = content->missing,
                       .booleans = entry->key->content == SN_OF_PATTERN};
}
