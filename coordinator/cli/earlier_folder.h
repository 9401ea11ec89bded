/* What the command makes of a folder that an earlier one wrote: to resume it, or to run its scenario again. */
#pragma once

#include "cli/invocation.h"

/* The options that give this placement, if it is a local one that was chosen; else NULL. The caller frees them. */
char *sn_local_placement_words(const sn_placement *placement);
/* Turns `--resume FOLDER` into `FOLDER/scenario.yaml --out FOLDER --resume`, with the folder's own shard and, unless
 * another was given, its placement. The caller frees the result, which the options now point to. If there is plainly
 * nothing to do, it says so, and `*complete` gets the summary. */
char *sn_resume_folder(sn_invocation *asked, const char *command, json_t **complete, sn_error *err);
/* Warns if the scenario is the saved one of a folder that held only some of its trials. */
void sn_note_partial_folder(const sn_invocation *asked);
