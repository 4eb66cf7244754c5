#include "manager/manager.h"

#include "manager/packager.h"
#include "manager/portage.h"

static const struct manager *const managers[] = {
    &portage_manager,
    &debian_manager,
    &makepkg_manager,
    &rpm_manager,
};

const struct manager *manager_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(managers); i++)
        if (str_eq(name, managers[i]->name))
            return managers[i];
    return NULL;
}

struct path manager_names(void)
{
    struct path names = {""};
    for (size_t i = 0; i < COUNT_OF(managers); i++)
        names = path_of("%s%s%s", names.s, i ? ", " : "", managers[i]->name);
    return names;
}

const char *recipe_entry_value(const char *entry, const char *key)
{
    const char *rest = str_after(entry, key);
    return rest && *rest == '=' ? rest + 1 : NULL;
}

const char *recipe_value(const struct strv *recipe, const char *key)
{
    vec_each (entry, recipe)
        if (recipe_entry_value(*entry, key))
            return recipe_entry_value(*entry, key);
    return NULL;
}
