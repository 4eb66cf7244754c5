/* The files that logged builds made. make cannot see our flags, so it is made to start them anew.
 */
#ifndef PACKAGE_OUTPUTS_H
#define PACKAGE_OUTPUTS_H

#include "build/log.h"

/*
 * Adds the objects and binaries of a build that are still there. If the build was made in another
 * root, they are the files at the same places in this one, as after copying a tree.
 */
void outputs_list(const struct build_log *log, const char *logged_root, const char *root,
                  struct strv *paths);

/* Removes those, and the archives, libtool files and links that the build made from them. */
bool outputs_remove(const struct build_log *log, const char *logged_root, const char *root,
                    prof_error *err);

/* When the file was last written, in microseconds since the epoch; 0 if it is missing. */
uint64_t file_time_us(const char *path);

#endif
