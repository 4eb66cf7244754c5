#include "report/demangle.h"

/* Red Hat's binutils-devel has no such folder. */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

static void collect(const char *text, size_t len, void *scratch)
{
    buf_add(scratch, text, len);
}

const char *demangle(const char *name, struct buf *scratch)
{
    buf_clear(scratch);
    /* Rust's older names are also valid C++ ones, with a hash for their last part. */
    bool done = rust_demangle_callback(name, 0, collect, scratch);
    if (!done) {
        buf_clear(scratch);
        done = cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI, collect, scratch);
    }
    return done && !scratch->failed ? buf_str(scratch) : name;
}
