/*
 * Lending the compiler a .gcda file beside its output, where plain -fprofile-use looks. Any option
 * that named another folder would end up in the debug information.
 */
#ifndef TOOLCHAIN_GCC_PLACEMENT_H
#define TOOLCHAIN_GCC_PLACEMENT_H

#include "toolchain/toolchain.h"

/*
 * Waits for other compiles that use the same name, and sets a file that is there already aside.
 * What is lent is kept in `job->state`, even after a failure.
 */
bool placement_put(struct job *job, const char *path, const struct buf *content, prof_error *err);
/* Fails if the compiler has not read some file, as far as the file system's access times tell. */
bool placement_check_read(const struct job *job, prof_error *err);
/* Leaves every folder as it was. */
void placement_undo(struct job *job);

#endif
