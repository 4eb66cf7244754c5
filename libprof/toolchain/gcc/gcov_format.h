/* What GCC's .gcno and .gcda files have in common. */
#ifndef TOOLCHAIN_GCC_GCOV_FORMAT_H
#define TOOLCHAIN_GCC_GCOV_FORMAT_H

#include "base/buf.h"

#define GCOV_NOTES_MAGIC 0x67636e6fU
#define GCOV_DATA_MAGIC 0x67636461U
#define GCOV_TAG_FUNCTION 0x01000000U
#define GCOV_TAG_BLOCKS 0x01410000U
#define GCOV_TAG_ARCS 0x01430000U
#define GCOV_TAG_SUMMARY 0xa1000000U
/* GCC numbers its kinds of counter as enum counter_kind does. */
#define GCOV_TAG_COUNTERS(kind) (0x01a10000U + ((uint32_t)(kind) << 17))

/* The version word spells 12.2 as "B22*". */
static inline unsigned gcov_major(uint32_t version)
{
    return ((version >> 24) - 'A') * 10 + (version >> 16 & 0xff) - '0';
}

/* From GCC 12 on, the header has a checksum, and lengths count bytes instead of words. */
static inline bool gcov_counts_bytes(uint32_t version)
{
    return gcov_major(version) >= 12;
}

static inline size_t gcov_length_unit(uint32_t version)
{
    return gcov_counts_bytes(version) ? 1 : 4;
}

/* Reads the header up to the stamp and checksum. Gives the version word, or 0. */
static inline uint32_t gcov_read_header(struct cursor *in, uint32_t magic)
{
    const bool right_magic = cursor_u32(in) == magic;
    const uint32_t version = cursor_u32(in);
    cursor_take(in, gcov_counts_bytes(version) ? 8 : 4);
    return right_magic && !in->failed ? version : 0;
}

/* Gives the next record's tag, or 0 at the end. */
static inline uint32_t gcov_next_record(struct cursor *in, uint32_t version, struct cursor *record)
{
    const uint32_t tag = cursor_left(in) ? cursor_u32(in) : 0;
    if (tag)
        *record = cursor_split(in, cursor_u32(in) * gcov_length_unit(version));
    return tag;
}

#endif
