#include "cluster/launchers.h"

#include "cluster/slurm.h"
#include "util/text.h"
#include "util/threads.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MOST_SLOTS = 100000, MAX_HOSTFILE_MB = 4 };

static void clear_host(void *host)
{
    g_free(((sn_host *)host)->name);
}

static void clear_launch(void *data)
{
    sn_launch *launch = data;
    g_free(launch->name);
    g_strfreev(launch->words);
    if (launch->hostfile) {
        close(launch->hostfile);
    }
}

static sn_status parse_slots(const char *word, sn_host *host, sn_where where, sn_error *err)
{
    const bool bound = g_str_has_prefix(word, "max_slots=") || g_str_has_prefix(word, "max-slots=");
    guint64 count;
    if (!(bound || g_str_has_prefix(word, "slots=")) ||
        !g_ascii_string_to_unsigned(strchr(word, '=') + 1, 10, 1, MOST_SLOTS, &count, NULL)) {
        g_autofree char *shown = g_strescape(word, NULL);
        return sn_fail_at(err, SN_BAD_INPUT, where,
                          "'%.80s' follows the host; write slots=N, with N from 1 to %d, or put each host on a line",
                          shown, MOST_SLOTS);
    }
    host->slots = bound && host->slots ? host->slots : (uint32_t)count; /* as in Open MPI, the bound is the default */
    return SN_OK;
}

/* Takes the count off MPICH's host:2 or [::1]:2, and the brackets off an address. Any other name with two colons is an
 * IPv6 address, and stays whole. */
static void split_count(sn_host *host, sn_where where, sn_error *err)
{
    char *open = strchr(host->name, '[');
    char *close = open ? strchr(open, ']') : NULL;
    char *colon = strchr(close ? close : host->name, ':');
    if (colon && !strchr(colon + 1, ':')) {
        guint64 count = 0;
        if (!g_ascii_string_to_unsigned(colon + 1, 10, 1, MOST_SLOTS, &count, NULL)) {
            sn_fail_at(err, SN_BAD_INPUT, where, "after the host's colon, write its count of slots, from 1 to %d",
                       MOST_SLOTS);
        }
        host->slots = (uint32_t)count;
        *colon = '\0';
    }
    if (close && !close[1] && (open == host->name || open[-1] == '@')) {
        *close = '\0';
        memmove(open, open + 1, (size_t)(close - open));
    }
}

static void parse_line(char *line, GArray *hosts, GHashTable *seen, sn_where where, sn_error *err)
{
    char *rest;
    line[strcspn(line, "#")] = '\0';
    sn_host host = {strtok_r(line, " \t\r", &rest)};
    if (!host.name) {
        return;
    }
    split_count(&host, where, err);
    const uint32_t count = host.slots;
    if (!g_regex_match_simple("^(\\w[\\w.-]*@)?[\\w:][\\w.:%-]*$", host.name, G_REGEX_RAW, 0)) {
        g_autofree char *shown = g_strescape(host.name, NULL);
        sn_fail_at(err, SN_BAD_INPUT, where, "'%.80s' is no host name; write a line as 'user@host slots=8'", shown);
    }
    for (const char *word; (word = strtok_r(NULL, " \t\r", &rest));) {
        parse_slots(word, &host, where, err);
    }
    if (count && count != host.slots) {
        sn_fail_at(err, SN_BAD_INPUT, where,
                   "both :%u and slots=%u count the slots; keep one, and put any port in ~/.ssh/config", count,
                   host.slots);
    }
    const guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(seen, host.name));
    if (earlier) { /* a scheduler's list names a host once for each slot */
        uint32_t *slots = &g_array_index(hosts, sn_host, earlier - 1).slots;
        *slots = SN_MIN(SN_MAX(*slots, 1) + SN_MAX(host.slots, 1), MOST_SLOTS);
    } else {
        host.name = g_strdup(host.name);
        g_array_append_val(hosts, host);
        g_hash_table_insert(seen, host.name, GUINT_TO_POINTER(hosts->len));
    }
}

