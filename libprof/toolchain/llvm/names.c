#include "toolchain/llvm/names.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { NAME_SEPARATOR = 1, DEFLATE_BEST_RATIO = 1032 };

/* From libiberty, which does not install this function's header. */
void *md5_buffer(const char *buffer, size_t len, void *digest);

uint64_t llvm_name_hash(const char *name, size_t len)
{
    uint64_t digest[2];
    md5_buffer(name, len, digest);
    return le64toh(digest[0]);
}

bool llvm_names_add(struct llvm_names *names, const char *name, size_t len, uint64_t *hash)
{
    *hash = llvm_name_hash(name, len);
    if (map_get(&names->offsets, *hash))
        return true;
    const size_t offset = names->text.len;
    buf_add(&names->text, name, len);
    buf_add_u8(&names->text, 0);
    return !names->text.failed && map_set(&names->offsets, *hash, offset);
}

static bool add_chunk(struct llvm_names *names, const char *at, size_t len)
{
    for (const char *end = at + len; at < end;) {
        const char *separator = memchr(at, NAME_SEPARATOR, (size_t)(end - at));
        uint64_t hash;
        if (!llvm_names_add(names, at, (size_t)((separator ? separator : end) - at), &hash))
            return false;
        at = separator ? separator + 1 : end;
    }
    return true;
}

static bool add_compressed(struct llvm_names *names, const uint8_t *data, size_t len,
                           size_t plain_len, prof_error *err)
{
    uLongf filled = plain_len;
    Bytef *plain = malloc(plain_len + 1);
    if (!plain)
        return fail_memory(err);
    const bool ok = uncompress(plain, &filled, data, len) == Z_OK
                        ? add_chunk(names, (const char *)plain, filled) || fail_memory(err)
                        : fail_invalid(err, "the compressed function names are damaged");
    free(plain);
    return ok;
}

bool llvm_names_parse(struct llvm_names *names, struct cursor section, prof_error *err)
{
    for (uint64_t room = LLVM_NAMES_MAX_BYTES; cursor_left(&section);) {
        const uint64_t plain_len = cursor_varint(&section);
        if (!plain_len && !section.failed)
            continue; /* padding */
        if (plain_len > room)
            return fail_invalid(err, "the function names exceed the limit of %d bytes",
                                LLVM_NAMES_MAX_BYTES);
        room -= plain_len;
        const size_t packed_len = cursor_count(&section);
        const uint8_t *data = cursor_take(&section, packed_len ? packed_len : (size_t)plain_len);
        if (section.failed || (packed_len && plain_len / DEFLATE_BEST_RATIO > packed_len))
            return fail_invalid(err, "the function names are truncated or damaged");
        if (packed_len && !add_compressed(names, data, packed_len, (size_t)plain_len, err))
            return false;
        if (!packed_len && !add_chunk(names, (const char *)data, (size_t)plain_len))
            return fail_memory(err);
    }
    return true;
}

const char *llvm_names_find(const struct llvm_names *names, uint64_t hash)
{
    const uint64_t *offset = map_get(&names->offsets, hash);
    return offset ? names->text.data + *offset : NULL;
}

void llvm_names_free(struct llvm_names *names)
{
    buf_free(&names->text);
    map_free(&names->offsets);
}

const char *llvm_linkage_name(const char *name)
{
    for (size_t len = strlen(name); len > 1; len--)
        if (name[len - 1] == ';' || name[len - 1] == ':')
            return name[len] ? name + len : name;
    return name;
}

char llvm_name_separator(unsigned major)
{
    return major >= 18 ? ';' : ':';
}
