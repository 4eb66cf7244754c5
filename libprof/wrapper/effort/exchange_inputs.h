/* Rewriting a link's command line, so that it takes bytecode in place of objects and sources. */
#ifndef WRAPPER_EFFORT_EXCHANGE_INPUTS_H
#define WRAPPER_EFFORT_EXCHANGE_INPUTS_H

#include "toolchain/toolchain.h"

struct exchanged_link {
    struct strv args;    /* without the output */
    struct strv options; /* those of the objects' compiles that the link must repeat */
    size_t objects;      /* how many were exchanged */
};

/*
 * Fills in a zeroed `link`, whose lists the caller frees in either case. Static libraries are
 * copied to the job's scratch folder. An input that is not understood stays, which is always safe.
 */
bool exchange_inputs(const struct job *job, const struct profile_file *snapshot,
                     struct exchanged_link *link, prof_error *err);

#endif
