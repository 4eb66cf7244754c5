/* Regular expressions with . [] * + ? | () ^ and $, matched by backtracking. */
#ifndef PATTERN_H
#define PATTERN_H

#include <stdbool.h>

enum node_kind { NODE_BYTES, NODE_FORK, NODE_LINE_START, NODE_LINE_END, NODE_JOIN, NODE_ACCEPT };

struct node {
    enum node_kind kind;
    struct node *next, *other; /* a fork tries `next` first */
    bool bytes[256];
};

/* NULL if the pattern is malformed or too long. The nodes last until the next call. */
const struct node *pattern_parse(const char *text);
bool pattern_search(const struct node *pattern, const char *line);

#endif
