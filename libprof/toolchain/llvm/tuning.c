#include "toolchain/llvm/tuning.h"

/*
 * An option of LLVM's, for a compile and for the link, unless the package sets it.
 * It has two dashes because distcc drops any word that begins with -l, as a library.
 */
#define OPTION(uses, name, value)                                                                  \
    {(uses) | TUNE_BYTECODE, "-mllvm --" name "=" #value, "*-" name "*"},                          \
    {                                                                                              \
        TUNE_LINK, "-Wl,-plugin-opt=-" name "=" #value, "*-" name "*"                              \
    }

/* None may act before the profile is read, or the graphs would differ from those counted. */
static const struct tuning_rule rules[] = {
    /* Other work uses what training used little, so less of that counts as cold. */
    OPTION(TUNE_HOT, "profile-summary-cutoff-hot", 999900),
    OPTION(TUNE_HOT, "pgso", false),
    OPTION(0, "inline-cold-callsite-threshold", 150),
    OPTION(0, "inlinecold-threshold", 150),
    /* Inline larger functions from other sources. */
    {TUNE_LINK, "-Wl,-plugin-opt=-import-instr-limit=200", "*-import-instr-limit*"},
    {TUNE_LINK, "-Wl,-plugin-opt=O3", "-O[01sgz] *plugin-opt?O* *-lto-O*"},
    /* An inlined malloc and its memset would become calloc, which skips glibc's thread cache. */
    {TUNE_BYTECODE, "-fno-builtin-calloc", "-f*builtin"},
    {TUNE_BYTECODE | TUNE_LINK, "-flto=thin -Qunused-arguments", "-flto -flto=*"},
    {0},
};

static const struct tuning_rule newer_rules[] = {
    /* Keep a loop as it is if strength reduction would give it more induction variables. */
    OPTION(TUNE_HOT, "lsr-drop-solution", true),
    {0},
};

const struct tuning clang_tuning = {rules, newer_rules, .newer_since = 19};