GArray *sn_hosts_parse(const char *text, const char *path, sn_error *err)
{
    g_autoptr(GArray) hosts = g_array_new(false, false, sizeof(sn_host));
    g_array_set_clear_func(hosts, clear_host);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(GStrv) lines = g_strsplit(text, strchr(text, '\n') ? "\n" : "\r", -1);
    for (int i = 0; lines[i] && err->status == SN_OK; i++) {
        parse_line(lines[i], hosts, seen, (sn_where){path, i + 1}, err);
    }
    if (!hosts->len) {
        sn_fail_at(err, SN_BAD_INPUT, (sn_where){path}, "it names no host; write a line as 'user@host slots=8'");
    }
    return err->status == SN_OK ? g_steal_pointer(&hosts) : NULL;
}

static GArray *read_hosts(const char *path, sn_error *err)
{
    g_autofree char *text = sn_read_text(path, MAX_HOSTFILE_MB, "give a list of hosts", err);
    if (!text) {
        sn_fail_at(err, SN_BAD_INPUT, (sn_where){path}, "it is not text; write each host on a line");
    }
    return text ? sn_hosts_parse(text, path, err) : NULL;
}

/* A Slurm job as a list of hosts with no names: one for each component. */
static GArray *job_components(void)
{
    GArray *components = g_array_new(false, false, sizeof(sn_host));
    for (uint32_t i = 0; i < SN_MAX(sn_slurm_components(), 1); i++) {
        const sn_host component = {.slots = sn_slurm_tasks(i)};
        g_array_append_val(components, component);
    }
    return components;
}

/* The slots on offer; 0 if that is not known. */
static uint64_t count_slots(const GArray *hosts)
{
    uint64_t slots = 0;
    bool given = false;
    for (guint i = 0; hosts && i < hosts->len; i++) {
        slots += SN_MAX(g_array_index(hosts, sn_host, i).slots, 1);
        given |= g_array_index(hosts, sn_host, i).slots > 0;
    }
    return given ? slots : 0;
}

static uint32_t choose_processes(const sn_placement *placement, uint32_t nodes, const GArray *hosts)
{
    const uint64_t slots = count_slots(hosts);
    if (placement->processes || slots) {
        return (uint32_t)SN_MIN(placement->processes ? placement->processes : slots, nodes);
    }
    if (nodes <= SN_PROCESS_PER_NODE_UP_TO || (placement->listen && !placement->launcher)) {
        return nodes;
    }
    /* Every process hears the whole network, so more of them than there are cores would only add messages. */
    const char *allocated = placement->launcher ? g_getenv("SLURM_JOB_NUM_NODES") : NULL;
    const uint64_t machines = placement->hosts ? hosts->len : allocated ? g_ascii_strtoull(allocated, NULL, 10) : 1;
    return (uint32_t)CLAMP(machines * sn_thread_count(0), 2, SN_PROCESS_PER_NODE_UP_TO);
}

/* Shares the processes out so that the hosts fill evenly, and each has one before any has two. */
static uint32_t *share_out(const GArray *hosts, uint32_t processes)
{
    uint32_t *shares = g_new0(uint32_t, hosts->len);
    for (uint32_t given = 0; given < processes; given++) {
        guint least_loaded = 0;
        double least = G_MAXDOUBLE;
        for (guint i = 0; i < hosts->len; i++) {
            const double load = (double)shares[i] / SN_MAX(g_array_index(hosts, sn_host, i).slots, 1);
            least_loaded = load < least ? i : least_loaded;
            least = SN_MIN(load, least);
        }
        shares[least_loaded]++;
    }
    return shares;
}

/* Takes over the options, which spaces divide. */
static void add_launch(GArray *launches, sn_launch launch, char **program, char *options)
{
    g_auto(GStrv) divided = g_strsplit(options, " ", -1);
    g_free(options);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)program);
    g_strv_builder_addv(words, (const char **)divided);
    launch.words = g_strv_builder_end(words);
    g_array_append_val(launches, launch);
}

static void add_ssh(GArray *launches, char **program, const char *host, uint32_t processes)
{
    add_launch(launches, (sn_launch){g_strconcat("ssh to ", host, NULL), NULL, true, processes, processes}, program,
               g_strconcat("-T -o BatchMode=yes -- ", host, NULL));
}

