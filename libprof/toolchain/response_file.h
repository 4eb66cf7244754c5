/* Expanding @FILE arguments, as the compiler drivers do. */
#ifndef TOOLCHAIN_RESPONSE_FILE_H
#define TOOLCHAIN_RESPONSE_FILE_H

#include "base/strv.h"

enum { RESPONSE_MAX_NESTING = 32, RESPONSE_MAX_BYTES = 64 << 20 };

/* An @FILE that cannot be read stays as it is. One that is a pipe is refused, not used up. */
bool response_expand(char *const *args, struct strv *expanded, prof_error *err);
/* Splits text into words, with quotes and backslashes. */
void response_split(const char *text, struct strv *words);

#endif
