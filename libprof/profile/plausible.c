#include "profile/plausible.h"

#include <inttypes.h>

/* An average's counter is a sum of sizes, and the later kinds are masks or ranks. */
uint64_t plausible_limit(enum counter_kind kind)
{
    return kind < COUNTER_AVERAGE ? PLAUSIBLE_COUNT : UINT64_MAX;
}

static uint64_t largest_count(const struct function *function)
{
    uint64_t largest = 0;
    vec_each (shape, &function->shapes) {
        size_t slot = 0;
        for (enum counter_kind kind = 0; shape->counters && plausible_limit(kind) < UINT64_MAX;
             kind++)
            for (const size_t end = slot + shape->key.sizes[kind]; slot < end; slot++)
                largest = shape->counters[slot] > largest ? shape->counters[slot] : largest;
        vec_each (entry, &shape->values)
            largest = entry->count > largest ? entry->count : largest;
    }
    return largest;
}

bool function_is_plausible(const struct function *function, const char *name, prof_error *err)
{
    const uint64_t largest = largest_count(function);
    return largest <= PLAUSIBLE_COUNT ||
           fail_invalid(err, "%.200s has an absurd count, %" PRIu64, name, largest);
}

bool profile_is_plausible(const struct profile *profile, prof_error *err)
{
    vec_each (target, &profile->targets) {
        vec_each (source, &target->sources) {
            vec_each (function, &source->functions)
                if (!function_is_plausible(function,
                                           *function->name ? function->name : "a function", err))
                    return false;
            if (source->sum_max > PLAUSIBLE_COUNT || source->runs > PLAUSIBLE_COUNT)
                return fail_invalid(err, "%.200s has absurd totals", source->path);
        }
    }
    return true;
}
