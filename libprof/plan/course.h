/*
 * What the adaptive mode remembers of one package, in a file beside its record. `evaluate` alone
 * writes it. A package's hook reads it to learn whether the build is to be trained.
 */
#ifndef PLAN_COURSE_H
#define PLAN_COURSE_H

#include "plan/rules.h"
#include "store/package.h"

struct course_text {
    char s[256];
};

/* Zeroed is that of a package which has never been trained. Dates are seconds since the epoch. */
struct course {
    uint64_t one_in; /* 0 unless it is in training; 1 stands for full counters */
    uint64_t
        asked_after;   /* the package's stage when that training, or its refining, was asked for */
    bool with_profile; /* the runs that are not counted get optimised code */
    bool refined;      /* and that profile holds runs of this training */
    uint64_t began, ended;
    struct course_text gave_up; /* why the last training came to nothing, or "" */
    uint64_t last_one_in;       /* of that training */
    bool twins_to_blame;        /* full counters might have fared better */
    struct course_text version; /* of the package, when that training ended */
    file_rates rates;           /* likewise */
    uint64_t build_cpu_us;      /* of one plain build; 0 if none was timed */
    uint64_t failed_at;
    struct course_text failure; /* of the last rebuild, or "" */
};

/* Cuts off what does not fit. */
struct course_text course_text(const char *text);

/* A missing file is a zeroed course. Clear it after a failure too. */
bool course_load(const struct package *package, struct course *course, prof_error *err);
bool course_save(const struct package *package, const struct course *course, prof_error *err);
void course_clear(struct course *course);

/* Whether the installed build is being trained on this course. */
bool course_is_under_way(const struct course *course, const struct package *package);
/* The same, for a caller without the course. False if that cannot be read. */
bool package_is_in_training(const struct package *package);
/* Whether the next build is to be: one has been asked for, or it is an update during training. */
bool course_trains_next(const struct course *course, const struct package *package);

#endif
