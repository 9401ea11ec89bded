#include "cluster/supervisor.h"

#include "base/clock.h"
#include "cluster/slurm.h"
#include "plugin/program.h"
#include "util/file.h"

#include <glib-unix.h>
#include <inttypes.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { LONGEST_LINE = 4096, LONGEST_QUOTE = 400 };

/* A local agent, or a launcher of remote ones. */
typedef struct child {
    char *name;
    bool local;
    bool reads_input;  /* mpirun does not, so its pipe would fill */
    pid_t parent, pid; /* `pid` is 0 once it has ended */
    int input, output;
    GString *unread;
    GString *said;     /* the end of what it has printed, as one line */
    const char *cause; /* the first that its words point to, or NULL */
    bool said_enough;  /* more would push the words that show the cause out of `said` */
    uint64_t first_ticket;
    uint32_t places, places_per_agent, admitted;
} child;

struct sn_supervisor {
    const sn_placement *placement;
    sn_members *members;
    sn_listener *listener;
    char *program;
    GList *children;
};

static char *node_program(const sn_placement *placement)
{
    const char *named = placement->node_program ? placement->node_program : g_getenv("SIRNET_NODE");
    if (named && *named) {
        return strchr(named, '/') ? g_canonicalize_filename(named, NULL) : g_strdup(named);
    }
    return sn_installed_path("bin/sirnet-node");
}

sn_supervisor *sn_supervisor_new(const sn_placement *placement, sn_members *members, sn_listener *listener)
{
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the kernel would discard the exit statuses */
    const sn_supervisor supervisor = {placement, members, listener, node_program(placement)};
    return g_memdup2(&supervisor, sizeof supervisor);
}

static bool has_ended(child *one, int *status)
{
    if (one->pid && waitpid(one->pid, status, WNOHANG) != 0) {
        one->pid = 0;
    }
    return !one->pid;
}

/* Waits for each child until the deadline, and signals those that are left. Signal 0 does nothing. */
static void end_by(GList *children, double deadline, bool only_local, int signal_number)
{
    for (GList *at = children; at; at = at->next) {
        child *one = at->data;
        while ((one->local || !only_local) && !has_ended(one, NULL) && sn_seconds() < deadline) {
            g_usleep(200);
        }
        if (one->pid) {
            kill(one->pid, signal_number);
        }
    }
}

static void free_child(void *data)
{
    child *one = data;
    close(one->output);
    g_string_free(one->unread, true);
    g_string_free(one->said, true);
    g_free(one->name);
    g_free(one);
}

void sn_supervisor_free(sn_supervisor *supervisor, double patience_s)
{
    const double deadline = sn_seconds() + patience_s;
    end_by(supervisor->children, deadline, true, 0);
    for (GList *at = supervisor->children; at; at = at->next) {
        close(((child *)at->data)->input); /* at which its agents kill their nodes */
    }
    end_by(supervisor->children, deadline + 0.5, false, SIGTERM);
    end_by(supervisor->children, deadline + 3, false, SIGKILL);
    end_by(supervisor->children, deadline + 5, false, 0);
    g_list_free_full(supervisor->children, free_child);
    g_free(supervisor->program);
    g_free(supervisor);
}

static const child *child_of_place(const sn_supervisor *supervisor, uint32_t place)
{
    for (GList *at = supervisor->children; at; at = at->next) {
        const child *one = at->data;
        if (supervisor->members->places[place].ticket - one->first_ticket < one->places) {
            return one;
        }
    }
    return NULL;
}

bool sn_supervisor_is_local(const sn_supervisor *supervisor, uint32_t place)
{
    const child *one = child_of_place(supervisor, place);
    return one && one->local;
}

void sn_supervisor_kill(const sn_supervisor *supervisor, uint32_t place)
{
    const child *one = child_of_place(supervisor, place);
    if (one && one->reads_input) {
        dprintf(one->input, "sirnet-kill %" PRIu64 "\n", supervisor->members->places[place].ticket);
    }
}

static void set_up_child(void *data)
{
    const child *one = data;
    if (one->local) {
        setpgid(0, 0); /* so that Ctrl-C and Ctrl-Z reach only the coordinator */
    } else {
        setsid(); /* with no terminal either, a prompt fails at once; BatchMode does not reach ssh's jump hosts */
        dup2(STDOUT_FILENO, STDERR_FILENO);
    }
    prctl(PR_SET_PDEATHSIG, one->local ? SIGKILL : SIGTERM); /* srun and mpirun pass SIGTERM on */
    if (getppid() != one->parent) {
        _exit(SN_FAILED);
    }
}

