/* Whether a build in a tree has done what it was asked to. */
#ifndef TREE_VERDICT_H
#define TREE_VERDICT_H

#include "tree/build.h"

enum build_verdict {
    BUILD_DONE,
    BUILD_ONLY_CONFIGURED, /* no fault, but nothing is built yet */
    BUILD_FAILED,          /* the command did */
    BUILD_NO_COMPILE,
    BUILD_NO_COUNTERS,    /* sources were compiled, and none could be instrumented */
    BUILD_NO_TWINS,       /* twins were asked for, and no binary could have one */
    BUILD_KEPT_COUNTERS,  /* an output of a build without counters has some */
    BUILD_KEPT_PLAIN_CODE /* it left in place what a plain build had replaced */
};

enum build_verdict build_verdict(enum build_mode mode, const struct tree_result *result);

#endif
