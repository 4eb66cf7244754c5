#include "toolchain/link_inputs.h"

#include "base/fs.h"
#include "base/vec.h"
#include "object/archive.h"

static void add_file(const char *name, struct strv *paths)
{
    struct mapping file;
    struct archive_walk walk;
    struct archive_member member;
    if (!fs_map(name, &file, NULL))
        return;
    const struct path path = path_real(name);
    strv_add(paths, path.s);
    if (archive_walk_begin(&walk, file.data, file.len) && walk.thin)
        while (archive_walk_next(&walk, &member))
            strv_add(paths, path_real(archive_member_path(path.s, &member).s).s);
    fs_unmap(&file);
}

static void add_library(const char *name, const struct strv *dirs, bool prefers_static,
                        struct strv *paths)
{
    vec_each (dir, dirs) {
        const struct path path =
            *name == ':' ? path_of("%s/%s", *dir, name + 1) : path_of("%s/lib%s.a", *dir, name);
        if (!prefers_static && fs_exists(path_of("%s/lib%s.so", *dir, name).s))
            return;
        if (fs_exists(path.s)) {
            add_file(path.s, paths);
            return;
        }
    }
}

void link_inputs(const struct strv *args, struct strv *paths)
{
    struct strv words = {0}, dirs = {0}, libraries = {0};
    vec_each (arg, args) {
        if (str_starts(*arg, "-Wl,"))
            strv_split(&words, str_after(*arg, "-Wl,"), ",");
        else
            strv_add(&words, *arg);
    }
    bool prefers_static = false;
    for (size_t i = 0; i < words.len; i++) {
        const char *word = words.at[i];
        prefers_static |= str_matches(word, "-static -static-pie --static -Bstatic");
        if (str_matches(word, "-[Ll]?*") || (str_matches(word, "-[Ll]") && i + 1 < words.len))
            strv_add(word[1] == 'L' ? &dirs : &libraries, word[2] ? word + 2 : words.at[++i]);
        else if (str_eq(word, "-o"))
            i++;
        else if (*word != '-')
            add_file(word, paths);
    }
    if (getenv("LIBRARY_PATH"))
        strv_split(&dirs, getenv("LIBRARY_PATH"), ":");
    vec_each (name, &libraries)
        add_library(*name, &dirs, prefers_static, paths);
    paths->failed |= words.failed || dirs.failed || libraries.failed;
    strv_sort_unique(paths);
    strv_free(&words);
    strv_free(&dirs);
    strv_free(&libraries);
}

struct path link_find_input(const struct strv *args, bool (*test)(const void *data, size_t len))
{
    struct strv paths = {0};
    struct path found = {""};
    link_inputs(args, &paths);
    vec_each (path, &paths) {
        struct mapping file;
        if (*found.s || str_matches(*path, "*.so *.so.[0-9]*") || !fs_map(*path, &file, NULL))
            continue;
        if (file.len && test(file.data, file.len))
            found = path_of("%s", *path);
        fs_unmap(&file);
    }
    strv_free(&paths);
    return found;
}
