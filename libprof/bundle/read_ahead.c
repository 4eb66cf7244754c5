#include "bundle/read_ahead.h"

static void *read_now(void *context)
{
    struct read_ahead *ahead = context;
    ahead->ok = bundle_read(ahead->path, &ahead->bundle, &ahead->cause);
    return NULL;
}

void read_ahead_start(struct read_ahead *ahead, const char *path)
{
    *ahead = (struct read_ahead){.path = path};
    ahead->has_thread = pthread_create(&ahead->thread, NULL, read_now, ahead) == 0;
}

void read_ahead_finish(struct read_ahead *ahead)
{
    if (ahead->has_thread)
        pthread_join(ahead->thread, NULL);
    else
        read_now(ahead);
}
