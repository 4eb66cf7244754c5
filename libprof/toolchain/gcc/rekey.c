#include "toolchain/gcc/rekey.h"

#include <string.h>

#include "record/spelling.h"
#include "toolchain/gcc/ident.h"

struct idents gcc_idents(const struct job_source *source, const char *aux_name,
                         const struct function *function)
{
    if (function->ident || !function->scope)
        return (struct idents){
            {function->ident ? (uint32_t)function->ident : gcc_public_ident(function->name)}, 1};
    struct idents idents = {0};
    const char *main_file = source->given->spelling;
    vec_each (file, &source->files) {
        if (idents.len == MAX_IDENTS || !str_eq(path_base(*file), function->scope))
            continue;
        const size_t place = str_eq(*file, main_file) ? 0 : idents.len;
        idents.at[idents.len++] = idents.at[place];
        idents.at[place] = gcc_static_ident(*file, function->name, aux_name);
    }
    if (!idents.len) /* the source has been renamed */
        idents.at[idents.len++] = gcc_static_ident(main_file, function->name, aux_name);
    return idents;
}

struct rekeyer {
    struct matcher *matcher;
    const struct job_source *source;
    const char *aux_name;
    struct map idents;       /* by target key */
    struct variant own_then; /* how the profiled build spelled this source; may be zeroed */
};

/* The other source's variant that was built most like ours: with libtool, PIC beside PIC. */
static const struct variant *closest_variant(const struct source *other, const char *own_output)
{
    const struct variant *best = NULL;
    vec_each (variant, &other->variants)
        if (!best || str_eq(path_dir(variant->output).s, path_dir(own_output).s))
            best = variant;
    return best;
}

/*
 * The other source may not have been compiled yet, and a parallel build must come out the same
 * every time, so its spelling is inferred from ours.
 */
static uint32_t foreign_ident(const struct rekeyer *rekeyer, struct callee callee)
{
    const struct variant *own = &rekeyer->own_then;
    const struct variant *theirs =
        own->spelling ? closest_variant(callee.source, own->output) : NULL;
    if (!callee.function->scope || !theirs)
        return gcc_public_ident(callee.function->name);
    const struct path file =
        spelling_predict(own->spelling, rekeyer->source->given->spelling, theirs->spelling);
    const int dir_len = (int)(path_base(file.s) - file.s);
    return gcc_static_ident(path_of("%.*s%s", dir_len, file.s, callee.function->scope).s,
                            callee.function->name,
                            spelling_predict(own->output, rekeyer->aux_name, theirs->output).s);
}

static bool ident_for(struct rekeyer *rekeyer, uint64_t target_key, uint64_t *ident,
                      prof_error *err)
{
    const uint64_t *known = map_get(&rekeyer->idents, target_key);
    *ident = known ? *known : target_key & INT32_MAX;
    /* Without LTO the compiler can do nothing with a target in another source. */
    if (known || !rekeyer->matcher->job->call->lto)
        return true;
    struct callee callee;
    if (!matcher_find_callee(rekeyer->matcher, target_key, &callee, err))
        return false;
    if (callee.function)
        *ident = foreign_ident(rekeyer, callee);
    return map_set(&rekeyer->idents, target_key, *ident) || fail_memory(err);
}

static bool rekey_shape(struct rekeyer *rekeyer, struct shape *shape, prof_error *err)
{
    struct shape before = {.values = shape->values};
    memset(&shape->values, 0, sizeof shape->values);
    const size_t first_call = shape_offset(&shape->key, COUNTER_CALL);
    bool ok = true;
    vec_each (entry, &before.values) {
        uint64_t value = entry->value;
        if (ok && entry->slot - first_call < shape->key.sizes[COUNTER_CALL])
            ok = ident_for(rekeyer, entry->value, &value, err);
        if (ok && !shape_add_value(shape, entry->slot, value, entry->count))
            ok = fail_memory(err);
    }
    shape_clear(&before);
    return ok;
}

bool gcc_rekey_calls(struct matcher *matcher, const struct job_source *source, const char *aux_name,
                     struct source *wanted, prof_error *err)
{
    const struct source *own;
    if (!matcher_find_source(matcher, source, &own, err))
        return false;
    struct rekeyer rekeyer = {matcher, source, aux_name, {0}, {0}};
    const struct variant *then = own ? variant_find(own, source->context) : NULL;
    if (own && (then || (then = closest_variant(own, aux_name))))
        rekeyer.own_then = *then;
    const struct source keyed_as = {.key = own ? own->key : source->key};
    bool ok = true;
    vec_each (function, &wanted->functions)
        if (!map_set(&rekeyer.idents, function_target_key(&keyed_as, function),
                     gcc_idents(source, aux_name, function).at[0]))
            ok = fail_memory(err);
    vec_each (function, &wanted->functions)
        for (size_t i = 0; ok && i < function->shapes.len; i++)
            ok = rekey_shape(&rekeyer, &function->shapes.at[i], err);
    map_free(&rekeyer.idents);
    return ok;
}
