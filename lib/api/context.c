/* Contexts, and what every call does on its way in and out. */
#include "api/handles.h"
#include "plugin/plugin.h"

#include <string.h>

const char *sirnet_version(void)
{
    return SN_VERSION;
}

/* Batches come and go by the thousand, and malloc would give their memory back to the system each time. Once a large
 * block has been freed, it keeps twice that much. Unlike mallopt, this leaves the program's own settings in force. */
static void keep_freed_memory(void)
{
    g_free(g_try_malloc(8 << 20));
}

sirnet_context *sirnet_context_new(void)
{
    keep_freed_memory();
    sirnet_context *context = g_atomic_rc_box_new0(sirnet_context);
    context->core = &context->own_core;
    context->c_locale = newlocale(LC_ALL_MASK, "C", NULL);
    pthread_mutex_init(&context->lock, NULL);
    return context;
}

sirnet_context *sn_command_context(sn_context *core, sn_request *request)
{
    sirnet_context *context = sirnet_context_new();
    context->core = core;
    context->command = request;
    return context;
}

static void clear_context(void *memory)
{
    sirnet_context *context = memory;
    freelocale(context->c_locale);
    pthread_mutex_destroy(&context->lock);
}

void sirnet_context_free(sirnet_context *context)
{
    if (context) {
        g_atomic_rc_box_release_full(context, clear_context);
    }
}

sirnet_status sirnet_context_load_plugin(sirnet_context *context, const char *path)
{
    if (!context) {
        return SIRNET_BAD_INPUT;
    }
    g_auto(sn_call) call = sn_call_begin(context);
    if (sn_call_has(&call, path, "path")) {
        sn_plugin_load(context->core, path, &call.err);
    }
    return sn_call_status(&call);
}

sirnet_status sirnet_context_status(const sirnet_context *context)
{
    return context ? (sirnet_status)context->error.status : SIRNET_BAD_INPUT;
}

const char *sirnet_context_error(const sirnet_context *context)
{
    return context ? context->error.message : "the context is NULL; make one with sirnet_context_new";
}

void sirnet_context_cancel(sirnet_context *context)
{
    if (context) {
        context->core->cancelled = true;
    }
}

double sirnet_context_progress(sirnet_context *context)
{
    if (!context) {
        return 0;
    }
    pthread_mutex_lock(&context->lock);
    if (context->done && context->total > 0) {
        context->progress = SN_MIN((double)*context->done / context->total, 1);
    }
    const double progress = context->progress;
    pthread_mutex_unlock(&context->lock);
    return progress;
}

void sirnet_context_on_progress(sirnet_context *context, void (*tell)(void *listener, double share), void *listener)
{
    if (context) {
        context->watch.tell = tell;
        context->watch.listener = listener;
    }
}

sn_call sn_call_begin(sirnet_context *context)
{
    sn_call call = {.context = context, .locale = uselocale(context->c_locale)};
    fegetenv(&call.arithmetic);
    fesetenv(FE_DFL_ENV);
    return call;
}

void sn_call_end(sn_call *call)
{
    if (call->err.status != SN_OK) {
        call->context->error = call->err;
    }
    if (call->err.status == SN_INTERRUPTED) {
        call->context->core->cancelled = false;
    }
    fesetenv(&call->arithmetic);
    uselocale(call->locale);
}

bool sn_call_has(sn_call *call, const void *argument, const char *name)
{
    if (!argument) {
        sn_fail(&call->err, SN_BAD_INPUT, "the argument '%s' is NULL; see <sirnet/sirnet.h>", name);
    }
    return argument != NULL;
}

bool sn_call_options(sn_call *call, const void *theirs, void *ours, size_t size)
{
    const size_t given = theirs ? *(const size_t *)theirs : 0;
    if (theirs && (given < sizeof given || given > size)) {
        sn_fail(&call->err, SN_BAD_INPUT,
                "options.size is %zu, but libsirnet %s takes at most %zu; set it to the size of the struct, and build "
                "against this library's header",
                given, SN_VERSION, size);
        return false;
    }
    if (theirs) {
        memcpy(ours, theirs, given);
    }
    return true;
}
