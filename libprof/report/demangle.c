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
    const bool done = cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI, collect, scratch);
    return done && !scratch->failed ? buf_str(scratch) : name;
}
