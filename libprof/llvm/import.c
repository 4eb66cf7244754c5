/* Giving the functions of Clang's own profile files their sources and their target. */
#include <string.h>

#include "build/spelling.h"
#include "profile/merge.h"
#include "llvm/counts.h"
#include "llvm/exchange.h"
#include "llvm/llvm.h"

/* Holds the public functions whose source is unknown. A rebuild finds them by name. */
#define UNKNOWN_SOURCE "(imported)"

struct home {
    const struct source *source;
    const struct function *function;
};

/* The functions of a known target, by key. */
typedef VEC(struct home) directory;

bool llvm_has_magic(const void *data, size_t len)
{
    return llvm_is_profraw(data, len) || llvm_is_profdata(data, len);
}

static int home_order(const void *a, const void *b)
{
    const struct home *x = a, *y = b;
    return x->function->key != y->function->key ? ORDER(x->function->key, y->function->key)
                                                : ORDER(x->source->key, y->source->key);
}

static bool list_homes(const struct target *target, directory *homes)
{
    homes->len = 0;
    vec_each (source, &target->sources)
        vec_each (function, &source->functions)
            if (!vec_add(homes, (struct home){source, function}))
                return false;
    vec_sort(homes, home_order);
    return true;
}

/* The file in a static function's name; "" for any other. */
static struct path file_in(const char *name)
{
    const size_t before = (size_t)(llvm_linkage_name(name) - name);
    return path_of("%.*s", before && before <= PATH_MAX ? (int)before - 1 : 0, name);
}

static size_t shared_ending(const char *a, const char *b)
{
    const size_t a_len = strlen(a), b_len = strlen(b);
    size_t len = 0;
    while (len < a_len && len < b_len && a[a_len - 1 - len] == b[b_len - 1 - len])
        len++;
    return len;
}

/* 0 if it cannot be the function. Among namesakes the shape decides, and then the path. */
static size_t likeness(const struct home *home, const char *file, const struct shape *shape)
{
    const char *scope = home->function->scope;
    if (scope ? !str_eq(scope, path_base(file)) : *file != '\0')
        return 0;
    return (shape_find(home->function, &shape->key) ? 2 * PATH_MAX : 1) +
           shared_ending(file, home->source->path);
}

static const struct home *find_home(const directory *homes, const char *name,
                                    const struct shape *shape)
{
    const uint64_t key = hash_str(llvm_linkage_name(name));
    size_t at = 0;
    for (size_t end = homes->len; at < end;) {
        const size_t middle = at + (end - at) / 2;
        if (homes->at[middle].function->key < key)
            at = middle + 1;
        else
            end = middle;
    }
    const struct path file = file_in(name);
    const struct home *best = NULL;
    for (size_t most = 0; at < homes->len && homes->at[at].function->key == key; at++) {
        const size_t alike = likeness(&homes->at[at], file.s, shape);
        if (alike > most)
            best = &homes->at[at], most = alike;
    }
    return best;
}

static const char *name_of(const struct llvm_counts *counts, const struct llvm_function *function)
{
    return llvm_names_find(&counts->names, function->name_hash);
}

/* Finds the target with the most functions of the same shape, and lists its functions. */
static bool choose_target(const struct llvm_counts *counts, const struct profile *known,
                          const struct target **chosen, directory *homes)
{
    size_t most = 0;
    *chosen = NULL;
    vec_each (target, &known->targets) {
        if (!llvm_is_target(target))
            continue;
        if (!list_homes(target, homes))
            return false;
        size_t fitting = 0;
        vec_each (function, &counts->functions) {
            const struct home *home = find_home(homes, name_of(counts, function), &function->shape);
            fitting += home && shape_find(home->function, &function->shape.key);
        }
        if (fitting > most)
            *chosen = target, most = fitting;
    }
    homes->len = 0;
    return !*chosen || list_homes(*chosen, homes);
}

