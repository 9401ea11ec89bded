/* What the sirnet command needs beyond <sirnet/sirnet.h>. The shared library does not export it. */
#pragma once

#include "record/pipeline.h"

#include <sirnet/sirnet.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sirnet_context, sirnet_context_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sirnet_scenario, sirnet_scenario_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sirnet_results, sirnet_results_free)

/* A context around the program's own plug-ins and cancelling. Its work differs in three ways:
 * - It starts from `request`, which has the executor, the observer, and whatever else sirnet_options cannot say.
 * - It always goes to a folder, by default one in runs/. Once it has begun, `request->sink` is that folder.
 * - If it fails on the way it still gives results, so sirnet_context_status tells how it went.
 * Both arguments must outlive the context. A check needs no request. */
sirnet_context *sn_command_context(sn_context *core, sn_request *request);
/* Takes the scenario. NULL gives NULL. */
sirnet_scenario *sn_scenario_handle(sirnet_context *context, sn_scenario *scenario);
/* The summary, which the results own; NULL if there is none. */
json_t *sn_results_json(const sirnet_results *results);

/* Passes on the context's failure, if it has one. Returns err->status. */
static inline sn_status sn_take_failure(const sirnet_context *context, sn_error *err)
{
    return sn_fail(err, (sn_status)sirnet_context_status(context), "%s", sirnet_context_error(context));
}
