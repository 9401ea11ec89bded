/* What --resume makes of a folder that holds something. */
#pragma once

#include "record/session.h"

/* Whether it holds any file. Takes NULL. */
bool sn_folder_is_used(const char *folder);
/* For a session that has claimed such a folder. It refuses one that was started for other work, and changes nothing
 * then. If the work is complete, it says so and returns the summary, which the caller owns. Else it gives the recording
 * the checkpoint to go on from, or none if the work must start again. */
json_t *sn_session_reopen(sn_session *session, sn_error *err);