struct importer {
    const struct llvm_counts *counts;
    const char *root;
    directory homes;
    struct target *target;
    struct map target_keys; /* by name hash */
};

static struct source *put_source(struct importer *importer, const struct home *home,
                                 const char *file)
{
    if (home)
        return source_put(importer->target, home->source->key, home->source->path);
    uint64_t key = hash_str(UNKNOWN_SOURCE);
    const struct path path =
        *file ? source_name(importer->root, file, &key) : path_of(UNKNOWN_SOURCE);
    return source_put(importer->target, key, path.s);
}

/* Under a context that no compile has, since the functions that never ran are missing. */
static bool note_spelling(const struct importer *importer, const struct home *home,
                          const char *file, struct source *source)
{
    if (source->variants.len)
        return true;
    if (home && home->source->variants.len)
        return variant_put(source, 0, home->source->variants.at->spelling, "");
    return variant_put(source, 0, spelling_portable(importer->root, file).s, "");
}

/* Finds or adds the function. */
static struct function *place(struct importer *importer, const struct llvm_function *stored)
{
    const char *full_name = name_of(importer->counts, stored), *name = llvm_linkage_name(full_name);
    const struct path file = file_in(full_name);
    const struct home *home = find_home(&importer->homes, full_name, &stored->shape);
    struct source *source = put_source(importer, home, file.s);
    struct function *function = source ? function_put(source, hash_str(name), name) : NULL;
    if (!function ||
        !function_describe(function, *file.s ? path_base(file.s) : NULL,
                           home ? home->function->flags : 0) ||
        !map_set(&importer->target_keys, stored->name_hash, function_target_key(source, function)))
        return NULL;
    source->runs = 1;
    return !*file.s || note_spelling(importer, home, file.s, source) ? function : NULL;
}

static bool add_counts(struct importer *importer, const struct llvm_function *stored)
{
    const struct shape *from = &stored->shape;
    struct function *function = place(importer, stored);
    struct shape *shape = function ? shape_put(function, &from->key) : NULL;
    bool ok = shape && shape_add_counts(
                           shape, &(struct shape){.key = from->key, .counters = from->counters});
    const size_t first_call = shape_offset(&from->key, COUNTER_CALL);
    vec_each (entry, &from->values) {
        const uint64_t *value = entry->slot >= first_call
                                    ? map_get(&importer->target_keys, entry->value)
                                    : &entry->value;
        ok = ok && (!value || shape_add_value(shape, entry->slot, *value, entry->count));
    }
    return ok;
}

static bool add_all(struct importer *importer, const struct profile *known, struct profile *into)
{
    const struct target *chosen;
    struct profile run = {0};
    bool ok = choose_target(importer->counts, known, &chosen, &importer->homes) &&
              (importer->target = target_put(&run, chosen ? chosen->name : LLVM_ANY_TARGET));
    /* Every call target needs its key before any counts are added. */
    vec_each (function, &importer->counts->functions)
        ok = ok && place(importer, function);
    vec_each (function, &importer->counts->functions)
        ok = ok && add_counts(importer, function);
    ok = ok && profile_merge(into, &run);
    profile_clear(&run);
    return ok;
}

bool llvm_import(const void *data, size_t len, const struct profile *known, const char *root,
                 struct profile *into, prof_error *err)
{
    if (len > LLVM_PROFILE_MAX_BYTES)
        return fail_invalid(err, "larger than the limit of %d bytes", LLVM_PROFILE_MAX_BYTES);
    struct llvm_counts counts = {0};
    struct importer importer = {.counts = &counts, .root = root};
    const bool ok = (llvm_is_profdata(data, len) ? llvm_profdata_read
                                                 : llvm_profraw_read)(data, len, &counts, err) &&
                    (counts.functions.len || fail_invalid(err, "it holds no counts")) &&
                    (add_all(&importer, known, into) || fail_memory(err));
    vec_free(&importer.homes);
    map_free(&importer.target_keys);
    llvm_counts_clear(&counts);
    return ok;
}
