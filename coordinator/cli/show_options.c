/* --watch and --pace. */
#include "cli/options.h"
#include "live/show.h"

enum { WATCH = 0x710, PACE };

static error_t parse(int key, char *text, struct argp_state *state)
{
    sn_show *show = state->input;
    show->watch |= key == WATCH;
    show->pace |= key == PACE;
    if (key == PACE && text && !(sn_parse_number(text, &show->pace_ms) && show->pace_ms > 0 && show->pace_ms <= 6e4)) {
        argp_error(state, "--pace is '%s'; write the ms that a slot should take, above 0 and up to 60000", text);
    }
    return key == WATCH || key == PACE ? 0 : ARGP_ERR_UNKNOWN;
}

static const struct argp_option options[] = {
    {"watch", WATCH, NULL, 0, "show each node's SIR against its target, its age and whether it is alive"},
    {"pace", PACE, "MS", OPTION_ARG_OPTIONAL, "make a slot take MS ms; by default slot_ms, or else 250"},
    {0},
};

const struct argp sn_show_argp = {options, parse};
