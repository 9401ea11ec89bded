/* What lies behind the handles of <sirnet/sirnet.h>; for the files of this folder. */
#pragma once

#include "api/command.h"
#include "util/threads.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>

/* Counted by g_atomic_rc_box: every handle holds its context. */
struct sirnet_context {
    sn_context *core, own_core;
    sn_request *command; /* NULL unless the client is the sirnet command */
    sn_error error;      /* of the last call that failed */
    locale_t c_locale;
    sn_progress_watch watch; /* `tell` is NULL if nobody listens */
    pthread_mutex_t lock;    /* of the next three */
    const atomic_uint_fast64_t *done;
    double total, progress;
};

struct sirnet_scenario {
    sirnet_context *context;
    sn_scenario *scenario;
};

struct sirnet_results {
    sirnet_context *context;
    sn_sink *sink;
    json_t *summary;
    GString *text;
    uint32_t threads;                     /* that may read a table; 0 for all cores */
    char *summary_text, *report, **files; /* each is made when first asked for, as are the next three */
    GHashTable *arrays, *labels, *tables; /* by name */
};

/* One call of the library. Until it ends, this thread has the C locale and the default rounding, which the threads that
 * it starts inherit. Any failure in `err` then goes to the context.
 *
 *     g_auto(sn_call) call = sn_call_begin(context);
 */
typedef struct sn_call {
    sirnet_context *context;
    sn_error err;
    locale_t locale;
    fenv_t arithmetic;
} sn_call;

sn_call sn_call_begin(sirnet_context *context);
void sn_call_end(sn_call *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sn_call, sn_call_end)

static inline sirnet_status sn_call_status(const sn_call *call)
{
    return (sirnet_status)call->err.status;
}

/* Fails, naming the argument, if it is NULL. */
bool sn_call_has(sn_call *call, const void *argument, const char *name);
/* Copies the caller's struct of options, which starts with its size, over ours, which is zero. */
bool sn_call_options(sn_call *call, const void *theirs, void *ours, size_t size);

/* Takes the sink. */
sirnet_results *sn_results_new(sirnet_context *context, sn_sink *sink);
/* Replaces their sink with this folder, as it is now. */
void sn_results_open(sirnet_results *results, const char *folder);

/* A request whose work goes into these results, and whose progress shows in their context. */
sn_request sn_results_request(sirnet_results *results);
