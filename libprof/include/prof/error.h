/* How libprof reports failure. No function of the library prints or exits. */
#ifndef PROF_ERROR_H
#define PROF_ERROR_H

enum prof_error_code {
    PROF_ERROR_NONE,
    PROF_ERROR_FAILED,
    PROF_ERROR_MEMORY,
    PROF_ERROR_NOT_FOUND,
    PROF_ERROR_INVALID,    /* damaged input, or input past a limit */
    PROF_ERROR_NO_PROFILE, /* nothing usable has been recorded yet */
};

/* Filled in by any function that returns false or NULL. The message names the file and cause. */
typedef struct prof_error {
    enum prof_error_code code;
    char message[1020];
} prof_error;

#endif
