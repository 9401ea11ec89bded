#include "cluster/placement.h"

static _Atomic unsigned notices;

unsigned sn_notice_count(void)
{
    return notices;
}

void sn_notice(const sn_placement *placement, const char *format, ...)
{
    if (!placement->quiet) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *words = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        notices++;
        fprintf(stderr, "%s\n", words);
    }
}
