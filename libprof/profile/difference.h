/* How two profiles differ, whatever their sizes: counts are compared as shares of their totals. */
#ifndef PROFILE_DIFFERENCE_H
#define PROFILE_DIFFERENCE_H

#include "profile/profile.h"

/* The names belong to the profiles. Arrays have the first profile's figure, then the second's. */
struct function_difference {
    const char *target, *source, *name;
    uint64_t total[2];
    double share[2];
    double difference; /* its part of the whole difference, 1 - overlap */
    bool reshaped;     /* it ran in both, but in no shape that they have in common */
};

/* Zeroed is empty. */
struct difference {
    uint64_t total[2];
    double overlap; /* the sum, over all edge counters, of the lesser share: from 0 to 1 */
    VEC(struct function_difference) functions; /* that ran in either; the most different first */
};

/* Two profiles of one target each are compared even if those differ. False: memory is short. */
bool profile_difference(const struct profile *a, const struct profile *b, struct difference *out);
void difference_clear(struct difference *difference);

#endif
