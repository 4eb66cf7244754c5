#include "profile/bulk.h"

#include <string.h>

#include "base/hash.h"

/* For structures that begin with a 64-bit key. */
static int key_order(const void *a, const void *b)
{
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

struct keyed_name {
    uint64_t key;
    const char *name;
};

bool source_put_names(struct source *source, const struct strv *names)
{
    VEC(struct keyed_name) sorted = {0};
    bool ok = !names->failed;
    for (size_t i = 0; ok && i < names->len; i++)
        ok = vec_add(&sorted, (struct keyed_name){hash_str(names->at[i]), names->at[i]});
    vec_sort(&sorted, key_order);
    for (size_t i = 0; ok && i < sorted.len; i++)
        ok = function_put(source, sorted.at[i].key, sorted.at[i].name) != NULL;
    vec_free(&sorted);
    return ok;
}

/* Merges two sorted arrays from their ends, into the first, which grows. NULL if it cannot. */
static void *join(void *array, size_t len, const void *fresh, size_t fresh_len, size_t size)
{
    char *joined = reallocarray(array, len + fresh_len, size);
    while (joined && fresh_len) {
        const char *theirs = (const char *)fresh + (fresh_len - 1) * size;
        char *place = joined + (len + fresh_len - 1) * size;
        if (len && key_order(joined + (len - 1) * size, theirs) > 0) {
            memcpy(place, joined + --len * size, size);
        } else {
            memcpy(place, theirs, size);
            fresh_len--;
        }
    }
    return joined;
}

bool source_take_functions(struct source *into, struct source *fresh)
{
    if (!fresh->functions.len)
        return true;
    struct function *joined = join(into->functions.at, into->functions.len, fresh->functions.at,
                                   fresh->functions.len, sizeof *joined);
    if (!joined)
        return false;
    into->functions.at = joined;
    into->functions.cap = into->functions.len += fresh->functions.len;
    vec_free(&fresh->functions);
    return true;
}

bool target_take_sources(struct target *into, struct target *fresh)
{
    if (!fresh->sources.len)
        return true;
    struct source *joined = join(into->sources.at, into->sources.len, fresh->sources.at,
                                 fresh->sources.len, sizeof *joined);
    if (!joined)
        return false;
    into->sources.at = joined;
    into->sources.cap = into->sources.len += fresh->sources.len;
    vec_free(&fresh->sources);
    return true;
}
