#include "sample/packages.h"

/* Takes over the file's package name, if it is new. */
static bool add_binary(struct hot_packages *packages, struct map *numbers, struct owned_file *file,
                       const struct hot_binary *binary)
{
    const uint64_t key = file->package ? hash_and_str(hash_str(file->manager), file->package) : 0;
    struct hot_package *package =
        vec_intern(&packages->list, numbers, key,
                   &(struct hot_package){file->package, .manager = file->manager});
    if (!package)
        return false;
    if (package->name == file->package)
        file->package = NULL;
    package->self += binary->self;
    return vec_add(&package->binaries, binary);
}

static int hottest_package(const void *left, const void *right)
{
    const struct hot_package *a = left, *b = right;
    return a->self != b->self ? ORDER(b->self, a->self)
                              : ORDER(a->binaries.at[0], b->binaries.at[0]);
}

bool packages_build(struct hot_packages *packages, const struct summary *summary,
                    owner_lookup *lookup, const char *root, const struct warner *warner,
                    prof_error *err)
{
    *packages = (struct hot_packages){0};
    struct owned_file *files = calloc(summary->binaries.len + 1, sizeof *files);
    if (!files)
        return fail_memory(err);
    size_t count = 0;
    for (; count < summary->binaries.len && summary->binaries.at[count].self; count++)
        files[count].path = summary->binaries.at[count].binary->path;
    struct map numbers = {0};
    bool ok = lookup(root, files, count, warner, err);
    for (size_t i = 0; i < count; i++) {
        if (ok && !add_binary(packages, &numbers, &files[i], &summary->binaries.at[i]))
            ok = fail_memory(err);
        free(files[i].package);
    }
    if (ok)
        vec_sort(&packages->list, hottest_package);
    map_free(&numbers);
    free(files);
    return ok;
}

void packages_free(struct hot_packages *packages)
{
    vec_each (package, &packages->list) {
        free(package->name);
        vec_free(&package->binaries);
    }
    vec_free(&packages->list);
}
