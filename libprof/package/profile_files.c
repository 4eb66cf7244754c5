#include "package/profile_files.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "profile/file.h"
#include "profile/merge.h"
#include "profile/scale.h"

enum { MAX_HALVINGS = 64 };

struct path stored_local_path(const struct package *package)
{
    return package_path(package, "profile");
}

struct path stored_fetched_path(const struct package *package)
{
    return package_path(package, "fetched");
}

bool stored_is_readable(const struct package *package)
{
    struct stat info;
    return stat(package->dir, &info) != 0 || info.st_uid == geteuid() ||
           access(package->dir, W_OK) == 0 || access(stored_local_path(package).s, R_OK) == 0 ||
           geteuid() == 0;
}

bool stored_read(const struct package *package, const char *path, struct profile *profile,
                 prof_error *err)
{
    if (!fs_exists(path))
        return true;
    if (!profile_read(path, profile, err))
        return false;
    if (profile->epoch < package->epoch)
        profile_scale(profile, exp2(-fmin(package->epoch - profile->epoch, MAX_HALVINGS)));
    profile->epoch = 0;
    return true;
}

bool stored_read_origins(const char *path, struct profile *profile, prof_error *err)
{
    struct mapping file;
    if (!fs_exists(path))
        return true;
    if (!fs_map(path, &file, err))
        return false;
    const bool ok = profile_decode_origins(file.data, file.len, profile, err) || fail_in(err, path);
    fs_unmap(&file);
    return ok;
}

bool stored_write(const struct package *package, const char *path, struct profile *profile,
                  prof_error *err)
{
    struct buf content = {0};
    profile->epoch = package->epoch;
    profile_encode(profile, 0, &content);
    profile->epoch = 0;
    bool ok = fs_make_dirs(path_dir(path).s, 0755, err);
    if (ok)
        ok = fs_write(path, &content, FS_DURABLE | FS_PRIVATE, err);
    buf_free(&content);
    return ok;
}

/* Only an import that shares an origin with another is compared with it. */
static bool mark_replaced(import_list *imports)
{
    struct map holder = {0}; /* by origin, 1 + the index of the import that has it */
    bool ok = true;
    vec_each (import, imports) {
        vec_each (origin, &import->head.origins) {
            uint64_t *number = ok ? map_put(&holder, origin->id) : NULL;
            ok = number != NULL;
            struct stored_import *other = ok && *number ? &imports->at[*number - 1] : NULL;
            if (other && !other->replaced && !import->replaced) {
                const bool covers = profile_overlap(&import->head, &other->head) == OVERLAP_COVERS;
                (covers ? other : import)->replaced = true;
            }
            if (ok && !import->replaced)
                *number = (uint64_t)(import - imports->at) + 1;
        }
    }
    map_free(&holder);
    return ok;
}

bool stored_imports(const struct package *package, import_list *imports, prof_error *err)
{
    const struct path dir = package_path(package, "imports");
    struct strv names = {0};
    bool ok = fs_list(dir.s, &names, err);
    vec_each (name, &names) {
        if (!ok || !str_ends(*name, ".profile"))
            continue;
        struct stored_import *import = vec_push(imports);
        if (import)
            import->path = strdup(path_of("%s/%s", dir.s, *name).s);
        ok = import && import->path ? stored_read_origins(import->path, &import->head, err)
                                    : fail_memory(err);
    }
    strv_free(&names);
    return ok && (mark_replaced(imports) || fail_memory(err));
}

void stored_imports_clear(import_list *imports)
{
    vec_each (import, imports) {
        free(import->path);
        profile_clear(&import->head);
    }
    vec_free(imports);
}
