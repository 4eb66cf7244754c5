/*
 * The header of an rpm package. From rpm 6 on, and earlier with a file of 4 GiB or more, the
 * payload is no cpio archive that libarchive knows: an entry has only the number of its file in the
 * header.
 */
#ifndef DOCTOR_RPM_H
#define DOCTOR_RPM_H

#include "base/buf.h"
#include "base/vec.h"

struct rpm_file {
    const char *dir, *base;
    uint64_t size; /* of its data in the payload */
};

/* Zeroed is empty. It points into the package's bytes. */
struct rpm_package {
    struct cursor payload;      /* compressed */
    VEC(struct rpm_file) files; /* empty if the payload is an ordinary cpio archive */
};

bool is_rpm(const void *data, size_t len);
/* Free `files` in either case. */
bool rpm_read_header(const void *data, size_t len, struct rpm_package *package, prof_error *err);

#endif
