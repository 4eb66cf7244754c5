/* Finding the twin that a binary carries; hooks/picker/format.h has the layout. */
#ifndef OBJECT_CARRIED_H
#define OBJECT_CARRIED_H

#include "picker/format.h"

struct carried_twin {
    struct twin_elf image; /* within the carrier's bytes */
    struct twin_seal seal;
    size_t seal_offset; /* in the carrier's file */
};

/* False if the bytes, which may be anything, hold no twin. The twin may be unsealed or damaged. */
bool twin_find(const void *data, size_t len, struct carried_twin *twin);
/* Whether the twin has been sealed, and neither it nor its carrier's code has changed since. */
bool twin_is_intact(struct twin_elf carrier, const struct carried_twin *twin);

#endif
