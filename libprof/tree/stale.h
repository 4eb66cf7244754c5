/* Which files of earlier builds a new one must make again. */
#ifndef TREE_STALE_H
#define TREE_STALE_H

#include "tree/remake.h"

/*
 * Fills `moved`, sorted, with the history's outputs that are provably ours and not the `current`
 * build's, with their libtool files and links. `aged` gets those that must stay where they are:
 * what is outside the root, and, in a later step of a finished build, what that has left alone,
 * since a step such as `make install` may need it. Gives files that an unfinished build has aged
 * their true times.
 */
void stale_find(const struct remake *remake, const struct build_files *current, bool is_later_step,
                struct strv *moved, struct strv *aged);

#endif
