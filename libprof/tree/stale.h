/* Which files of earlier builds a new one must make again. */
#ifndef TREE_STALE_H
#define TREE_STALE_H

#include "tree/remake.h"

/*
 * Fills `inside`, sorted, with the history's outputs that are provably ours and not the `current`
 * build's, with their libtool files and links; and `outside` with its compiled files outside the
 * root, which must not be moved. Gives files that an unfinished build has aged their true times.
 */
void stale_find(const struct remake *remake, const struct build_files *current, struct strv *inside,
                struct strv *outside);

#endif
