#include "support/command.h"

#include <csv.h>
#include <ftw.h>
#include <sys/wait.h>
#include <unistd.h>

static char *scratch;
static GPtrArray *kept; /* still reachable at exit, so the leak checker is content */

static void *keep(void *memory)
{
    kept = kept ? kept : g_ptr_array_new();
    g_ptr_array_add(kept, memory);
    return memory;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *info, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

const char *sn_scratch(void)
{
    if (!scratch) {
        scratch = g_dir_make_tmp("sirnet-test-XXXXXX", NULL);
        cr_assert(scratch && chdir(scratch) == 0);
        g_setenv("PATH", sn_textf("%s:%s/../tests/bin:%s", SN_BIN_DIR, SN_BIN_DIR, g_getenv("PATH")), true);
        atexit(remove_scratch);
    }
    return scratch;
}

const char *sn_textf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(text);
}

const char *sn_write(const char *name, const char *text)
{
    sn_scratch();
    unlink(name); /* GLib does not truncate a file that it writes in place */
    cr_assert(g_file_set_contents_full(name, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL), "cannot write %s", name);
    return name;
}

const char *sn_read(const char *folder, const char *name)
{
    char *text = NULL;
    cr_assert(g_file_get_contents(sn_textf("%s/%s", folder, name), &text, NULL, NULL), "no %s in %s", name, folder);
    return keep(text);
}

sn_ran sn_shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    sn_scratch();
    char *argv[] = {"/bin/sh", "-c", line, NULL};
    char *out = NULL;
    char *err = NULL;
    int status = 0;
    cr_assert(g_spawn_sync(NULL, argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, &out, &err, &status, NULL));
    return (sn_ran){WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), keep(out), keep(err)};
}

sn_ran sn_try(const char *command, const char *scenario, const char *options)
{
    static int runs;
    const char *folder = sn_textf("out%d", runs++);
    sn_ran ran = sn_shell("sirnet %s %s --out %s %s", command, sn_write("scenario.yaml", scenario), folder, options);
    ran.folder = folder;
    ran.summary = keep(json_load_file(sn_textf("%s/summary.json", folder), 0, NULL));
    return ran;
}

sn_ran sn_run(const char *scenario, const char *options)
{
    const sn_ran ran = sn_try("run", scenario, options);
    cr_assert(ran.status == 0 && ran.summary, "status %d with '%s' from:\n%s\n%s", ran.status, options, scenario,
              ran.err);
    return ran;
}

const json_t *sn_check(const char *scenario, const char *options)
{
    const sn_ran ran = sn_shell("sirnet check %s --json %s", sn_write("scenario.yaml", scenario), options);
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    return keep(json_loads(ran.out, 0, NULL));
}

void sn_expect_refusal(const char *scenario, const char *options, const char *words)
{
    const sn_ran ran = sn_shell("sirnet check %s %s", sn_write("scenario.yaml", scenario), options);
    cr_assert(ran.status == 2 && strstr(ran.err, words), "wanted status 2 and '%s'; got %d and: %s", words, ran.status,
              ran.err);
}

const json_t *sn_at(const json_t *json, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, ".", -1);
    for (char **name = names; *name; name++) {
        json = json_is_array(json) ? json_array_get(json, strtoul(*name, NULL, 10)) : json_object_get(json, *name);
    }
    cr_assert(json, "the JSON has no %s", path);
    return json;
}

double sn_number_at(const json_t *json, const char *path)
{
    const json_t *value = sn_at(json, path);
    return json_is_boolean(value) ? json_is_true(value) : json_is_number(value) ? json_number_value(value) : NAN;
}

const char *sn_text_at(const json_t *json, const char *path)
{
    const char *text = json_string_value(sn_at(json, path));
    cr_assert(text, "%s is no text", path);
    return text;
}

static void take_field(void *field, size_t length, void *lists)
{
    g_ptr_array_add(((GPtrArray **)lists)[0], g_strndup(field ? field : "", length));
}

static void take_row(G_GNUC_UNUSED int end, void *lists)
{
    GPtrArray **fields = lists;
    g_ptr_array_add(fields[0], NULL);
    g_ptr_array_add(fields[1], g_ptr_array_steal(fields[0], NULL));
}

const sn_csv *sn_csv_read(const char *folder, const char *name)
{
    const char *text = sn_read(folder, name);
    GPtrArray *lists[] = {keep(g_ptr_array_new()), keep(g_ptr_array_new())};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT);
    cr_assert_eq(csv_parse(&parser, text, strlen(text), take_field, take_row, lists), strlen(text));
    csv_fini(&parser, take_field, take_row, lists);
    csv_free(&parser);
    cr_assert_gt(lists[1]->len, 0);
    const sn_csv csv = {lists[1]->len - 1, lists[1]->pdata[0], (char ***)lists[1]->pdata + 1};
    return keep(g_memdup2(&csv, sizeof csv));
}

const char *sn_csv_text(const sn_csv *csv, size_t row, const char *column)
{
    for (size_t i = 0; row < csv->rows && csv->header[i] && csv->cells[row][i]; i++) {
        if (strcmp(csv->header[i], column) == 0) {
            return csv->cells[row][i];
        }
    }
    cr_assert_fail("the table has no %s in row %zu", column, row);
    return "";
}

double sn_csv_number(const sn_csv *csv, size_t row, const char *column)
{
    const char *text = sn_csv_text(csv, row, column);
    return *text ? g_ascii_strtod(text, NULL) : NAN;
}
