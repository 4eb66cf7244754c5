#include "package/account.h"

#include <string.h>

#include "base/fs.h"
#include "build/match.h"
#include "build/used.h"
#include "wrapper/session.h"

enum { LOST_KEPT = 20 };

uint64_t account_used_count(const struct map *used, const struct target *target,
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

struct account {
    const char *root;
    struct map used;
    struct map compiled; /* targets, and sources by target */
    long double matched, total;
    VEC(struct loss) losses;
};

static bool note_compiled(struct account *account, const struct build_log *log)
{
    vec_each (call, &log->calls) {
        vec_each (source, &call->sources)
            if (!map_put(&account->compiled, hash_str(call->target)) ||
                !map_put(&account->compiled, hash_and_str(source->key, call->target)))
                return false;
    }
    return true;
}

static bool add_source(struct account *account, const struct target *target,
                       const struct source *source)
{
    const bool is_expected = map_get(&account->compiled, hash_and_str(source->key, target->name)) ||
                             !fs_exists(path_of("%s/%s", account->root, source->path).s);
    vec_each (function, &source->functions) {
        const uint64_t used = account_used_count(&account->used, target, source, function);
        const uint64_t lost = used || !is_expected ? 0 : function_total(function);
        account->matched += used;
        account->total += used + lost;
        if (lost && !vec_add(&account->losses, (struct loss){source, function, lost}))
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

static bool report(struct account *account, struct package *package)
{
    package->matched = account->total > 0 ? (double)(account->matched / account->total) : 0;
    package_clear_lost(package);
    vec_sort(&account->losses, hottest_first);
    for (size_t i = 0; i < account->losses.len && i < LOST_KEPT; i++) {
        const struct loss *loss = &account->losses.at[i];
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

bool account_build(const struct profile *snapshot, const struct build_log *log,
                   const char *log_path, const char *root, struct package *package, prof_error *err)
{
    struct account account = {.root = root};
    bool ok = used_read(log_path, &account.used, err);
    if (ok) {
        ok = note_compiled(&account, log);
        vec_each (target, &snapshot->targets)
            if (map_get(&account.compiled, hash_str(target->name)))
                vec_each (source, &target->sources)
                    ok = ok && add_source(&account, target, source);
        ok = (ok && report(&account, package)) || fail_memory(err);
    }
    map_free(&account.used);
    map_free(&account.compiled);
    vec_free(&account.losses);
    return ok;
}
