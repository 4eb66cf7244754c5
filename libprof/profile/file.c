#include "profile/file.h"

#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "profile/merge.h"
#include "profile/plausible.h"
#include "profile/source_codec.h"

static const char magic[8] = "\x89PROFILE";
enum { FORMAT_VERSION = 1, SOURCE_ENTRY_BYTES = 20, LOOKUP_ENTRY_BYTES = 16, MAX_TARGETS = 4096 };

/* Writing */

struct lookup {
    uint64_t key, source, heat;
};
typedef VEC(struct lookup) lookup_table;

static int lookup_order(const void *left, const void *right)
{
    const struct lookup *a = left, *b = right;
    if (a->key != b->key)
        return ORDER(a->key, b->key);
    return a->heat != b->heat ? ORDER(b->heat, a->heat) : ORDER(a->source, b->source);
}

static bool add_lookups(lookup_table *table, const struct source *source)
{
    bool ok = true;
    const uint64_t source_heat = source_total(source);
    vec_each (variant, &source->variants)
        ok = ok && vec_add(table, (struct lookup){variant->context, source->key, source_heat});
    vec_each (function, &source->functions) {
        const uint64_t heat = function_total(function);
        const uint64_t target_key = function_target_key(source, function);
        if (heat)
            ok = ok && vec_add(table, (struct lookup){function->key, source->key, heat});
        if (heat && target_key != function->key)
            ok = ok && vec_add(table, (struct lookup){target_key, source->key, heat});
    }
    return ok;
}

/* Lists the bytes of `body` from `start` on in the directory. */
static void add_extent(struct buf *directory, const struct buf *body, size_t start)
{
    buf_add_u32(directory, (uint32_t)start);
    buf_add_u32(directory, (uint32_t)(body->len - start));
    buf_add_u32(directory, (uint32_t)hash_bytes(buf_str(body) + start, body->len - start));
}

static void target_encode(const struct target *target, unsigned flags, struct buf *directory,
                          struct buf *body)
{
    lookup_table table = {0};
    buf_add_cstr(directory, target->name);
    buf_add_varint(directory, target->sources.len);
    vec_each (source, &target->sources) {
        const size_t start = body->len;
        source_encode(source, flags & PROFILE_WITH_IDENTS, body);
        buf_add_u64(directory, source->key);
        add_extent(directory, body, start);
        if (flags & PROFILE_WITH_LOOKUP && !add_lookups(&table, source))
            body->failed = true;
    }
    vec_sort(&table, lookup_order);
    const size_t start = body->len;
    vec_each (entry, &table) {
        buf_add_u64(body, entry->key);
        buf_add_u64(body, entry->source);
    }
    add_extent(directory, body, start);
    vec_free(&table);
}

void profile_encode(const struct profile *profile, unsigned flags, struct buf *out)
{
    struct buf directory = {0}, body = {0};
    buf_add_varint(&directory, flags);
    buf_add_varint(&directory, profile->epoch);
    buf_add_varint(&directory, profile->origins.len);
    vec_each (origin, &profile->origins) {
        buf_add_u64(&directory, origin->id);
        buf_add_u64(&directory, origin->binary);
        buf_add_varint(&directory, origin->sequence);
        buf_add_varint(&directory, origin->runs);
    }
    buf_add_varint(&directory, profile->targets.len);
    vec_each (target, &profile->targets)
        target_encode(target, flags, &directory, &body);

    buf_add(out, magic, sizeof magic);
    buf_add_u32(out, FORMAT_VERSION);
    buf_add_u32(out, (uint32_t)directory.len);
    buf_add_u64(out, hash_bytes(buf_str(&directory), directory.len));
    buf_add(out, directory.data, directory.len);
    buf_add(out, body.data, body.len);
    out->failed |= directory.failed || body.failed || directory.len + body.len > PROFILE_MAX_BYTES;
    buf_free(&directory);
    buf_free(&body);
}

/* Reading */

