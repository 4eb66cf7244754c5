#include "doctor/rpm.h"

#include <string.h>
#include <sys/stat.h>

#include "base/hash.h"

#define HEADER_MAGIC UINT64_C(0x8eade80100000000)

enum { LEAD_BYTES = 96, INDEX_ENTRY_BYTES = 16, FLAG_GHOST = 1 << 6 };
enum {
    TAG_MODES = 1030,
    TAG_FLAGS = 1037,
    TAG_INODES = 1096,
    TAG_DIR_NUMBERS = 1116,
    TAG_BASE_NAMES = 1117,
    TAG_DIR_NAMES = 1118,
    TAG_LONG_SIZES = 5008,
};

struct rpm_header {
    struct cursor index, data;
};

/* An array in the header's data. */
struct rpm_values {
    struct cursor in;
    uint64_t count;
};

bool is_rpm(const void *data, size_t len)
{
    return len >= LEAD_BYTES && memcmp(data, "\xed\xab\xee\xdb", 4) == 0;
}

static uint64_t take_big_endian(struct cursor *in, size_t size)
{
    uint64_t value = 0;
    while (size--)
        value = value << 8 | cursor_u8(in);
    return value;
}

static struct rpm_header take_header(struct cursor *in)
{
    const uint64_t magic = take_big_endian(in, 8), entries = take_big_endian(in, 4);
    const size_t data_len = (size_t)take_big_endian(in, 4);
    in->failed |= magic != HEADER_MAGIC || entries > cursor_left(in) / INDEX_ENTRY_BYTES;
    struct rpm_header header;
    header.index = cursor_split(in, in->failed ? 0 : (size_t)entries * INDEX_ENTRY_BYTES);
    header.data = cursor_split(in, data_len);
    return header;
}

/* With no such tag, there are no values and reading one fails. */
static struct rpm_values values_of(struct rpm_header header, uint64_t tag)
{
    while (cursor_left(&header.index)) {
        const uint64_t found = take_big_endian(&header.index, 4);
        take_big_endian(&header.index, 4); /* the type */
        const size_t offset = (size_t)take_big_endian(&header.index, 4);
        const uint64_t count = take_big_endian(&header.index, 4);
        if (found == tag) {
            cursor_take(&header.data, offset);
            return (struct rpm_values){header.data, count};
        }
    }
    return (struct rpm_values){cursor_over("", 0), 0};
}

static bool fail_damaged(prof_error *err)
{
    return fail_invalid(err, "the package's header is truncated or damaged");
}

static bool list_names(struct rpm_header header, struct rpm_package *package, prof_error *err)
{
    struct rpm_values dir_names = values_of(header, TAG_DIR_NAMES);
    struct rpm_values numbers = values_of(header, TAG_DIR_NUMBERS),
                      bases = values_of(header, TAG_BASE_NAMES);
    VEC(const char *) dirs = {0};
    bool ok = true;
    for (uint64_t i = 0; ok && i < dir_names.count && !dir_names.in.failed; i++)
        ok = vec_add(&dirs, cursor_cstr(&dir_names.in)) || fail_memory(err);
    for (uint64_t i = 0; ok && i < bases.count; i++) {
        const uint64_t dir = take_big_endian(&numbers.in, 4);
        if (dir >= dirs.len || numbers.in.failed)
            ok = fail_damaged(err);
        else if (!vec_add(&package->files,
                          (struct rpm_file){dirs.at[dir], cursor_cstr(&bases.in), 0}))
            ok = fail_memory(err);
    }
    vec_free(&dirs);
    return ok;
}

/* Of the hard links to one file, only the last has data. A symbolic link's data is its target. */
static bool list_sizes(struct rpm_header header, struct rpm_package *package, prof_error *err)
{
    struct cursor sizes = values_of(header, TAG_LONG_SIZES).in,
                  modes = values_of(header, TAG_MODES).in;
    struct cursor flags = values_of(header, TAG_FLAGS).in,
                  inodes = values_of(header, TAG_INODES).in;
    struct map last_links = {0}; /* by inode, a file's index plus one */
    bool ok = true;
    for (size_t i = 0; ok && i < package->files.len; i++) {
        const uint64_t size = take_big_endian(&sizes, 8), inode = take_big_endian(&inodes, 4);
        const mode_t mode = (mode_t)take_big_endian(&modes, 2);
        const bool is_ghost = take_big_endian(&flags, 4) & FLAG_GHOST;
        package->files.at[i].size = S_ISREG(mode) || S_ISLNK(mode) ? size : 0;
        if (!S_ISREG(mode) || is_ghost || !inode)
            continue;
        const uint64_t *earlier = map_get(&last_links, inode);
        if (earlier)
            package->files.at[*earlier - 1].size = 0;
        ok = map_set(&last_links, inode, i + 1) || fail_memory(err);
    }
    map_free(&last_links);
    if (ok && (sizes.failed || modes.failed || flags.failed || inodes.failed))
        return fail_damaged(err);
    return ok;
}

bool rpm_read_header(const void *data, size_t len, struct rpm_package *package, prof_error *err)
{
    struct cursor in = cursor_over(data, len);
    cursor_take(&in, LEAD_BYTES);
    const struct rpm_header signatures = take_header(&in);
    cursor_take(&in, -cursor_left(&signatures.data) % 8);
    const struct rpm_header header = take_header(&in);
    if (in.failed)
        return fail_damaged(err);
    package->payload = in;
    if (!values_of(header, TAG_LONG_SIZES).count)
        return true;
    if (!list_names(header, package, err))
        return false;
    return list_sizes(header, package, err);
}
