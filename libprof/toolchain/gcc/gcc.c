#include "toolchain/gcc/gcc.h"

#include "runtime/format.h"
#include "toolchain/gcc/gcda_read.h"

static bool supports(const struct compiler *compiler, prof_error *err)
{
    return (compiler->major >= HOOK_GCC_OLDEST && compiler->major <= HOOK_GCC_NEWEST) ||
           fail(err, "the profile layout of GCC %u is unknown (%d to %d are supported)",
                compiler->major, HOOK_GCC_OLDEST, HOOK_GCC_NEWEST);
}

static const struct exchange exchange = {
    .format = "gcda",
    .data_files = "*.gcda",
    .companion_files = "*.gcno *.o",
    .has_magic = gcda_has_magic,
    .read = gcc_import,
    .write = gcc_export,
};

const struct family gcc_family = {
    .name = "gcc",
    .runtime_name = "gcc",
    .trace_kind = TRACE_GCC,
    .version_macro = "__GNUC__",
    .symbol_mark = "gcov",
    .supports = supports,
    .instrument = gcc_instrument,
    .describe = gcc_describe,
    .describe_binary = gcc_describe_binary,
    .resolve = gcc_resolve,
    .optimize = gcc_optimize,
    .check_taken = gcc_check_taken,
    .finish = gcc_finish,
    .exchange = &exchange,
};
