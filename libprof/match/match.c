#include "match/match.h"

#include "base/fs.h"
#include "profile/graph.h"
#include "profile/merge.h"

/* How many of the sources that hold a name are read, hottest first. */
enum { SHARED_CANDIDATES = 2, MOVED_CANDIDATES = 8 };
enum { HOT_FRACTION = 10000 };

bool matcher_open(struct matcher *matcher, struct job *job, const struct profile_file *snapshot,
                  prof_error *err)
{
    *matcher = (struct matcher){.job = job, .snapshot = snapshot};
    matcher->known = target_put(&matcher->loaded, job->compiler->target);
    return matcher->known || fail_memory(err);
}

void matcher_close(struct matcher *matcher)
{
    profile_clear(&matcher->loaded);
}

static bool load(struct matcher *matcher, uint64_t key, size_t limit, prof_error *err)
{
    return profile_file_load(matcher->snapshot, key, limit, matcher->known, err);
}

static bool is_in_tree(const struct matcher *matcher, const struct source *source)
{
    return fs_exists(path_of("%s/%s", matcher->job->root, source->path).s);
}

bool matcher_find_source(struct matcher *matcher, const struct job_source *source,
                         const struct source **found, prof_error *err)
{
    if (!load(matcher, source->key, 0, err))
        return false;
    *found = source_find(matcher->known, source->key);
    if (*found && (*found)->runs)
        return true;
    if (!load(matcher, source->context, 1, err))
        return false;
    *found = source_find(matcher->known, source->key);
    vec_each (twin, &matcher->known->sources) {
        if (twin->runs && variant_find(twin, source->context) &&
            (!*found || !is_in_tree(matcher, twin))) {
            *found = twin;
            break;
        }
    }
    return true;
}

/* A compile that left no object to read may have been recorded twice: by its edges, and in full. */
static const struct shape *shape_in_context(const struct function *function, uint64_t context)
{
    const struct shape *best = NULL;
    vec_each (shape, &function->shapes)
        if (shape_has_context(shape, context) &&
            (!best ||
             shape_offset(&shape->key, COUNTER_KINDS) > shape_offset(&best->key, COUNTER_KINDS)))
            best = shape;
    return best;
}

static bool want(struct source *wanted, const struct function *known, const struct shape *shape)
{
    struct function *function = function_put(wanted, known->key, known->name);
    struct shape *copy = function ? shape_put(function, &shape->key) : NULL;
    if (!copy || !function_describe(function, known->scope, known->flags))
        return false;
    return shape_set_graph(copy, shape->graph, shape->graph_len);
}

bool matcher_list(struct matcher *matcher, const struct job_source *source, struct source *wanted,
                  bool *listed, prof_error *err)
{
    const struct source *known;
    if (!matcher_find_source(matcher, source, &known, err))
        return false;
    *listed = known && variant_find(known, source->context);
    if (!*listed)
        return true;
    vec_each (function, &known->functions) {
        const struct shape *shape = shape_in_context(function, source->context);
        if (shape && !want(wanted, function, shape))
            return fail_memory(err);
    }
    return true;
}

uint64_t match_id(const char *target, const struct source *source, const struct function *function,
                  const struct shape *shape)
{
    uint64_t id = hash_and_u64(hash_and_str(source->key, target), function->key);
    id = hash_and_u64(hash_and_u64(id, shape->key.checksum), shape->key.graph_digest);
    return hash_and_u64(id, hash_bytes(shape->key.sizes, sizeof shape->key.sizes));
}

/* Whether any of the donor's counts could go to `shape`. */
static bool fits(const struct shape *shape, const struct function *donor)
{
    struct shape trial = {.key = shape->key, .graph = shape->graph, .graph_len = shape->graph_len};
    bool any = false;
    vec_each (theirs, &donor->shapes)
        if (!any && shape_total(theirs))
            any = shape_transfer_edges(&trial, theirs);
    free(trial.counters);
    return any;
}

struct filler {
    struct matcher *matcher;
    struct source *wanted;
    uint64_t own_key;
    bool own_ran;
    prof_error *err;
};

/* The same graph may be counted on other edges, which leaves its value sites as they were. */
static bool take_values(struct shape *shape, const struct shape *theirs)
{
    struct shape_key key = theirs->key;
    key.graph_digest = shape->key.graph_digest;
    if (shape_key_order(&key, &shape->key) != 0)
        return true;
    const size_t len = shape_offset(&key, COUNTER_KINDS);
    for (size_t slot = key.sizes[COUNTER_EDGE]; slot < len; slot++)
        if (!shape_add_counter(shape, shape_kind_at(&key, slot), slot, theirs->counters[slot]))
            return false;
    vec_each (entry, &theirs->values)
        if (!shape_add_value(shape, entry->slot, entry->value, entry->count))
            return false;
    return true;
}

