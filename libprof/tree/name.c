#include "tree/name.h"

#include <inttypes.h>
#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "record/log.h"
#include "record/spelling.h"
#include "store/package.h"
#include "toolchain/call.h"
#include "toolchain/registry/registry.h"

enum { SOURCES_COMPARED = 200 };

/* From worst to best. */
enum kinship { KIN_OTHER_PROJECT, KIN_NAME_IS_FREE, KIN_SAME_PROJECT, KIN_SAME_TREE };

/* Of the sources that a build in another folder compiled, and their counterparts here. */
struct likeness {
    size_t sources, present;
    size_t text, shared_text; /* in bytes, of those that are in both trees */
};

static bool next_line(struct cursor *in, struct cursor *line)
{
    const size_t left = cursor_left(in);
    const uint8_t *end = left ? memchr(in->at, '\n', left) : NULL;
    *line = cursor_split(in, end ? (size_t)(end - in->at) + 1 : left);
    return left > 0;
}

static void compare_text(const struct mapping *theirs, const struct mapping *ours,
                         struct likeness *likeness)
{
    struct map lines = {0};
    struct cursor line;
    for (struct cursor in = cursor_over(ours->data, ours->len); next_line(&in, &line);)
        map_put(&lines, hash_bytes(line.at, cursor_left(&line)));
    for (struct cursor in = cursor_over(theirs->data, theirs->len); next_line(&in, &line);)
        if (map_get(&lines, hash_bytes(line.at, cursor_left(&line))))
            likeness->shared_text += cursor_left(&line);
    likeness->text += theirs->len;
    map_free(&lines);
}

/* The file that lies to `root` as `path` does to `their_root`; it may be above the root. */
static struct path counterpart(const char *path, const char *their_root, const char *root)
{
    struct path theirs = path_of("%s", their_root), ours = path_of("%s", root);
    while (!path_below(path, theirs.s) && strlen(theirs.s) > 1) {
        theirs = path_dir(theirs.s);
        ours = path_dir(ours.s);
    }
    const char *rest = path_below(path, theirs.s);
    return rest && strlen(theirs.s) > 1 ? path_of("%s/%s", ours.s, rest) : path_of("%s", path);
}

static void compare_source(const char *path, const char *their_root, const char *root,
                           struct likeness *likeness)
{
    struct mapping theirs, ours;
    likeness->sources++;
    if (!fs_map(counterpart(path, their_root, root).s, &ours, NULL))
        return;
    likeness->present++;
    if (fs_map(path, &theirs, NULL))
        compare_text(&theirs, &ours, likeness);
    fs_unmap(&theirs);
    fs_unmap(&ours);
}

static void compare_call(const struct logged_call *logged, const char *their_root, const char *root,
                         struct likeness *likeness)
{
    char *const *words = logged_words(logged)->at;
    struct call call = {0};
    if (words && logged->sources.len && driver_of(*words)->parse(words + 1, &call, NULL))
        vec_each (source, &call.sources) {
            const char *name = source->spelling;
            const struct path path =
                path_absolute(*name == '/' ? name : path_of("%s/%s", logged->dir, name).s);
            compare_source(path.s, their_root, root, likeness);
        }
    call_clear(&call);
}

/* Generated sources are missing from a tree that has not been built, so a third is enough. */
static bool is_same_project(const struct package *package, const char *root)
{
    struct likeness likeness = {0};
    for (size_t i = package->builds.len; i-- && !likeness.sources;) {
        const struct package_build *build = &package->builds.at[i];
        struct build_log log = {0};
        log_read(package_log_path(package, build->number).s, &log, NULL);
        vec_each (call, &log.calls)
            if (likeness.sources < SOURCES_COMPARED)
                compare_call(call, build->root, root, &likeness);
        log_clear(&log);
    }
    return likeness.present * 3 >= likeness.sources && likeness.shared_text * 2 >= likeness.text;
}

static enum kinship kinship_of(const struct store *store, const char *name, const char *root)
{
    struct package package;
    enum kinship kinship = KIN_NAME_IS_FREE;
    /* A record that cannot be read is reported by whoever needs it next. */
    if (package_load(store, name, &package, NULL) && package.exists) {
        vec_each (build, &package.builds)
            if (str_eq(build->root, root))
                kinship = KIN_SAME_TREE;
        if (kinship != KIN_SAME_TREE)
            kinship = *package.manager || is_same_project(&package, root) ? KIN_SAME_PROJECT
                                                                          : KIN_OTHER_PROJECT;
    }
    package_clear(&package);
    return kinship;
}

struct path tree_name(const struct store *store, const char *root)
{
    const struct path real = path_real(root ? root : "."), parent = path_dir(real.s);
    const char *base = path_base(real.s);
    struct strv known = {0}, names = {0};
    strv_add(&names, base);
    strv_addf(&names, "%s@%s", base, path_base(parent.s));
    strv_addf(&names, "%s@%08" PRIx32, base, (uint32_t)hash_str(real.s));
    store_packages(store, &known, NULL);
    vec_each (name, &known)
        if (str_starts(*name, path_of("%s@", base).s) && !strv_has(&names, *name))
            strv_add(&names, *name);
    struct path best = path_of("%s", base);
    enum kinship closest = KIN_OTHER_PROJECT;
    for (size_t i = 0; i < names.len && closest != KIN_SAME_TREE; i++) {
        const enum kinship kinship = kinship_of(store, names.at[i], real.s);
        if (kinship > closest) {
            closest = kinship;
            best = path_of("%s", names.at[i]);
        }
    }
    strv_free(&known);
    strv_free(&names);
    return best;
}

static bool differ_in_version(const char *a, const char *b)
{
    const struct path stem = without_versions(path_of("%s/", a).s);
    return stem.s[1] && str_eq(stem.s, without_versions(path_of("%s/", b).s).s);
}

struct path tree_name_of_other_version(const struct store *store, const char *name)
{
    struct strv known = {0}, others = {0};
    if (store_packages(store, &known, NULL) && !strv_has(&known, name))
        vec_each (other, &known)
            if (differ_in_version(name, *other))
                strv_add(&others, *other);
    const struct path only = path_of("%s", others.len == 1 ? others.at[0] : "");
    strv_free(&known);
    strv_free(&others);
    return only;
}
