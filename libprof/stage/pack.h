/* A stage as one file, which travels in a binary package to the machine that installs it. */
#ifndef STAGE_PACK_H
#define STAGE_PACK_H

#include "stage/stage.h"

enum { PACK_MAX_BYTES = 1 << 30, PACK_MAX_FILES = 1 << 20 };

bool pack_write(const struct stage *stage, const char *path, prof_error *err);
/* Makes `dir` a stage, without a recipe, that commits to this store. Clear it either way. */
bool pack_read(const struct store *store, const char *path, const char *dir, struct stage *stage,
               prof_error *err);

/* Calls `take` with each file's name in the stage, and its content. Messages do not name the pack.
 */
typedef bool pack_visitor(void *context, const char *name, const struct buf *content,
                          prof_error *err);
bool pack_decode(const void *data, size_t len, pack_visitor *take, void *context, prof_error *err);

#endif
