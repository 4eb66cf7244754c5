/* Telling whether a source is, for the compiler, the one that was profiled. */
#ifndef TOOLCHAIN_CC_FINGERPRINT_H
#define TOOLCHAIN_CC_FINGERPRINT_H

#include "toolchain/toolchain.h"

/* Preprocesses the source, and fills in its `text`, `context`, `input`, `files` and `hazards`. */
bool fingerprint(const struct job *job, struct job_source *source, prof_error *err);

#endif
