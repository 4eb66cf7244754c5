#include "config/effort.h"

#include <stddef.h>
#include <strings.h>

const char *effort_name(enum effort effort)
{
    static const char *const names[] = {NULL, "standard", "high", "max"};
    return names[effort];
}

enum effort effort_named(const char *name)
{
    enum effort effort = EFFORT_MAX;
    while (effort != EFFORT_NONE && strcasecmp(name, effort_name(effort)) != 0)
        effort--;
    return effort;
}
