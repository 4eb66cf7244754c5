/* Writing .gcda files. */
#ifndef TOOLCHAIN_GCC_GCDA_WRITE_H
#define TOOLCHAIN_GCC_GCDA_WRITE_H

#include "base/buf.h"
#include "profile/profile.h"

/*
 * Brings a source, in place, within what GCC's 32-bit summary can say: counts are scaled down if
 * their maximum would wrap, and the run count is capped so that rare code is not taken for dead.
 */
void gcda_fit(struct source *source);

/* With GCDA_OUR_STAMP, a file left behind by a killed compile can be told from the user's own. */
#define GCDA_OUR_STAMP 0x6c746370U
void gcda_begin(struct buf *out, uint32_t version, uint32_t stamp, const struct source *source);
/* The shape's COUNTER_CALL values must be idents already. */
void gcda_add_function(struct buf *out, uint32_t version, uint32_t ident,
                       uint32_t position_checksum, const struct shape *shape);
void gcda_end(struct buf *out);

#endif
