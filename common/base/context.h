/* What the work of one caller shares. Two contexts know nothing of each other. Wherever one is asked for, NULL stands
 * for one that has no plug-ins and is never cancelled. */
#pragma once

#include "base/basics.h"
#include "base/error.h"

#include <stdatomic.h>

enum { SN_MAX_PLUGINS = 8 };

typedef struct sn_context {
    atomic_bool cancelled; /* set from any thread or signal handler; every loop that can last looks at it */
    const struct sn_plugin *plugins[SN_MAX_PLUGINS + 1]; /* ends with NULL */
    bool calls_functions; /* the work under way can call the function that `rule.function` names */
} sn_context;

static inline bool sn_cancelled(const sn_context *context)
{
    return context && atomic_load_explicit(&context->cancelled, memory_order_relaxed);
}

/* Fails with SN_INTERRUPTED if the context is cancelled, and else returns SN_OK. */
static inline sn_status sn_check_cancelled(const sn_context *context, sn_error *err)
{
    return sn_cancelled(context) ? sn_fail(err, SN_INTERRUPTED, "interrupted") : SN_OK;
}
