#include "record/ownership.h"

#include <sys/stat.h>

#include "base/fs.h"
#include "object/archive.h"

static bool learn_file(struct ownership *owned, const char *path, uint64_t digest,
                       const char *logged_root)
{
    const char *relative = path_below(path, logged_root);
    if (!digest)
        return true;
    if (relative && !map_put(&owned->files, hash_and_str(digest, relative)))
        return false;
    return map_put(&owned->contents, digest) != NULL;
}

static bool learn_files(struct ownership *owned, const written_files *files,
                        const char *logged_root)
{
    vec_each (file, files)
        if (!learn_file(owned, file->path, file->digest, logged_root))
            return false;
    return true;
}

bool ownership_learn(struct ownership *owned, const struct build_log *log, const char *logged_root)
{
    vec_each (call, &log->calls) {
        if (!learn_files(owned, &call->wrote, logged_root))
            return false;
        /* Older logs have digests only here. */
        for (size_t i = 0; i < call->sources.len && i < call->objects.len; i++)
            if (!learn_file(owned, call->objects.at[i], call->sources.at[i].digest, logged_root))
                return false;
    }
    return learn_files(owned, &log->made, logged_root);
}

void ownership_clear(struct ownership *owned)
{
    map_free(&owned->files);
    map_free(&owned->contents);
}

bool ownership_knows(const struct ownership *owned, const void *data, size_t len)
{
    return map_get(&owned->contents, hash_bytes(data, len)) != NULL;
}

static enum owner owner_of_members(const struct ownership *owned, const char *path,
                                   struct archive_walk *walk)
{
    size_t known = 0, all = 0;
    for (struct archive_member member; archive_walk_next(walk, &member); all++) {
        const char *name = member.name.s;
        if (member.data) {
            known += ownership_knows(owned, member.data, member.len);
            continue;
        }
        const struct path file =
            *name == '/' ? member.name : path_of("%s/%s", path_dir(path).s, name);
        known += map_get(&owned->contents, file_digest(file.s)) != NULL;
    }
    return !known ? OWNER_NONE : known == all ? OWNER_COPY : OWNER_IN_PART;
}

enum owner owner_of(const struct ownership *owned, const char *path)
{
    /* A folder on the way may have become a link that leads out of the tree. */
    const struct path real = path_absolute(path);
    const char *relative = path_below(real.s, owned->root.s);
    struct stat info;
    struct mapping file;
    if (!relative || lstat(real.s, &info) != 0 || !S_ISREG(info.st_mode))
        return OWNER_NONE;
    if (!fs_map(real.s, &file, NULL))
        return OWNER_NONE;
    const uint64_t digest = hash_bytes(file.data, file.len);
    struct archive_walk walk;
    enum owner owner = OWNER_NONE;
    if (map_get(&owned->files, hash_and_str(digest, relative)))
        owner = OWNER_US;
    else if (map_get(&owned->contents, digest))
        owner = OWNER_COPY;
    else if (archive_walk_begin(&walk, file.data, file.len))
        owner = owner_of_members(owned, real.s, &walk);
    fs_unmap(&file);
    return owner;
}
