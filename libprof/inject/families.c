#include "inject/families.h"

#include <string.h>

#include "base/buf.h"
#include "inject/objects.h"
#include "runtime/format.h"
#include "runtime/llvm_record.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool gcc_check(const struct runtime_request *request, prof_error *err)
{
    struct strv args = {0};
    struct buf path = {0};
    strv_add(&args, "-print-file-name=libgcov.a");
    bool ok = runtime_run_compiler(request, &args, &path, err);
    if (ok && !strchr(buf_str(&path), '/'))
        ok = fail(err, "%s has no libgcov.a for this target", request->compiler);
    buf_free(&path);
    strv_free(&args);
    return ok;
}

static void gcc_add_link_flags(const struct runtime_request *request, struct strv *flags)
{
    /*
     * A library that exported libgcov's profilers would lend them to the programs linked against
     * it, which would then fail to start once the library has been rebuilt without them.
     */
    strv_add_all(flags, "-Wl,--exclude-libs=libgcov.a", "-lgcov");
    if (request->own_profile)
        strv_add(flags, "-Wl,--wrap=__gcov_init");
    if (request->explicit_libc)
        strv_add(flags, "-lgcc");
}

static void gcc_add_embed_flags(const struct runtime_request *request, struct strv *flags)
{
    static const char *const profilers[] = {"average_profiler",     "indirect_call_profiler_v4",
                                            "interval_profiler",    "ior_profiler",
                                            "topn_values_profiler", "pow2_profiler"};
    static const char *const others[] = {
        "time_profiler_counter", "execl", "execle", "execlp", "execv", "execve", "execvp"};
    (void)request;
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
static bool gcc_is_instrumented(const void *data, size_t len)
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

/* A marked object, of either kind, names this in its string table. */
static bool llvm_is_instrumented(const void *data, size_t len)
{
    return memmem(data, len, LLVM_MARK_SYMBOL, strlen(LLVM_MARK_SYMBOL));
}

/* The runtime has all that Clang's instrumented code calls. */
static void llvm_add_no_flags(const struct runtime_request *request, struct strv *flags)
{
    (void)request, (void)flags;
}

const struct runtime_family runtime_families[] = {
    {
        .name = "gcc",
        .oldest = HOOK_GCC_OLDEST,
        .newest = HOOK_GCC_NEWEST,
        .objects = NAMES("gcc", "gcc_alone"),
        .objects_beside = NAMES("gcc", "gcc_beside"),
        .check = gcc_check,
        .add_link_flags = gcc_add_link_flags,
        .add_embed_flags = gcc_add_embed_flags,
        .is_instrumented = gcc_is_instrumented,
    },
    {
        .name = LLVM_FAMILY,
        .oldest = LLVM_OLDEST,
        .newest = LLVM_NEWEST,
        .objects = NAMES("llvm", "llvm_values"),
        .objects_beside = NAMES("llvm", "llvm_values"),
        .add_link_flags = llvm_add_no_flags,
        .add_embed_flags = llvm_add_no_flags,
        .is_instrumented = llvm_is_instrumented,
    },
    {0},
};

const struct runtime_family *runtime_family_for(const struct runtime_request *request,
                                                prof_error *err)
{
    for (const struct runtime_family *family = runtime_families; family->name; family++) {
        if (!str_eq(family->name, request->family))
            continue;
        if (request->major >= family->oldest && request->major <= family->newest)
            return family;
        error_set(err, PROF_ERROR_FAILED,
                  "%s: the layout of %s %u's counters is unknown; versions %u to %u are supported",
                  request->compiler, family->name, request->major, family->oldest, family->newest);
        return NULL;
    }
    error_set(err, PROF_ERROR_FAILED, "%s: there is no runtime for %s", request->compiler,
              request->family);
    return NULL;
}
