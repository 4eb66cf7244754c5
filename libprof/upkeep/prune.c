#include "upkeep/prune.h"

#include <string.h>

#include "base/fs.h"
#include "match/match.h"
#include "match/share.h"
#include "package/profile_files.h"
#include "record/units.h"
#include "record/used.h"

/* What the builds that the record lists have in them. */
struct recent {
    struct map records; /* units and binaries */
    struct map contexts;
    struct map used;
    struct map built;     /* targets and sources that a finished build has instrumented */
    struct map functions; /* their names, and their names with their checksums */
    const char *root;     /* of the newest finished build */
    bool whole;           /* each build compiles all that the package has */
    size_t dropped;
    bool changed;
};

static uint64_t in_target(const struct target *target, uint64_t key)
{
    return hash_and_str(key, target->name);
}

static uint64_t graph_id(const struct target *target, const struct function *function,
                         const struct shape *shape)
{
    return in_target(target, hash_and_u64(function->key, shape->key.checksum));
}

static bool note_source(struct recent *recent, const struct target *target,
                        const struct source *source, bool finished)
{
    if (finished && (!map_put(&recent->built, hash_str(target->name)) ||
                     !map_put(&recent->built, in_target(target, source->key))))
        return false;
    vec_each (function, &source->functions) {
        if (!map_put(&recent->functions, in_target(target, function->key)))
            return false;
        vec_each (shape, &function->shapes)
            if (!map_put(&recent->functions, graph_id(target, function, shape)))
                return false;
    }
    return true;
}

static bool note_unit(struct recent *recent, const char *path, bool finished, prof_error *err)
{
    if (!fs_exists(path))
        return true;
    struct profile unit = {0};
    bool ok = profile_read(path, &unit, err);
    vec_each (target, &unit.targets)
        vec_each (source, &target->sources)
            if (ok && !note_source(recent, target, source, finished))
                ok = fail_memory(err);
    profile_clear(&unit);
    return ok;
}

static bool note_call(const struct package *package, const struct logged_call *call, bool finished,
                      struct recent *recent, prof_error *err)
{
    if (!map_put(&recent->records, call->unit) || !map_put(&recent->records, call->binary_id))
        return fail_memory(err);
    vec_each (source, &call->sources)
        if (!map_put(&recent->contexts, source->context))
            return fail_memory(err);
    return !call->unit || note_unit(recent, unit_path(package->dir, call->unit).s, finished, err);
}

static bool note_build(const struct package *package, const struct package_build *build,
                       struct recent *recent, prof_error *err)
{
    const struct path path = package_log_path(package, build->number);
    struct build_log log = {0};
    if (build->finished)
        recent->root = build->root;
    if (!used_read(path.s, &recent->used, err))
        return false;
    bool ok = log_read(path.s, &log, err);
    vec_each (call, &log.calls)
        if (ok)
            ok = note_call(package, call, build->finished, recent, err);
    log_clear(&log);
    return ok;
}

/* Keeps the elements of a VEC for which `keep` is true; `drop` releases the others. */
#define RETAIN(v, item, keep, drop)                                                                \
    do {                                                                                           \
        size_t kept = 0;                                                                           \
        vec_each (item, v) {                                                                       \
            if (keep)                                                                              \
                (v)->at[kept++] = *item;                                                           \
            else                                                                                   \
                drop;                                                                              \
        }                                                                                          \
        (v)->len = kept;                                                                           \
    } while (0)

/* Whether a recent build had the function with this graph, wherever it now stands. */
static bool is_current(const struct recent *recent, const struct target *target,
                       const struct source *source, const struct function *function,
                       const struct shape *shape)
{
    vec_each (context, &shape->contexts)
        if (map_get(&recent->contexts, *context))
            return true;
    return map_get(&recent->functions, graph_id(target, function, shape)) ||
           map_get(&recent->used, match_id(target->name, source, function, shape));
}

