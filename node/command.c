/* sirnet-node's command line. */
#include "node/node.h"
#include "plugin/program.h"

#include <argp.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { CONNECT = 0x100, KEY, NODE, NAME, STAY, WAIT, GUEST, TICKET, FORK, AGENT, BY_RANK, VERSION = 'V' };

static uint64_t whole_number(struct argp_state *state, const char *option, const char *text, double least, double most)
{
    char *end;
    const double value = strtod(text, &end);
    if (end == text || *end || value != floor(value) || value < least || value > most) {
        argp_error(state, "%s is '%s'; write a whole number from %.0f to %.0f", option, text, least, most);
    }
    return (uint64_t)value;
}

static void check(struct argp_state *state, const sn_node_options *options)
{
    if (options->hello.guest && options->stay) {
        argp_error(state, "a guest answers one run; leave out --stay, and start it again for the next");
    }
    if (!options->endpoint_count) {
        argp_error(state, "say where the coordinator listens, as in --connect tcp://lab1:5555");
    }
    for (size_t i = 0; i < options->endpoint_count; i++) {
        const char *endpoint = options->endpoints[i];
        const bool local = strncmp(endpoint, "ipc://", strlen("ipc://")) == 0;
        if (!local && strncmp(endpoint, "tcp://", strlen("tcp://")) != 0) {
            argp_error(state, "--connect is '%s'; write tcp://HOST:PORT or ipc://PATH", endpoint);
        }
        if (!local && !options->encrypted) {
            argp_error(state, "TCP is always encrypted; add --key DIR/node.key, from 'sirnet keygen DIR'");
        }
    }
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    sn_node_options *options = state->input;
    switch (key) {
    case CONNECT:
        if (options->endpoint_count == SN_MOST_ENDPOINTS) {
            argp_error(state, "--connect can be given %d times at most", SN_MOST_ENDPOINTS);
        }
        options->endpoints[options->endpoint_count++] = text;
        break;
    case KEY:
        options->key_file = text;
        options->encrypted = true;
        break;
    case NODE:
        options->hello.wish_case = SIRNET__HELLO__WISH_NODE;
        options->hello.node = (uint32_t)whole_number(state, "--node", text, 0, SN_MAX_NODES - 1);
        break;
    case NAME:
        if (strlen(text) > SN_LONGEST_LABEL) {
            argp_error(state, "--name can be %d bytes long at most", SN_LONGEST_LABEL);
        }
        options->hello.label = text;
        break;
    case GUEST:
        options->hello.guest = true;
        break;
    case STAY:
        options->stay = true;
        break;
    case WAIT:
        options->wait_s = (double)whole_number(state, "--wait", text, 1, 1e7);
        break;
    case TICKET:
        options->hello.ticket = whole_number(state, "--ticket", text, 1, 1e15);
        break;
    case FORK:
        options->forks = (uint32_t)whole_number(state, "--fork", text, 1, INT_MAX);
        options->agent = options->local = true;
        break;
    case AGENT:
        if (!sn_key_parse(text, options->keys.peer)) {
            argp_error(state, "--agent takes the coordinator's public key");
        }
        options->agent = options->encrypted = true;
        break;
    case BY_RANK:
        options->by_rank = true;
        break;
    case VERSION:
        printf("sirnet-node %s (protocol %d, numerics %d)\n", SN_VERSION, SN_PROTOCOL, SN_NUMERICS);
        exit(SN_OK);
    case ARGP_KEY_END:
        check(state, options);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option node_options[] = {
    {"connect", CONNECT, "ENDPOINT", 0, "where the coordinator listens; repeat it to try several of its addresses"},
    {"key", KEY, "FILE", 0, "node.key from 'sirnet keygen'; TCP needs it"},
    {"node", NODE, "N", 0, "ask for the place that holds node N (default: any free place)"},
    {"name", NAME, "LABEL", 0, "what the coordinator's messages call this process"},
    {"stay", STAY, NULL, 0, "when a run ends, wait for the next"},
    {"wait", WAIT, "SECONDS", 0, "how long to wait for the coordinator to appear (default: 600)"},
    {"guest", GUEST, NULL, 0, "let a program be the rule: write it questions, and read its answers on standard input"},
    {"version", VERSION, NULL, 0, "print the version", -1},
    /* What the coordinator gives to those that it starts. */
    {"ticket", TICKET, "N", OPTION_HIDDEN},
    {"fork", FORK, "N", OPTION_HIDDEN},
    {"agent", AGENT, "KEY", OPTION_HIDDEN},
    {"by-rank", BY_RANK, NULL, OPTION_HIDDEN},
    {0},
};
static const struct argp_child children[] = {{&sn_plugin_argp}, {0}};
static const struct argp node_argp = {
    node_options,
    parse,
    NULL,
    "Runs nodes for a sirnet coordinator, which sends all that they need. 'sirnet run' starts this by itself, unless "
    "it is given --listen.\v"
    "Examples:\n"
    "  sirnet-node --connect tcp://lab1:5555 --key node.key\n"
    "  sirnet-node --connect tcp://lab1:5555 --key node.key --node 7 --stay\n\n"
    "Exit status: 0 the run finished; 2 bad usage; 3 refused, or the run failed.",
    children,
};

/* Returns at the end of the run; with --stay, only for bad input. */
static void serve(sn_node_options options, sn_error *err)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    options.hello.host = host;
    options.hello.pid = (uint32_t)getpid();
    options.hello.protocol = SN_PROTOCOL;
    options.hello.numerics = SN_NUMERICS;
    char *hashes[SN_MAX_PLUGINS];
    options.hello.plugins = hashes;
    for (const sn_plugin *plugin; (plugin = sn_plugin_at(&sn_program_context, options.hello.n_plugins));) {
        hashes[options.hello.n_plugins++] = (char *)plugin->sha256;
    }
    for (sn_error last = {0}; sn_node_serve(&options, err) != SN_BAD_INPUT && options.stay; *err = (sn_error){0}) {
        if (err->status != SN_OK && strcmp(err->message, last.message) != 0) {
            fprintf(stderr, "sirnet-node: %s; waiting for the next run\n", err->message);
        }
        usleep(err->status == SN_OK ? 100000 : 500000);
        last = *err;
    }
}

int sn_node_main(int argc, char **argv)
{
    sn_node_options options = {.hello = SIRNET__HELLO__INIT, .wait_s = 600};
    sn_catch_memory_cap(
        "sirnet-node: out of memory; raise the limit (ulimit -v, or the job's), or use more processes\n");
    argp_err_exit_status = SN_BAD_INPUT;
    argp_parse(&node_argp, argc, argv, 0, NULL, &options);
    sn_error err = {0};
    if (options.key_file) {
        sn_keys_read(options.key_file, "node", &options.keys, &err);
    }
    const bool serves = err.status == SN_OK && (!options.agent || sn_node_agent(&options, &err));
    if (serves) {
        serve(options, &err);
    }
    if (err.status != SN_OK && !(options.local && serves)) { /* the coordinator speaks for a local node */
        fprintf(stderr, "sirnet-node: %s\n", err.message);
    }
    return err.status;
}
