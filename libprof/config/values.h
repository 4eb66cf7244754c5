/* The settings: their names, their defaults, and how their values are written. */
#ifndef CONFIG_VALUES_H
#define CONFIG_VALUES_H

#include "config/config.h"

struct setting {
    const char *name;
    bool (*parse)(const char *text, void *value);
    size_t offset;
    const char *expected; /* for messages */
    bool per_package;
};

extern const struct settings setting_defaults;

/* In any letter case, and with hyphens for underscores. */
const struct setting *setting_find(const char *name);
/* False if the text is no value of this setting. */
bool setting_apply(const struct setting *setting, const char *text, struct settings *settings);
/* Drops quotes around the whole text, in place. */
char *setting_unquote(char *text);

#endif
