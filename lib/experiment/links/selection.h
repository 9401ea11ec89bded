/* Sets of nodes, named by number, label or group. Each takes memory and time for the nodes that it names. */
#pragma once

#include "experiment/experiment.h"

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
