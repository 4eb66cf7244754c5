/* Translating a raw profile to our keys, through the records of its units. */
#ifndef MATCH_RESOLVE_H
#define MATCH_RESOLVE_H

#include "toolchain/toolchain.h"

/*
 * Asked about a function whose counters the unit's record does not list in full, as after a compile
 * that left no object to read. Gives NULL unless the binary really has such a function; then its
 * name if it is public, else "".
 */
struct voucher {
    const char *(*vouch)(void *context, uint64_t ident, const struct shape_key *key);
    void *context;
};

/*
 * Fails with PROF_ERROR_NOT_FOUND if there is no record of any of the units, and with
 * PROF_ERROR_INVALID if the counts contradict the records. `voucher` may be NULL.
 */
bool resolve_units(const struct run_context *context, const struct target *raw,
                   const struct voucher *voucher, struct profile *into, prof_error *err);

#endif
