#include "cli/commands.h"
#include "reference/reference.h"

#include <argp.h>

enum { SCHEMA = 0x100, MARKDOWN, NAMES };

typedef struct request {
    const sn_model *model;
    void (*write)(const sn_model *model, GString *text);
} request;

static error_t parse(int key, char *text, struct argp_state *state)
{
    request *asked = state->input;
    if (key == SCHEMA || key == MARKDOWN || key == NAMES) {
        asked->write = key == SCHEMA ? sn_keys_as_schema : key == MARKDOWN ? sn_keys_as_markdown : sn_keys_as_names;
        return 0;
    }
    if (key != ARGP_KEY_ARG || asked->model) {
        return ARGP_ERR_UNKNOWN;
    }
    asked->model = sn_model_named(text);
    if (!asked->model) {
        argp_error(state, "there is no model '%s'; 'sirnet rules' lists them", text);
    }
    return 0;
}

static const struct argp_option options[] = {
    {"schema", SCHEMA, NULL, 0, "as a JSON Schema, which gives editors completion"},
    {"markdown", MARKDOWN, NULL, 0, "as Markdown"},
    {"names", NAMES, NULL, 0, "only their names, one to a line"},
    {0},
};
static const struct argp keys_argp = {
    options,
    parse,
    "[MODEL]",
    "Lists the keys that a scenario may have, with their ranges and defaults.\v"
    "Examples:\n  sirnet keys power-control\n  sirnet keys --schema > scenario.schema.json",
};

sn_status sn_command_keys(int argc, char **argv, G_GNUC_UNUSED sn_error *err)
{
    request asked = {.write = sn_keys_as_text};
    argp_parse(&keys_argp, argc, argv, 0, NULL, &asked);
    g_autoptr(GString) text = g_string_new(NULL);
    asked.write(asked.model, text);
    fputs(text->str, stdout);
    return SN_OK;
}
