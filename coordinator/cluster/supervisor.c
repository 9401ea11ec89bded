#include "cluster/supervisor.h"

#include "plugin/plugin.h"
#include "wire/heartbeat.h"

#include <glib-unix.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { LONGEST_LINE = 4096 };

typedef struct launcher {
    char *name;
    pid_t pid; /* 0 once it has ended */
    int input, output;
    GString *unread;
    char last_line[256];
    uint64_t first_ticket;
    uint32_t places, places_per_agent, admitted;
} launcher;

struct sn_supervisor {
    const sn_placement *placement;
    sn_members *members;
    sn_listener *listener;
    char *program;
    pid_t *local; /* [place]: 0 if it has none */
    launcher *launchers;
    size_t launcher_count;
};

static char *node_program(const sn_placement *placement)
{
    const char *named = placement->node_program ? placement->node_program : g_getenv("SIRNET_NODE");
    if (named && *named) {
        return strchr(named, '/') ? g_canonicalize_filename(named, NULL) : g_strdup(named);
    }
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : ".");
    return g_build_filename(folder, "sirnet-node", NULL);
}

sn_supervisor *sn_supervisor_new(const sn_placement *placement, sn_members *members, sn_listener *listener)
{
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the kernel would discard the exit statuses */
    const sn_supervisor supervisor = {placement, members, listener, node_program(placement),
                                      g_new0(pid_t, members->count)};
    return g_memdup2(&supervisor, sizeof supervisor);
}

/* Returns true if the process has ended, or there is none. */
static bool reap(pid_t *pid, int *status)
{
    if (*pid && waitpid(*pid, status, WNOHANG) != 0) {
        *pid = 0;
    }
    return !*pid;
}

static void end_by(pid_t *pid, double deadline, int signal_number)
{
    while (!reap(pid, NULL) && sn_seconds() < deadline) {
        g_usleep(200);
    }
    if (*pid) {
        kill(*pid, signal_number);
    }
}

void sn_supervisor_free(sn_supervisor *supervisor, double patience_s)
{
    const double deadline = sn_seconds() + patience_s;
    for (uint32_t place = 0; place < supervisor->members->count; place++) {
        end_by(&supervisor->local[place], deadline, SIGKILL);
    }
    for (size_t i = 0; i < supervisor->launcher_count; i++) {
        close(supervisor->launchers[i].input); /* at which its agents kill their nodes */
    }
    for (size_t i = 0; i < supervisor->launcher_count; i++) {
        end_by(&supervisor->launchers[i].pid, deadline + 0.5, SIGTERM);
    }
    for (launcher *one = supervisor->launchers; one < supervisor->launchers + supervisor->launcher_count; one++) {
        end_by(&one->pid, deadline + 3, SIGKILL);
        end_by(&one->pid, deadline + 5, 0);
        close(one->output);
        g_string_free(one->unread, true);
        g_free(one->name);
    }
    for (uint32_t place = 0; place < supervisor->members->count; place++) {
        end_by(&supervisor->local[place], deadline + 5, 0);
    }
    g_free(supervisor->launchers);
    g_free(supervisor->local);
    g_free(supervisor->program);
    g_free(supervisor);
}

bool sn_supervisor_is_local(const sn_supervisor *supervisor, uint32_t place)
{
    return supervisor->local[place] != 0;
}

void sn_supervisor_end_local(sn_supervisor *supervisor, uint32_t place)
{
    end_by(&supervisor->local[place], 0, SIGKILL);
    end_by(&supervisor->local[place], sn_seconds() + 5, 0);
}

/* Each host must have the coordinator's plug-ins at the same paths. */
static char **end_with_plugins(GStrvBuilder *words)
{
    for (size_t i = 0; sn_plugin_at(i); i++) {
        g_strv_builder_add_many(words, "--plugin", sn_plugin_at(i)->path, NULL);
    }
    return g_strv_builder_end(words);
}

sn_status sn_supervisor_start_local(sn_supervisor *supervisor, uint32_t place, const char *endpoint, sn_error *err)
{
    sn_supervisor_end_local(supervisor, place);
    g_autofree char *ticket = g_strdup_printf("--ticket=%" PRIu64, sn_members_reserve(supervisor->members, place, 1));
    g_autofree char *parent = g_strdup_printf("--parent=%d", getpid());
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, supervisor->program, "--connect", endpoint, ticket, parent, NULL);
    g_auto(GStrv) argv = end_with_plugins(words);
    /* In a group of its own, it leaves Ctrl-C and Ctrl-Z to us. What it prints is no part of the results. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    /* Processes whose code lies at the same addresses share the branch predictor, which makes an exchange a sixth
     * faster. Random addresses guard against strangers' input, so they stay wherever there is a network port. */
    const int persona = personality(0xffffffff);
    personality((unsigned)persona | (supervisor->listener ? 0 : ADDR_NO_RANDOMIZE));
    const int failure =
        posix_spawnp(&supervisor->local[place], supervisor->program, &files, &attributes, argv, environ);
    personality((unsigned)persona);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    if (failure) {
        supervisor->local[place] = 0;
        return sn_fail(err, SN_FAILED, "cannot start %s: %s; %s, or use --in-process", supervisor->program,
                       g_strerror(failure),
                       failure == EAGAIN || failure == ENOMEM ? "pack the nodes with --processes N"
                                                              : "name the program with --node-program");
    }
    return SN_OK;
}

