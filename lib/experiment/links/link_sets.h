/* Finds the links between two sets of nodes, without looking at the rest of the network. */
#pragma once

#include "experiment/links/selection.h"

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
