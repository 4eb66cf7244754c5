/* Finding and running llvm-profdata. */
#ifndef TOOLCHAIN_LLVM_TOOL_H
#define TOOLCHAIN_LLVM_TOOL_H

#include "base/path.h"
#include "toolchain/llvm/text.h"

/*
 * The llvm-profdata that belongs to this Clang; `compiler` may be NULL. An installation without one
 * gets an older llvm-profdata-N, whose files Clang reads as well.
 */
bool llvm_tool_find(const char *compiler, unsigned major, struct path *tool, prof_error *err);
/* 0 if it is not an llvm-profdata. */
unsigned llvm_tool_major(const char *tool);
/* Adds the .profdata for the text to `profdata`. Temporary files go in `dir`. */
bool llvm_tool_convert(const char *tool, const struct llvm_text *text, const char *dir,
                       struct buf *profdata, prof_error *err);

#endif
