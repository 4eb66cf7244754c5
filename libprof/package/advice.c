#include "package/advice.h"

#include "object/dynamic.h"
#include "object/symbols.h"
#include "toolchain/registry/registry.h"

/* A function with more edge counters than this is too large to gain much from being inlined. */
enum { SMALL_FUNCTION = 12 };
/* Of all counts, in small functions that the compiler could not inline. */
#define WORTHWHILE_SHARE 0.08

static bool note_if_undefined(void *context, const char *name, GElf_Sym *symbol)
{
    return symbol->st_shndx != SHN_UNDEF || map_put(context, hash_str(name));
}

static void note_own_callees(const struct logged_call *link, struct map *functions)
{
    const struct toolchain *toolchain = toolchain_of_target(link->target);
    struct strv names = {0};
    if (toolchain && toolchain->tuning && toolchain->tuning->heeds_interposition)
        dynamic_own_callees(link->binary, &names, NULL);
    vec_each (name, &names)
        map_put(functions, hash_str(*name));
    strv_free(&names);
}

static bool are_worth_inlining(const struct profile *profile, const struct map *functions)
{
    uint64_t counts = 0;
    vec_each (target, &profile->targets)
        vec_each (source, &target->sources)
            vec_each (function, &source->functions)
                vec_each (shape, &function->shapes)
                    if (!function->scope && map_get(functions, function->key) &&
                        shape->key.sizes[COUNTER_EDGE] <= SMALL_FUNCTION)
                        counts = saturating_add(counts, shape_total(shape));
    return (double)counts > WORTHWHILE_SHARE * (double)profile_total(profile);
}

struct advice advice_for_build(const struct session *session, const struct profile *profile,
                               const struct build_log *log)
{
    struct map called_across = {0}, interposable = {0};
    vec_each (call, &log->calls) {
        if (call->effort == EFFORT_HIGH && session->effort == EFFORT_HIGH && !call->binary)
            vec_each (object, &call->objects)
                symbols_visit_binary(*object, note_if_undefined, &called_across);
        if (call->shared && call->binary && !session->no_interposition)
            note_own_callees(call, &interposable);
    }
    const struct advice advice = {are_worth_inlining(profile, &called_across),
                                  are_worth_inlining(profile, &interposable)};
    map_free(&called_across);
    map_free(&interposable);
    return advice;
}
