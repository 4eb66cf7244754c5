/*
 * Getting a build to make its outputs anew. make cannot see the flags that profctl adds, so the
 * outputs of earlier builds are set aside while it runs. What it does not make again is put back,
 * unless that holds counters, which would break a plain link.
 */
#ifndef TREE_RENEWAL_H
#define TREE_RENEWAL_H

#include "store/package.h"
#include "wrapper/session.h"

struct renewal;

struct renewal_request {
    const struct session *session; /* its log is the new build's, and may have calls already */
    const struct package *package; /* all its other builds are the earlier ones */
    const struct warner *warner;
    bool same_command;  /* as that of the build before */
    bool keeps_skipped; /* this is a further step of a finished build, and deletes nothing */
};

/* Sets the outputs aside. Gives NULL on failure, with the tree as it was. */
struct renewal *renewal_begin(const struct renewal_request *request, prof_error *err);

/*
 * After the command has ended with `status`. A stamp file can keep a build from remaking a missing
 * file, so such files are remade here from the record. True if the command must now run again.
 */
bool renewal_mend(struct renewal *renewal, int status);

/* Puts back or deletes the rest, and frees. Adds the instrumented files that it had to leave. */
bool renewal_end(struct renewal *renewal, int status, struct strv *left_instrumented,
                 prof_error *err);

#endif
