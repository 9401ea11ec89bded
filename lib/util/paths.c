/* Where sirnet's other files are. A build folder is laid out like an installed tree, and either may be moved. */
#include "util/file.h"

#include <dlfcn.h>
#include <glib.h>
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>

/* The file that holds this code: the library, or a program that has it built in. Set once, as the file is loaded,
 * since the loader's name for it may be relative to the working directory. */
static char own_file[PATH_MAX];

__attribute__((constructor)) static void find_own_file(void)
{
    Dl_info info;
    struct link_map *loaded;
    dladdr1(own_file, &info, (void **)&loaded, RTLD_DL_LINKMAP);
    /* The loader has no name for a program. */
    const char *name = *loaded->l_name ? loaded->l_name : (const char *)getauxval(AT_EXECFN); /* NOLINT */
    if (!realpath(name, own_file)) {
        g_strlcpy(own_file, "/usr/bin/sirnet", sizeof own_file);
    }
}

char *sn_installed_path(const char *relative)
{
    g_autofree char *path = g_build_filename(own_file, "..", "..", relative, NULL);
    return g_canonicalize_filename(path, NULL);
}
