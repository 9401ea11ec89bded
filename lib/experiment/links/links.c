/* The `links` section as a whole, and how nodes send. */
#include "experiment/links/links.h"

#include "math/scalar.h"

#include <math.h>

static void read_stalls(sn_experiment *experiment, GString *words)
{
    sn_scenario *scenario = experiment->scenario;
    const size_t count = sn_value_length(sn_peek(scenario, "links.stalls"));
    for (size_t i = 0; i < count && !sn_failed(scenario); i++) {
        g_auto(sn_selection) chosen = sn_read_nodes(experiment, sn_format(scenario, "links.stalls.%zu.nodes", i));
        uint32_t span[2];
        sn_read_span(experiment, sn_format(scenario, "links.stalls.%zu", i), span);
        for (size_t n = 0; n < chosen.listed->len; n++) {
            sn_add_pause(experiment, sn_listed_node(&chosen, n), span[0], span[1], false);
        }
    }
    if (count) {
        sn_append_item(words, "%zu stall%s", count, count > 1 ? "s" : "");
    }
}

/* The widest of the nodes' own limits, where they all have them. */
static void default_range(sn_experiment *experiment)
{
    const double low = sn_extent_of(sn_input_of(experiment, SN_IN_LOW), experiment->plan.nodes).low;
    const double high = sn_extent_of(sn_input_of(experiment, SN_IN_HIGH), experiment->plan.nodes).high;
    sn_default(experiment->scenario, "links.quantise.range_dbm", "[%.12g, %.12g]", low > 0 ? sn_to_db(low) + 30 : -40,
               isfinite(high) ? sn_to_db(high) + 30 : 23);
}

static void read_quantiser(sn_experiment *experiment, GString *words)
{
    sn_scenario *scenario = experiment->scenario;
    sn_links *links = experiment->plan.links;
    const bool powers = sn_plan_has_powers(&experiment->plan) && !experiment->plan.prices;
    const char *path = powers ? "links.quantise.range_dbm" : "links.quantise.range";
    if (powers) {
        default_range(experiment);
    }
    links->quantise_bits = (uint32_t)sn_number(scenario, "links.quantise.bits");
    const sn_extent range = sn_range(scenario, path);
    if (range.low == range.high) {
        sn_reject(scenario, path, "%s must span some range, such as [-1, 1]", path);
    }
    if (experiment->plan.prices && !(range.low > 0)) {
        sn_reject(scenario, path, "the levels of prices are even in dB, so %s must lie above 0, such as [0.001, 1]",
                  path);
    }
    links->quantise_low = powers ? sn_from_db(range.low - 30) : range.low;
    links->quantise_high = powers ? sn_from_db(range.high - 30) : range.high;
    sn_append_item(words, "%u bits from %g to %g%s", links->quantise_bits, range.low, range.high, powers ? " dBm" : "");
}

static void read_sending(sn_experiment *experiment, GString *words)
{
    sn_scenario *scenario = experiment->scenario;
    sn_links *links = experiment->plan.links;
    const bool powers = sn_plan_has_powers(&experiment->plan);
    links->in_order = sn_flag(scenario, "links.in_order");
    links->on_update = sn_choice(scenario, "links.send") == 1;
    const char *threshold = powers ? "links.threshold_db" : "links.threshold";
    const double change = sn_number_or(scenario, threshold, 0);
    links->threshold = powers ? sn_from_db(change) - 1 : change;
    if (change > 0) {
        sn_append_item(words, "sent on a change of over %g%s", change, powers ? " dB" : "");
    }
    if (links->in_order) {
        sn_append_item(words, "in order");
    }
    if (links->on_update) {
        sn_append_item(words, "sent after each update");
    }
    if (links->per_sender && words->len) {
        sn_append_item(words, "drawn for each sender");
    }
    if (sn_has(scenario, "links.quantise")) {
        read_quantiser(experiment, words);
    }
}

void sn_read_links(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_links *links = experiment->plan.links;
    g_autoptr(GString) stale = g_string_new(NULL);
    if (!sn_has(scenario, "links.delay_ms")) {
        sn_default(scenario, "links.delay", "0");
    }
    sn_default(scenario, "links.loss", "0");
    sn_law *usual = sn_new_message(scenario, Law, law);
    links->per_sender = sn_choice(scenario, "links.per") == 1;
    const sn_matrix *delays = sn_read_delay(experiment, "links", "delay", usual, stale);
    const sn_matrix *losses = sn_read_loss(experiment, "links", "loss", usual, stale);
    sn_class_links(experiment, usual, delays, losses, stale);
    if (sn_has(scenario, "links.script") && !sn_failed(scenario)) {
        links->script = sn_read_script(experiment, SN_MESSAGE_FATES, "links.script", "links.script_period", stale);
        sn_script_cover(links->script, links->laws[0]);
    }
    read_stalls(experiment, stale);
    read_sending(experiment, stale);
    double wait = links->script ? links->script->most : 0;
    for (size_t i = 0; i < links->n_laws; i++) {
        experiment->random |= sn_law_is_random(links->laws[i]);
        wait = SN_MAX(wait, sn_law_wait(links->laws[i]));
    }
    experiment->stretch += wait;
    const char *messages = experiment->model->messages_word;
    experiment->links_in_words =
        sn_format(scenario, "%s: %s.", messages ? messages : "Messages", stale->len ? stale->str : "no delay or loss");
}
