/* The `links` section: what its files share. */
#pragma once

#include "engine/script.h"
#include "experiment/build.h"

/* law.c. Each reads the key `section.name` into its part of the law, and describes it. If the key holds a number for
 * each link, it returns them and leaves the law alone. */
const sn_matrix *sn_read_delay(sn_experiment *experiment, const char *section, const char *name, sn_law *law,
                               GString *words);
const sn_matrix *sn_read_loss(sn_experiment *experiment, const char *section, const char *name, sn_law *law,
                              GString *words);
#define SN_ROUND_TRIPS_NOTE "%s holds round trips; half of each is taken as the delay one way."
#define SN_ROUNDED_UP_NOTE "Each time in %s is rounded up to whole slots of %g ms."
/* The slots that a value takes on average to get through, waiting for another if it is lost. */
double sn_law_wait(const sn_law *law);

/* measured.c: delays from a list, a file of numbers or saved ping output, in whole slots; -1 for a lost message.
 * `slot_ms` is 0 if the key is in slots. NULL after a fault. */
int32_t *sn_read_measured(sn_experiment *experiment, const char *path, double slot_ms, size_t *count);

/* classes.c: sorts the links into classes, each with one law. Either matrix may be NULL. */
void sn_class_links(sn_experiment *experiment, const sn_law *usual, const sn_matrix *delays, const sn_matrix *losses,
                    GString *words);

/* script.c: reads the table under `path`, and describes it unless `words` is NULL. */
sn_script *sn_read_script(sn_experiment *experiment, sn_fate_kind kind, const char *path, const char *period_key,
                          GString *words);
/* Sets the range of a script's delays. `law` is what links follow before their first row. */
void sn_script_cover(sn_script *script, const sn_law *law);
/* Reads `schedule: script` into the plan. Returns the slots of a round. */
double sn_read_firing_script(sn_experiment *experiment);

/* selection.c: sets of nodes, named by number, label or group. Each takes memory and time for the nodes that it names.
 */
typedef struct sn_selection {
    GArray *listed; /* ascending, each once */
    bool others;    /* it is every node but those */
} sn_selection;

void sn_selection_clear(sn_selection *selection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sn_selection, sn_selection_clear)

/* All the nodes if the key is absent. The caller clears the result. */
sn_selection sn_read_nodes(sn_experiment *experiment, const char *path);
bool sn_is_selected(const sn_selection *selection, uint32_t node);

static inline uint32_t sn_listed_node(const sn_selection *selection, size_t index)
{
    return g_array_index(selection->listed, uint32_t, index);
}

/* The node with this number, or else the first with this label; -1 if there is none. */
int32_t sn_node_named(sn_experiment *experiment, const char *text);
/* An item's `slots`, [first, last], as the first and the one after the last. */
void sn_read_span(sn_experiment *experiment, const char *item, uint32_t span[2]);

/* link_sets.c: finds the links between two sets of nodes, without looking at the rest of the network. */
typedef struct sn_link_index {
    const sn_plan *plan; /* the caller sets this, and zeroes the rest */
    /* A sparse network's links by sender, made when first needed. */
    size_t *sender_start;
    struct sn_sent_link {
        uint32_t link, receiver;
    } * sent;
} sn_link_index;

void sn_link_index_clear(sn_link_index *index);

typedef void sn_link_visitor(void *context, size_t link, uint32_t receiver, uint32_t sender);

/* Visits each link from a node of `from` to another of `to` once, in any order. With 'per: sender', a link is a sender,
 * and its receiver is given as 0. */
void sn_visit_links(sn_link_index *index, const sn_selection *from, const sn_selection *to, sn_link_visitor *visit,
                    void *context);
