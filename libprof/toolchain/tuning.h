/* The flags that a toolchain gets at the efforts above `standard`. */
#ifndef TOOLCHAIN_TUNING_H
#define TOOLCHAIN_TUNING_H

#include "base/strv.h"

/* A compile's options that forbid LTO, or that its bytecode would not carry to the link. */
#define OPTIONS_AGAINST_LTO                                                                        \
    "-fno-lto -fno-use-linker-plugin -fno-toplevel-reorder -ffixed-* -fcall-used-* "               \
    "-fcall-saved-* -gsplit-dwarf* -fplugin* -fpass-plugin=* -fsanitize=* -fstack-usage "          \
    "-fcallgraph-info* -fno-zero-initialized-in-bss -fwhole-program -mllvm -Xassembler"

struct compiler;
struct job;
struct job_source;

enum tuning_use {
    TUNE_HOT = 1,      /* `high`: compiling a hot source */
    TUNE_BYTECODE = 2, /* `max`: compiling any source that ran for link-time optimisation (LTO) */
    TUNE_LINK = 4,     /* `max`: linking that */
};

struct tuning_rule {
    unsigned uses;
    const char *flags;  /* between blanks */
    const char *unless; /* shell patterns of the package's own options, which win */
};

struct tuning {
    const struct tuning_rule *rules; /* the last is zeroed */
    /* Optional: further rules, for this major version and later ones. */
    const struct tuning_rule *newer_rules;
    unsigned newer_since;
    /* Optional: the flags with which a compile to another file still finds the source's profile. */
    void (*redirect)(const struct job *job, const struct job_source *source, struct strv *flags);
    /* Optional: text in the --version of a linker that ignores the bytecode without an error. */
    const char *unable_linker;
    bool heeds_interposition; /* it inlines no function that a shared library exports */
};

/* The last of the options that matches one of the shell patterns, or NULL. */
const char *last_option(const struct strv *options, const char *patterns);
/* The compiler's toolchain must have a tuning. */
void tuning_add_flags(const struct compiler *compiler, enum tuning_use use,
                      const struct strv *own_args, struct strv *flags);

#endif
