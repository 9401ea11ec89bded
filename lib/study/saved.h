/* The scenario that a sweep saves: only the defaults that all its points share, and every file that any of them read.
 */
#pragma once

#include "study/axes.h"

typedef struct sn_shared_settings sn_shared_settings;

sn_shared_settings *sn_shared_settings_new(void);
void sn_shared_settings_free(sn_shared_settings *common);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_shared_settings, sn_shared_settings_free)

/* Takes note of a point's scenario, as its experiment left it. */
void sn_shared_settings_add(sn_shared_settings *common, const sn_scenario *built);
/* Fills the shared defaults into `saved`, and marks the files named there and in the sweep's block. */
void sn_shared_settings_apply(const sn_shared_settings *common, sn_sweep *sweep, sn_scenario *saved);

/* A digest of the settings, the contents of their files, the plug-ins and the numerics, which saving and loading leave
 * as it is. The caller frees it. */
char *sn_scenario_identity(const sn_scenario *scenario, const GPtrArray *plugins, sn_error *err);
