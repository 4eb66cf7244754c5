#include "twin/switches.h"

#include <inttypes.h>

#include "base/fs.h"
#include "base/hash.h"

struct path twin_switch_path(const char *store_dir, const char *package, const char *suffix)
{
    return path_of("%s" TWIN_SWITCHES "%016" PRIx64 "%s", store_dir, hash_str(package), suffix);
}

bool twin_switch_set(const char *store_dir, const char *package, const char *suffix, bool on,
                     prof_error *err)
{
    const struct path path = twin_switch_path(store_dir, package, suffix);
    if (!on)
        return fs_remove_tree(path.s, err);
    if (!fs_make_dirs(path_dir(path.s).s, 0755, err))
        return false;
    return fs_write(path.s, &(struct buf){0}, FS_DURABLE, err);
}

struct path twin_aside_path(const char *library)
{
    return path_of("%s/.%s.profctl-aside", path_dir(library).s, path_base(library));
}
