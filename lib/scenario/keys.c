#include "scenario/keys.h"

#include "math/scalar.h"

static double from_milli(double value)
{
    return value / 1000;
}

static double from_per_milli(double value)
{
    return value * 1000;
}

static double from_dbm(double dbm)
{
    return sn_from_db(dbm) / 1000;
}

static double from_loss_db(double loss_db)
{
    return sn_from_db(-loss_db);
}

const sn_spelling *sn_spellings(sn_unit unit)
{
    static const sn_spelling table[][4] = {
        [SN_NO_UNIT] = {{""}},
        [SN_POWER] = {{"_w"}, {"_mw", from_milli}, {"_dbm", from_dbm}},
        [SN_RATIO] = {{""}, {"_db", sn_from_db}},
        [SN_LOSS] = {{"_db", from_loss_db}},
        [SN_BARE_WATT] = {{""}, {"_w"}, {"_mw", from_milli}},
        [SN_BARE_PER_WATT] = {{""}, {"_per_w"}, {"_per_mw", from_per_milli}},
    };
    return table[unit];
}

const char *const sn_named_sections[] = {"rule",           "schedule", "network.layout", "network.propagation",
                                         "network.fading", NULL};

const sn_key sn_common_keys[] = {
    {"model", SN_TEXT, "the kind of network"},
    {"rule.name", SN_TEXT, "how each node updates; see 'sirnet rules'"},
    {"rule.decay.slots", SN_NUMBER, "the step size is scaled by (1 + slot / slots)^-power", .above = true},
    {"rule.decay.power", SN_NUMBER, "how fast the step size falls", "1", .above = true, .high = 4},
    {"schedule.name", SN_CHOICE, "who fires in each slot", "sync",
     .choices = "sync|round-robin|shuffle|random|periodic|free|script"},
    {"schedule.probability", SN_PER_NODE, "random: the chance of firing in a slot", "0.5", .low = 1e-9, .high = 1},
    {"schedule.period", SN_PER_NODE, "periodic: slots between firings; script: slots after which it starts again",
     .low = 1, .high = SN_MAX_DELAY, .whole = true},
    {"schedule.file", SN_ANY, "script: a CSV file, or a list, with a row slot,node for each firing"},
    {"schedule.phase", SN_PER_NODE, "periodic: the first slot in which the node fires", "0", .whole = true},
    {"slots", SN_NUMBER, "the last slot; by default, enough for the delay and schedule", .high = SN_MAX_SLOTS,
     .whole = true},
    {"slot_ms", SN_NUMBER, "the length of a slot, for keys given in real time", .above = true},
    {"stop", SN_CHOICE, "whether a trial ends once it is at rest", "settled", .choices = "settled|never"},
    {"trials", SN_NUMBER, "independent repeats", "1", .low = 1, .high = SN_MAX_TRIALS, .whole = true},
    {"seed", SN_NUMBER, "fixes every random draw", "1", .high = 0x1p53 - 1, .whole = true},
    {"measure.from_slot", SN_NUMBER, "measures cover this slot onwards; by default, the last quarter",
     .high = SN_MAX_SLOTS, .whole = true},
    {"measure.every", SN_NUMBER,
     "slots between measurements; by default 1, or a round when one node fires a slot (for mobiles, above 64 links)",
     .low = 1, .high = SN_MAX_NODES, .whole = true},
    {"record.trials", SN_NUMBER, "how many trials go into the trace", "1", .high = SN_MAX_TRIALS, .whole = true},
    {"record.every", SN_NUMBER, "trace every so many slots; by default all at first, thinning to about 200,000 rows",
     .low = 1, .high = SN_MAX_SLOTS, .whole = true},
    {"record.format", SN_CHOICE, "write the trace as trace.csv, or faster as trace.npy", "csv", .choices = "csv|npy"},
    {"sweep", SN_ANY, "the grid for 'sirnet sweep'"},
    {0},
};
