/* For the programs, sirnet and sirnet-node. The library uses none of this. */
#pragma once

#include "plugin/plugin.h"

#include <argp.h>

/* The program's one context. */
extern sn_context sn_program_context;
/* --plugin FILE, which loads it into that context at once or ends the program with status 2. It takes no input. */
extern const struct argp sn_plugin_argp;

/* Under a cap on memory any small allocation may fail, and the libraries then abort or crash. If there is a cap, this
 * turns such an end into these words on standard error, and status 3. They must last. */
void sn_catch_memory_cap(const char *words);
/* Ends the program in that way now. */
_Noreturn void sn_exit_out_of_memory(void);
