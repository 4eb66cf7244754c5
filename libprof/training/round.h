/* One round of windows, as a timer runs it every hour. */
#ifndef TRAINING_ROUND_H
#define TRAINING_ROUND_H

#include "store/package.h"

enum { ROUND_SECONDS = 3600 };

struct window_round {
    const struct package *packages;
    size_t count;
    double seconds; /* for every window; 0 gives each package 1/one_in of ROUND_SECONDS */
    void (*opened)(const struct package *package, double seconds);
};

/*
 * Opens the packages' windows, waits, and closes each at its time, or at once on SIGINT, SIGTERM or
 * SIGHUP. Trouble with one package is warned of, and does not stop the others; the result is the
 * number of those.
 */
size_t training_round(struct store *store, const struct window_round *round);

#endif
