#include "toolchain/llvm/llvm.h"

#include "runtime/llvm_record.h"
#include "toolchain/llvm/exchange.h"

static bool supports(const struct compiler *compiler, prof_error *err)
{
    return (compiler->major >= LLVM_OLDEST && compiler->major <= LLVM_NEWEST) ||
           fail(err, "the profile layout of Clang %u is unknown (%d to %d are supported)",
                compiler->major, LLVM_OLDEST, LLVM_NEWEST);
}

/* Each record names its unit, so a binary needs no description. */
static bool describe_binary(const struct job *job, struct buf *rows, prof_error *err)
{
    (void)job, (void)rows, (void)err;
    return true;
}

const struct family llvm_family = {
    .name = LLVM_FAMILY_NAME,
    .runtime_name = LLVM_FAMILY,
    .trace_kind = TRACE_CLANG,
    .version_macro = "__clang_major__",
    .symbol_mark = LLVM_MARK_PREFIX,
    .any_target = LLVM_ANY_TARGET,
    .supports = supports,
    .instrument = llvm_instrument,
    .describe = llvm_describe,
    .describe_binary = describe_binary,
    .resolve = llvm_resolve,
    .optimize = llvm_optimize,
    .finish = llvm_finish,
    .exchange = &llvm_exchange,
};
