/* SPDX-License-Identifier: 0BSD */
/* The exec family. */
#include "wrap.h"

#include <stdarg.h>

typedef char *const *words;

WRAP(execv, HOOK_SAVE, (const char *path, words argv), path, argv)
WRAP(execvp, HOOK_SAVE, (const char *path, words argv), path, argv)
WRAP(execve, HOOK_SAVE, (const char *path, words argv, words env), path, argv, env)
WRAP(execvpe, HOOK_SAVE, (const char *path, words argv, words env), path, argv, env)
WRAP(fexecve, HOOK_SAVE, (int fd, words argv, words env), fd, argv, env)

enum exec_style { EXEC_PATH, EXEC_SEARCH, EXEC_ENVIRONMENT };

static int exec_list(enum exec_style style, const char *path, const char *first, va_list rest)
{
    size_t count = 1;
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);

    char *argv[count];
    argv[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        argv[i] = va_arg(rest, char *);
    if (style == EXEC_ENVIRONMENT)
        return __wrap_execve(path, argv, va_arg(rest, words));
    return style == EXEC_SEARCH ? __wrap_execvp(path, argv) : __wrap_execv(path, argv);
}

#define WRAP_EXEC_LIST(name, style)                                                                \
    WRAPPER int __wrap_##name(const char *path, const char *first, ...)                            \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        const int result = exec_list(style, path, first, rest);                                    \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

WRAP_EXEC_LIST(execl, EXEC_PATH)
WRAP_EXEC_LIST(execlp, EXEC_SEARCH)
WRAP_EXEC_LIST(execle, EXEC_ENVIRONMENT)