struct layout {
    unsigned flags;
    uint32_t epoch;
    uint64_t checksum;
    size_t origin_count, target_count;
    struct cursor origins, targets, body;
};

struct target_entry {
    const char *name;
    struct cursor sources; /* entries of a fixed size */
    struct cursor lookup;  /* the lookup table's extent */
};

struct profile_file {
    struct path path;
    struct mapping mapping;
    struct layout layout;
};

static struct origin next_origin(struct cursor *in)
{
    struct origin origin = {.id = cursor_u64(in)};
    origin.binary = cursor_u64(in);
    origin.sequence = cursor_varint(in);
    origin.runs = cursor_varint(in);
    return origin;
}

static struct target_entry next_target(struct cursor *in)
{
    struct target_entry entry = {.name = cursor_cstr(in)};
    entry.sources = cursor_split(in, cursor_count(in) * SOURCE_ENTRY_BYTES);
    entry.lookup = cursor_split(in, SOURCE_ENTRY_BYTES - sizeof(uint64_t));
    return entry;
}

/* The part of the body that a directory entry names; failed if it is missing or damaged. */
static struct cursor next_extent(struct cursor *in, struct cursor body, bool verify)
{
    cursor_take(&body, cursor_u32(in));
    struct cursor part = cursor_split(&body, cursor_u32(in));
    const uint32_t checksum = cursor_u32(in);
    part.failed |= verify && checksum != (uint32_t)hash_bytes(part.at, cursor_left(&part));
    return part;
}

bool profile_has_magic(const void *data, size_t len)
{
    return len >= sizeof magic && memcmp(data, magic, sizeof magic) == 0;
}

static bool fail_damaged(prof_error *err)
{
    return fail_invalid(err, "the profile is truncated or damaged");
}

static bool read_layout(const void *data, size_t len, struct layout *layout, prof_error *err)
{
    if (!profile_has_magic(data, len))
        return fail_invalid(err, "not a profile");
    if (len > PROFILE_MAX_BYTES)
        return fail_invalid(err, "larger than the limit of %d bytes", PROFILE_MAX_BYTES);
    struct cursor in = cursor_over(data, len);
    cursor_take(&in, sizeof magic);
    const uint32_t version = cursor_u32(&in), directory_len = cursor_u32(&in);
    if (!in.failed && version != FORMAT_VERSION)
        return fail_invalid(err, "profile format %u needs a newer profctl", version);
    layout->checksum = cursor_u64(&in);
    struct cursor directory = cursor_split(&in, directory_len);
    if (in.failed || layout->checksum != hash_bytes(directory.at, directory_len))
        return fail_damaged(err);
    layout->body = in;
    layout->flags = (unsigned)cursor_varint(&directory);
    layout->epoch = (uint32_t)cursor_varint(&directory);
    layout->origin_count = cursor_count(&directory);
    layout->origins = directory;
    for (size_t i = 0; i < layout->origin_count; i++)
        next_origin(&directory);
    layout->target_count = cursor_count(&directory);
    layout->targets = directory;
    for (size_t i = 0; i < layout->target_count; i++)
        next_target(&directory);
    return !directory.failed || fail_damaged(err);
}

/* Extents must follow one another: overlapping ones would let a small file cost much work. */
static bool is_next_extent(struct cursor *entries, struct cursor body, const uint8_t **expected)
{
    const struct cursor part = next_extent(entries, body, true);
    const bool ok = !part.failed && part.at == *expected;
    *expected = part.end;
    return ok;
}

static bool body_is_whole(struct layout layout)
{
    const uint8_t *expected = layout.body.at;
    for (size_t i = 0; i < layout.target_count; i++) {
        struct target_entry entry = next_target(&layout.targets);
        while (cursor_left(&entry.sources)) {
            cursor_u64(&entry.sources);
            if (!is_next_extent(&entry.sources, layout.body, &expected))
                return false;
        }
        if (!is_next_extent(&entry.lookup, layout.body, &expected))
            return false;
    }
    return expected == layout.body.end;
}

