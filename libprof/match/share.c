#include "match/share.h"

#include <string.h>

#include "base/fs.h"
#include "match/match.h"
#include "record/used.h"

enum { LOST_KEPT = 20 };

uint64_t share_used_count(const struct map *used, const struct target *target,
                          const struct source *source, const struct function *function)
{
    uint64_t count = 0;
    vec_each (shape, &function->shapes)
        if (map_get(used, match_id(target->name, source, function, shape)))
            count = saturating_add(count, shape_total(shape));
    return count;
}

struct loss {
    const struct source *source;
    const struct function *function;
    uint64_t count;
};

struct share {
    const char *root;
    struct map used;
    struct map compiled; /* sources by target, and their variants */
    long double matched, total;
    VEC(struct loss) losses;
};

static uint64_t source_id(const char *target, uint64_t key)
{
    return hash_and_str(key, target);
}

/* Whether the variant is an earlier compile of this very object, be the text or folder another. */
static bool is_same_object(const struct variant *variant, uint64_t context, const char *object)
{
    const char *name = variant->output;
    while (str_starts(name, "^/") || str_starts(name, "./") || str_starts(name, "../"))
        name = strchr(name, '/') + 1;
    return variant->context == context ||
           str_ends(path_without_suffix(object).s, path_of("/%s", name).s);
}

/* A compile that resembles none of the source's variants may stand for any of them. */
static bool note_variants(struct share *share, const struct target *target,
                          const struct logged_source *logged, const char *object)
{
    const struct source *source = source_find(target, logged->key);
    if (!source)
        return true;
    const uint64_t id = source_id(target->name, source->key);
    bool is_known = false;
    vec_each (variant, &source->variants)
        is_known = is_known || is_same_object(variant, logged->context, object);
    vec_each (variant, &source->variants)
        if ((!is_known || is_same_object(variant, logged->context, object)) &&
            !map_put(&share->compiled, hash_and_u64(id, variant->context)))
            return false;
    return map_put(&share->compiled, id) != NULL;
}

/* Not so if it exists only in other objects of its source, such as one built with -DSELF_TEST. */
static bool is_in_build(const struct share *share, uint64_t id, const struct function *function)
{
    vec_each (shape, &function->shapes) {
        if (!shape->contexts.len)
            return true;
        vec_each (context, &shape->contexts)
            if (map_get(&share->compiled, hash_and_u64(id, *context)))
                return true;
    }
    return false;
}

static bool add_source(struct share *share, const struct target *target,
                       const struct source *source)
{
    const uint64_t id = source_id(target->name, source->key);
    const bool compiled = map_get(&share->compiled, id);
    const bool is_gone = !compiled && !fs_exists(path_of("%s/%s", share->root, source->path).s);
    vec_each (function, &source->functions) {
        const bool is_expected = is_gone || (compiled && is_in_build(share, id, function));
        const uint64_t used = share_used_count(&share->used, target, source, function);
        const uint64_t lost = used || !is_expected ? 0 : function_total(function);
        share->matched += used;
        share->total += used + lost;
        if (lost && !vec_add(&share->losses, (struct loss){source, function, lost}))
            return false;
    }
    return true;
}

static bool add_sources(struct share *share, const struct profile *snapshot,
                        const struct build_log *log)
{
    vec_each (target, &snapshot->targets) {
        bool is_built = false;
        vec_each (call, &log->calls) {
            for (size_t i = 0; i < call->sources.len && str_eq(call->target, target->name); i++) {
                const char *object = i < call->objects.len ? call->objects.at[i] : "";
                if (!note_variants(share, target, &call->sources.at[i], object))
                    return false;
                is_built = true;
            }
        }
        for (size_t i = 0; is_built && i < target->sources.len; i++)
            if (!add_source(share, target, &target->sources.at[i]))
                return false;
    }
    return true;
}

static int hottest_first(const void *left, const void *right)
{
    const struct loss *a = left, *b = right;
    return a->count != b->count ? ORDER(b->count, a->count)
                                : strcmp(a->function->name, b->function->name);
}

static bool report(struct share *share, struct package *package)
{
    package->matched = share->total > 0 ? (double)(share->matched / share->total) : 0;
    package_clear_lost(package);
    vec_sort(&share->losses, hottest_first);
    for (size_t i = 0; i < share->losses.len && i < LOST_KEPT; i++) {
        const struct loss *loss = &share->losses.at[i];
        struct lost_function *lost = vec_push(&package->lost);
        if (!lost)
            return false;
        *lost = (struct lost_function){strdup(loss->source->path), strdup(loss->function->name),
                                       loss->count};
        if (!lost->source || !lost->name)
            return false;
    }
    return true;
}

bool share_of_build(const struct profile *snapshot, const struct build_log *log,
                    const char *log_path, const char *root, struct package *package,
                    prof_error *err)
{
    struct share share = {.root = root};
    bool ok = used_read(log_path, &share.used, err);
    if (ok && (!add_sources(&share, snapshot, log) || !report(&share, package)))
        ok = fail_memory(err);
    map_free(&share.used);
    map_free(&share.compiled);
    vec_free(&share.losses);
    return ok;
}
