/* Linkage names as people read them. */
#ifndef REPORT_DEMANGLE_H
#define REPORT_DEMANGLE_H

#include "base/buf.h"

/* Gives `name` itself, or its demangled form held in `scratch`. */
const char *demangle(const char *name, struct buf *scratch);

#endif
