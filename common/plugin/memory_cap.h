/* For the programs. Under a cap on memory any small allocation may fail, and the libraries then abort or crash. */
#pragma once

/* If there is a cap, turns such an end into these words on standard error, and status 3. They must last. */
void sn_catch_memory_cap(const char *words);
/* Ends the program in that way now. */
_Noreturn void sn_exit_out_of_memory(void);
