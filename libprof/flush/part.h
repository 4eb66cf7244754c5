/* Flushing one package's counters in one binary, by the exchange in hooks/runtime/module.h. */
#ifndef FLUSH_PART_H
#define FLUSH_PART_H

#include "flush/remote.h"

struct remote_part {
    struct remote *remote; /* no other flush may be at work on it */
    const struct hook_identity *identity;
    uint64_t address; /* of the struct hook_part */
    const char *store;
    bool store_is_ours; /* and not merely named by the process */
};

/* A failure leaves the counts with the process; PROF_ERROR_NOT_FOUND means that it has ended. */
bool flush_part(const struct remote_part *target, bool *had_news, prof_error *err);

#endif
