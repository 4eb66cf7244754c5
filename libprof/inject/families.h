/* What the runtime needs to know of each compiler family. */
#ifndef INJECT_FAMILIES_H
#define INJECT_FAMILIES_H

#include "inject/link.h"

struct runtime_family {
    const char *name;
    unsigned oldest, newest; /* the majors whose counters the walker can read */
    /*
     * The family's objects, named after their sources; NULL-terminated. Every link is offered those
     * of every family. A link with the package's own profiled objects gets `objects_beside`.
     */
    const char *const *objects, *const *objects_beside;
    /* Optional. Fails if the compiler lacks something that its links would need. */
    bool (*check)(const struct runtime_request *request, prof_error *err);
    /* Adds what follows the runtime in a link that this family's compiler drives. */
    void (*add_link_flags)(const struct runtime_request *request, struct strv *flags);
    /* Adds the flags of a partial link that takes what instrumented code needs from the compiler.
     */
    void (*add_embed_flags)(const struct runtime_request *request, struct strv *flags);
    bool (*is_instrumented)(const void *data, size_t len);
};

/* Ends with a zeroed entry. */
extern const struct runtime_family runtime_families[];

/* NULL, with the reason, unless the runtime knows the request's family and version. */
const struct runtime_family *runtime_family_for(const struct runtime_request *request,
                                                prof_error *err);

#endif
