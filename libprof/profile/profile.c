#include "profile/profile.h"

#include <string.h>

#include "base/hash.h"

/*
 * The index of the first element whose key is not below `key`, for an array of structures that
 * begin with a 64-bit key. Files are read in order, so the end is tried first.
 */
static size_t position(const void *array, size_t len, size_t size, uint64_t key)
{
    size_t low = 0, high = len;
    for (size_t middle = len - 1; low < high; middle = low + (high - low) / 2) {
        if (*(const uint64_t *)((const char *)array + middle * size) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#define POSITION(v, key) position((v)->at, (v)->len, sizeof *(v)->at, key)
#define HOLDS(v, index, key) ((index) < (v)->len && *(const uint64_t *)&(v)->at[index] == (key))

/* Of two descriptions of one thing the lesser is kept, whichever came first. */
static bool keep_least(char **kept, const char *offered)
{
    if (*kept && strcmp(*kept, offered) <= 0)
        return true;
    char *copy = strdup(offered);
    if (copy) {
        free(*kept);
        *kept = copy;
    }
    return copy != NULL;
}

struct target *target_find(const struct profile *profile, const char *name)
{
    vec_each (target, &profile->targets)
        if (strcmp(target->name, name) == 0)
            return target;
    return NULL;
}

struct target *target_put(struct profile *profile, const char *name)
{
    size_t at = profile->targets.len;
    while (at && strcmp(profile->targets.at[at - 1].name, name) >= 0)
        at--;
    if (at < profile->targets.len && strcmp(profile->targets.at[at].name, name) == 0)
        return &profile->targets.at[at];
    char *copy = strdup(name);
    struct target *target = copy ? vec_insert(&profile->targets, at) : NULL;
    if (target)
        target->name = copy;
    else
        free(copy);
    return target;
}

struct source *source_find(const struct target *target, uint64_t key)
{
    const size_t at = POSITION(&target->sources, key);
    return HOLDS(&target->sources, at, key) ? &target->sources.at[at] : NULL;
}

struct source *source_put(struct target *target, uint64_t key, const char *path)
{
    const size_t at = POSITION(&target->sources, key);
    if (HOLDS(&target->sources, at, key))
        return keep_least(&target->sources.at[at].path, path) ? &target->sources.at[at] : NULL;
    char *copy = strdup(path);
    struct source *source = copy ? vec_insert(&target->sources, at) : NULL;
    if (source)
        *source = (struct source){.key = key, .path = copy};
    else
        free(copy);
    return source;
}

const struct variant *variant_find(const struct source *source, uint64_t context)
{
    const size_t at = POSITION(&source->variants, context);
    return HOLDS(&source->variants, at, context) ? &source->variants.at[at] : NULL;
}

bool variant_put(struct source *source, uint64_t context, const char *spelling, const char *output)
{
    const size_t at = POSITION(&source->variants, context);
    struct variant *place = HOLDS(&source->variants, at, context) ? &source->variants.at[at] : NULL;
    if (place) {
        const int order = strcmp(place->spelling, spelling);
        if (order < 0 || (order == 0 && strcmp(place->output, output) <= 0))
            return true;
    }
    struct variant fresh = {context, strdup(spelling), strdup(output)};
    if (!fresh.spelling || !fresh.output ||
        !(place || (place = vec_insert(&source->variants, at)))) {
        variant_clear(&fresh);
        return false;
    }
    variant_clear(place);
    *place = fresh;
    return true;
}

struct function *function_find(const struct source *source, uint64_t key)
{
    const size_t at = POSITION(&source->functions, key);
    return HOLDS(&source->functions, at, key) ? &source->functions.at[at] : NULL;
}

struct function *function_put(struct source *source, uint64_t key, const char *name)
{
    const size_t at = POSITION(&source->functions, key);
    if (HOLDS(&source->functions, at, key))
        return &source->functions.at[at];
    char *copy = strdup(name);
    struct function *function = copy ? vec_insert(&source->functions, at) : NULL;
    if (function)
        *function = (struct function){.key = key, .name = copy};
    else
        free(copy);
    return function;
}

bool function_describe(struct function *function, const char *scope, unsigned flags)
{
    function->flags |= flags;
    return !scope || keep_least(&function->scope, scope);
}

void function_place(struct function *function, uint32_t position)
{
    function->position = position > function->position ? position : function->position;
}

uint64_t function_target_key(const struct source *source, const struct function *function)
{
    return function->scope ? hash_and_u64(source->key, function->key) : function->key;
}

struct shape *shape_find(const struct function *function, const struct shape_key *key)
{
    vec_each (shape, &function->shapes)
        if (shape_key_order(&shape->key, key) == 0)
            return shape;
    return NULL;
}

struct shape *shape_put(struct function *function, const struct shape_key *key)
{
    size_t at = function->shapes.len;
    for (; at; at--) {
        const int order = shape_key_order(&function->shapes.at[at - 1].key, key);
        if (order == 0)
            return &function->shapes.at[at - 1];
        if (order < 0)
            break;
    }
    struct shape *shape = vec_insert(&function->shapes, at);
    if (shape)
        shape->key = *key;
    return shape;
}

bool shape_has_context(const struct shape *shape, uint64_t context)
{
    const size_t at = POSITION(&shape->contexts, context);
    return HOLDS(&shape->contexts, at, context);
}

bool shape_add_context(struct shape *shape, uint64_t context)
{
    const size_t at = POSITION(&shape->contexts, context);
    if (HOLDS(&shape->contexts, at, context))
        return true;
    uint64_t *place = vec_insert(&shape->contexts, at);
    if (place)
        *place = context;
    return place != NULL;
}

struct origin *origin_find(const struct profile *profile, uint64_t id)
{
    const size_t at = POSITION(&profile->origins, id);
    return HOLDS(&profile->origins, at, id) ? &profile->origins.at[at] : NULL;
}

struct origin *origin_put(struct profile *profile, uint64_t id)
{
    struct origin *origin = origin_find(profile, id);
    if (!origin && (origin = vec_insert(&profile->origins, POSITION(&profile->origins, id))))
        origin->id = id;
    return origin;
}

uint64_t function_total(const struct function *function)
{
    uint64_t total = 0;
    vec_each (shape, &function->shapes)
        total = saturating_add(total, shape_total(shape));
    return total;
}

uint64_t function_max(const struct function *function)
{
    uint64_t max = 0;
    vec_each (shape, &function->shapes)
        for (size_t i = 0; shape->counters && i < shape->key.sizes[COUNTER_EDGE]; i++)
            max = shape->counters[i] > max ? shape->counters[i] : max;
    return max;
}

uint64_t source_total(const struct source *source)
{
    uint64_t total = 0;
    vec_each (function, &source->functions)
        total = saturating_add(total, function_total(function));
    return total;
}

uint64_t profile_total(const struct profile *profile)
{
    uint64_t total = 0;
    vec_each (target, &profile->targets)
        vec_each (source, &target->sources)
            total = saturating_add(total, source_total(source));
    return total;
}

uint64_t profile_runs(const struct profile *profile)
{
    uint64_t runs = 0;
    vec_each (origin, &profile->origins)
        runs = saturating_add(runs, origin->runs);
    return runs;
}

void variant_clear(struct variant *variant)
{
    free(variant->spelling);
    free(variant->output);
}

void function_clear(struct function *function)
{
    vec_each (shape, &function->shapes)
        shape_clear(shape);
    vec_free(&function->shapes);
    free(function->name);
    free(function->scope);
}

void source_clear(struct source *source)
{
    vec_each (function, &source->functions)
        function_clear(function);
    vec_each (variant, &source->variants)
        variant_clear(variant);
    vec_free(&source->functions);
    vec_free(&source->variants);
    free(source->path);
}

void profile_clear(struct profile *profile)
{
    vec_each (target, &profile->targets) {
        vec_each (source, &target->sources)
            source_clear(source);
        vec_free(&target->sources);
        free(target->name);
    }
    vec_free(&profile->targets);
    vec_free(&profile->origins);
    profile->epoch = 0;
}
