/* GCC's counters: what a link needs for them, and how they are found again. */
#define HOOK_REMOTE
#include <string.h>

#include "runtime/gcc_walk.h"
#include "toolchain/gcc/gcc.h"

static void add_link_flags(bool own_profile, bool explicit_libc, struct strv *flags)
{
    /*
     * A library that exported libgcov's profilers would lend them to the programs linked against
     * it, which would then fail to start once the library has been rebuilt without them.
     */
    strv_add_all(flags, "-Wl,--exclude-libs=libgcov.a", "-lgcov");
    if (own_profile)
        strv_add(flags, "-Wl,--wrap=__gcov_init");
    if (explicit_libc)
        strv_add(flags, "-lgcc");
}

static void add_embed_flags(struct strv *flags)
{
    static const char *const profilers[] = {"average_profiler",     "indirect_call_profiler_v4",
                                            "interval_profiler",    "ior_profiler",
                                            "topn_values_profiler", "pow2_profiler"};
    static const char *const others[] = {
        "time_profiler_counter", "execl", "execle", "execlp", "execv", "execve", "execvp"};
    for (size_t i = 0; i < COUNT_OF(profilers); i++)
        strv_addf(flags, "-Wl,-u,__gcov_%s,-u,__gcov_%s_atomic", profilers[i], profilers[i]);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        strv_addf(flags, "-Wl,-u,__gcov_%s", others[i]);
    strv_add(flags, "-lgcov");
}

static bool is_id(const char *text)
{
    for (int i = 0; i < 16; i++)
        if (!text[i] || !strchr("0123456789abcdef", text[i]))
            return false;
    return true;
}

/* The unit's name is in its data, or, in an LTO object, among the recorded options. */
static bool is_instrumented(const void *data, size_t len)
{
    const size_t prefix = strlen(HOOK_UNIT_PREFIX);
    const char *at = data, *end = at + len;
    while ((at = memmem(at, (size_t)(end - at), HOOK_UNIT_PREFIX, prefix))) {
        at += prefix;
        if (end - at > 32 && is_id(at) && at[16] == '/' && is_id(at + 17))
            return true;
    }
    return false;
}

const struct backend gcc_backend = {
    .name = "gcc",
    .oldest = HOOK_GCC_OLDEST,
    .newest = HOOK_GCC_NEWEST,
    .symbol_mark = "gcov",
    .library = "libgcov.a",
    .objects = (const char *const[]){"gcc", "gcc_alone", NULL},
    .objects_beside = (const char *const[]){"gcc", "gcc_beside", NULL},
    .add_link_flags = add_link_flags,
    .add_embed_flags = add_embed_flags,
    .is_instrumented = is_instrumented,
    .walk = gcc_walk,
    .describe_binary = gcc_describe_binary,
    .resolve = gcc_resolve,
};
