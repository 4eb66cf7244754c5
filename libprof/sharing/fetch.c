#include "sharing/fetch.h"

#include "base/fs.h"
#include "bundle/repository.h"
#include "package/profile_files.h"
#include "profile/merge.h"

static bool download(const struct store *store, const char *name, struct profile *profile,
                     prof_error *err)
{
    const struct settings settings = config_settings(store->config, name);
    if (!*settings.repository)
        return fail(err, "no repository is configured; set 'repository' in profctl.conf");
    return repository_get(settings.repository, settings.keyring, name, profile, err);
}

/* An unchanged profile is not written again, which would undo its halving. */
static bool keep(struct store *store, const char *name, struct profile *profile, bool *changed,
                 prof_error *err)
{
    struct package package;
    struct profile earlier = {0};
    if (!store_create(store, err) || !store_lock(store, err))
        return false;
    bool ok = package_load(store, name, &package, err);
    if (ok) {
        const struct path path = stored_fetched_path(&package);
        *changed = !package.exists || !stored_read(&package, path.s, &earlier, NULL) ||
                   profile_overlap(profile, &earlier) != OVERLAP_WITHIN ||
                   profile_overlap(&earlier, profile) != OVERLAP_WITHIN ||
                   (!package.epoch && profile_total(profile) != profile_total(&earlier));
        package.imported = true;
        if (*changed)
            ok = stored_write(&package, path.s, profile, err);
        if (*changed && ok)
            ok = package_save(&package, err);
    }
    profile_clear(&earlier);
    package_clear(&package);
    store_unlock(store);
    return ok;
}

bool fetch_package(struct store *store, const char *name, bool *changed, prof_error *err)
{
    struct profile profile = {0};
    bool ok = package_name_check(name, err) && download(store, name, &profile, err);
    if (ok)
        ok = keep(store, name, &profile, changed, err);
    profile_clear(&profile);
    return ok;
}

static bool read_kept(const struct store *store, const char *name, struct profile *profile)
{
    struct package package;
    if (package_load(store, name, &package, NULL) &&
        !stored_read(&package, stored_fetched_path(&package).s, profile, NULL))
        profile_clear(profile);
    package_clear(&package);
    return profile->origins.len;
}

bool fetch_for_build(struct store *store, const char *name, struct profile *profile)
{
    struct profile fetched = {0};
    prof_error cause;
    bool changed;
    const bool wanted = *config_settings(store->config, name).repository;
    bool found = wanted && download(store, name, &fetched, &cause);
    if (wanted && !found && cause.code != PROF_ERROR_NO_PROFILE)
        warn_to(store->warner, "nothing was fetched for %s: %s", name, cause.message);
    if (found && store_is_manageable(store->dir.s) &&
        !keep(store, name, &fetched, &changed, &cause))
        warn_to(store->warner, "the fetched profile of %s was not kept: %s", name, cause.message);
    if (!found) {
        profile_clear(&fetched);
        found = read_kept(store, name, &fetched);
    }
    if (found && profile)
        *profile = fetched;
    else
        profile_clear(&fetched);
    return found;
}
