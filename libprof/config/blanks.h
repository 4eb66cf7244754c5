/* Blanks and lists as people type or paste them into the configuration. The text is UTF-8. */
#ifndef CONFIG_BLANKS_H
#define CONFIG_BLANKS_H

#include "base/buf.h"

/* The bytes of the blank that `text` starts with, or 0. Unicode's spaces are blanks too. */
size_t blank_len(const char *text);
/* Cuts off the blanks at the end, in place, and returns the first character that is none. */
char *blanks_trim(char *text);
/*
 * Appends the items of a list to `out`, with one space between items. Blanks, commas, semicolons
 * and quotes separate them. False if an item holds what no name or shell pattern can.
 */
bool list_append(struct buf *out, const char *list);

#endif
