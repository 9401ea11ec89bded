/* Commands that run while a test goes on. They die with the test. Every wait here fails the test after a minute. */
#pragma once

#include "support/command.h"

typedef struct sn_background {
    int pid;
    const char *log; /* its standard output and error */
} sn_background;

/* Runs one command through sh, in the scratch folder and with its id. */
__attribute__((format(printf, 1, 2))) sn_background sn_start(const char *format, ...);
/* Waits for its end. The log is both `out` and `err`. */
sn_ran sn_finish(sn_background command);
/* Waits until the log holds the words, and returns what follows them. */
const char *sn_await_words(sn_background command, const char *words);
void sn_await_size(const char *path, size_t bytes);

/* The ids of a process's children, ending with 0. */
const int *sn_children(int pid);
/* Likewise the children of a run's first agent. */
static inline const int *sn_local_nodes(sn_background run)
{
    return sn_children(sn_children(run.pid)[0]);
}
/* Waits until these processes, ending with 0, have all ended. */
void sn_await_gone(const int *pids);

const json_t *sn_summary_in(const char *folder);
/* The two folders must hold the same results, byte for byte. */
void sn_expect_same_run(const char *folder, const char *other);
