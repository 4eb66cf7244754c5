/* What a call of the wrapper was meant to run. */
#ifndef WRAPPER_COMMAND_H
#define WRAPPER_COMMAND_H

#include "base/path.h"
#include "base/strv.h"

struct command {
    struct strv called;  /* the launchers and the program, as the build would have named them */
    struct strv front;   /* the same, as paths to run */
    struct path program; /* the last of those, or the compiler that it is a launcher's name for */
    bool launched;       /* through ccache, distcc or the like */
    bool caught;         /* it came by the catcher, and not by a link */
    char *const *args;
    struct strv side_outputs; /* NAME=VALUE, for the build's own command and not for ours */
};

/*
 * Restores the environment that the build would have had without profctl, but for the variables
 * that make a compiler write further files. Those move to `side_outputs`.
 */
void command_leave_session(struct command *command);
/* The command points into `argv`. Clear it in either case: that frees only its lists. */
bool command_resolve(char *const *argv, struct command *command, prof_error *err);
void command_clear(struct command *command);

#endif
