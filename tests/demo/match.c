#include "pattern.h"

static bool match(const struct node *node, const char *line, const char *at)
{
    for (;; node = node->next) {
        switch (node->kind) {
        case NODE_BYTES:
            if (!node->bytes[(unsigned char)*at++])
                return false;
            break;
        case NODE_FORK:
            return match(node->next, line, at) || match(node->other, line, at);
        case NODE_LINE_START:
            if (at != line)
                return false;
            break;
        case NODE_LINE_END:
            if (*at)
                return false;
            break;
        case NODE_JOIN:
            break;
        case NODE_ACCEPT:
            return true;
        }
    }
}

bool pattern_search(const struct node *pattern, const char *line)
{
    const char *at = line;
    do {
        if (match(pattern, line, at))
            return true;
    } while (*at++);
    return false;
}
