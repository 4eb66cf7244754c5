/*
 * Taking our flags back out of a link's objects, by compiling them again as the build asked. They
 * are known by their bytes, so they may have been renamed or archived since.
 */
#ifndef WRAPPER_REPAIR_UNDO_H
#define WRAPPER_REPAIR_UNDO_H

#include "record/log.h"
#include "wrapper/session.h"

struct undo;

/* Which objects to replace. Zeroed, it chooses all. */
struct undo_choice {
    const char *named_in;        /* only those whose names are in this text */
    const struct strv *users_of; /* only those that mention one of these symbols */
    struct path *only_one;       /* stops after one, and gives the path of a plain copy of it */
};

/* Waits for other links that are at it, which may share objects. NULL if it cannot be done. */
struct undo *undo_begin(const struct session *session, const struct strv *link_args);
/* False if none of the chosen objects was left that can be replaced. */
bool undo_objects(struct undo *undo, struct undo_choice choice);
/* Why some chosen object had to stay as it is, or NULL. Lasts as long as the undo. */
const char *undo_obstacle(const struct undo *undo);
/* Both end the undo: the first logs what was replaced, and the second puts it back. */
void undo_keep(struct undo *undo, enum outcome outcome, const char *reason);
void undo_revert(struct undo *undo);

#endif
