#include "toolchain/llvm/bitstream.h"

#include "base/error.h"

enum { END_BLOCK, ENTER_BLOCK, DEFINE_ABBREVIATION, PLAIN_RECORD, FIRST_ABBREVIATION };
enum { INFO_BLOCK = 0, INFO_SET_BLOCK = 1 };
enum { MAGIC_BITS = 32, MAX_WIDTH = 32, MAX_OPERANDS = 256 };
enum encoding { LITERAL, FIXED, VARIABLE, ARRAY, CHAR6, BLOB };

struct bit_operand {
    enum encoding encoding;
    uint64_t value; /* a literal's, or a width */
};

static uint64_t give_up(struct bitstream *stream)
{
    stream->failed = true;
    stream->at = stream->end;
    return 0;
}

static uint64_t read_fixed(struct bitstream *stream, unsigned width)
{
    if (width > stream->end - stream->at)
        return give_up(stream);
    uint64_t window = 0;
    for (uint64_t byte = (stream->at + width + 7) / 8; byte > stream->at / 8; byte--)
        window = window << 8 | stream->data[byte - 1];
    window >>= stream->at % 8;
    stream->at += width;
    return window & ((UINT64_C(1) << width) - 1);
}

static uint64_t read_variable(struct bitstream *stream, unsigned width)
{
    const uint64_t more = UINT64_C(1) << (width - 1);
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += width - 1) {
        const uint64_t chunk = read_fixed(stream, width);
        value |= (chunk & (more - 1)) << shift;
        if (!(chunk & more))
            return value;
    }
    return give_up(stream);
}

/* A count of things that each take at least `bits`. */
static uint64_t read_count(struct bitstream *stream, unsigned width, unsigned bits)
{
    const uint64_t count = read_variable(stream, width);
    return count <= (stream->end - stream->at) / bits ? count : give_up(stream);
}

static void align_to_word(struct bitstream *stream)
{
    read_fixed(stream, (unsigned)(-stream->at % 32));
}

static struct bit_operand read_operand(struct bitstream *stream)
{
    if (read_fixed(stream, 1))
        return (struct bit_operand){LITERAL, read_variable(stream, 8)};
    struct bit_operand operand = {(enum encoding)read_fixed(stream, 3), 0};
    if (operand.encoding == FIXED || operand.encoding == VARIABLE) {
        operand.value = read_variable(stream, 5);
        if (!operand.value)
            return (struct bit_operand){LITERAL, 0};
    }
    if (operand.encoding == LITERAL || operand.encoding > BLOB || operand.value > MAX_WIDTH ||
        (operand.encoding == VARIABLE && operand.value < 2))
        return (struct bit_operand){LITERAL, give_up(stream)};
    return operand;
}

static struct bit_abbreviation read_abbreviation(struct bitstream *stream)
{
    const uint64_t len = read_variable(stream, 5);
    struct bit_abbreviation abbreviation = {stream->operands.len, 0};
    if (len > MAX_OPERANDS)
        give_up(stream);
    for (; abbreviation.len < len && !stream->failed; abbreviation.len++)
        if (!vec_add(&stream->operands, read_operand(stream)))
            give_up(stream);
    return abbreviation;
}