static void prepare_launcher(void *coordinator)
{
    setpgid(0, 0);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    prctl(PR_SET_PDEATHSIG, SIGTERM); /* which srun and mpirun pass on */
    if (getppid() != GPOINTER_TO_INT(coordinator)) {
        _exit(SN_FAILED);
    }
}

static char **agent_command(const sn_supervisor *supervisor)
{
    char key[SN_KEY_TEXT];
    sn_key_write(sn_listener_public_key(supervisor->listener), key);
    g_autofree char *wait = g_strdup_printf("%.0f", supervisor->placement->join_timeout_s + 2);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, supervisor->program, "--agent", key, "--wait", wait, NULL);
    g_auto(GStrv) addresses = sn_listener_addresses(supervisor->listener);
    for (char **address = addresses; *address; address++) {
        g_strv_builder_add_many(words, "--connect", *address, NULL);
    }
    return end_with_plugins(words);
}

sn_status sn_supervisor_launch(sn_supervisor *supervisor, const GArray *launches, sn_error *err)
{
    g_auto(GStrv) agent = agent_command(supervisor);
    supervisor->launchers = g_new0(launcher, launches->len);
    for (uint32_t first = 0; supervisor->launcher_count < launches->len; supervisor->launcher_count++) {
        const sn_launch *launch = &g_array_index(launches, sn_launch, supervisor->launcher_count);
        launcher *one = &supervisor->launchers[supervisor->launcher_count];
        g_auto(GStrv) argv = sn_launch_command(launch, agent);
        g_autoptr(GError) failure = NULL;
        if (!g_spawn_async_with_pipes(NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                      prepare_launcher, GINT_TO_POINTER(getpid()), &one->pid, &one->input, &one->output,
                                      NULL, &failure)) {
            return sn_fail(err, SN_FAILED, "cannot run %s: %s; install it, or name it with --launch-with", argv[0],
                           failure->message);
        }
        g_unix_set_fd_nonblocking(one->output, true, NULL);
        one->name = g_strdup(launch->name);
        one->unread = g_string_new(NULL);
        one->places = launch->places;
        one->places_per_agent = launch->places_per_agent;
        one->first_ticket = sn_members_reserve(supervisor->members, first, launch->places);
        first += launch->places;
    }
    return SN_OK;
}

static char *describe_end(int status)
{
    return WIFSIGNALED(status)
               ? g_strdup_printf("was killed by signal %d (%s)", WTERMSIG(status), g_strsignal(WTERMSIG(status)))
               : g_strdup_printf("exited with status %d", WEXITSTATUS(status));
}

static void lose_ticket(sn_supervisor *supervisor, const launcher *one, uint64_t ticket, const char *how)
{
    const int64_t place = sn_members_ticket_place(supervisor->members, ticket);
    if (place >= 0) {
        const bool explains = *one->last_line && !supervisor->members->places[place].member.joined;
        sn_members_lose(supervisor->members, (uint32_t)place, "%s%s%s", how, explains ? ": " : "",
                        explains ? one->last_line : "");
    }
}

static void take_line(sn_supervisor *supervisor, launcher *one, const char *line)
{
    char text[SN_KEY_TEXT];
    uint8_t key[SN_KEY_BYTES];
    uint64_t ticket;
    int status;
    const char *ours = strstr(line, "sirnet-"); /* a launcher may label each line */
    if (ours && sscanf(ours, "sirnet-key %64s", text) == 1 && sn_key_parse(text, key) && one->admitted < one->places) {
        sn_listener_admit(supervisor->listener, key);
        dprintf(one->input, "sirnet-admit %s %" PRIu64 " %u\n", text, one->first_ticket + one->admitted,
                one->places_per_agent);
        one->admitted += one->places_per_agent;
    } else if (ours && sscanf(ours, "sirnet-ended %" SCNu64 " %d", &ticket, &status) == 2) {
        g_autofree char *end = describe_end(status);
        g_autofree char *how = g_strdup_printf("%s, under %s", end, one->name);
        lose_ticket(supervisor, one, ticket, how);
    } else if (line[strspn(line, "- ")]) {
        sn_wire_printable(one->last_line, sizeof one->last_line, line);
        sn_notice(supervisor->placement, "%s: %s", one->name, one->last_line);
    }
}

static void poll_launcher(sn_supervisor *supervisor, launcher *one)
{
    int status = 0;
    const bool ended = reap(&one->pid, &status);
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
            lose_ticket(supervisor, one, one->first_ticket + i, how);
        }
    }
}

void sn_supervisor_poll(sn_supervisor *supervisor)
{
    for (uint32_t place = 0; place < supervisor->members->count; place++) {
        const sn_member *member = &supervisor->members->places[place].member;
        int status = 0;
        if (supervisor->local[place] && (!member->joined || member->quiet_s > 0) &&
            reap(&supervisor->local[place], &status)) {
            g_autofree char *end = describe_end(status);
            sn_members_lose(supervisor->members, place, "%s", end);
        }
    }
    for (size_t i = 0; i < supervisor->launcher_count; i++) {
        if (supervisor->launchers[i].pid) {
            poll_launcher(supervisor, &supervisor->launchers[i]);
        }
    }
}
