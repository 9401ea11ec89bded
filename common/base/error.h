/* One error vocabulary for both programs. A status is also the exit status. */
#pragma once

typedef enum sn_status { SN_OK = 0, SN_BAD_INPUT = 2, SN_FAILED = 3, SN_INTERRUPTED = 130 } sn_status;

typedef struct sn_error {
    sn_status status;
    char message[1024];
} sn_error;

/* A place in the user's input. Line 0 stands for the whole file, or for a command-line option. */
typedef struct sn_where {
    const char *file;
    int line;
} sn_where;

/* Writes "file:line: message" into err, unless it holds an error already: the first cause is the one to tell.
 * Returns err->status. */
__attribute__((format(printf, 4, 5))) sn_status sn_fail_at(sn_error *err, sn_status status, sn_where where,
                                                           const char *format, ...);

#define sn_fail(err, status, ...) sn_fail_at(err, status, (sn_where){0}, __VA_ARGS__)
