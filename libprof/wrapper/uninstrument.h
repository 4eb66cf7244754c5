/* Taking instrumentation back out of objects that this build has made. */
#ifndef WRAPPER_UNINSTRUMENT_H
#define WRAPPER_UNINSTRUMENT_H

#include "base/strv.h"

/* Repeats the logged compiles of these objects, and of these archives' members, without our flags.
 */
void uninstrument_inputs(const char *log_path, const struct strv *inputs, const char *reason);

#endif
