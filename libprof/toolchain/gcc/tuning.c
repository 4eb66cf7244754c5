/* GCC's flags at each effort. None may act before the profile is read, or graphs would differ. */
#include "toolchain/gcc/gcc.h"
#include "toolchain/gcc/ident.h"

enum { TUNE_COMPILE = TUNE_HOT | TUNE_BYTECODE, TUNE_LTO = TUNE_BYTECODE | TUNE_LINK };

/* `--param NAME=VALUE`, unless the package sets that parameter or has one of the `also` options. */
#define PARAM(name, value, also) "--param=" name "=" #value, name "=* --param=" name "=* " also

static const struct tuning_rule rules[] = {
    /* Inline larger functions, and above all at the calls that the profile shows to be hot. */
    {TUNE_HOT, PARAM("max-inline-insns-auto", 60, "-finline-limit*")},
    {TUNE_BYTECODE, PARAM("max-inline-insns-auto", 120, "-finline-limit*")},
    {TUNE_BYTECODE, PARAM("inline-min-speedup", 5, "")},
    {TUNE_COMPILE, PARAM("max-inline-insns-single", 200, "-finline-limit*")},
    {TUNE_COMPILE, PARAM("inline-heuristics-hint-percent", 600, "-finline-limit*")},
    {TUNE_COMPILE | TUNE_LINK, PARAM("inline-unit-growth", 80, "")},
    /* Other work uses what training used little, so less of that is optimised for size. */
    {TUNE_HOT, PARAM("hot-bb-count-fraction", 100000, "")},
    {TUNE_LINK, PARAM("hot-bb-count-ws-permille", 1000, "")},
    /* Give more paths their own copy of the code that they share, which saves jumps. */
    {TUNE_COMPILE, PARAM("tracer-dynamic-coverage-feedback", 99, "")},
    {TUNE_COMPILE, PARAM("tracer-min-branch-probability-feedback", 60, "")},
    {TUNE_BYTECODE, "-fno-crossjumping", "-fcrossjumping"},
    {TUNE_BYTECODE, "-fno-tree-tail-merge", "-ftree-tail-merge"},
    /* This pass merges the sources' constructors, in the reverse of the link's order. */
    {TUNE_LINK, "-fdisable-ipa-cdtor", "-flto -flto=*"},
    {TUNE_LTO, "-flto=auto -fno-fat-lto-objects", "-flto -flto=*"},
    {0},
};

/* The auxiliary name says where the .gcda file is, and is part of static functions' identifiers. */
static void redirect(const struct job *job, const struct job_source *source, struct strv *flags)
{
    strv_add_all(flags, "-dumpdir", "", "-dumpbase", gcc_aux_name(job->call, source->given).s);
}

const struct tuning gcc_tuning = {rules, .redirect = redirect, .unable_linker = "LLD ",
                                  .heeds_interposition = true};
