/* The placement's options. */
#include "cluster/placement.h"

#include "cli/options.h"
#include "util/threads.h"

enum {
    IN_PROCESS = 0x200,
    THREADS,
    NO_LOOKAHEAD,
    PROCESSES, /* this and all after it ask for processes */
    LAUNCHER,
    JOIN_TIMEOUT,
    FILL,
    GUESTS,
    ON_FAILURE,
    SILENCE,
    NODE_PROGRAM, /* this and all after it are kept as text */
    HOSTS,
    LAUNCH_WITH,
    ADVERTISE,
    LISTEN,
    KEY,
};

static const struct argp_option options[] = {
    {"processes", PROCESSES, "N", 0, "run every trial with the nodes packed into N processes"},
    {"in-process", IN_PROCESS, NULL, 0, "start no process: run the nodes inside this one, on every core"},
    {"threads", THREADS, "N", 0, "run in process on N threads"},
    {"no-lookahead", NO_LOOKAHEAD, NULL, 0, "exchange every slot with every process, even where less would do"},
    {"node-program", NODE_PROGRAM, "PATH", 0, "what to start (default: $SIRNET_NODE, or sirnet-node beside sirnet)"},
    {NULL, 0, NULL, 0, "On several machines:", 2},
    {"hosts", HOSTS, "FILE", 0, "start nodes on these hosts; a line reads 'user@host slots=8'"},
    {"launcher", LAUNCHER, "NAME", 0, "ssh (the default with --hosts), slurm or mpirun"},
    {"launch-with", LAUNCH_WITH, "COMMAND", 0, "the launcher's program and options, as in 'ssh -p 2222'"},
    {"advertise", ADVERTISE, "ADDRESS", 0, "this machine's address for launched nodes (default: they try each)"},
    {"listen", LISTEN, "ENDPOINT", 0, "wait for nodes started by hand, as in tcp://*:5555"},
    {"key", KEY, "FILE", 0, "coordinator.key from 'sirnet keygen', for --listen"},
    {"join-timeout", JOIN_TIMEOUT, "SECONDS", 0, "how long to wait for the nodes to join (default: 120)"},
    {"fill", FILL, NULL, 0, "then run the absent ones on this machine"},
    {"guests", GUESTS, "N", 0, "with --listen: once N have joined, run the other nodes on this machine"},
    {"on-failure", ON_FAILURE, "ACTION", 0, "when a process is lost: stop (the default) or restart"},
    {"silence", SILENCE, "SECONDS", 0, "a process that is silent for this long is lost (default: 10)"},
    {0},
};

static void check(struct argp_state *state, sn_placement *placement)
{
    if (placement->hosts && !placement->launcher) {
        placement->launcher = SN_SSH;
    }
    if (placement->in_process && placement->process_option) {
        argp_error(state, "--%s is for node processes, and --in-process and --threads start none; leave one out",
                   placement->process_option);
    }
    const struct {
        bool broken;
        const char *rule;
    } rules[] = {
        {placement->launcher == SN_SSH && !placement->hosts, "--launcher ssh needs --hosts FILE"},
        {placement->launcher == SN_SLURM && placement->hosts, "Slurm's allocation names the hosts; leave out --hosts"},
        {!placement->launcher && (placement->launch_with || placement->advertise),
         "--launch-with and --advertise are for a launcher; add --hosts FILE or --launcher"},
        {placement->key && (!placement->listen || placement->launcher),
         "--key is for --listen with nodes started by hand; launchers make their own keys"},
        {placement->listen && !placement->key && !placement->launcher && !g_str_has_prefix(placement->listen, "ipc://"),
         "TCP is always encrypted; add --key DIR/coordinator.key, from 'sirnet keygen DIR'"},
        {placement->fill && !placement->listen && !placement->launcher, "--fill goes with --listen or a launcher"},
        {placement->guests && (!placement->listen || placement->launcher),
         "--guests goes with --listen, and no launcher"},
    };
    for (size_t i = 0; i < SN_COUNT(rules); i++) {
        if (rules[i].broken) {
            argp_error(state, "%s", rules[i].rule);
        }
    }
}

static int choice(struct argp_state *state, const char *option, const char *text, const char *const *names)
{
    for (int i = 0; names[i]; i++) {
        if (strcmp(text, names[i]) == 0) {
            return i;
        }
    }
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    argp_error(state, "%s is '%s'; write one of %s", option, text, list);
    return 0;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    sn_placement *placement = state->input;
    for (const struct argp_option *option = options; option->doc; option++) {
        if (option->key == key && key >= PROCESSES) {
            placement->process_option = option->name;
        }
    }
    if (key >= NODE_PROGRAM && key <= KEY) {
        const char **texts[] = {&placement->node_program, &placement->hosts,  &placement->launch_with,
                                &placement->advertise,    &placement->listen, &placement->key};
        *texts[key - NODE_PROGRAM] = text;
        return 0;
    }
    switch (key) {
    case THREADS:
        placement->threads = (uint32_t)sn_option_count(state, "--threads", text, 1, SN_MAX_THREADS);
        /* fall through */
    case IN_PROCESS:
        placement->in_process = true;
        break;
    case NO_LOOKAHEAD:
        placement->no_lookahead = true;
        break;
    case PROCESSES:
        placement->processes = (uint32_t)sn_option_count(state, "--processes", text, 1, 100000);
        break;
    case LAUNCHER:
        placement->launcher = SN_SSH + choice(state, "--launcher", text, (const char *[]){"ssh", "slurm", "mpirun", 0});
        break;
    case JOIN_TIMEOUT:
        placement->join_timeout_s = sn_option_seconds(state, "--join-timeout", text, 0.1);
        break;
    case FILL:
        placement->fill = true;
        break;
    case GUESTS:
        placement->guests = (uint32_t)sn_option_count(state, "--guests", text, 1, 100000);
        break;
    case ON_FAILURE:
        placement->restart = choice(state, "--on-failure", text, (const char *[]){"stop", "restart", NULL});
        break;
    case SILENCE:
        placement->silence_s = sn_option_seconds(state, "--silence", text, 0.5);
        break;
    case ARGP_KEY_END:
        check(state, placement);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp sn_placement_argp = {options, parse};
