/* Telling the packages on emerge's command line from its options and their values. */
#ifndef MANAGER_EMERGE_LINE_H
#define MANAGER_EMERGE_LINE_H

#include "base/strv.h"

struct emerge_line {
    struct strv options;  /* with their values, as they were given */
    struct strv packages; /* without operator, version and repository */
    bool pretend;
};

/* Fails only for want of memory. Clear the line in either case. */
bool emerge_line_parse(char *const *args, struct emerge_line *line, prof_error *err);
void emerge_line_clear(struct emerge_line *line);

#endif
