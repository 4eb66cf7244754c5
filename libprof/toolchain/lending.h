/* How a toolchain's compiler is given its profile on a machine that has no session. */
#ifndef TOOLCHAIN_LENDING_H
#define TOOLCHAIN_LENDING_H

#include "toolchain/toolchain.h"

struct lending {
    const char *preprocess_flag; /* for the text that is sent; "" if none is needed */
    /* After `optimize` of one source: the file that the compiler will read; "" if it cannot travel.
     */
    struct path (*file)(const struct job *job);
    /*
     * On the server, in an empty folder inside the job's session folder: lets the compiler find
     * `profile` as it would have found that file in `job->dir`. It may add flags, and change to a
     * folder further down. `check_taken` and `finish` follow as after `optimize`.
     */
    bool (*borrow)(struct job *job, const char *file, const struct buf *profile, prof_error *err);
};

#endif
