/* A recipe: the KEY=VALUE entries by which a package manager repeats a build. */
#ifndef STORE_RECIPE_H
#define STORE_RECIPE_H

#include "base/strv.h"

/* The values of all entries with this key. The caller frees the list. */
struct strv recipe_values(const struct strv *recipe, const char *key);
/* The value of the first, or NULL. */
const char *recipe_value(const struct strv *recipe, const char *key);

#endif
