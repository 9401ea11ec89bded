#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

sn_status sn_fail_at(sn_error *err, sn_status status, sn_where where, const char *format, ...)
{
    if (err->status != SN_OK) {
        return err->status;
    }
    int used = 0;
    if (where.file && where.line > 0) {
        used = snprintf(err->message, sizeof err->message, "%.400s:%d: ", where.file, where.line);
    } else if (where.file) {
        used = snprintf(err->message, sizeof err->message, "%.400s: ", where.file);
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message + used, sizeof err->message - (size_t)used, format, arguments);
    va_end(arguments);
    for (char *letter = err->message; *letter; letter++) { /* the user's text must not steer their terminal */
        if ((unsigned char)*letter < ' ' && *letter != '\n' && *letter != '\t') {
            *letter = '?';
        }
    }
    err->status = status;
    return status;
}
