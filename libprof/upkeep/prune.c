#include "upkeep/prune.h"

#include <string.h>

#include "base/fs.h"
#include "build/match.h"
#include "build/used.h"
#include "package/account.h"
#include "package/stored.h"

struct recent {
    struct map records;  /* units and binaries */
    struct map contexts; /* and the targets that were built */
    struct map used;
    size_t dropped;
    bool changed;
};

static bool note_build(const struct package *package, uint64_t number, struct recent *recent,
                       prof_error *err)
{
    const struct path path = package_log_path(package, number);
    struct build_log log = {0};
    bool ok = log_read(path.s, &log, err) && used_read(path.s, &recent->used, err), noted = true;
    vec_each (call, &log.calls) {
        noted = noted && map_put(&recent->records, call->unit) &&
                map_put(&recent->records, call->binary_id);
        vec_each (source, &call->sources)
            noted = noted && map_put(&recent->contexts, source->context) &&
                    (!call->unit || map_put(&recent->contexts, hash_str(call->target)));
    }
    log_clear(&log);
    return ok && (noted || fail_memory(err));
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

static bool keeps_shape(struct recent *recent, uint64_t id, const struct shape *shape)
{
    bool keep = map_get(&recent->used, id);
    vec_each (context, &shape->contexts)
        keep = keep || map_get(&recent->contexts, *context);
    recent->dropped += !keep;
    return keep;
}

static bool keeps_source(struct recent *recent, const struct target *target, struct source *source)
{
    vec_each (function, &source->functions)
        RETAIN(&function->shapes, shape,
               keeps_shape(recent, match_id(target->name, source, function, shape), shape),
               shape_clear(shape));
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
        if (map_get(&recent->contexts, hash_str(target->name)))
            RETAIN(&target->sources, source, keeps_source(recent, target, source),
                   source_clear(source));
    ok = ok &&
         (!(recent->dropped || recent->changed) || stored_write(package, path.s, &profile, err));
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
    bool ok = fs_list_files(package->dir, &paths, err) && stored_imports(package, &imports, err);
    vec_each (path, &paths)
        ok = ok && (!is_garbage(package, recent, *path) || fs_remove_tree(*path, err));
    vec_each (import, &imports)
        ok = ok && (!import->replaced || fs_remove_tree(import->path, err));
    stored_imports_clear(&imports);
    strv_free(&paths);
    return ok;
}

bool prune_package(const struct package *package, size_t *shapes_dropped, prof_error *err)
{
    struct recent recent = {0};
    bool ok = true;
    vec_each (build, &package->builds)
        ok = ok && note_build(package, build->number, &recent, err);
    vec_each (binary, &package->binaries)
        ok = ok && (map_put(&recent.records, binary->id) || fail_memory(err));
    ok = ok && prune_profile(package, &recent, err) && prune_files(package, &recent, err);
    *shapes_dropped += ok ? recent.dropped : 0;
    map_free(&recent.records);
    map_free(&recent.contexts);
    map_free(&recent.used);
    return ok;
}
