/* Finding profctl's instrumented code in a binary, a static library or a package archive. */
#ifndef DOCTOR_INSPECT_H
#define DOCTOR_INSPECT_H

#include "base/strv.h"

/* An archive past either limit is refused. */
#define INSPECT_MAX_BINARY (UINT64_C(4) << 30)
#define INSPECT_MAX_UNPACKED (UINT64_C(256) << 30)

/*
 * Adds the name of each instrumented file to `found`: `path` itself for compiled code, else names
 * inside the archive (.deb, .rpm, .pkg.tar.*, .gpkg.tar, .tbz2, .whl, or any tar, cpio or zip
 * file). A damaged archive or another kind of file is an error, since nothing can be promised of
 * it.
 */
bool inspect_file(const char *path, struct strv *found, prof_error *err);
bool inspect_bytes(const char *name, const uint8_t *data, size_t len, struct strv *found,
                   prof_error *err);

#endif
