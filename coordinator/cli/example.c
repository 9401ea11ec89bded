#include "cli/commands.h"
#include "scenario/scenario.h"
#include "util/file.h"
#include "util/text.h"

#include <argp.h>
#include <string.h>

typedef struct request {
    const char *name, *copy_to;
} request;

static error_t parse(int key, char *text, struct argp_state *state)
{
    request *asked = state->input;
    if (key == 'c') {
        asked->copy_to = text;
    } else if (key == ARGP_KEY_ARG && !asked->name) {
        asked->name = text;
    } else if (key == ARGP_KEY_NO_ARGS && asked->copy_to) {
        argp_error(state, "name the example to copy; 'sirnet example' lists them");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option options[] = {
    {"copy", 'c', "DIR", 0, "copy it into DIR, with any data files that it reads"},
    {0},
};
static const struct argp example_argp = {
    options,
    parse,
    "[NAME]",
    "Lists the examples, or prints one.\v"
    "Examples:\n"
    "  sirnet example\n"
    "  sirnet example four-links > cell.yaml\n"
    "  sirnet example own-files --copy study",
};

/* Those in no folder come first. */
static int compare_examples(const void *a, const void *b)
{
    const char *first = *(char *const *)a;
    const char *second = *(char *const *)b;
    const int depth = (strchr(first, '/') != NULL) - (strchr(second, '/') != NULL);
    return depth ? depth : strverscmp(first, second);
}

static char *name_of(const char *example)
{
    return g_strndup(example, strlen(example) - (g_str_has_suffix(example, ".yaml") ? strlen(".yaml") : 0));
}

static char *read_example(const char *root, const char *example)
{
    g_autofree char *path = g_build_filename(root, example, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static void list_examples(const char *root, const GPtrArray *examples)
{
    int width = 0;
    for (size_t i = 0; i < examples->len; i++) {
        g_autofree char *name = name_of(examples->pdata[i]);
        width = SN_MAX(width, (int)strlen(name));
    }
    g_autoptr(GRegex) comment = g_regex_new("^(?:#!.*\\n)?[#/*\" ]*(.*?)[/*\" ]*$", G_REGEX_MULTILINE, 0, NULL);
    for (size_t i = 0; i < examples->len; i++) {
        g_autofree char *name = name_of(examples->pdata[i]);
        g_autofree char *text = read_example(root, examples->pdata[i]);
        g_autoptr(GMatchInfo) match = NULL;
        g_autofree char *summary = g_regex_match(comment, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
        printf("%-*s  %s\n", width, name, summary ? summary : "");
    }
}

/* The folder and the ending may be left out. */
static const char *choose_example(const GPtrArray *examples, const char *wanted, sn_error *err)
{
    g_autofree char *lower = g_ascii_strdown(wanted, -1);
    g_autofree char *sought = name_of(lower);
    g_autofree char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < examples->len; i++) {
        g_autofree char *name = name_of(examples->pdata[i]);
        g_autofree char *base = g_path_get_basename(name);
        const size_t distance = SN_MIN(sn_edit_distance(sought, name), sn_edit_distance(sought, base));
        if (distance == 0) {
            return examples->pdata[i];
        }
        if (distance < least) {
            least = distance;
            g_free(nearest);
            nearest = g_steal_pointer(&name);
        }
    }
    sn_fail(err, SN_BAD_INPUT, "there is no example '%.100s'; did you mean '%s'? 'sirnet example' lists them", wanted,
            nearest);
    return NULL;
}

/* Adds each file in the folder that some value names. */
static void find_data(const sn_value *value, const char *folder, GPtrArray *files)
{
    for (size_t i = 0; i < sn_value_length(value); i++) {
        find_data(sn_value_item(value, i), folder, files);
    }
    g_autofree char *path = value && value->text ? g_build_filename(folder, value->text, NULL) : NULL;
    g_autofree char *file = path ? sn_matrix_file(path) : NULL;
    if (file && g_file_test(file, G_FILE_TEST_IS_REGULAR) &&
        !g_ptr_array_find_with_equal_func(files, file + strlen(folder) + 1, g_str_equal, NULL)) {
        g_ptr_array_add(files, g_strdup(file + strlen(folder) + 1));
    }
}

static bool are_alike(const sn_sink *a, const sn_sink *b, const char *name)
{
    g_autoptr(GBytes) first = sn_sink_bytes(a, name);
    g_autoptr(GBytes) second = sn_sink_bytes(b, name);
    return first && second && g_bytes_equal(first, second);
}

/* Nothing is copied if anything of the user's would be lost. */
static void copy_files(const char *from, const GPtrArray *files, const char *to, sn_error *err)
{
    g_autoptr(sn_sink) examples = sn_sink_folder(from);
    g_autoptr(sn_sink) sink = sn_sink_folder(to);
    for (int copying = 0; copying < 2; copying++) {
        for (size_t i = 0; i < files->len && err->status == SN_OK; i++) {
            g_autofree char *source = g_build_filename(from, files->pdata[i], NULL);
            g_autofree char *target = g_build_filename(to, files->pdata[i], NULL);
            if (g_file_test(target, G_FILE_TEST_EXISTS) && !are_alike(examples, sink, files->pdata[i])) {
                sn_fail(err, SN_BAD_INPUT, "%s exists already; choose another folder", target);
            } else if (copying && sn_sink_copy(sink, source, files->pdata[i], err) == SN_OK) {
                printf("Wrote %s\n", target);
            }
        }
    }
}

static void give_example(const char *root, const char *example, const request *asked, sn_error *err)
{
    g_autofree char *path = g_build_filename(root, example, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *text = read_example(root, example);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(files, g_path_get_basename(path));
    g_autoptr(sn_value) tree = g_str_has_suffix(path, ".yaml") ? sn_value_parse(text, strlen(text), path, err) : NULL;
    find_data(tree, folder, files);
    if (asked->copy_to) {
        copy_files(folder, files, asked->copy_to, err);
        return;
    }
    fputs(text, stdout);
    if (files->len > 1) {
        fprintf(stderr, "This example reads %s; to get its files too, run 'sirnet example %s --copy DIR'.\n",
                (char *)files->pdata[1], asked->name);
    }
}

sn_status sn_command_example(int argc, char **argv, sn_error *err)
{
    request asked = {0};
    argp_parse(&example_argp, argc, argv, 0, NULL, &asked);
    g_autofree char *root = sn_installed_path("share/sirnet/examples");
    g_autoptr(sn_sink) folder = sn_sink_folder(root);
    g_auto(GStrv) files = sn_sink_names(folder);
    g_autoptr(GPtrArray) examples = g_ptr_array_new();
    for (char **file = files; *file; file++) {
        if (g_regex_match_simple("\\.(yaml|c|py)$", *file, 0, 0)) {
            g_ptr_array_add(examples, *file);
        }
    }
    g_ptr_array_sort(examples, compare_examples);
    if (!examples->len) {
        return sn_fail(err, SN_FAILED, "there are no examples in %s; install sirnet again", root);
    }
    const char *example = asked.name ? choose_example(examples, asked.name, err) : NULL;
    if (example) {
        give_example(root, example, &asked, err);
    } else if (!asked.name) {
        list_examples(root, examples);
    }
    return err->status;
}
