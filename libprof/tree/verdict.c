#include "tree/verdict.h"

enum build_verdict build_verdict(enum build_mode mode, const struct tree_result *result)
{
    if (result->status != 0)
        return BUILD_FAILED;
    if (mode == MODE_TRACE)
        return BUILD_DONE;
    if (result->instrumented.len)
        return BUILD_KEPT_COUNTERS;
    if (*result->replaced.s)
        return BUILD_KEPT_PLAIN_CODE;
    if (mode == MODE_INSTRUMENT && result->package.twinless.len && !result->package.binaries.len)
        return BUILD_NO_TWINS;
    if (result->continued)
        return BUILD_DONE;
    if (!result->compiles)
        return result->probes ? BUILD_ONLY_CONFIGURED : BUILD_NO_COMPILE;
    return mode == MODE_INSTRUMENT && !result->treated ? BUILD_NO_COUNTERS : BUILD_DONE;
}
