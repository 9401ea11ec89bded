#include "cli/out_of_memory.h"

#include "plugin/memory_cap.h"

#include <glib.h>
#include <jansson.h>

/* Jansson would leave the value out, and go on. */
static void *allocate_for_json(size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory) {
        sn_exit_out_of_memory();
    }
    return memory;
}

static void take_fatal_message(const char *domain, GLogLevelFlags level, const char *message, void *unused)
{
    if (strstr(message, "failed to allocate")) {
        sn_exit_out_of_memory();
    }
    g_log_default_handler(domain, level, message, unused);
}

void sn_catch_out_of_memory(void)
{
    json_set_alloc_funcs(allocate_for_json, free);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, take_fatal_message, NULL);
    sn_catch_memory_cap("sirnet: out of memory; raise the limit (ulimit -v, or the job's), or use fewer --threads "
                        "or a smaller network. If a folder was begun, --resume goes on with it\n");
}
