#include "profile/trim.h"

#include <string.h>

static void each_function(struct profile *profile, void (*change)(struct function *function))
{
    vec_each (target, &profile->targets)
        vec_each (source, &target->sources)
            vec_each (function, &source->functions)
                change(function);
}

static void trim_function(struct function *function)
{
    function->position = 0;
    if (function_total(function))
        return;
    vec_each (shape, &function->shapes) {
        free(shape->graph);
        shape->graph = NULL;
        shape->graph_len = 0;
    }
}

void profile_trim_for_sharing(struct profile *profile)
{
    each_function(profile, trim_function);
}

bool counter_is_private(enum counter_kind kind)
{
    return kind == COUNTER_VALUE || kind == COUNTER_AVERAGE || kind == COUNTER_ADDRESS_BITS ||
           kind == COUNTER_VTABLE;
}

static void drop_private(struct function *function)
{
    vec_each (shape, &function->shapes) {
        for (enum counter_kind kind = 0; shape->counters && kind < COUNTER_KINDS; kind++)
            if (counter_is_private(kind))
                memset(shape->counters + shape_offset(&shape->key, kind), 0,
                       shape->key.sizes[kind] * sizeof *shape->counters);
        size_t kept = 0;
        vec_each (entry, &shape->values)
            if (!counter_is_private(shape_kind_at(&shape->key, entry->slot)))
                shape->values.at[kept++] = *entry;
        shape->values.len = kept;
    }
}

void profile_drop_private(struct profile *profile)
{
    each_function(profile, drop_private);
}
