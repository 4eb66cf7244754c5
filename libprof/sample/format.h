/* The file that holds a recording; docs/sampling.md gives its layout. */
#ifndef SAMPLE_FORMAT_H
#define SAMPLE_FORMAT_H

#include "base/buf.h"
#include "sample/recording.h"

#define RECORDING_MAGIC "PROFSAMP"
#define RECORDING_MAX_SAMPLES (UINT64_C(1) << 40)

enum {
    RECORDING_VERSION = 1,
    RECORDING_MAX_BYTES = 256 << 20, /* of the file, and of its body once inflated */
    RECORDING_MAX_ITEMS = 1 << 22,   /* texts, binaries or frames */
    RECORDING_MAX_CRASHES = 1024,
    RECORDING_MAX_FREQUENCY = 1000000,
};

bool recording_save(const struct recording *recording, const char *path, prof_error *err);

/*
 * Adds up the files in a NULL-terminated list, into an empty recording. Those sampled more slowly
 * than the fastest are scaled up, so that a second counts the same in each.
 */
bool recording_load(char *const *paths, const struct warner *warner, struct recording *sum,
                    prof_error *err);
/* Adds one file's bytes, scaled to sum->frequency if that is set. */
bool recording_decode(struct cursor file, struct recording *sum, prof_error *err);
/* The same for an inflated body. */
bool recording_decode_body(struct cursor body, uint32_t frequency, struct recording *sum,
                           prof_error *err);

#endif
