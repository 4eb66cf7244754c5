/* Making files from the record of an earlier build, where the new build passes over them. */
#ifndef TREE_REMAKE_H
#define TREE_REMAKE_H

#include "tree/aside.h"
#include "tree/history.h"

struct remake {
    const struct session *session; /* the calls are repeated in its mode, and go into its log */
    const struct build_files *history;
    const struct aside *aside;
};

/*
 * Brings back files that are set aside, with their old times. Each is made anew if that is provably
 * the same work as before, and is otherwise put back as it was. True if an archive that was in the
 * tree all along has changed too, so that what was linked from it is out of date.
 */
bool remake_files(const struct remake *remake, const struct strv *paths);

/* Whether the file is what its recorded compile gives today without profctl, as after plain make.
 */
bool remake_gives_same(const struct remake *remake, const char *object);

#endif
