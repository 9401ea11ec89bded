#include "cluster/lockstep.h"
#include "couplings/coupling.h"
#include "rules/rule.h"

static bool reads_only_links(const sn_plan *plan)
{
    for (size_t i = 0; i < plan->n_terms; i++) {
        if (!sn_coupling_find(plan->terms[i]->coupling)->sum_links) {
            return false;
        }
    }
    return plan->n_row_start && !plan->rule->rescales;
}

GPtrArray *sn_neighbours_of_blocks(const sn_plan *plan, uint32_t blocks)
{
    if (!reads_only_links(plan)) {
        return NULL;
    }
    g_autoptr(GPtrArray) neighbours = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree bool *heard = g_new0(bool, plan->nodes);
    size_t total = 0;
    for (uint32_t block = 0; block < blocks; block++) {
        const uint32_t first = sn_block_first(plan->nodes, blocks, block);
        const uint32_t end = sn_block_first(plan->nodes, blocks, block + 1);
        for (size_t link = plan->row_start[first]; link < plan->row_start[end]; link++) {
            heard[plan->senders[link - plan->row_start[0]]] = true;
        }
        GArray *list = g_array_new(false, false, sizeof(uint32_t));
        for (uint32_t node = 0; node < plan->nodes; node++) {
            if (heard[node] || (node >= first && node < end)) {
                g_array_append_val(list, node);
            }
            heard[node] = false;
        }
        g_ptr_array_add(neighbours, list);
        total += list->len;
    }
    return 3 * total <= 2 * (size_t)blocks * plan->nodes ? g_steal_pointer(&neighbours) : NULL;
}

double *sn_neighbours_select(const GArray *heard, const double *whole, size_t rows, uint32_t nodes, uint32_t lanes)
{
    double *part = sn_payload_new(rows * heard->len * lanes * sizeof *part);
    double *to = part;
    for (size_t row = 0; row < rows; row++) {
        for (guint i = 0; i < heard->len; i++) {
            to = mempcpy(to, whole + (row * nodes + g_array_index(heard, uint32_t, i)) * lanes, lanes * sizeof *to);
        }
    }
    return part;
}