static void add_srun(GArray *launches, char **program, uint32_t component, uint32_t processes)
{
    g_autofree char *group = sn_slurm_components() ? g_strdup_printf(" --het-group=%u", component) : g_strdup("");
    add_launch(
        launches, (sn_launch){g_strconcat("srun", group, NULL), NULL, false, processes, 1}, program,
        g_strdup_printf("--ntasks=%u --distribution=cyclic --input=all --no-kill --kill-on-bad-exit=0 --wait=0%s%s",
                        processes, processes > sn_slurm_tasks(component) ? " --overcommit" : "", group));
}

/* Open MPI is given the hosts in its own form, each once, since it refuses some lists that we take. The file is in
 * memory, so that a crash leaves nothing. */
static int write_hostfile(const GArray *hosts, const uint32_t *shares, sn_error *err)
{
    const int file = memfd_create("hosts", MFD_CLOEXEC);
    for (guint i = 0; i < hosts->len && shares[i] && err->status == SN_OK; i++) {
        if (file < 0 || dprintf(file, "%s slots=%u\n", g_array_index(hosts, sn_host, i).name, shares[i]) < 0) {
            sn_fail(err, SN_FAILED, "cannot write the list of hosts for mpirun: %m");
        }
    }
    return SN_MAX(file, 0);
}

static void add_mpirun(GArray *launches, char **program, int hostfile, uint32_t processes)
{
    g_autofree char *hosts = g_strdup_printf(" --hostfile /proc/%d/fd/%d", getpid(), hostfile);
    add_launch(launches, (sn_launch){g_strdup("mpirun"), NULL, false, processes, 1, hostfile}, program,
               g_strdup_printf("-np %u --map-by node --oversubscribe --bind-to none --stdin none%s", processes,
                               hostfile ? hosts : ""));
}

static void add_launches(GArray *launches, const sn_placement *placement, char **program, const GArray *hosts,
                         uint32_t processes, sn_error *err)
{
    g_autofree uint32_t *shares = share_out(hosts, processes);
    if (placement->launcher == SN_MPIRUN) {
        add_mpirun(launches, program, placement->hosts ? write_hostfile(hosts, shares, err) : 0, processes);
        return;
    }
    for (guint i = 0; i < hosts->len && shares[i]; i++) {
        if (placement->launcher == SN_SSH) {
            add_ssh(launches, program, g_array_index(hosts, sn_host, i).name, shares[i]);
        } else {
            add_srun(launches, program, i, shares[i]);
        }
    }
}

GArray *sn_launches_new(const sn_placement *placement, uint32_t nodes, uint32_t *processes, sn_error *err)
{
    static const char *const programs[] = {"", [SN_SSH] = "ssh", [SN_SLURM] = "srun", [SN_MPIRUN] = "mpirun"};
    const char *command = placement->launch_with ? placement->launch_with : programs[placement->launcher];
    g_auto(GStrv) program = NULL;
    if (placement->launcher && !g_shell_parse_argv(command, NULL, &program, NULL)) {
        sn_fail(err, SN_BAD_INPUT, "--launch-with is '%s'; write a command, as in 'ssh -p 2222'", command);
    }
    if (placement->launcher == SN_SLURM && !g_getenv("SLURM_JOB_ID")) {
        sn_fail(err, SN_BAD_INPUT, "--launcher slurm runs inside an allocation; start it with sbatch or salloc");
    }
    g_autoptr(GArray) hosts = placement->hosts ? read_hosts(placement->hosts, err) : NULL;
    if (err->status != SN_OK) {
        return NULL;
    }
    if (placement->launcher && !hosts) {
        hosts = job_components();
    }
    *processes = choose_processes(placement, nodes, hosts);
    g_autoptr(GArray) launches = g_array_new(false, false, sizeof(sn_launch));
    g_array_set_clear_func(launches, clear_launch);
    if (placement->launcher) {
        add_launches(launches, placement, program, hosts, *processes, err);
    }
    return err->status == SN_OK ? g_steal_pointer(&launches) : NULL;
}

char **sn_launch_command(const sn_launch *launch, char *const *agent)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)launch->words);
    for (; *agent; agent++) {
        g_autofree char *quoted = g_shell_quote(*agent);
        g_strv_builder_add(words, launch->through_shell ? quoted : *agent);
    }
    return g_strv_builder_end(words);
}
