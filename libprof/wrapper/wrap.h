/* Carrying out one compiler call of a profctl build. */
#ifndef WRAPPER_WRAP_H
#define WRAPPER_WRAP_H

#include "base/proc.h"
#include "wrapper/command.h"
#include "wrapper/session.h"

struct wrap_result {
    struct proc_result ended;
    struct buf errors; /* the compiler's, held back until it was clear which attempt counts */
};

/*
 * False if the call is none of our business, or nothing could be run: the caller then runs the
 * command as it is. Nothing that goes wrong on our side makes the call fail.
 */
bool wrap_call(const struct session *session, const struct command *command, bool colour,
               struct wrap_result *result);
/* Adds profctl's part in a failure to the compiler's errors. */
void explain_failure(struct wrap_result *result, const char *cause);

#endif
