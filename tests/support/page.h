/* Runs a page of the docs as its reader would. */
#pragma once

#include "support/command.h"

/* Goes through the page's fenced blocks in order, in the scratch folder, where examples/ is at hand. The path is from
 * the top of the source tree. What follows the opening fence says what happens:
 *   sh, python       it runs, and must succeed
 *   octave           the same, or the test says that it is skipped if Octave is not installed
 *   text             each line, but for "...", must be in what the block before printed; runs of blanks count as one
 *   ANY file=NAME    it is saved under that name
 *   ANY skip         nothing, as for any other language
 * Returns all that the blocks printed. */
const char *sn_run_page(const char *path);
