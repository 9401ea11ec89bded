#include "util/threads.h"

#include <glib.h>
#include <pthread.h>

void sn_run_on_threads(void *(*work)(void *context), void *context, uint32_t count)
{
    g_autofree pthread_t *helpers = g_new(pthread_t, count);
    uint32_t started = 0;
    while (started + 1 < count && pthread_create(&helpers[started], NULL, work, context) == 0) {
        started++;
    }
    work(context);
    for (uint32_t i = 0; i < started; i++) {
        pthread_join(helpers[i], NULL);
    }
}
