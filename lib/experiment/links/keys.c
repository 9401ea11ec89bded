#include "scenario/keys.h"

/* clang-format off */
#define DELAY_FORMS(path, unit, ...) \
    {path, SN_NUMBERS, __VA_ARGS__, .content = SN_OF_DELAY}, \
    {path ".uniform", SN_NUMBERS, "[least, most] " unit ", ends included"}, \
    {path ".geometric.mean", SN_NUMBER, "the mean of a geometric delay, in " unit}, \
    {path ".lognormal.median", SN_NUMBER, "the median of a log-normal delay, in " unit, .above = true}, \
    {path ".lognormal.sigma", SN_NUMBER, "the standard deviation of its natural logarithm", "0.5", .above = true, .high = 10}, \
    {path ".pareto.least", SN_NUMBER, "the least of a Pareto delay, in " unit, .above = true}, \
    {path ".pareto.shape", SN_NUMBER, "its tail's exponent", "2", .above = true}, \
    {path ".cap", SN_NUMBER, "the longest of those three, in " unit "; by default the 99.9th percentile"}, \
    {path ".samples", SN_NUMBERS, "measured delays to draw from, in " unit, .low = -1, .content = SN_OF_DELAY}, \
    {path ".trace", SN_NUMBERS, "measured delays to replay in order, in " unit "; -1 is a lost message", .low = -1, .content = SN_OF_DELAY}, \
    {path ".stagger", SN_NUMBER, "how many entries further into the trace each link starts", "0", .high = 1e9, .whole = true}

#define DELAY_KEYS(path, help) \
    DELAY_FORMS(path, "slots", help ", in slots"), \
    DELAY_FORMS(path "_ms", "ms", "the delay in ms, with slot_ms")

#define LOSS_KEYS(path, help) \
    {path, SN_NUMBERS, help, .high = 1, .content = SN_OF_LOSS}, \
    {path ".burst.enter", SN_NUMBER, "Gilbert-Elliott: the chance, each slot, that a good link goes bad", .above = true, .high = 1}, \
    {path ".burst.leave", SN_NUMBER, "the chance that a bad link recovers", .above = true, .high = 1}, \
    {path ".burst.bad", SN_NUMBER, "the loss while bad", "1", .high = 1}, \
    {path ".burst.good", SN_NUMBER, "the loss while good", "0", .high = 1}

#define SPAN_KEY(path) {path ".slots", SN_NUMBERS, "[first, last] slot", .high = SN_MAX_SLOTS - 1, .whole = true}

#define END_KEYS(path) \
    {path ".from", SN_ANY, "the senders, by number, label or group; by default all"}, \
    {path ".to", SN_ANY, "the receivers; by default all"}, \
    {path ".both_ways", SN_FLAG, "the links back too", "false"}

const sn_key sn_link_keys[] = {
    DELAY_KEYS("links.delay", "how late the others' outputs are: one number, or a matrix with a row for each receiver"),
    LOSS_KEYS("links.loss", "the share of messages lost: one number, or a matrix"),
    DELAY_KEYS("links.report_delay", "how late a mobile's own SIR report is: one number, or one for each mobile"),
    LOSS_KEYS("links.report_loss", "the share of a mobile's own SIR reports lost"),
    {"links.script", SN_ANY, "a CSV file, or a list, of rows slot,from,to,delay: from that slot on, those links have that delay; -1 is lost"},
    {"links.script_period", SN_NUMBER, "slots after which the scripts of messages and reports start again", .low = 1, .high = SN_MAX_SLOTS, .whole = true},
    {"links.report_script", SN_ANY, "the same for SIR reports, with rows slot,node,delay"},
    {"rule.compensate", SN_FLAG, "correct a late SIR report for the mobile's own change of power since", "false"},
    {"links.per", SN_CHOICE, "draw for each link, or once for all of a sender's receivers", "link", .choices = "link|sender"},
    {"links.in_order", SN_FLAG, "each message waits for the one before", "false"},
    {"links.send", SN_CHOICE, "when a node sends", "every-slot", .choices = "every-slot|on-update"},
    {"links.threshold", SN_NUMBER, "neurons: send only after a larger change of output"},
    {"links.threshold_db", SN_NUMBER, "mobiles: send only after a larger change of power"},
    {"links.quantise.bits", SN_NUMBER, "send outputs as one of 2^bits even levels", .low = 1, .high = 32, .whole = true},
    {"links.quantise.range", SN_NUMBERS, "neurons: the lowest and highest level", "[-1, 1]", .low = SN_UNBOUNDED},
    {"links.quantise.range_dbm", SN_NUMBERS, "mobiles: the same, even in dB; by default their limits, or -40 and 23", .low = -300, .high = 300},
    {"links.groups", SN_ANY, "names for sets of nodes, as in {east: [0, 1, 2]}"},
    END_KEYS("links.overrides.*"),
    DELAY_KEYS("links.overrides.*.delay", "these links' delay"),
    LOSS_KEYS("links.overrides.*.loss", "these links' loss"),
    END_KEYS("links.outages.*"),
    SPAN_KEY("links.outages.*"),
    {"links.partitions.*.nodes", SN_ANY, "the nodes cut off from the rest"},
    SPAN_KEY("links.partitions.*"),
    {"links.stalls.*.nodes", SN_ANY, "the nodes that neither fire nor send"},
    SPAN_KEY("links.stalls.*"),
    {0},
};
/* clang-format on */
