/* Starting a program on behalf of a process of the build. Safe after vfork. */
#ifndef HOOK_CATCH_START_H
#define HOOK_CATCH_START_H

#include <stdbool.h>

struct program_start {
    const char *file;
    bool searches; /* for a file without a slash, on PATH */
    char *const *argv, *const *env;
    /* Does the starting, and gives the result of the C library's function. */
    int (*run)(const struct program_start *start);
    void *context;
};

/* Calls `run` once, with the wrapper in place of a compiler, and the catcher in the environment. */
int start_caught(struct program_start start);
/* Whether this environment would lose the catcher, were a shell started with it. */
bool start_would_escape(char *const *env);

#endif
