#include "util/limits.h"

#include <errno.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Slurm and containers set their limit on this process's control group, or on one above it. */
static double control_group_bytes(void)
{
    g_autofree char *groups = NULL;
    char *group = g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL) ? strstr(groups, "0::/") : NULL;
    double least = INFINITY;
    for (char *end = group ? group + strcspn(group, "\n") : NULL; end; end = strrchr(group, '/')) {
        *end = '\0';
        g_autofree char *path = g_strconcat("/sys/fs/cgroup", group + strlen("0::"), "/memory.max", NULL);
        g_autofree char *limit = NULL;
        if (g_file_get_contents(path, &limit, NULL, NULL) && g_ascii_isdigit(*limit)) {
            least = fmin(least, g_ascii_strtod(limit, NULL));
        }
    }
    return least;
}

/* A program that uses the library may have taken much of it, or may change the limit. */
double sn_address_space_left(void)
{
    enum { RESERVE_BYTES = 16 << 20 }; /* for the small allocations that nothing checks, and one thread's stack */
    struct rlimit space;
    getrlimit(RLIMIT_AS, &space);
    if (space.rlim_cur == RLIM_INFINITY) {
        return INFINITY;
    }
    g_autofree char *pages = NULL;
    const double used = g_file_get_contents("/proc/self/statm", &pages, NULL, NULL) ? g_ascii_strtod(pages, NULL) : 0;
    return fmax((double)space.rlim_cur - RESERVE_BYTES - used * (double)sysconf(_SC_PAGESIZE), 0);
}

double sn_memory_bytes(void)
{
    static _Atomic double known; /* the same for every caller */
    if (known == 0) {
        known = fmin((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE), control_group_bytes());
    }
    return fmin(known, sn_address_space_left());
}

sn_status sn_require_memory(double bytes, sn_where where, const char *what, const char *remedy, sn_error *err)
{
    const double room = sn_memory_bytes();
    if (bytes <= room) {
        return SN_OK;
    }
    const bool is_small = bytes < 1e10;
    const double unit = is_small ? 1e6 : 1e9;
    const char *name = is_small ? "MB" : "GB";
    return sn_fail_at(err, SN_BAD_INPUT, where, "%s needs %.0f %s of memory, but there is %.0f MB; %s", what,
                      ceil(bytes / unit), name, floor(room / 1e6),
                      remedy); /* rounded apart, so they never look equal */
}

/* Stops once past `most`, since a pipe has no size to check first. */
static char *read_all(FILE *file, size_t expected, size_t most, size_t *length)
{
    char *bytes = NULL;
    *length = 0;
    for (size_t room = expected + 1; *length <= most && !feof(file) && !ferror(file); room = 2 * room + BUFSIZ) {
        bytes = g_realloc(bytes, room + 1);
        *length += fread(bytes + *length, 1, room - *length, file);
        bytes[*length] = '\0';
    }
    return bytes;
}

char *sn_read_limited(const char *path, int max_mb, const char *remedy, size_t *length, sn_error *err)
{
    const sn_where where = {path, 0};
    const size_t most = (size_t)max_mb << 20;
    struct stat info;
    FILE *file = stat(path, &info) == 0 ? fopen(path, "re") : NULL;
    if (!file) {
        sn_fail_at(err, SN_BAD_INPUT, where, "%s; check the path", g_strerror(errno));
        return NULL;
    }
    g_autofree char *bytes = NULL;
    *length = (size_t)info.st_size;
    if (!S_ISREG(info.st_mode) && !S_ISFIFO(info.st_mode)) {
        sn_fail_at(err, SN_BAD_INPUT, where, "this is a %s; name a file", S_ISDIR(info.st_mode) ? "folder" : "device");
    } else if (*length <= most && sn_require_memory(2.0 * (double)*length, where, "reading it", remedy, err) == SN_OK) {
        bytes = read_all(file, *length, most, length);
    }
    if (ferror(file)) {
        sn_fail_at(err, SN_BAD_INPUT, where, "cannot read it: %s", g_strerror(errno));
    } else if (*length > most) {
        sn_fail_at(err, SN_BAD_INPUT, where, "it is over the limit of %d MB; %s", max_mb, remedy);
    }
    fclose(file);
    return err->status == SN_OK ? g_steal_pointer(&bytes) : NULL;
}