/* `shared` is the descriptor of the shared memory, or -1. */
static sn_status spawn(sn_supervisor *supervisor, child one, char **argv, int shared, sn_error *err)
{
    g_autoptr(GError) failure = NULL;
    one.parent = getpid();
    one.reads_input = one.local || supervisor->placement->launcher != SN_MPIRUN;
    g_auto(GStrv) environment = one.local ? NULL : sn_slurm_environment();
    if (!g_spawn_async_with_pipes_and_fds(NULL, (const char **)argv, (const char **)environment,
                                          G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, set_up_child, &one, -1, -1,
                                          -1, &shared, &(int){SN_SHARED_FILE}, shared >= 0, &one.pid, &one.input,
                                          &one.output, NULL, &failure)) {
        return sn_fail(err, SN_FAILED, "cannot run %s: %s; %s", argv[0], failure->message,
                       one.local ? "name the program with --node-program, or use --in-process"
                                 : "install it, or name it with --launch-with");
    }
    g_unix_set_fd_nonblocking(one.output, true, NULL);
    one.name = g_strdup(one.name);
    one.unread = g_string_new(NULL);
    one.said = g_string_new(NULL);
    supervisor->children = g_list_prepend(supervisor->children, g_memdup2(&one, sizeof one));
    return SN_OK;
}

/* Each host must have the coordinator's plug-ins at the same paths. */
static char **end_with_plugins(GStrvBuilder *words)
{
    for (size_t i = 0; sn_plugin_at(&sn_program_context, i); i++) {
        g_strv_builder_add_many(words, "--plugin", sn_plugin_at(&sn_program_context, i)->path, NULL);
    }
    return g_strv_builder_end(words);
}

sn_status sn_supervisor_start_local(sn_supervisor *supervisor, uint32_t first, uint32_t count, const char *endpoint,
                                    sn_error *err)
{
    /* A replacement gets no shared memory, since the process that it replaces might yet write there. */
    const int shared =
        supervisor->listener || supervisor->members->tickets ? -1 : sn_shared_create(&supervisor->members->shared);
    const child agent = {.name = supervisor->program,
                         .local = true,
                         .first_ticket = sn_members_reserve(supervisor->members, first, count),
                         .places = count};
    g_autofree char *ticket = g_strdup_printf("--ticket=%" PRIu64, agent.first_ticket);
    g_autofree char *forks = g_strdup_printf("--fork=%u", count);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, supervisor->program, "--connect", endpoint, ticket, forks, NULL);
    g_auto(GStrv) argv = end_with_plugins(words);
    spawn(supervisor, agent, argv, shared, err);
    if (shared >= 0) {
        close(shared);
    }
    return err->status;
}

static char **agent_command(const sn_supervisor *supervisor, uint64_t first_ticket)
{
    char key[SN_KEY_TEXT];
    sn_key_write(supervisor->listener->keys.public, key);
    g_autofree char *wait = g_strdup_printf("%.0f", supervisor->placement->join_timeout_s + 2);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, supervisor->program, "--agent", key, "--wait", wait, NULL);
    if (supervisor->placement->launcher == SN_MPIRUN) {
        g_autofree char *ticket = g_strdup_printf("--ticket=%" PRIu64, first_ticket);
        g_strv_builder_add_many(words, ticket, "--by-rank", NULL);
    }
    g_auto(GStrv) addresses = sn_listener_addresses(supervisor->listener);
    for (char **address = addresses; *address; address++) {
        g_strv_builder_add_many(words, "--connect", *address, NULL);
    }
    return end_with_plugins(words);
}

sn_status sn_supervisor_launch(sn_supervisor *supervisor, const GArray *launches, sn_error *err)
{
    supervisor->listener->keys_expected = supervisor->placement->launcher == SN_MPIRUN;
    for (uint32_t i = 0, first = 0; i < launches->len && err->status == SN_OK; i++) {
        const sn_launch *launch = &g_array_index(launches, sn_launch, i);
        const child launcher = {.name = launch->name,
                                .first_ticket = sn_members_reserve(supervisor->members, first, launch->places),
                                .places = launch->places,
                                .places_per_agent = launch->places_per_agent};
        g_auto(GStrv) agent = agent_command(supervisor, launcher.first_ticket);
        g_auto(GStrv) argv = sn_launch_command(launch, agent);
        spawn(supervisor, launcher, argv, -1, err);
        first += launch->places;
    }
    return err->status;
}

static char *describe_end(int status)
{
    return WIFSIGNALED(status)
               ? g_strdup_printf("was killed by signal %d (%s)", WTERMSIG(status), g_strsignal(WTERMSIG(status)))
               : g_strdup_printf("exited with status %d", WEXITSTATUS(status));
}

/* If the node never joined, the output probably says why. */
static void lose_ticket(sn_members *members, const child *one, uint64_t ticket, const char *how)
{
    const int64_t place = sn_members_ticket_place(members, ticket);
    if (place >= 0) {
        const bool explains = !members->places[place].member.joined && one->said->len;
        const char *cause = explains ? one->cause : NULL;
        sn_members_lose(members, (uint32_t)place, "%s%s%s%s%s", how, explains ? ": " : "",
                        explains ? one->said->str : "", cause ? "; " : "", cause ? cause : "");
    }
}

