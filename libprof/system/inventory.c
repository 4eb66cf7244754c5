/* What is installed, and whose build it is. */
#include "base/fs.h"
#include "base/proc.h"
#include "base/rows.h"
#include "store/recipe.h"
#include "system/script.h"

const char *const system_managers[] = {"debian", "makepkg", "rpm", NULL};

static bool has_script(const char *manager)
{
    for (const char *const *known = system_managers; *known; known++)
        if (str_eq(manager, *known))
            return true;
    return false;
}

void inventory_add(struct inventory *inventory, const char *manager, const char *verb,
                   const char *file)
{
    struct buf text = {0};
    struct path script = system_script(manager);
    if (!proc_output((char *[]){script.s, (char *)verb, (char *)file, NULL}, &text, NULL))
        buf_clear(&text);
    struct cursor in = cursor_over(buf_str(&text), text.len);
    for (struct strv *row; (row = vec_push(&inventory->rows)) && row_next(&in, row);) {
        strv_add(row, manager);
        if (row->len == 6 && !vec_add(&inventory->packages,
                                      (struct binary_package){row->at[5], row->at[0], row->at[1],
                                                              row->at[2], row->at[3], row->at[4]}))
            break;
    }
    buf_free(&text);
}

void inventory_read(struct inventory *inventory, const char *manager)
{
    if (!has_script(manager) || strv_has(&inventory->asked, manager))
        return;
    strv_add(&inventory->asked, manager);
    inventory_add(inventory, manager, "list", NULL);
}

void inventory_clear(struct inventory *inventory)
{
    vec_each (row, &inventory->rows)
        strv_free(row);
    vec_free(&inventory->rows);
    vec_free(&inventory->packages);
    strv_free(&inventory->asked);
}

struct path build_entry(const struct binary_package *binary)
{
    return path_of("build=%s %s", binary->name, binary->build);
}

bool is_part_of(const struct binary_package *binary, const struct package *package)
{
    return str_eq(binary->source, package->name) && str_eq(binary->manager, package->manager);
}

static bool artifacts_are_there(const struct package *package)
{
    const char *first = recipe_value(&package->recipe, "artifact");
    return first && fs_exists(first);
}

/* Packages for all architectures may stay the distribution's, so one of ours decides. */
struct installation installation_of(struct inventory *inventory, const struct package *package)
{
    struct installation found = {INSTALLED_UNKNOWN, "", "", false, false};
    /* Release 1.0.0 did not note what tells its builds from others. */
    const bool is_unidentified =
        recipe_value(&package->recipe, "artifact") && !recipe_value(&package->recipe, "build");
    if (!has_script(package->manager) || is_unidentified)
        return found;
    inventory_read(inventory, package->manager);
    found.build = INSTALLED_NOTHING;
    vec_each (binary, &inventory->packages) {
        if (!is_part_of(binary, package))
            continue;
        const enum installed_build build = strv_has(&package->recipe, build_entry(binary).s)
                                               ? INSTALLED_LAST
                                           : *binary->mark ? INSTALLED_EARLIER
                                                           : INSTALLED_FOREIGN;
        const bool is_rebuild = str_starts(binary->version, path_of("%s+b", found.version).s);
        if (!*found.version || is_rebuild)
            found.version = binary->version;
        found.mixed |= !str_eq(found.version, binary->version) &&
                       !str_starts(found.version, path_of("%s+b", binary->version).s);
        if (build > found.build)
            found.build = build;
        if (*binary->mark && !str_starts(found.mark, "instrumented"))
            found.mark = binary->mark;
    }
    if (found.build == INSTALLED_LAST && package->phase != PHASE_INSTRUMENTED &&
        str_starts(found.mark, "instrumented"))
        found.build = INSTALLED_EARLIER;
    found.pending = found.build != INSTALLED_LAST && artifacts_are_there(package) &&
                    (found.build == INSTALLED_NOTHING || str_eq(found.version, package->version));
    return found;
}

void system_identify_artifacts(struct package *package)
{
    struct inventory made = {0};
    struct strv files = recipe_values(&package->recipe, "artifact");
    vec_each (file, &files)
        if (has_script(package->manager))
            inventory_add(&made, package->manager, "describe", *file);
    vec_each (binary, &made.packages)
        strv_add(&package->recipe, build_entry(binary).s);
    inventory_clear(&made);
    strv_free(&files);
}
