#include "support/page.h"

#include <stdio.h>

static const char *squeezed(const char *text)
{
    g_autoptr(GRegex) blanks = g_regex_new(" +", 0, 0, NULL);
    g_autofree char *result = g_regex_replace_literal(blanks, text, -1, 0, " ", 0, NULL);
    return sn_textf("%s", g_strstrip(result));
}

static void expect_lines(const char *path, const char *lines, const char *printed)
{
    g_auto(GStrv) wanted = g_strsplit(lines, "\n", -1);
    const char *got = squeezed(printed);
    for (char **line = wanted; *line; line++) {
        cr_assert(strcmp(*line, "...") == 0 || strstr(got, squeezed(*line)),
                  "%s shows\n%s\nbut the command printed\n%s", path, *line, printed);
    }
}

/* NULL if the block is not one to run. */
static const char *run_block(const char *path, const char *language, const char *code)
{
    const char *const ways[][3] = {{"sh", "bash -euo pipefail", "page-block.sh"},
                                   {"python", "python3", "page_block.py"},
                                   {"octave", "octave-cli --norc --no-history --quiet", "page_block.m"}};
    g_autofree char *octave = g_find_program_in_path("octave-cli");
    if (strcmp(language, "octave") == 0 && !octave) {
        fprintf(stderr, "Skipped the Octave block of %s: octave is not installed.\n", path);
        return NULL;
    }
    for (size_t i = 0; i < SN_COUNT(ways); i++) {
        if (strcmp(language, ways[i][0]) == 0) {
            const sn_ran ran = sn_shell("%s %s", ways[i][1], sn_write(ways[i][2], code));
            cr_assert_eq(ran.status, 0, "%s: status %d from\n%s%s", path, ran.status, code, ran.err);
            return ran.out;
        }
    }
    return NULL;
}

const char *sn_run_page(const char *path)
{
    g_autofree char *examples = g_shell_quote(SN_SOURCE_DIR "/examples");
    cr_assert_eq(sn_shell("[ -e examples ] || cp -r %s .", examples).status, 0);
    g_auto(GStrv) pieces = g_strsplit(sn_read(SN_SOURCE_DIR, path), "\n```", -1);
    const char *all = NULL;
    const char *printed = NULL;
    for (size_t i = 1; i + 1 < g_strv_length(pieces); i += 2) {
        const int length = (int)strcspn(pieces[i], "\n");
        const char *info = sn_textf("%.*s", length, pieces[i]);
        const char *code = sn_textf("%s\n", pieces[i] + length + (pieces[i][length] != '\0'));
        if (strstr(info, " file=")) {
            sn_write(strstr(info, " file=") + strlen(" file="), code);
        } else if (strcmp(info, "text") != 0) {
            printed = run_block(path, info, code);
            all = printed ? sn_textf("%s%s", all ? all : "", printed) : all;
        } else if (printed) {
            expect_lines(path, code, printed);
        }
    }
    cr_assert(all, "%s has nothing to run", path);
    return all;
}
