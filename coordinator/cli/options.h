/* What the commands share: their common options, and their output. */
#pragma once

#include "base/clock.h"
#include "record/shard.h"
#include "scenario/scenario.h"
#include "util/text.h"

#include <argp.h>

typedef struct sn_options {
    const char *scenario; /* the one argument */
    GPtrArray *settings;  /* each "KEY=VALUE"; the command frees the array */
    const char *out;
    uint32_t point; /* of the scenario's sweep, if `one_point` */
    bool one_point, json, quiet;
} sn_options;

/* Each fills the sn_options that is its input: --json and --quiet; those, SCENARIO, --set and --point; --out. */
extern const struct argp sn_output_argp, sn_scenario_argp, sn_folder_argp;
/* These fill an sn_placement, and an sn_show. */
extern const struct argp sn_placement_argp, sn_show_argp;

/* For a parser's last case: takes the command's one argument, or ends the program with `missing` if there is none. */
error_t sn_option_argument(int key, char *text, struct argp_state *state, const char **argument, const char *missing);
/* A whole number within bounds; anything else ends the program with status 2. */
uint64_t sn_option_count(struct argp_state *state, const char *option, const char *text, uint64_t least, uint64_t most);
/* Likewise for a time. */
double sn_option_seconds(struct argp_state *state, const char *option, const char *text, double least);
/* Likewise for I/N. */
void sn_option_shard(struct argp_state *state, char *text, sn_shard *shard);
/* The scenario, with every --set applied. Returns NULL and fills err on failure. */
sn_scenario *sn_options_scenario(const sn_options *options, sn_error *err);
/* Returns the errno of the first write to standard output that was lost, now or earlier, or 0. */
int sn_flush_output(void);
/* As printf, unless --json or --quiet was given. */
G_GNUC_PRINTF(2, 3) void sn_say(const sn_options *options, const char *format, ...);
/* Prints the summary, if there is one and --json was given. */
void sn_say_json(const sn_options *options, const json_t *summary);