static uint64_t read_scalar(struct bitstream *stream, struct bit_operand operand)
{
    static const char char6[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    switch (operand.encoding) {
    case LITERAL:
        return operand.value;
    case FIXED:
        return read_fixed(stream, (unsigned)operand.value);
    case VARIABLE:
        return read_variable(stream, (unsigned)operand.value);
    case CHAR6:
        return (uint8_t)char6[read_fixed(stream, 6)];
    default:
        return give_up(stream);
    }
}

static void read_field(struct bitstream *stream, struct bit_operand operand,
                       struct bit_record *record)
{
    const uint64_t at = stream->at, value = read_scalar(stream, operand);
    const bool placed = record->len < BIT_PLACED_FIELDS;
    if (placed)
        record->places[record->len] = (struct bit_place){
            at, (uint8_t)operand.value,
            operand.encoding == VARIABLE ? (uint8_t)((stream->at - at) / operand.value) : 0};
    if ((placed || record->keep_all) && !vec_add(&record->values, value))
        give_up(stream);
    record->len++;
}

static void read_array(struct bitstream *stream, struct bit_operand element,
                       struct bit_record *record)
{
    if (element.encoding == LITERAL)
        give_up(stream);
    for (uint64_t left = read_count(stream, 6, 1); left && !stream->failed; left--)
        read_field(stream, element, record);
}

static void read_blob(struct bitstream *stream, struct bit_record *record)
{
    const uint64_t len = read_variable(stream, 6);
    align_to_word(stream);
    record->blob_at = stream->at / 8;
    record->blob_len = len <= (stream->end - stream->at) / 8 ? len : give_up(stream);
    stream->at += record->blob_len * 8;
    align_to_word(stream);
}

static void read_abbreviated(struct bitstream *stream, struct bit_abbreviation abbreviation,
                             struct bit_record *record)
{
    for (size_t i = 0; i < abbreviation.len && !stream->failed; i++) {
        const struct bit_operand *operand = &stream->operands.at[abbreviation.first + i];
        if (i == 0) {
            record->code = read_scalar(stream, *operand);
        } else if (operand->encoding == ARRAY && i + 2 == abbreviation.len) {
            read_array(stream, operand[1], record);
            return;
        } else if (operand->encoding == BLOB) {
            read_blob(stream, record);
        } else {
            read_field(stream, *operand, record);
        }
    }
}

static void read_record(struct bitstream *stream, const struct bit_block *block, uint64_t id,
                        struct bit_record *record)
{
    record->code = record->len = record->blob_at = record->blob_len = record->values.len = 0;
    const uint64_t index = id - FIRST_ABBREVIATION;
    if (id == PLAIN_RECORD) {
        record->code = read_variable(stream, 6);
        read_array(stream, (struct bit_operand){VARIABLE, 6}, record);
    } else if (index < block->inherited) {
        read_abbreviated(stream, stream->inherited[block->id].at[index], record);
    } else if (index - block->inherited < block->own.len) {
        read_abbreviated(stream, block->own.at[index - block->inherited], record);
    } else {
        give_up(stream);
    }
}

static struct bit_block enter_block(struct bitstream *stream)
{
    struct bit_block block = {.id = read_variable(stream, 8)};
    const uint64_t width = read_variable(stream, 4);
    align_to_word(stream);
    const uint64_t bits = read_fixed(stream, 32) * 32;
    if (width < 2 || width > MAX_WIDTH || bits > stream->end - stream->at)
        give_up(stream);
    block.width = stream->failed ? 2 : (unsigned)width;
    block.end = stream->failed ? stream->end : stream->at + bits;
    if (block.id < COUNT_OF(stream->inherited))
        block.inherited = stream->inherited[block.id].len;
    return block;
}

/* Each module has one, which replaces the last. */
static void read_info_block(struct bitstream *stream, struct bit_block *block,
                            struct bit_record *record)
{
    for (size_t i = 0; i < COUNT_OF(stream->inherited); i++)
        stream->inherited[i].len = 0;
    uint64_t subject = UINT64_MAX;
    for (uint64_t id; (id = read_fixed(stream, block->width)) != END_BLOCK;) {
        if (id == DEFINE_ABBREVIATION) {
            const struct bit_abbreviation abbreviation = read_abbreviation(stream);
            if (subject < COUNT_OF(stream->inherited) &&
                !vec_add(&stream->inherited[subject], abbreviation))
                give_up(stream);
        } else if (id == PLAIN_RECORD) {
            read_record(stream, block, id, record);
            subject = record->code == INFO_SET_BLOCK ? bit_field(record, 0) : subject;
        } else {
            give_up(stream);
        }
    }
    bitstream_leave(stream, block);
}

enum bit_entry bitstream_next(struct bitstream *stream, struct bit_block *block,
                              struct bit_block *inner, struct bit_record *record)
{
    while (stream->at < block->end && !stream->failed) {
        const uint64_t id = read_fixed(stream, block->width);
        if (id == END_BLOCK)
            break;
        if (id == DEFINE_ABBREVIATION) {
            if (!vec_add(&block->own, read_abbreviation(stream)))
                give_up(stream);
        } else if (id != ENTER_BLOCK) {
            read_record(stream, block, id, record);
            return stream->failed ? BIT_END : BIT_RECORD;
        } else if ((*inner = enter_block(stream)).id == INFO_BLOCK) {
            read_info_block(stream, inner, record);
        } else {
            return stream->failed ? BIT_END : BIT_BLOCK;
        }
    }
    return BIT_END;
}

void bitstream_leave(struct bitstream *stream, struct bit_block *block)
{
    if (stream->at > block->end || stream->failed)
        give_up(stream);
    else
        stream->at = block->end;
    vec_free(&block->own);
}

struct bit_block bitstream_open(struct bitstream *stream, const void *data, size_t len)
{
    *stream = (struct bitstream){.data = data, .end = (uint64_t)len * 8};
    read_fixed(stream, MAGIC_BITS);
    return (struct bit_block){.id = UINT64_MAX, .end = stream->end, .width = 2};
}

void bitstream_close(struct bitstream *stream)
{
    vec_free(&stream->operands);
    for (size_t i = 0; i < COUNT_OF(stream->inherited); i++)
        vec_free(&stream->inherited[i]);
}

uint64_t bit_field(const struct bit_record *record, size_t index)
{
    return index < record->values.len ? record->values.at[index] : 0;
}

bool bit_replace(uint8_t *data, struct bit_place place, uint64_t value)
{
    const unsigned payload = place.chunk_bits - 1u, room = payload * place.chunks;
    if (!place.chunks || (room < 64 && value >> room))
        return false;
    /* The top bit of each chunk, which says whether another follows, stays as it is. */
    for (unsigned bit = 0; bit < room && bit < 64; bit++) {
        const uint64_t at = place.at + (uint64_t)(bit / payload) * place.chunk_bits + bit % payload;
        data[at / 8] = (uint8_t)((data[at / 8] & ~(1u << at % 8)) | (value >> bit & 1) << at % 8);
    }
    return true;
}
