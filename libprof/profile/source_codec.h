/* The bytes of one source in a profile file. */
#ifndef PROFILE_SOURCE_CODEC_H
#define PROFILE_SOURCE_CODEC_H

#include "base/buf.h"
#include "profile/profile.h"

void source_encode(const struct source *source, bool with_idents, struct buf *out);
/* Adds to the target's source of that key. */
bool source_decode(struct cursor in, uint64_t key, bool with_idents, struct target *into,
                   prof_error *err);

#endif
