#include "toolchain/gcc/gcc.h"

#include "toolchain/gcc/gcda_read.h"
#include "toolchain/gcc/placement.h"

static const struct exchange exchange = {
    .format = "gcda",
    .data_files = "*.gcda",
    .companion_files = "*.gcno *.o",
    .has_magic = gcda_has_magic,
    .read = gcc_import,
    .write = gcc_export,
};

const struct toolchain gcc_toolchain = {
    .name = "gcc",
    .title = "GCC",
    .driver = &cc_driver,
    .backend = &gcc_backend,
    .trace = record_gcc,
    .ident = "GCC: (",
    .version_label = "__GNUC__",
    .instrument = gcc_instrument,
    .describe = gcc_describe,
    .optimize = gcc_optimize,
    .check_taken = placement_check_read,
    .finish = placement_undo,
    .tuning = &gcc_tuning,
    .lending = &gcc_lending,
    .exchange = &exchange,
};
