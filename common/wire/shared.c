#include "wire/shared.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Only the pages that are used take memory. A short payload costs a socket no more than its message does. */
enum { HALF = 16 << 20, WHOLE = 2 * HALF, LINE = 64, LEAST_PAYLOAD = 8 << 10 };
enum { SEALS = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL };

static sn_area map(int file)
{
    void *bytes = mmap(NULL, WHOLE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return bytes == MAP_FAILED ? (sn_area){0} : (sn_area){bytes, WHOLE};
}

int sn_shared_create(sn_area *whole)
{
    const int file = memfd_create("sirnet", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    *whole = ftruncate(file, WHOLE) == 0 ? map(file) : (sn_area){0};
    if (whole->size) {
        fcntl(file, F_ADD_SEALS, SEALS);
    }
    return file;
}

sn_area sn_shared_map(int file)
{
    const int seals = fcntl(file, F_GET_SEALS);
    return seals >= 0 && (seals & SEALS) == SEALS && lseek(file, 0, SEEK_END) == WHOLE ? map(file) : (sn_area){0};
}

void sn_shared_unmap(sn_area whole)
{
    if (whole.size) {
        munmap(whole.bytes, whole.size);
    }
}

sn_area sn_broadcast_area(sn_area whole)
{
    return (sn_area){whole.bytes, whole.size / 2};
}

sn_area sn_answer_area(sn_area whole, uint32_t place, uint32_t places)
{
    const size_t size = whole.size / 2 / places / LINE * LINE;
    return size ? (sn_area){whole.bytes + HALF + place * size, size} : (sn_area){0};
}

bool sn_area_suits(sn_area area, size_t payload_bytes)
{
    return payload_bytes >= LEAST_PAYLOAD && payload_bytes <= area.size;
}

void sn_area_find_payload(sn_area area, sn_received *received)
{
    if (received->message && sn_area_suits(area, received->message->shared_bytes)) {
        received->payload = area.bytes;
        received->payload_bytes = received->message->shared_bytes;
    }
}
