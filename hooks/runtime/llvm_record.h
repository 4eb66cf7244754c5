/* SPDX-License-Identifier: 0BSD */
/*
 * The record that Clang 14 to 23 emit for each function, and how profctl marks its objects:
 *
 *   record  u64 name hash, checksum; counters, relative to the record; further words; function;
 *           value lists[]; u32 counter count; u16 call sites, size sites; more that we do not read
 *   list    {u64 value, count; next}
 *
 * A record says nothing of its source, so the low half of its name hash is replaced by that of its
 * unit's ID. The section is renamed after its layout. That hides it from Clang's own runtime, and
 * lets objects from several versions of Clang share a binary.
 */
#ifndef HOOK_LLVM_RECORD_H
#define HOOK_LLVM_RECORD_H

#include <stddef.h>
#include <stdint.h>

#define LLVM_FAMILY "llvm"

#define LLVM_DATA_SECTION "__llvm_prf_data"
#define LLVM_NAMES_SECTION "__llvm_prf_names"
#define LLVM_VERSION_SYMBOL "__llvm_profile_raw_version"
#define LLVM_FILE_NAME_SYMBOL "__llvm_profile_filename"

/* Names are rewritten in place: these stand for the "__llvm" that each begins with. */
#define LLVM_DATA_PREFIX "__pfd" /* and the layout's digit */
#define LLVM_MARK_PREFIX "__pfid"
/* A marked object leaves this undefined, and so draws the runtime out of an archive. */
#define LLVM_MARK_SYMBOL LLVM_MARK_PREFIX "_profile_raw_version"
/*
 * Sources that are compiled and linked in one call leave no object to mark. Their records are
 * marked in the binary, under the section's usual name, and this section's one byte is set to their
 * layout.
 */
#define LLVM_LAYOUT_SECTION LLVM_MARK_PREFIX "_layout"

enum {
    LLVM_OLDEST = 14,
    LLVM_NEWEST = 23,
    LLVM_LAYOUTS = 3,      /* a layout is the number of further words */
    LLVM_SITE_VALUES = 24, /* as many as Clang's own runtime keeps */
};

enum llvm_site_kind { LLVM_CALL_SITE, LLVM_SIZE_SITE, LLVM_SITE_KINDS };

/*
 * Of two values with equal counts, Clang promotes the one that its site saw first. Profiles keep
 * values sorted, so a kind's sites are followed by as many again that hold the order. This gives
 * the count that a value has there, from those in its site's list: 0 unless a tie could matter.
 */
static inline uint64_t llvm_precedence(const uint64_t *counts, size_t len, size_t index)
{
    enum { MOST_PROMOTED = 3 }; /* each must make up 30% of what is left */
    size_t equals = 0;
    for (size_t other = 0; other < len && equals <= MOST_PROMOTED; other++)
        equals += counts[other] == counts[index];
    return equals > 1 && equals <= MOST_PROMOTED && index < LLVM_SITE_VALUES
               ? LLVM_SITE_VALUES - index
               : 0;
}
enum { LLVM_SLOTS_PER_SITE = 2 };

/* LLVM_LAYOUTS for a raw profile version that is unknown. */
static inline unsigned llvm_layout_of_version(uint32_t version)
{
    return version < 8 || version > 11 ? LLVM_LAYOUTS : (version - 7) / 2;
}

/* Offsets in a record. The last one in a section may lack its padding, and end at `used`. */
struct llvm_fields {
    size_t checksum, counters, function, values, counter_count, sites, used, size;
};

static inline struct llvm_fields llvm_fields_of(unsigned layout, size_t word)
{
    const size_t function = 16 + (1 + layout) * word, count = function + 2 * word;
    return (struct llvm_fields){
        .checksum = 8,
        .counters = 16,
        .function = function,
        .values = function + word,
        .counter_count = count,
        .sites = count + 4,
        .used = count + 8,
        .size = (count + (layout ? 16 : 8) + 7) & ~(size_t)7,
    };
}

static inline uint32_t llvm_unit_tag(uint64_t unit_or_ident)
{
    return (uint32_t)unit_or_ident;
}

/* The high half stays, so that the value is no longer than before in bitcode. */
static inline uint64_t llvm_ident(uint64_t name_hash, uint64_t unit)
{
    return name_hash >> 32 << 32 | llvm_unit_tag(unit);
}

#endif