static bool add_origins(struct layout layout, struct profile *into, prof_error *err)
{
    into->epoch = layout.epoch > into->epoch ? layout.epoch : into->epoch;
    for (size_t i = 0; i < layout.origin_count; i++) {
        const struct origin origin = next_origin(&layout.origins);
        if (!origin_merge(into, &origin))
            return fail_memory(err);
    }
    return true;
}

bool profile_decode_origins(const void *data, size_t len, struct profile *into, prof_error *err)
{
    struct layout layout;
    return read_layout(data, len, &layout, err) && add_origins(layout, into, err);
}

bool profile_decode(const void *data, size_t len, struct profile *into, prof_error *err)
{
    struct layout layout;
    if (!read_layout(data, len, &layout, err))
        return false;
    if (!body_is_whole(layout))
        return fail_damaged(err);
    for (size_t i = 0; i < layout.target_count; i++) {
        struct target_entry entry = next_target(&layout.targets);
        struct target *target = target_put(into, entry.name);
        if (!target)
            return fail_memory(err);
        while (cursor_left(&entry.sources)) {
            const uint64_t key = cursor_u64(&entry.sources);
            if (!source_decode(next_extent(&entry.sources, layout.body, false), key,
                               layout.flags & PROFILE_WITH_IDENTS, target, err))
                return false;
        }
    }
    return add_origins(layout, into, err);
}

static bool survey_origins(struct layout layout, prof_error *err)
{
    uint64_t last = 0;
    for (size_t i = 0; i < layout.origin_count; i++) {
        const struct origin origin = next_origin(&layout.origins);
        if (origin.id <= last || !origin.sequence || origin.runs > PLAUSIBLE_COUNT)
            return fail_invalid(err, "the list of origins is malformed");
        last = origin.id;
    }
    return true;
}

static bool survey_target(const struct layout *layout, struct target_entry entry,
                          struct survey *survey, prof_error *err)
{
    for (uint64_t last = 0, seen = 0; cursor_left(&entry.sources); seen++) {
        const uint64_t key = cursor_u64(&entry.sources);
        if (seen && key <= last)
            return fail_invalid(err, "the sources are not sorted");
        if (!source_survey(next_extent(&entry.sources, layout->body, false), key,
                           layout->flags & PROFILE_WITH_IDENTS, survey, err))
            return false;
        if (survey->items > PROFILE_MAX_ITEMS)
            return fail_invalid(err, "more than %d functions and shapes", PROFILE_MAX_ITEMS);
        last = key;
    }
    return true;
}

bool profile_survey_into(const void *data, size_t len, struct profile *head, uint64_t *total,
                         struct profile_sum *sum, prof_error *err)
{
    struct layout layout;
    struct survey survey = {.idle = sum ? &sum->idle : NULL};
    if (!read_layout(data, len, &layout, err) || !survey_origins(layout, err))
        return false;
    if (layout.target_count > MAX_TARGETS)
        return fail_invalid(err, "more than %d targets", MAX_TARGETS);
    if (!body_is_whole(layout))
        return fail_damaged(err);
    for (size_t i = 0; i < layout.target_count; i++) {
        const struct target_entry entry = next_target(&layout.targets);
        survey.target = hash_str(entry.name);
        if (!target_put(head, entry.name) ||
            (sum && !(survey.into = target_put(&sum->counts, entry.name))))
            return fail_memory(err);
        if (head->targets.len != i + 1)
            return fail_invalid(err, "a target is listed twice");
        if (!survey_target(&layout, entry, &survey, err))
            return false;
    }
    *total = survey.total;
    if (survey.total && !layout.origin_count)
        return fail_invalid(err, "its counts have no origin");
    return add_origins(layout, head, err);
}

bool profile_survey(const void *data, size_t len, struct profile *head, uint64_t *total,
                    prof_error *err)
{
    return profile_survey_into(data, len, head, total, NULL, err);
}

