/* What an optimised build came to, beside its matched share. It is part of the package's record. */
#ifndef STORE_RESULT_H
#define STORE_RESULT_H

#include "base/buf.h"
#include "base/strv.h"
#include "config/effort.h"

/* The gain is the plain build's time over the optimised build's, less one. */
struct comparison {
    size_t pairs;           /* of runs; 0 if nothing was measured */
    double gain, low, high; /* with its 95% confidence interval */
};

/* Settings that are likely to gain much. */
struct advice {
    bool max, no_interposition;
};

/* Zeroed is "not known". */
struct build_result {
    enum effort effort;  /* the highest that some output got */
    char held_back[500]; /* why some call got less than was asked for, or "" */
    uint64_t build;      /* names the build and its calls so far, so that no gain outlives them */
    struct comparison measured;
    struct advice advice;
    enum effort limit; /* for later builds, since the training failed above it */
};

void result_write_rows(const struct build_result *result, struct buf *out);
/* False if the row is of another kind. */
bool result_read_row(const struct strv *row, struct build_result *result);

#endif
