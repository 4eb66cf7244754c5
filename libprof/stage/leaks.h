/*
 * Keeping profctl's paths out of a package. A build that looks for its compiler on PATH may find a
 * link to the wrapper, and record that in a file which it installs.
 */
#ifndef STAGE_LEAKS_H
#define STAGE_LEAKS_H

#include "base/fs.h"
#include "wrapper/session.h"

/*
 * `file` is the content of `path`, and must not be read afterwards. A text file gets the paths that
 * it would have had without profctl, and keeps its mode, owner and time. A binary cannot be mended,
 * so it is named in a warning.
 */
bool leaks_remove(const struct session *session, const char *path, const struct mapping *file,
                  const struct warner *warner, prof_error *err);

#endif
