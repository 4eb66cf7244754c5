/* Which files profctl may delete or replace: those below a tree's root that are as we recorded. */
#ifndef RECORD_OWNERSHIP_H
#define RECORD_OWNERSHIP_H

#include "base/hash.h"
#include "base/path.h"
#include "record/log.h"

/* Zeroed but for `root`, which has its links resolved, it owns nothing. */
struct ownership {
    struct path root;
    struct map files;    /* hashes of a path below the root with its digest */
    struct map contents; /* digests alone, from anywhere */
};

/*
 * Learns what a build wrote. If `logged_root` is not our root, the tree was moved or copied, and
 * the files are those at the same places in ours. False if memory is short.
 */
bool ownership_learn(struct ownership *owned, const struct build_log *log, const char *logged_root);
void ownership_clear(struct ownership *owned);

enum owner {
    OWNER_NONE,    /* missing, not a regular file, outside the root, or of unknown content */
    OWNER_US,      /* it has the content that was recorded for its path */
    OWNER_COPY,    /* recorded content under another name, or an archive of nothing else */
    OWNER_IN_PART, /* an archive of recorded objects and others */
};

/*
 * The one decision. Only OWNER_US may be deleted. A copy may be the user's backup, so it, or the
 * recorded members of an archive, may be replaced only by what is equivalent, and only where the
 * build itself is seen to use it. A thin archive is judged by the files that it names.
 */
enum owner owner_of(const struct ownership *owned, const char *path);

/* Whether a logged call wrote these bytes, wherever they are now. */
bool ownership_knows(const struct ownership *owned, const void *data, size_t len);

#endif
