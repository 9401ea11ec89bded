/* Run folders. The input holds their files, each after a line "==> NAME". */
#include "cli/commands.h"
#include "fuzz/targets/targets.h"
#include "report/report.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *info, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

/* Makes the folder "in" afresh, and removes "out". */
static bool unpack(const char *bytes, size_t length, bool builds_scenario)
{
    const char mark[] = "\n==> ";
    nftw("in", remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    nftw("out", remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    g_mkdir_with_parents("in/journal", 0700);
    const char *end = bytes + length;
    for (const char *at = memmem(bytes, length, mark, strlen(mark)), *next; at; at = next) {
        const char *name = at + strlen(mark);
        const size_t folder = g_str_has_prefix(name, "journal/") ? strlen("journal/") : 0;
        const size_t name_length = folder + strspn(name + folder, G_CSET_a_2_z G_CSET_DIGITS "._-");
        if (!g_ascii_isalpha(name[folder]) ||
            (!memchr(name, '.', name_length) && !g_str_has_prefix(name, "checkpoint\n")) || name_length > 40 ||
            name[name_length] != '\n') {
            return false;
        }
        const char *contents = name + name_length + 1;
        next = memmem(contents, (size_t)(end - contents), mark, strlen(mark));
        const size_t size = (size_t)((next ? next : end) - contents);
        g_autofree char *path = g_strdup_printf("in/%.*s", (int)name_length, name);
        g_autofree char *text = g_strndup(contents, size);
        if (builds_scenario && g_str_has_suffix(path, ".yaml") &&
            (sn_fuzz_may_leave_folder(contents, size) || sn_fuzz_has_large_number(text))) {
            return false;
        }
        sn_fuzz_file(path, contents, size);
    }
    return true;
}

static bool feed_command(sn_status (*command)(int, char **, sn_error *), const char *bytes, size_t length)
{
    char *arguments[] = {"sirnet", "in", "--out", "out", "--quiet", NULL};
    sn_error err = {0};
    return unpack(bytes, length, true) &&
           sn_fuzz_verdict(command(SN_COUNT(arguments) - 1, arguments, &err) == SN_OK ? bytes : NULL, &err);
}

bool sn_fuzz_report(char *bytes, size_t length)
{
    sn_error err = {0};
    return unpack(bytes, length, false) && mkdir("out", 0700) == 0 &&
           sn_fuzz_verdict(sn_report_redraw((char *[]){"in"}, 1, "out", &err) == SN_OK ? bytes : NULL, &err);
}

bool sn_fuzz_merge(char *bytes, size_t length)
{
    return feed_command(sn_command_merge, bytes, length);
}

bool sn_fuzz_replay(char *bytes, size_t length)
{
    return feed_command(sn_command_replay, bytes, length);
}
