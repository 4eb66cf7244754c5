#include "store/recipe.h"

#include "base/vec.h"

static const char *recipe_entry_value(const char *entry, const char *key)
{
    const char *rest = str_after(entry, key);
    return rest && *rest == '=' ? rest + 1 : NULL;
}

struct strv recipe_values(const struct strv *recipe, const char *key)
{
    struct strv values = {0};
    vec_each (entry, recipe)
        if (recipe_entry_value(*entry, key))
            strv_add(&values, recipe_entry_value(*entry, key));
    return values;
}

const char *recipe_value(const struct strv *recipe, const char *key)
{
    vec_each (entry, recipe)
        if (recipe_entry_value(*entry, key))
            return recipe_entry_value(*entry, key);
    return NULL;
}
