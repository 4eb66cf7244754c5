/* Checking that this machine is set up for profctl, and naming the fix where it is not. */
#ifndef DOCTOR_CHECKUP_H
#define DOCTOR_CHECKUP_H

#include "store/store.h"

struct finding {
    const char *subject;
    const char *detail;
    const char *fix; /* NULL if all is well */
    bool blocks;     /* nothing can be optimised until it is fixed */
};

/* A finding lasts only as long as the call of `report`. */
struct doctor {
    void (*report)(void *context, const struct finding *finding);
    void *context;
};

void checkup(const struct doctor *doctor, struct store *store);

#endif
