/* How much an optimised build may spend beyond the flags of PGO by hand; see docs/effort.md. */
#ifndef CONFIG_EFFORT_H
#define CONFIG_EFFORT_H

#include <stdbool.h>

/* Overrides the setting `effort`, for every package. */
#define EFFORT_VARIABLE "PROFCTL_EFFORT"
#define EFFORT_NAMES "standard, high or max"

/* Each includes those before it. */
enum effort {
    EFFORT_NONE, /* not chosen, or not known */
    EFFORT_STANDARD,
    EFFORT_HIGH,
    EFFORT_MAX,
};

/* NULL for EFFORT_NONE. */
const char *effort_name(enum effort effort);
/* In any letter case. EFFORT_NONE for any other text. */
enum effort effort_named(const char *name);

#endif
