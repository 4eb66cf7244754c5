/* The settings: their names, their defaults, and how their values are written. */
#ifndef CONFIG_VALUES_H
#define CONFIG_VALUES_H

#include "config/config.h"

/* Whether a setting is a list, and which of its lines add up. */
enum list_scope { NOT_A_LIST, LIST_OF_ONE_FILE, LIST_OF_ALL_FILES };

struct setting {
    const char *name;
    bool (*parse)(const char *text, void *value);
    size_t offset;
    const char *expected; /* for messages */
    bool per_package;
    enum list_scope list;
};

extern const struct settings setting_defaults;

/* In any letter case, and with hyphens for underscores. NULL, with an error, for no setting. */
const struct setting *setting_find(const char *name, prof_error *err);
/* False if the text is no value of this setting. */
bool setting_apply(const struct setting *setting, const char *text, struct settings *settings);
/* "yes" or "no" for any way to write those, else NULL. */
const char *setting_switch_word(const char *text);
/* Drops quotes around the whole text, in place. */
char *setting_unquote(char *text);

#endif
