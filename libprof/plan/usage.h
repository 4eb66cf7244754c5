/*
 * Where the machine's CPU time went: one total for each file. The store keeps such totals for each
 * of the last USAGE_DAYS days, readable by all.
 */
#ifndef PLAN_USAGE_H
#define PLAN_USAGE_H

#include "base/hash.h"
#include "base/vec.h"
#include "store/store.h"

enum { USAGE_DAYS = 28 };

/* The texts are never NULL. Time that is no package's has "" for the last two. */
struct file_usage {
    char *path, *manager, *package;
    uint64_t cpu_us; /* in user mode */
};

/* Zeroed is empty. */
struct usage {
    uint64_t watched_us; /* for how long the machine was surveyed */
    uint64_t polled_us;  /* the part of that for which /proc was read instead of samples */
    VEC(struct file_usage) files;
    struct map places;
};

/* Copies the texts. False when memory is short. */
bool usage_add(struct usage *usage, const char *path, const char *manager, const char *package,
               uint64_t cpu_us);
bool usage_merge(struct usage *into, const struct usage *from);
void usage_clear(struct usage *usage);

/* Sums up the store's days into an empty usage; it stays empty if there has been no survey. */
bool usage_load(const struct store *store, struct usage *usage, prof_error *err);
/* Adds to today's totals in a store that exists, and drops the days that are too old. */
bool usage_save(struct store *store, const struct usage *usage, prof_error *err);

/* A package's part of a usage, to which it refers. The name is "" for what is no package's. */
struct package_usage {
    const char *name, *manager;
    uint64_t cpu_us;
    VEC(const struct file_usage *) files; /* busiest first */
};

/* Zeroed is empty. */
struct usage_ranking {
    VEC(struct package_usage) packages; /* busiest first */
    uint64_t cpu_us, packaged_us;
};

/* False when memory is short. */
bool usage_rank(const struct usage *usage, struct usage_ranking *ranking);
void ranking_clear(struct usage_ranking *ranking);

#endif
