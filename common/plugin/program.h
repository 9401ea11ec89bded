/* For the programs, sirnet and sirnet-node. The library uses none of this. */
#pragma once

#include "plugin/plugin.h"

#include <argp.h>

/* The program's one context. */
extern sn_context sn_program_context;
/* --plugin FILE, which loads it into that context at once or ends the program with status 2. It takes no input. */
extern const struct argp sn_plugin_argp;
