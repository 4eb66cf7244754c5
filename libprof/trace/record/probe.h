/* Finding out what a tool can do: from its arguments, and by trying it once per build. */
#ifndef TRACE_RECORD_PROBE_H
#define TRACE_RECORD_PROBE_H

#include "trace/record/traced_call.h"

/* Whether any of the arguments matches one of the space-separated shell patterns. */
bool args_match(char *const *args, const char *patterns);

/*
 * What `find` answers for the list of words in `question`; "" stands for no. Only the first call of
 * a build runs `find`, and parallel calls wait for it.
 */
struct path probe_once(const struct traced_call *traced, char *const *question,
                       struct path (*find)(const struct traced_call *, char *const *question));

/*
 * Runs a program quietly and untraced; true if it succeeds. `env` and `first_line`, which is that
 * of its standard output, may be NULL.
 */
bool probe_run(char *const *argv, char *const *env, struct path *first_line);

#endif