static bool take_counts(struct filler *filler, struct shape *shape, const struct source *source,
                        const struct function *donor)
{
    struct job *job = filler->matcher->job;
    const struct shape *equal = shape_find(donor, &shape->key);
    if (equal && !shape_total(equal))
        equal = NULL;
    if (equal && !shape_add_counts(shape, equal))
        return fail_memory(filler->err);
    vec_each (theirs, &donor->shapes) {
        const bool taken = theirs == equal ||
                           (!equal && shape_total(theirs) && shape_transfer_edges(shape, theirs));
        if (taken && !equal && !take_values(shape, theirs))
            return fail_memory(filler->err);
        if (taken && !vec_add(&job->used, match_id(job->compiler->target, source, donor, theirs)))
            return fail_memory(filler->err);
    }
    if (!filler->own_ran && source->sum_max >= filler->wanted->sum_max) {
        filler->wanted->runs = source->runs;
        filler->wanted->sum_max = source->sum_max;
    }
    return true;
}

/* A function has moved only if one source alone had it; shared ones take the hottest copy. */
static bool take_from_elsewhere(struct filler *filler, struct function *function, bool was_here)
{
    struct matcher *matcher = filler->matcher;
    const bool shared = function->flags & FUNCTION_SHARED;
    if (!load(matcher, function->key, shared ? SHARED_CANDIDATES : MOVED_CANDIDATES, filler->err))
        return false;
    struct callee best = {0};
    size_t candidates = 0;
    vec_each (source, &matcher->known->sources) {
        const struct function *donor = function_find(source, function->key);
        if (!donor || source->key == filler->own_key || !fits(function->shapes.at, donor))
            continue;
        if ((shared ? matcher->sums_copies : was_here) && is_in_tree(matcher, source))
            continue;
        candidates++;
        if (!best.function || function_total(donor) > function_total(best.function))
            best = (struct callee){source, donor};
    }
    if (!best.function || (candidates > 1 && !shared))
        return true;
    return take_counts(filler, function->shapes.at, best.source, best.function);
}

static bool had_graph(const struct function *known, const struct shape *shape)
{
    vec_each (theirs, &known->shapes)
        if (theirs->key.checksum == shape->key.checksum)
            return true;
    return false;
}

static bool fill_function(struct filler *filler, struct function *function)
{
    struct shape *shape = function->shapes.at;
    const struct source *own = source_find(filler->matcher->known, filler->own_key);
    const struct function *known = own ? function_find(own, function->key) : NULL;
    if (known && !take_counts(filler, shape, own, known))
        return false;
    if (shape->counters)
        return true;
    const bool never_ran = known && !function_total(known) && had_graph(known, shape);
    if ((function->flags & FUNCTION_SHARED || !known || !filler->own_ran) &&
        !take_from_elsewhere(filler, function, known != NULL))
        return false;
    /* Zeros would tell the compiler that changed code is cold. */
    if (!shape->counters && !never_ran) {
        shape_clear(shape);
        function->shapes.len = 0;
    }
    return true;
}

/* Some count is more than a ten-thousandth of the largest in the source's binary. */
static bool is_hot(const struct source *source)
{
    vec_each (function, &source->functions)
        if (function_max(function) > source->sum_max / HOT_FRACTION)
            return true;
    return false;
}

bool matcher_fill(struct matcher *matcher, const struct job_source *source, struct source *wanted,
                  prof_error *err)
{
    const struct source *own;
    if (!matcher_find_source(matcher, source, &own, err))
        return false;
    struct filler filler = {matcher, wanted, own ? own->key : source->key, own && own->runs, err};
    if (own) {
        wanted->runs = own->runs;
        wanted->sum_max = own->sum_max;
    }
    vec_each (function, &wanted->functions)
        if (function->shapes.len && !fill_function(&filler, function))
            return false;
    matcher->job->is_hot |= is_hot(wanted);
    return true;
}

static struct callee search_callee(const struct target *known, uint64_t target_key)
{
    vec_each (source, &known->sources) {
        const struct function *named = function_find(source, target_key);
        if (named && !named->scope)
            return (struct callee){source, named};
    }
    vec_each (source, &known->sources)
        vec_each (function, &source->functions)
            if (function->scope && function_target_key(source, function) == target_key)
                return (struct callee){source, function};
    return (struct callee){0};
}

bool matcher_find_callee(struct matcher *matcher, uint64_t target_key, struct callee *callee,
                         prof_error *err)
{
    const bool ok = load(matcher, target_key, 1, err);
    *callee = search_callee(matcher->known, target_key);
    return ok;
}
