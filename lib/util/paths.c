#include "util/paths.h"

#include <glib.h>

char *sn_installed_path(const char *relative)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path = g_build_filename(program ? program : "/usr/bin/sirnet", "..", "..", relative, NULL);
    return g_canonicalize_filename(path, NULL);
}
