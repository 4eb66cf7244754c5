/* Measuring which installed packages use the CPU. */
#ifndef SURVEY_SURVEY_H
#define SURVEY_SURVEY_H

#include "plan/usage.h"

struct survey_request {
    double seconds;   /* INFINITY: until a signal */
    const char *root; /* of the system whose package databases are asked */
};

/*
 * Watches the machine, and adds the totals to the store every half hour and at the end. SIGINT,
 * SIGTERM and SIGHUP end it early, which is no failure. Without the permission to sample, it reads
 * /proc and warns. The empty `seen` gets the totals; clear it after a failure too.
 */
bool survey_run(struct store *store, const struct survey_request *request, struct usage *seen,
                prof_error *err);

#endif
