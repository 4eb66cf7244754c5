#include "profile/plausible.h"

#include <inttypes.h>

static uint64_t largest_count(const struct function *function)
{
    uint64_t largest = 0;
    vec_each (shape, &function->shapes) {
        size_t slot = 0;
        /* An average's counter is a sum of sizes, which may be anything. */
        for (enum counter_kind kind = 0; shape->counters && kind < COUNTER_AVERAGE; kind++)
            for (const size_t end = slot + shape->key.sizes[kind]; slot < end; slot++)
                largest = shape->counters[slot] > largest ? shape->counters[slot] : largest;
        vec_each (entry, &shape->values)
            largest = entry->count > largest ? entry->count : largest;
    }
    return largest;
}

bool profile_is_plausible(const struct profile *profile, prof_error *err)
{
    vec_each (target, &profile->targets) {
        vec_each (source, &target->sources) {
            vec_each (function, &source->functions)
                if (largest_count(function) > PLAUSIBLE_COUNT)
                    return fail_invalid(err, "%.200s has an absurd count, %" PRIu64,
                                        *function->name ? function->name : "a function",
                                        largest_count(function));
            if (source->sum_max > PLAUSIBLE_COUNT || source->runs > PLAUSIBLE_COUNT)
                return fail_invalid(err, "%.200s has absurd totals", source->path);
        }
    }
    return true;
}
