/* Finding the name that a mistyped word most likely stands for. */
#ifndef BASE_NEAREST_H
#define BASE_NEAREST_H

#include <stddef.h>

/* Zeroed is empty. */
struct nearest {
    char hint[96]; /* "; did you mean 'NAME'?", or "" while no name is close */
    size_t edits;
};

/* Takes `name` if `typed` is part of it or a few slips from it, and closer than to earlier names.
 */
void nearest_offer(struct nearest *nearest, const char *typed, const char *name);

#endif
