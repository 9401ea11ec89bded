/* Where sirnet's other files are. A build folder is laid out like an installed tree, and either may be moved. */
#pragma once

/* Takes a path from the prefix, such as "share/sirnet/examples". The caller frees the result. */
char *sn_installed_path(const char *relative);
