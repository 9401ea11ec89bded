#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/options.h"
#include "plugin/program.h"
#include "run/job.h"

#include <argp.h>
#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define COMMAND_ROW(name, summary) {#name, summary, sn_command_##name},

static const struct command {
    const char *name, *summary;
    sn_status (*run)(int argc, char **argv, sn_error *err);
} commands[] = {SN_COMMANDS(COMMAND_ROW)};

static void print_help(FILE *to)
{
    fputs("Usage: sirnet COMMAND [OPTION...]\n"
          "Simulates distributed power control, and the Hopfield-like networks that mirror it,\n"
          "under message delay, loss and asynchrony.\n\nCommands:\n",
          to);
    for (size_t i = 0; i < SN_COUNT(commands); i++) {
        fprintf(to, "  %-9s %s\n", commands[i].name, commands[i].summary);
    }
    fputs("\nExamples:\n"
          "  sirnet example four-links > cell.yaml\n"
          "  sirnet run cell.yaml\n"
          "  sirnet run cell.yaml --set links.delay=4 --set links.loss=0.1\n\n"
          "'sirnet COMMAND --help' gives a command's options, and 'sirnet --version' the version.\n"
          "Exit status: 0 finished, whatever the outcome; 2 bad input; 3 the run failed; 130 interrupted.\n",
          to);
}

/* At exit, since argp ends the program itself after --help. A reader that has gone, such as head, wanted no more. */
static void check_output(void)
{
    const int cause = sn_flush_output();
    if (cause && cause != EPIPE) {
        fprintf(stderr, "sirnet: cannot write to standard output: %s\n", g_strerror(cause));
        _exit(SN_FAILED);
    }
}

/* Jansson would leave the value out, and go on. */
static void *allocate_for_json(size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory) {
        sn_exit_out_of_memory();
    }
    return memory;
}

static void take_fatal_message(const char *domain, GLogLevelFlags level, const char *message, void *unused)
{
    if (strstr(message, "failed to allocate")) {
        sn_exit_out_of_memory();
    }
    g_log_default_handler(domain, level, message, unused);
}

/* Sizes are checked before the large allocations, but under a cap any small one may be the one that fails. The
 * libraries then abort or crash. This turns that into status 3 and a message. */
static void catch_out_of_memory(void)
{
    json_set_alloc_funcs(allocate_for_json, free);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, take_fatal_message, NULL);
    sn_catch_memory_cap("sirnet: out of memory; raise the limit (ulimit -v, or the job's), or use fewer --threads "
                        "or a smaller network. If a folder was begun, --resume goes on with it\n");
}

static sn_status dispatch(int argc, char **argv, sn_error *err)
{
    const struct command *nearest = commands;
    for (const struct command *command = commands; command < commands + SN_COUNT(commands); command++) {
        if (strcmp(argv[0], command->name) == 0) {
            g_autofree char *name = argv[0] = g_strconcat("sirnet ", command->name, NULL); /* for argp's messages */
            return command->run(argc, argv, err);
        }
        if (sn_edit_distance(argv[0], command->name) < sn_edit_distance(argv[0], nearest->name)) {
            nearest = command;
        }
    }
    if (g_file_test(argv[0], G_FILE_TEST_IS_REGULAR)) {
        return sn_fail(err, SN_BAD_INPUT, "name a command first, as in 'sirnet run %s'", argv[0]);
    }
    return sn_fail(err, SN_BAD_INPUT, "there is no command '%s'; did you mean '%s'? 'sirnet --help' lists them",
                   argv[0], nearest->name);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return SN_BAD_INPUT;
    }
    /* Batches come and go by the thousand; keep their memory, not fault it in again for each. */
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TOP_PAD, 2 << 20);
    argp_err_exit_status = SN_BAD_INPUT;
    sn_interrupt_catch();
    catch_out_of_memory();
    atexit(check_output);
    signal(SIGXFSZ, SIG_IGN); /* so that a quota is a write error like any other */
    signal(SIGPIPE, SIG_IGN); /* so that 'sirnet run | head' still finishes its folder */

    sn_error err = {0};
    if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0) {
        printf("sirnet %s (numerics %d, %s)\n", SN_VERSION, SN_NUMERICS, sn_isa_name());
    } else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0) {
        print_help(stdout);
    } else {
        dispatch(argc - 1, argv + 1, &err);
    }
    sn_flush_output();
    if (err.status != SN_OK) {
        fprintf(stderr, "sirnet: %s\n", err.message);
    }
    return err.status;
}
