/* Reading a bundle on another thread, while the one before it is worked on. */
#ifndef BUNDLE_READ_AHEAD_H
#define BUNDLE_READ_AHEAD_H

#include <pthread.h>

#include "bundle/bundle.h"

struct read_ahead {
    const char *path;
    struct bundle bundle;
    prof_error cause;
    bool ok, has_thread;
    pthread_t thread;
};

/* `ahead` must stay where it is until read_ahead_finish. */
void read_ahead_start(struct read_ahead *ahead, const char *path);
/* Afterwards `bundle`, `ok` and `cause` are as bundle_read leaves them. */
void read_ahead_finish(struct read_ahead *ahead);

#endif
