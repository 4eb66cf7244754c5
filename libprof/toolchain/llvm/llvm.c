#define HOOK_REMOTE
#include "toolchain/llvm/llvm.h"

#include <string.h>

#include "runtime/llvm_walk.h"
#include "toolchain/llvm/exchange.h"
#include "toolchain/llvm/tuning.h"

/* A marked object, of either kind, names this in its string table. */
static bool is_instrumented(const void *data, size_t len)
{
    return memmem(data, len, LLVM_MARK_SYMBOL, strlen(LLVM_MARK_SYMBOL));
}

static const char *const objects[] = {"llvm", "llvm_values", NULL};

/* The runtime has all that instrumented code calls, and each function's record names its unit. */
const struct backend llvm_backend = {
    .name = LLVM_FAMILY,
    .oldest = LLVM_OLDEST,
    .newest = LLVM_NEWEST,
    .symbol_mark = LLVM_MARK_PREFIX,
    .objects = objects,
    .objects_beside = objects,
    .is_instrumented = is_instrumented,
    .walk = llvm_walk,
    .resolve = llvm_resolve,
};

const struct toolchain clang_toolchain = {
    .name = CLANG_NAME,
    .title = "Clang",
    .driver = &cc_driver,
    .backend = &llvm_backend,
    .trace = record_clang,
    .ident = "clang version ",
    .version_label = "__clang_major__",
    .any_target = LLVM_ANY_TARGET,
    .instrument = llvm_instrument,
    .describe = llvm_describe,
    .optimize = llvm_optimize,
    .finish = llvm_finish,
    .tuning = &clang_tuning,
    .lending = &llvm_lending,
    .exchange = &llvm_exchange,
};
