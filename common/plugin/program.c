#include "plugin/program.h"

sn_context sn_program_context;

enum { PLUGIN = 0x700 };

static error_t parse(int key, char *text, struct argp_state *state)
{
    sn_error err = {0};
    if (key == PLUGIN && sn_plugin_load(&sn_program_context, text, &err) != SN_OK) {
        argp_failure(state, err.status, 0, "%s", err.message);
    }
    return key == PLUGIN ? 0 : ARGP_ERR_UNKNOWN;
}

static const struct argp_option options[] = {
    {"plugin", PLUGIN, "FILE", 0, "load a rule from a shared library; every host needs the same file"},
    {0},
};

const struct argp sn_plugin_argp = {options, parse};