void profile_sum_clear(struct profile_sum *sum)
{
    profile_clear(&sum->counts);
    map_free(&sum->idle);
}

bool profile_read(const char *path, struct profile *into, prof_error *err)
{
    struct mapping file;
    if (!fs_map(path, &file, err))
        return false;
    const bool ok = profile_decode(file.data, file.len, into, err) || fail_in(err, path);
    fs_unmap(&file);
    return ok;
}

struct profile_file *profile_file_open(const char *path, prof_error *err)
{
    struct profile_file *file = calloc(1, sizeof *file);
    if (!file) {
        fail_memory(err);
        return NULL;
    }
    file->path = path_of("%s", path);
    if (fs_map(path, &file->mapping, err) &&
        (read_layout(file->mapping.data, file->mapping.len, &file->layout, err) ||
         fail_in(err, path)))
        return file;
    profile_file_close(file);
    return NULL;
}

void profile_file_close(struct profile_file *file)
{
    if (file)
        fs_unmap(&file->mapping);
    free(file);
}

static bool find_target(const struct profile_file *file, const char *name,
                        struct target_entry *entry)
{
    struct cursor targets = file->layout.targets;
    for (size_t i = 0; i < file->layout.target_count; i++) {
        *entry = next_target(&targets);
        if (strcmp(entry->name, name) == 0)
            return true;
    }
    return false;
}

bool profile_file_has_target(const struct profile_file *file, const char *target)
{
    struct target_entry entry;
    return find_target(file, target, &entry);
}

/* The rest of a sorted table, from its first entry whose key is not below `key`. */
static struct cursor seek(struct cursor table, size_t entry_bytes, uint64_t key)
{
    size_t low = 0, high = cursor_left(&table) / entry_bytes;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        struct cursor entry = cursor_over(table.at + middle * entry_bytes, entry_bytes);
        if (cursor_u64(&entry) < key)
            low = middle + 1;
        else
            high = middle;
    }
    cursor_take(&table, low * entry_bytes);
    return table;
}

static bool load_source(const struct profile_file *file, const struct target_entry *target,
                        uint64_t key, struct target *into, prof_error *err)
{
    struct cursor entry = seek(target->sources, SOURCE_ENTRY_BYTES, key);
    if (source_find(into, key) || !cursor_left(&entry) || cursor_u64(&entry) != key)
        return true;
    const struct cursor data = next_extent(&entry, file->layout.body, true);
    if (data.failed)
        return fail_damaged(err);
    return source_decode(data, key, file->layout.flags & PROFILE_WITH_IDENTS, into, err);
}

bool profile_file_load(const struct profile_file *file, uint64_t key, size_t limit,
                       struct target *into, prof_error *err)
{
    struct target_entry target;
    if (!find_target(file, into->name, &target))
        return true;
    bool ok = load_source(file, &target, key, into, err);
    /* The table only gives hints, so reading all of it for its checksum would gain nothing. */
    struct cursor hits =
        seek(next_extent(&target.lookup, file->layout.body, false), LOOKUP_ENTRY_BYTES, key);
    for (; ok && limit && cursor_left(&hits) && cursor_u64(&hits) == key; limit--)
        ok = load_source(file, &target, cursor_u64(&hits), into, err);
    return ok || fail_in(err, file->path.s);
}

bool profile_file_load_all(const struct profile_file *file, struct target *into, prof_error *err)
{
    struct target_entry target;
    if (!find_target(file, into->name, &target))
        return true;
    for (struct cursor rest = target.sources; cursor_left(&rest);) {
        struct cursor entry = cursor_split(&rest, SOURCE_ENTRY_BYTES);
        if (!load_source(file, &target, cursor_u64(&entry), into, err))
            return fail_in(err, file->path.s);
    }
    return true;
}

uint64_t profile_file_checksum(const struct profile_file *file)
{
    return file->layout.checksum;
}
