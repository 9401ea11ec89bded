#include "cli/options.h"

#include "live/show.h"
#include "plugin/program.h"
#include "record/summary.h"
#include "study/defaults.h"

#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <unistd.h>

enum { SET = 0x100, JSON, POINT, WATCH, PACE };

error_t sn_option_argument(int key, char *text, struct argp_state *state, const char **argument, const char *missing)
{
    if (key == ARGP_KEY_NO_ARGS) {
        argp_error(state, "%s", missing);
    }
    if (key != ARGP_KEY_ARG || *argument) {
        return ARGP_ERR_UNKNOWN;
    }
    *argument = text;
    return 0;
}

static error_t parse_scenario(int key, char *text, struct argp_state *state)
{
    sn_options *options = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = options;
        options->settings = g_ptr_array_new();
    } else if (key == SET) {
        g_ptr_array_add(options->settings, text);
    } else if (key == POINT) {
        options->one_point = true;
        options->point = (uint32_t)sn_option_count(state, "--point", text, 0, SN_MAX_POINTS - 1);
    } else {
        return sn_option_argument(key, text, state, &options->scenario,
                                  "give a scenario file; 'sirnet example' has some to start from");
    }
    return 0;
}

static error_t parse_output(int key, char *text, struct argp_state *state)
{
    sn_options *options = state->input;
    options->out = key == 'o' ? text : options->out;
    options->json |= key == JSON;
    options->quiet |= key == 'q';
    return key == 'o' || key == JSON || key == 'q' ? 0 : ARGP_ERR_UNKNOWN;
}

static error_t parse_show(int key, char *text, struct argp_state *state)
{
    sn_show *show = state->input;
    show->watch |= key == WATCH;
    show->pace |= key == PACE;
    if (key == PACE && text && !(sn_parse_number(text, &show->pace_ms) && show->pace_ms > 0 && show->pace_ms <= 6e4)) {
        argp_error(state, "--pace is '%s'; write the ms that a slot should take, above 0 and up to 60000", text);
    }
    return key == WATCH || key == PACE ? 0 : ARGP_ERR_UNKNOWN;
}

static const struct argp_option scenario_options[] = {
    {"set", SET, "KEY=VALUE", 0, "change one setting: a dotted key, and a YAML value"},
    {"point", POINT, "N", 0, "take the settings of point N of the scenario's sweep block"},
    {0},
};
static const struct argp_option output_options[] = {
    {"json", JSON, NULL, 0, "print the summary as JSON, and nothing else"},
    {"quiet", 'q', NULL, 0, "print nothing but errors"},
    {0},
};
static const struct argp_option folder_options[] = {
    {"out", 'o', "DIR", 0, "a new folder for the results (default: runs/<scenario>-<time>)"},
    {0},
};
static const struct argp_option show_options[] = {
    {"watch", WATCH, NULL, 0, "show each node's SIR against its target, its age and whether it is alive"},
    {"pace", PACE, "MS", OPTION_ARG_OPTIONAL, "make a slot take MS ms; by default slot_ms, or else 250"},
    {0},
};

static const struct argp_child scenario_children[] = {{&sn_output_argp}, {&sn_plugin_argp}, {0}};

const struct argp sn_scenario_argp = {scenario_options, parse_scenario, "SCENARIO", NULL, scenario_children};
const struct argp sn_output_argp = {output_options, parse_output};
const struct argp sn_folder_argp = {folder_options, parse_output};
const struct argp sn_show_argp = {show_options, parse_show};

uint64_t sn_option_count(struct argp_state *state, const char *option, const char *text, uint64_t least, uint64_t most)
{
    double number;
    if (!sn_parse_number(text, &number) || number != floor(number) || number < (double)least || number > (double)most) {
        argp_error(state, "%s is '%s'; write a whole number from %" PRIu64 " to %" PRIu64, option, text, least, most);
    }
    return (uint64_t)number;
}

void sn_option_shard(struct argp_state *state, char *text, sn_shard *shard)
{
    char *slash = strchr(text, '/');
    if (!slash) {
        argp_error(state, "--shard is '%s'; write I/N, from 0/4 to 3/4 for four shards", text);
        return;
    }
    g_autofree char *index = g_strndup(text, (size_t)(slash - text));
    shard->count = (uint32_t)sn_option_count(state, "the N of --shard I/N", slash + 1, 1, SN_MAX_SHARDS);
    shard->index = (uint32_t)sn_option_count(state, "the I of --shard I/N", index, 0, shard->count - 1);
}

static sn_scenario *point_of(const sn_scenario *scenario, const sn_options *options, sn_error *err)
{
    g_autoptr(sn_sweep) sweep = sn_sweep_new(scenario, NULL, err);
    if (sweep && options->point >= sweep->points) {
        sn_fail(err, SN_BAD_INPUT, "--point is %u, but the sweep block of %s gives points 0 to %u", options->point,
                scenario->file, sweep->points - 1);
    }
    return err->status == SN_OK ? sn_point_scenario_as_swept(sweep, options->point, options->settings, err) : NULL;
}

double sn_option_seconds(struct argp_state *state, const char *option, const char *text, double least)
{
    double seconds;
    if (!sn_parse_number(text, &seconds) || !(seconds >= least && seconds <= 1e6)) {
        argp_error(state, "%s is '%s'; write a number of seconds from %g to 1000000", option, text, least);
    }
    return seconds;
}

sn_scenario *sn_options_scenario(const sn_options *options, sn_error *err)
{
    const bool piped = strcmp(options->scenario, "-") == 0;
    g_autoptr(sn_scenario) scenario =
        sn_scenario_load(&sn_program_context, piped ? "/dev/stdin" : options->scenario, err);
    if (scenario && piped) {
        scenario->file = "scenario"; /* so the files that it names are relative to the working directory */
    }
    if (scenario && options->one_point) {
        return point_of(scenario, options, err);
    }
    for (size_t i = 0; scenario && i < options->settings->len; i++) {
        if (sn_scenario_assign(scenario, options->settings->pdata[i], err) != SN_OK) {
            return NULL;
        }
    }
    return g_steal_pointer(&scenario);
}

int sn_flush_output(void)
{
    static int first_cause;
    if (!first_cause && (fflush(stdout) != 0 || ferror(stdout))) {
        /* An earlier write may have failed and dropped its bytes, and errno has changed since. */
        struct pollfd output = {.fd = STDOUT_FILENO};
        const bool reader_gone = poll(&output, 1, 0) == 1 && (output.revents & (POLLERR | POLLHUP));
        first_cause = reader_gone ? EPIPE : errno == ENOSPC || errno == EBADF || errno == EFBIG ? errno : EIO;
    }
    return first_cause;
}

void sn_say(const sn_options *options, const char *format, ...)
{
    if (!options->json && !options->quiet) {
        va_list arguments;
        va_start(arguments, format);
        vprintf(format, arguments);
        va_end(arguments);
        sn_flush_output();
    }
}

void sn_say_json(const sn_options *options, const json_t *summary)
{
    if (options->json && summary) {
        g_autofree char *text = sn_summary_text(summary);
        fputs(text, stdout);
    }
}
