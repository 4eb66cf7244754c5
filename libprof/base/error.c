#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(prof_error *err, enum prof_error_code code, const char *format, ...)
{
    if (!err)
        return;
    /* The arguments may point into the message being replaced. */
    prof_error fresh = {.code = code};
    va_list args;
    va_start(args, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, args);
    va_end(args);
    *err = fresh;
}

void error_set_errno(prof_error *err, const char *subject)
{
    const int cause = errno;
    const enum prof_error_code code = cause == ENOENT   ? PROF_ERROR_NOT_FOUND
                                      : cause == ENOMEM ? PROF_ERROR_MEMORY
                                                        : PROF_ERROR_FAILED;
    error_set(err, code, "%.900s: %s", subject, strerror(cause));
    errno = cause;
}

void error_prefix(prof_error *err, const char *subject)
{
    if (err)
        error_set(err, err->code, "%.500s: %s", subject, err->message);
}

void warn_to(const struct warner *to, const char *format, ...)
{
    if (!to || !to->warn)
        return;
    char message[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    to->warn(to->context, message);
}
