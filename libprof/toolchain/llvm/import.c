/* Giving the functions of Clang's own profile files their sources and their target. */
#include <string.h>

#include "profile/merge.h"
#include "record/spelling.h"
#include "toolchain/llvm/counts.h"
#include "toolchain/llvm/exchange.h"
#include "toolchain/llvm/llvm.h"

/* Holds the public functions whose source is unknown. A rebuild finds them by name. */
#define UNKNOWN_SOURCE "(imported)"

struct home {
    uint64_t key; /* see home_key */
    const struct source *source;
    const struct function *function;
};

/* The functions of a known target, by key. */
typedef VEC(struct home) directory;

bool llvm_has_magic(const void *data, size_t len)
{
    return llvm_is_profraw(data, len) || llvm_is_profdata(data, len);
}

/* `scope` is the base name of a static function's file, and "" for any other function. */
static uint64_t home_key(uint64_t function_key, const char *scope)
{
    return hash_and_str(function_key, scope);
}

static int home_order(const void *a, const void *b)
{
    const struct home *x = a, *y = b;
    return x->key != y->key ? ORDER(x->key, y->key) : ORDER(x->source->key, y->source->key);
}

static bool list_homes(const struct target *target, directory *homes)
{
    homes->len = 0;
    vec_each (source, &target->sources)
        vec_each (function, &source->functions) {
            const uint64_t key = home_key(function->key, function->scope ? function->scope : "");
            if (!vec_add(homes, (struct home){key, source, function}))
                return false;
        }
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

/* Among namesakes the shape decides, and then the path. */
static size_t likeness(const struct home *home, const char *file, const struct shape *shape)
{
    return (shape_find(home->function, &shape->key) ? 2 * PATH_MAX : 1) +
           shared_ending(file, home->source->path);
}

static const struct home *find_home(const directory *homes, const char *name,
                                    const struct shape *shape)
{
    const struct path file = file_in(name);
    const uint64_t key = home_key(hash_str(llvm_linkage_name(name)), path_base(file.s));
    size_t at;
    BISECT(at, homes->len, homes->at[at].key < key);
    const struct home *best = NULL;
    for (size_t most = 0; at < homes->len && homes->at[at].key == key; at++) {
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
        if (!str_starts(target->name, CLANG_NAME "-"))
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

struct llvm_importer {
    const struct llvm_counts *counts;
    const char *root;
    directory homes;
    struct target *target;
    struct map target_keys; /* by name hash */
};

/* Where a function of the file goes in the profile. */
struct destination {
    uint64_t source_key, function_key;
    const struct home *home;
    const struct llvm_function *stored;
};

static int destination_order(const void *a, const void *b)
{
    const struct destination *x = a, *y = b;
    if (x->source_key != y->source_key)
        return ORDER(x->source_key, y->source_key);
    if (x->function_key != y->function_key)
        return ORDER(x->function_key, y->function_key);
    return shape_key_order(&x->stored->shape.key, &y->stored->shape.key);
}

static struct path source_of(const struct llvm_importer *importer, const struct home *home,
                             const char *file, uint64_t *key)
{
    if (!home && *file)
        return source_name(importer->root, file, key);
    *key = home ? home->source->key : hash_str(UNKNOWN_SOURCE);
    return path_of("%s", home ? home->source->path : UNKNOWN_SOURCE);
}

static struct destination destination_of(const struct llvm_importer *importer,
                                         const struct llvm_function *stored)
{
    const char *name = name_of(importer->counts, stored);
    struct destination destination = {.function_key = hash_str(llvm_linkage_name(name)),
                                      .home = find_home(&importer->homes, name, &stored->shape),
                                      .stored = stored};
    source_of(importer, destination.home, file_in(name).s, &destination.source_key);
    return destination;
}

/* Under a context that no compile has, since the functions that never ran are missing. */
static bool note_spelling(const struct llvm_importer *importer, const struct home *home,
                          const char *file, struct source *source)
{
    if (source->variants.len)
        return true;
    if (home && home->source->variants.len)
        return variant_put(source, 0, home->source->variants.at->spelling, "");
    return variant_put(source, 0, spelling_portable(importer->root, file).s, "");
}

static bool add_function(struct llvm_importer *importer, const struct destination *destination)
{
    const struct llvm_function *stored = destination->stored;
    const struct home *home = destination->home;
    const char *name = name_of(importer->counts, stored);
    const struct path file = file_in(name);
    uint64_t key = destination->source_key;
    struct source *source =
        source_put(importer->target, key, source_of(importer, home, file.s, &key).s);
    struct function *function =
        source ? function_put(source, destination->function_key, llvm_linkage_name(name)) : NULL;
    if (!function || !function_describe(function, *file.s ? path_base(file.s) : NULL,
                                        home ? home->function->flags : 0))
        return false;
    source->runs = 1;
    if (*file.s && !note_spelling(importer, home, file.s, source))
        return false;
    return map_set(&importer->target_keys, stored->name_hash,
                   function_target_key(source, function));
}

static bool add_counts(struct llvm_importer *importer, const struct destination *destination)
{
    const struct shape *from = &destination->stored->shape;
    struct function *function = function_find(
        source_find(importer->target, destination->source_key), destination->function_key);
    struct shape *shape = shape_put(function, &from->key);
    if (!shape ||
        !shape_add_counts(shape, &(struct shape){.key = from->key, .counters = from->counters}))
        return false;
    const size_t first_call = shape_offset(&from->key, COUNTER_CALL);
    vec_each (entry, &from->values) {
        const uint64_t *value = entry->slot >= first_call
                                    ? map_get(&importer->target_keys, entry->value)
                                    : &entry->value;
        if (value && !shape_add_value(shape, entry->slot, *value, entry->count))
            return false;
    }
    return true;
}

/* In the profile's own order, so that each function is appended. */
static bool add_functions(struct llvm_importer *importer)
{
    VEC(struct destination) destinations = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < importer->counts->functions.len; i++)
        ok = vec_add(&destinations, destination_of(importer, &importer->counts->functions.at[i]));
    vec_sort(&destinations, destination_order);
    /* Every call target needs its key before any counts are added. */
    for (size_t i = 0; ok && i < destinations.len; i++)
        ok = add_function(importer, &destinations.at[i]);
    for (size_t i = 0; ok && i < destinations.len; i++)
        ok = add_counts(importer, &destinations.at[i]);
    vec_free(&destinations);
    return ok;
}

static bool add_all(struct llvm_importer *importer, const struct profile *known,
                    struct profile *into)
{
    const struct target *chosen;
    if (!choose_target(importer->counts, known, &chosen, &importer->homes))
        return false;
    importer->target = target_put(into, chosen ? chosen->name : LLVM_ANY_TARGET);
    return importer->target && add_functions(importer);
}

bool llvm_import(const void *data, size_t len, const struct profile *known, const char *root,
                 struct profile *into, prof_error *err)
{
    if (len > LLVM_PROFILE_MAX_BYTES)
        return fail_invalid(err, "larger than the limit of %d bytes", LLVM_PROFILE_MAX_BYTES);
    struct llvm_counts counts = {0};
    struct llvm_importer importer = {.counts = &counts, .root = root};
    bool ok = llvm_is_profdata(data, len) ? llvm_profdata_read(data, len, &counts, err)
                                          : llvm_profraw_read(data, len, &counts, err);
    if (ok && !counts.functions.len)
        ok = fail_invalid(err, "it holds no counts");
    if (ok && !add_all(&importer, known, into))
        ok = fail_memory(err);
    vec_free(&importer.homes);
    map_free(&importer.target_keys);
    llvm_counts_clear(&counts);
    return ok;
}
