/* Whether the code that a build left in a tree is still there, or a plain build has replaced it. */
#ifndef PACKAGE_CODE_CHECK_H
#define PACKAGE_CODE_CHECK_H

#include "record/log.h"
#include "store/package.h"

/* Notes the machine code of each output that got a profile or counters, in the package's folder. */
bool code_check_save(const struct package *package, const struct build_log *log, prof_error *err);

struct code_check {
    size_t intact, replaced; /* files that are gone are neither */
    struct path first_replaced;
};

/* Stripping replaces no code. Quick while the files keep their sizes and times. */
struct code_check code_check_run(const struct package *package);

#endif
