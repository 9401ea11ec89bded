/* Rules that are functions of the caller: sirnet_options.play. */
#pragma once

#include "api/handles.h"

typedef struct sn_functions {
    sirnet_context *context;
    const sirnet_options *options;
    sirnet_env_options env;
} sn_functions;

/* A job with no function runs in process, as ever. */
sn_executor sn_functions_executor(sn_functions *functions);