static void take_words(const sn_supervisor *supervisor, child *one, const char *line)
{
    char words[LONGEST_QUOTE];
    sn_wire_printable(words, sizeof words, line);
    sn_notice(supervisor->placement, "%s: %s", one->name, words);
    one->said_enough |= one->cause && one->said->len + strlen(words) >= LONGEST_QUOTE;
    if (one->said_enough) {
        return;
    }
    one->cause = one->cause || one->local ? one->cause : sn_cause_in_output(words);
    g_string_append_printf(one->said, "%s%s", one->said->len ? " " : "", g_strstrip(words));
    if (one->said->len > LONGEST_QUOTE) {
        const char *from = g_utf8_find_next_char(one->said->str + one->said->len - LONGEST_QUOTE, NULL);
        g_string_prepend(g_string_erase(one->said, 0, from - one->said->str), "...");
    }
}

static void take_line(sn_supervisor *supervisor, child *one, const char *line)
{
    char text[SN_KEY_TEXT];
    uint8_t key[SN_KEY_BYTES];
    uint64_t ticket;
    int status;
    const char *ours = strstr(line, "sirnet-"); /* a launcher may label each line */
    const bool admits = !one->local && one->admitted < one->places;
    if (ours && admits && sscanf(ours, "sirnet-key %64s", text) == 1 && sn_key_parse(text, key)) {
        sn_listener_admit(supervisor->listener, key);
        if (one->reads_input) {
            dprintf(one->input, "sirnet-admit %s %" PRIu64 " %u\n", text, one->first_ticket + one->admitted,
                    one->places_per_agent);
        }
        one->admitted += one->places_per_agent;
        supervisor->listener->keys_expected &= one->admitted < one->places;
    } else if (ours && sscanf(ours, "sirnet-ended %" SCNu64 " %d", &ticket, &status) == 2) {
        g_autofree char *end = describe_end(status);
        g_autofree char *how = one->local ? g_strdup(end) : g_strdup_printf("%s, under %s", end, one->name);
        lose_ticket(supervisor->members, one, ticket, how);
    } else if (line[strspn(line, "- ")]) {
        take_words(supervisor, one, line);
    }
}

static void poll_child(void *data, void *context)
{
    child *one = data;
    sn_supervisor *supervisor = context;
    int status = 0;
    const bool ended = has_ended(one, &status); /* before reading, so that its last lines are not missed */
    char chunk[16 * LONGEST_LINE];
    const ssize_t length = read(one->output, chunk, sizeof chunk);
    for (ssize_t i = 0; i < length; i++) {
        if (chunk[i] == '\n') {
            take_line(supervisor, one, one->unread->str);
            g_string_truncate(one->unread, 0);
        } else if (chunk[i] != '\r' && one->unread->len < LONGEST_LINE) {
            g_string_append_c(one->unread, chunk[i]);
        }
    }
    if (ended) {
        g_autofree char *end = describe_end(status);
        g_autofree char *how = g_strdup_printf("was lost when %s %s", one->name, end);
        for (uint32_t i = 0; i < one->places; i++) {
            lose_ticket(supervisor->members, one, one->first_ticket + i, how);
        }
        supervisor->children = g_list_remove(supervisor->children, one);
        close(one->input);
        free_child(one);
    }
}

static char *why_absent(const sn_supervisor *supervisor, const child *one)
{
    g_autofree char *said =
        g_strdup_printf(one->said->len ? "From %s came: %s" : "No message came from %s%s", one->name, one->said->str);
    if (one->admitted < one->places) {
        return g_strdup_printf("%s; it has not started %s sirnet-node, and %s", said, one->admitted ? "every" : "any",
                               one->cause ? one->cause : sn_cause_of_waiting[supervisor->placement->launcher]);
    }
    g_auto(GStrv) addresses = sn_listener_addresses(supervisor->listener);
    return g_strdup_printf("%s; sirnet-node started, but probably cannot reach %s%s: give --advertise an address "
                           "that it can, or open a port in the firewall and name it with --listen",
                           said, addresses[0], addresses[1] ? " or this machine's other addresses" : "");
}

char *sn_supervisor_why_absent(const sn_supervisor *supervisor)
{
    for (uint32_t place = 0; place < supervisor->members->count; place++) {
        const child *one = supervisor->members->places[place].member.joined ? NULL : child_of_place(supervisor, place);
        if (one && !one->local) {
            return why_absent(supervisor, one);
        }
    }
    return NULL;
}

void sn_supervisor_poll(sn_supervisor *supervisor)
{
    g_list_foreach(supervisor->children, poll_child, supervisor);
}
