#include "experiment/links/links.h"

typedef struct walk {
    sn_link_index *index;
    const sn_selection *from, *to;
    sn_link_visitor *visit;
    void *context;
    uint32_t receiver; /* of a dense network's row */
} walk;

void sn_link_index_clear(sn_link_index *index)
{
    g_clear_pointer(&index->sender_start, g_free);
    g_clear_pointer(&index->sent, g_free);
}

static void index_by_sender(sn_link_index *index)
{
    const sn_plan *plan = index->plan;
    const size_t links = plan->row_start[plan->nodes];
    index->sender_start = g_new0(size_t, (size_t)plan->nodes + 2);
    index->sent = g_new(struct sn_sent_link, links);
    size_t *next = index->sender_start + 1; /* each ends up at the start of the sender after it */
    for (size_t link = 0; link < links; link++) {
        next[plan->senders[link] + 1]++;
    }
    for (uint32_t node = 0; node < plan->nodes; node++) {
        next[node + 1] += next[node];
    }
    for (uint32_t receiver = 0; receiver < plan->nodes; receiver++) {
        for (uint32_t link = plan->row_start[receiver]; link < plan->row_start[receiver + 1]; link++) {
            index->sent[next[plan->senders[link]]++] = (struct sn_sent_link){.link = link, .receiver = receiver};
        }
    }
}

static void for_each_node(walk *over, const sn_selection *nodes, void (*take)(walk *over, uint32_t node))
{
    for (size_t i = 0; !nodes->others && i < nodes->listed->len; i++) {
        take(over, sn_listed_node(nodes, i));
    }
    for (uint32_t node = 0; nodes->others && node < over->index->plan->nodes; node++) {
        if (sn_is_selected(nodes, node)) {
            take(over, node);
        }
    }
}

static void visit_sender(walk *over, uint32_t sender)
{
    over->visit(over->context, sender, 0, sender);
}

static void visit_dense_link(walk *over, uint32_t sender)
{
    if (sender != over->receiver) {
        over->visit(over->context, (size_t)over->receiver * over->index->plan->nodes + sender, over->receiver, sender);
    }
}

static void visit_dense_row(walk *over, uint32_t receiver)
{
    over->receiver = receiver;
    for_each_node(over, over->from, visit_dense_link);
}

static void visit_received(walk *over, uint32_t receiver)
{
    const sn_plan *plan = over->index->plan;
    for (size_t link = plan->row_start[receiver]; link < plan->row_start[receiver + 1]; link++) {
        if (plan->senders[link] != receiver && sn_is_selected(over->from, plan->senders[link])) {
            over->visit(over->context, link, receiver, plan->senders[link]);
        }
    }
}

static void visit_sent(walk *over, uint32_t sender)
{
    const sn_link_index *index = over->index;
    for (size_t i = index->sender_start[sender]; i < index->sender_start[sender + 1]; i++) {
        if (index->sent[i].receiver != sender && sn_is_selected(over->to, index->sent[i].receiver)) {
            over->visit(over->context, index->sent[i].link, index->sent[i].receiver, sender);
        }
    }
}

static bool senders_have_fewer_links(walk *over)
{
    const sn_plan *plan = over->index->plan;
    if (over->from->others) {
        return false;
    }
    if (!over->index->sender_start) {
        index_by_sender(over->index);
    }
    const size_t *sender_start = over->index->sender_start;
    size_t sent = 0;
    for (size_t i = 0; i < over->from->listed->len; i++) {
        sent += sender_start[sn_listed_node(over->from, i) + 1] - sender_start[sn_listed_node(over->from, i)];
    }
    size_t received = 0;
    for (size_t i = 0; i < over->to->listed->len; i++) {
        received += plan->row_start[sn_listed_node(over->to, i) + 1] - plan->row_start[sn_listed_node(over->to, i)];
    }
    return over->to->others || sent < received;
}

void sn_visit_links(sn_link_index *index, const sn_selection *from, const sn_selection *to, sn_link_visitor *visit,
                    void *context)
{
    walk over = {.index = index, .from = from, .to = to, .visit = visit, .context = context};
    if (index->plan->links->per_sender) {
        for_each_node(&over, from, visit_sender);
    } else if (!index->plan->n_row_start) {
        for_each_node(&over, to, visit_dense_row);
    } else if (senders_have_fewer_links(&over)) {
        for_each_node(&over, from, visit_sent);
    } else {
        for_each_node(&over, to, visit_received);
    }
}
