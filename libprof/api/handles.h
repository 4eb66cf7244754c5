/* What the public headers' opaque handles stand for. */
#ifndef API_HANDLES_H
#define API_HANDLES_H

#include <prof/store.h>

#include "profile/profile.h"
#include "store/store.h"

struct prof_profile {
    struct profile tree;
};

struct prof_store {
    struct store store;
};

#endif
