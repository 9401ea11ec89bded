/* Memory that the coordinator shares with the nodes that it starts on its own machine. A long payload is left there,
 * and its message carries only the length, which spares two copies through the kernel for each receiver. One half is
 * for the broadcast, and the other is divided among the places for their answers. */
#pragma once

#include "wire/message.h"

/* The descriptor at which a local agent finds it. */
enum { SN_SHARED_FILE = 3 };

/* Empty if there is no shared memory. */
typedef struct sn_area {
    uint8_t *bytes;
    size_t size;
} sn_area;

/* Returns a descriptor for a child to inherit, or -1. If the system's limits leave no room, `whole` is empty. */
int sn_shared_create(sn_area *whole);
/* Empty unless the descriptor is one that sn_shared_create has mapped. */
sn_area sn_shared_map(int file);
void sn_shared_unmap(sn_area whole);

sn_area sn_broadcast_area(sn_area whole);
sn_area sn_answer_area(sn_area whole, uint32_t place, uint32_t places);
/* Whether a payload fits, and is long enough to gain by it. */
bool sn_area_suits(sn_area area, size_t payload_bytes);
/* If the message says that its payload is in the area, and that can be so, points to it there. */
void sn_area_find_payload(sn_area area, sn_received *received);
