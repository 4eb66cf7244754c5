/* The driver of C and C++ compilers that take GCC's options. */
#ifndef TOOLCHAIN_CC_CC_H
#define TOOLCHAIN_CC_CC_H

#include "toolchain/toolchain.h"

extern const struct driver cc_driver;
/* Its entries; struct driver states their contracts. */
bool cc_parse(char *const *args, struct call *call, prof_error *err);
bool cc_fingerprint(const struct job *job, struct job_source *source, prof_error *err);

/* Runs the compiler quietly on one source, with the call's options and `extra`. */
bool cc_compile(const struct job *job, const struct job_source *source, const struct strv *extra,
                struct buf *out, prof_error *err);
/* The same, collecting whatever `proc` asks for. */
bool cc_run(const struct job *job, const struct job_source *source, const struct strv *extra,
            struct proc proc, prof_error *err);

#endif
