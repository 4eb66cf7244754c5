/* What a source's preprocessed text may hold that counters or a profile can break. */
#ifndef TOOLCHAIN_HAZARDS_H
#define TOOLCHAIN_HAZARDS_H

#include "base/strv.h"

struct hazards {
    /* The loader runs IFUNC resolvers before value counters have their thread-local storage. */
    bool has_resolver;
    bool has_versions; /* of one function, for which the compiler generates a resolver */
    bool reads_files;  /* its assembler does, which the preprocessor knows nothing of */
    bool uses_modules; /* if the compiler has those turned on */
    /* Link-time optimisation sees neither what such assembler uses nor who reads such a section. */
    bool has_top_level_asm, has_named_section;
    struct strv early; /* what the source's own resolvers call, directly or not */
    /* C's inline functions, which may be defined nowhere and rely on always being inlined. */
    struct strv inlines;
};

/* False when memory is short. */
bool hazards_find(const char *text, struct hazards *found);
void hazards_clear(struct hazards *hazards);

#endif
