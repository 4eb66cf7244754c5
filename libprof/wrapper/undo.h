/*
 * Taking our flags back out of a link's objects, by compiling them again as the build asked. They
 * are known by their bytes, so they may have been renamed or archived since.
 */
#ifndef WRAPPER_UNDO_H
#define WRAPPER_UNDO_H

#include "build/log.h"
#include "wrapper/session.h"

struct undo;

/* Waits for other links that are at it, which may share objects. NULL if it cannot be done. */
struct undo *undo_begin(const struct session *session, const struct strv *link_args);
/* Each replaces some objects, and gives false if none of those was left. */
bool undo_named_in(struct undo *undo, const char *errors);
bool undo_users_of(struct undo *undo, const struct strv *symbols);
bool undo_all(struct undo *undo);
/* Both end the undo: the first logs what was replaced, and the second puts it back. */
void undo_keep(struct undo *undo, enum outcome outcome, const char *reason);
void undo_revert(struct undo *undo);

/* Replaces all objects, for a link that cannot have the runtime. */
void undo_for_good(const struct session *session, const struct strv *link_args, const char *reason);

#endif
