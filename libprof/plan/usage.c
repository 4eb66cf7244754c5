#include "plan/usage.h"

#include <string.h>

#include "profile/profile.h"

bool usage_add(struct usage *usage, const char *path, const char *manager, const char *package,
               uint64_t cpu_us)
{
    uint64_t *place =
        map_put(&usage->places, hash_and_str(hash_and_str(hash_str(path), manager), package));
    if (!place)
        return false;
    if (!*place) {
        struct file_usage *file = vec_push(&usage->files);
        if (!file)
            return false;
        *file = (struct file_usage){strdup(path), strdup(manager), strdup(package), 0};
        if (!file->path || !file->manager || !file->package)
            return false;
        *place = usage->files.len;
    }
    struct file_usage *file = &usage->files.at[*place - 1];
    file->cpu_us = saturating_add(file->cpu_us, cpu_us);
    return true;
}

bool usage_merge(struct usage *into, const struct usage *from)
{
    into->watched_us = saturating_add(into->watched_us, from->watched_us);
    into->polled_us = saturating_add(into->polled_us, from->polled_us);
    vec_each (file, &from->files)
        if (!usage_add(into, file->path, file->manager, file->package, file->cpu_us))
            return false;
    return true;
}

void usage_clear(struct usage *usage)
{
    vec_each (file, &usage->files) {
        free(file->path);
        free(file->manager);
        free(file->package);
    }
    vec_free(&usage->files);
    map_free(&usage->places);
    *usage = (struct usage){0};
}

static bool add_to_package(struct usage_ranking *ranking, struct map *places,
                           const struct file_usage *file)
{
    uint64_t *place = map_put(places, hash_str(file->package));
    if (!place)
        return false;
    if (!*place) {
        if (!vec_add(&ranking->packages,
                     (struct package_usage){.name = file->package, .manager = file->manager}))
            return false;
        *place = ranking->packages.len;
    }
    struct package_usage *package = &ranking->packages.at[*place - 1];
    package->cpu_us = saturating_add(package->cpu_us, file->cpu_us);
    ranking->cpu_us = saturating_add(ranking->cpu_us, file->cpu_us);
    if (*file->package)
        ranking->packaged_us = saturating_add(ranking->packaged_us, file->cpu_us);
    return vec_add(&package->files, file);
}

static int busiest_file(const void *left, const void *right)
{
    const struct file_usage *const *a = left, *const *b = right;
    return (*a)->cpu_us != (*b)->cpu_us ? ORDER((*b)->cpu_us, (*a)->cpu_us)
                                        : strcmp((*a)->path, (*b)->path);
}

static int busiest_package(const void *left, const void *right)
{
    const struct package_usage *a = left, *b = right;
    return a->cpu_us != b->cpu_us ? ORDER(b->cpu_us, a->cpu_us) : strcmp(a->name, b->name);
}

bool usage_rank(const struct usage *usage, struct usage_ranking *ranking)
{
    struct map places = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < usage->files.len; i++)
        ok = add_to_package(ranking, &places, &usage->files.at[i]);
    map_free(&places);
    vec_each (package, &ranking->packages)
        vec_sort(&package->files, busiest_file);
    vec_sort(&ranking->packages, busiest_package);
    return ok;
}

void ranking_clear(struct usage_ranking *ranking)
{
    vec_each (package, &ranking->packages)
        vec_free(&package->files);
    vec_free(&ranking->packages);
}
