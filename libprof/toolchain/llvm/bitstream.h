/* LLVM's bitstream container: nested blocks of records, which abbreviations pack into bits. */
#ifndef TOOLCHAIN_LLVM_BITSTREAM_H
#define TOOLCHAIN_LLVM_BITSTREAM_H

#include <stdint.h>

#include "base/vec.h"

enum { BIT_PLACED_FIELDS = 16 };

/* Where a variable-width field lies. `chunks` is 0 for a field of any other sort. */
struct bit_place {
    uint64_t at;
    uint8_t chunk_bits, chunks;
};

struct bit_operand;

struct bit_abbreviation {
    size_t first, len; /* among the stream's operands */
};

/* Zeroed but for the data. Failure, from damage or lack of memory, is sticky. */
struct bitstream {
    const uint8_t *data;
    uint64_t at, end; /* in bits */
    bool failed;
    VEC(struct bit_operand) operands;
    /* What block-info blocks have defined for each kind of block. Later kinds go unread. */
    VEC(struct bit_abbreviation) inherited[32];
};

struct bit_block {
    uint64_t id, end;
    unsigned width;
    size_t inherited;
    VEC(struct bit_abbreviation) own;
};

struct bit_record {
    uint64_t code;
    bool keep_all; /* set by the caller; otherwise `values` stops at BIT_PLACED_FIELDS */
    uint64_t len;  /* how many fields there were */
    VEC(uint64_t) values;
    struct bit_place places[BIT_PLACED_FIELDS];
    uint64_t blob_at, blob_len; /* in bytes */
};

enum bit_entry { BIT_END, BIT_BLOCK, BIT_RECORD };

/* Gives the outermost level, which holds only blocks. */
struct bit_block bitstream_open(struct bitstream *stream, const void *data, size_t len);
void bitstream_close(struct bitstream *stream);

/*
 * The next thing in `block`; BIT_END also after a failure. An inner block is read in the same way,
 * or not at all, and then left.
 */
enum bit_entry bitstream_next(struct bitstream *stream, struct bit_block *block,
                              struct bit_block *inner, struct bit_record *record);
void bitstream_leave(struct bitstream *stream, struct bit_block *block);

/* 0 for a field that is missing. */
uint64_t bit_field(const struct bit_record *record, size_t index);
/* Gives a field another value of no more chunks, so that nothing moves. False if it is too long. */
bool bit_replace(uint8_t *data, struct bit_place place, uint64_t value);

#endif
