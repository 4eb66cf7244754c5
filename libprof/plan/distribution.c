#include "plan/distribution.h"

#include <string.h>
#include <unistd.h>

#include "package/commit.h"
#include "store/recipe.h"
#include "system/system.h"

/* A binary package's name ends in its architecture, which the user may leave out. */
static bool is_named(const struct binary_package *binary, const char *name)
{
    const char *rest = str_after(binary->name, name);
    return rest && (!*rest || *rest == ':' ||
                    (str_eq(binary->manager, "rpm") && rest == strrchr(binary->name, '.')));
}

static const struct binary_package *find_installed(struct inventory *inventory, const char *name,
                                                   prof_error *err)
{
    for (const char *const *manager = system_managers; *manager; manager++) {
        inventory_read(inventory, *manager);
        vec_each (binary, &inventory->packages)
            if (str_eq(binary->source, name))
                return binary;
        vec_each (binary, &inventory->packages)
            if (is_named(binary, name))
                return binary;
    }
    fail_as(err, PROF_ERROR_NOT_FOUND, "apt, pacman and rpm know of no installed package '%s'",
            name);
    return NULL;
}

static bool adopt(struct inventory *inventory, struct package *package, bool install,
                  prof_error *err)
{
    const struct binary_package *binary = find_installed(inventory, package->name, err);
    if (!binary || !package_set_text(&package->manager, binary->manager, err))
        return false;
    if (!is_from_distribution(package)) {
        strv_free(&package->recipe);
        strv_add(&package->recipe, RECIPE_DISTRIBUTION);
    }
    if (install)
        strv_add(&package->recipe, RECIPE_INSTALL);
    if (package->recipe.failed)
        return fail_memory(err);
    return package_set_text(&package->version, installation_of(inventory, package).version, err);
}

bool distribution_adopt(struct package *package, bool install, prof_error *err)
{
    struct inventory inventory = {0};
    const bool ok = adopt(&inventory, package, install, err);
    inventory_clear(&inventory);
    return ok;
}

static bool plan_package(const struct store *store, struct inventory *inventory, const char *name,
                         const char *mode, evaluation_list *plan, prof_error *err)
{
    const struct binary_package *binary = find_installed(inventory, name, err);
    if (!binary)
        return false;
    vec_each (planned, plan)
        if (str_eq(planned->package.name, binary->source))
            return true;
    struct evaluation *item = vec_push(plan);
    if (!item)
        return fail_memory(err);
    item->mode = mode;
    evaluation_conclude(item, VERDICT_REBUILD, "from the distribution's source");
    if (!package_load(store, binary->source, &item->package, err))
        return false;
    return adopt(inventory, &item->package, false, err);
}

bool distribution_plan(struct store *store, char *const *names, const char *mode,
                       evaluation_list *plan, prof_error *err)
{
    if (!store_become_owner(store, err))
        return false;
    struct inventory inventory = {0};
    bool ok = store_create(store, err);
    for (; ok && *names; names++)
        ok = plan_package(store, &inventory, *names, mode, plan, err);
    inventory_clear(&inventory);
    return ok;
}

static bool is_wanted_build(const struct package *package)
{
    return (package->phase == PHASE_OPTIMIZED || package->phase == PHASE_INSTRUMENTED) &&
           !*package->reason;
}

static void judge(struct inventory *inventory, struct evaluation *item)
{
    struct package *package = &item->package;
    const bool adopted = is_from_distribution(package);
    if (item->verdict == VERDICT_FAILED || item->verdict == VERDICT_REBUILD ||
        (!adopted && !item->install))
        return;
    const struct installation now = installation_of(inventory, package);
    if (adopted && now.build == INSTALLED_NOTHING) {
        evaluation_conclude(item, VERDICT_LEFT, "it is not installed");
    } else if (adopted && !str_eq(now.version, package->version)) {
        if (!is_wanted_build(package) && !package->barred)
            return;
        item->mode = item->mode ? item->mode : "auto";
        evaluation_conclude(item, VERDICT_REBUILD, "an update has replaced the local build");
        package_set_text(&package->version, now.version, NULL);
    } else if (item->install && now.pending && is_wanted_build(package) &&
               !verdict_is_planned(item->verdict)) {
        evaluation_conclude(item, VERDICT_INSTALL, "it is built already");
    }
}

void distribution_judge(evaluation_list *plan, bool install)
{
    struct inventory inventory = {0};
    vec_each (item, plan) {
        item->install = install || strv_has(&item->package.recipe, RECIPE_INSTALL);
        judge(&inventory, item);
    }
    inventory_clear(&inventory);
}

/* From now on, later builds are installed too. */
static bool remember_install(struct store *store, const char *name, prof_error *err)
{
    struct package package;
    if (!store_lock(store, err))
        return false;
    bool ok = package_load(store, name, &package, err);
    if (ok && is_from_distribution(&package) && !strv_has(&package.recipe, RECIPE_INSTALL)) {
        strv_add(&package.recipe, RECIPE_INSTALL);
        ok = package_save(&package, err);
    }
    package_clear(&package);
    store_unlock(store);
    return ok;
}

bool distribution_deliver(struct store *store, struct evaluation *item, prof_error *err)
{
    const struct package *package = &item->package;
    if (!item->install && !strv_has(&package->recipe, RECIPE_INSTALL))
        return true;
    struct inventory inventory = {0};
    const enum installed_build now = installation_of(&inventory, package).build;
    inventory_clear(&inventory);
    if (now == INSTALLED_UNKNOWN)
        return true;
    if (is_from_distribution(package) && !is_wanted_build(package))
        return now < INSTALLED_EARLIER || system_restore(package, err);
    item->installed = system_install(package, err);
    if (!item->installed)
        return false;
    return remember_install(store, package->name, err);
}

static bool leave_alone(struct store *store, const char *name, prof_error *err)
{
    static const struct ended_build restored = {PHASE_SKIPPED,
                                                "the distribution's build was put back", NULL};
    struct package package;
    if (!store_lock(store, err))
        return false;
    bool ok = package_load(store, name, &package, err);
    strv_free(&package.recipe);
    strv_add(&package.recipe, RECIPE_RESTORED);
    package.barred = false;
    package_clear_binaries(&package);
    if (ok && package.exists)
        ok = package_commit(store, &package, &restored, err);
    package_clear(&package);
    store_unlock(store);
    return ok;
}

bool distribution_restore(struct store *store, const char *name, prof_error *err)
{
    evaluation_list plan = {0};
    const bool planned =
        distribution_plan(store, (char *[]){(char *)name, NULL}, "off", &plan, err);
    const int claim = planned ? store_claim_package(store, plan.at->package.name, err) : -1;
    bool ok = claim >= 0;
    if (ok)
        ok = system_restore(&plan.at->package, err);
    if (ok)
        ok = leave_alone(store, plan.at->package.name, err);
    if (claim >= 0)
        close(claim);
    evaluate_clear(&plan);
    return ok;
}