/* A function that still exists keeps its old counts until it has new ones. */
static void prune_function(struct recent *recent, const struct target *target,
                           const struct source *source, struct function *function)
{
    bool superseded = !map_get(&recent->functions, in_target(target, function->key));
    vec_each (shape, &function->shapes)
        superseded |= shape_total(shape) && is_current(recent, target, source, function, shape);
    if (!superseded)
        return;
    const size_t before = function->shapes.len;
    RETAIN(&function->shapes, shape, is_current(recent, target, source, function, shape),
           shape_clear(shape));
    recent->dropped += before - function->shapes.len;
}

/* A build in a tree may leave out any source, so one that it did not compile may still be wanted.
 */
static bool can_judge(const struct recent *recent, const struct target *target,
                      const struct source *source)
{
    if (recent->whole || map_get(&recent->built, in_target(target, source->key)))
        return true;
    return *source->path != '/' && fs_is_dir(recent->root) &&
           !fs_exists(path_of("%s/%s", recent->root, source->path).s);
}

static bool keeps_source(struct recent *recent, const struct target *target, struct source *source)
{
    if (!can_judge(recent, target, source))
        return true;
    vec_each (function, &source->functions)
        prune_function(recent, target, source, function);
    RETAIN(&source->functions, function, function->shapes.len, function_clear(function));
    const size_t variants = source->variants.len;
    RETAIN(&source->variants, variant, map_get(&recent->contexts, variant->context),
           variant_clear(variant));
    recent->changed |= variants != source->variants.len;
    return source->functions.len || source->variants.len;
}

static bool prune_profile(const struct package *package, struct recent *recent, prof_error *err)
{
    const struct path path = stored_local_path(package);
    struct profile profile = {0};
    bool ok = stored_read(package, path.s, &profile, err);
    /* Another compiler's counts stay until that compiler has instrumented the package anew. */
    vec_each (target, &profile.targets)
        if (map_get(&recent->built, hash_str(target->name)))
            RETAIN(&target->sources, source, keeps_source(recent, target, source),
                   source_clear(source));
    if (ok && (recent->dropped || recent->changed))
        ok = stored_write(package, path.s, &profile, err);
    profile_clear(&profile);
    return ok;
}

static bool is_listed_log(const struct package *package, const char *path)
{
    vec_each (build, &package->builds)
        if (str_starts(path, package_log_path(package, build->number).s))
            return true;
    return false;
}

static bool is_garbage(const struct package *package, const struct recent *recent, const char *path)
{
    const char *relative = path_below(path, package->dir);
    uint64_t id;
    if (str_matches(relative, "*.tmp-*"))
        return true;
    if (str_matches(relative, "units/* binaries/*"))
        return str_to_u64(path_base(path), 16, &id) && !map_get(&recent->records, id);
    return str_matches(relative, "builds/*.log builds/*.log.used") && !is_listed_log(package, path);
}

static bool prune_files(const struct package *package, const struct recent *recent, prof_error *err)
{
    struct strv paths = {0};
    import_list imports = {0};
    bool ok = stored_imports(package, &imports, err);
    vec_each (import, &imports)
        if (ok && import->replaced)
            ok = fs_remove_tree(import->path, err);
    if (ok)
        ok = fs_list_files(package->dir, &paths, err);
    vec_each (path, &paths)
        if (ok && is_garbage(package, recent, *path))
            ok = fs_remove_tree(*path, err);
    stored_imports_clear(&imports);
    strv_free(&paths);
    return ok;
}

static bool prune(const struct package *package, struct recent *recent, prof_error *err)
{
    vec_each (build, &package->builds)
        if (!note_build(package, build, recent, err))
            return false;
    vec_each (binary, &package->binaries)
        if (!map_put(&recent->records, binary->id))
            return fail_memory(err);
    if (!prune_profile(package, recent, err))
        return false;
    return prune_files(package, recent, err);
}

bool prune_package(const struct package *package, size_t *shapes_dropped, prof_error *err)
{
    struct recent recent = {.whole = *package->manager};
    const bool ok = prune(package, &recent, err);
    *shapes_dropped += ok ? recent.dropped : 0;
    map_free(&recent.records);
    map_free(&recent.contexts);
    map_free(&recent.used);
    map_free(&recent.built);
    map_free(&recent.functions);
    return ok;
}
