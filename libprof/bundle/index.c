#include "bundle/index.h"

#include <stdio.h>
#include <string.h>

#include "base/fs.h"
#include "base/proc.h"
#include "base/rows.h"

#define SIGNATURE "profctl-index"
#define HEX_DIGITS "0123456789abcdef"
enum { INDEX_VERSION = 1 };

static bool parse_digest(const char *text, struct digest *digest)
{
    *digest = (struct digest){""};
    const bool ok = strspn(text, HEX_DIGITS) == sizeof digest->hex - 1;
    if (ok)
        memcpy(digest->hex, text, sizeof digest->hex - 1);
    return ok;
}

static bool read_entry(const struct strv *row, struct index *index, prof_error *err)
{
    const size_t len = index->entries.len;
    if (len && strcmp(index->entries.at[len - 1].package, row_field(row, 1)) >= 0)
        return fail_invalid(err, "the index is not sorted");
    struct index_entry *entry = index_put(index, row_field(row, 1));
    if (!entry)
        return fail_memory(err);
    entry->size = row_field_u64(row, 2);
    return parse_digest(row_field(row, 3), &entry->digest) ||
           fail_invalid(err, "the index has no digest for '%.200s'", entry->package);
}

bool index_decode(const void *data, size_t len, struct index *index, prof_error *err)
{
    struct cursor in = cursor_over(data, len);
    struct strv row = {0};
    bool ended = false;
    bool ok = true;
    if (!row_next(&in, &row) || !row_is(&row, SIGNATURE))
        ok = fail_invalid(err, "not the index of a repository");
    else if (row_field_u64(&row, 1) != INDEX_VERSION)
        ok = fail_invalid(err, "index format %.20s needs a newer profctl", row_field(&row, 1));
    while (ok && row_next(&in, &row)) {
        ended = row_is(&row, "end");
        ok = !row_is(&row, "bundle") || read_entry(&row, index, err);
    }
    strv_free(&row);
    if (in.failed)
        return fail_memory(err);
    return ok && (ended || fail_invalid(err, "the index is truncated"));
}

bool index_read(const char *path, const char *name, struct index *index, prof_error *err)
{
    struct buf text = {0};
    bool ok = fs_read(path, INDEX_MAX_BYTES, &text, err);
    if (ok && !index_decode(text.data, text.len, index, err))
        ok = fail_in(err, name);
    buf_free(&text);
    return ok;
}

void index_encode(const struct index *index, struct buf *out)
{
    row_put_u64(out, SIGNATURE, INDEX_VERSION);
    vec_each (entry, &index->entries) {
        row_begin(out, "bundle");
        row_str(out, entry->package);
        row_u64(out, entry->size);
        row_str(out, entry->digest.hex);
        row_end(out);
    }
    row_begin(out, "end");
    row_end(out);
}

struct index_entry *index_find(const struct index *index, const char *package)
{
    vec_each (entry, &index->entries)
        if (str_eq(entry->package, package))
            return entry;
    return NULL;
}

struct index_entry *index_put(struct index *index, const char *package)
{
    size_t at;
    BISECT(at, index->entries.len, strcmp(index->entries.at[at].package, package) < 0);
    if (at < index->entries.len && str_eq(index->entries.at[at].package, package))
        return &index->entries.at[at];
    char *copy = strdup(package);
    struct index_entry *entry = copy ? vec_insert(&index->entries, at) : NULL;
    if (entry)
        entry->package = copy;
    else
        free(copy);
    return entry;
}

void index_clear(struct index *index)
{
    vec_each (entry, &index->entries)
        free(entry->package);
    vec_free(&index->entries);
}

struct path index_file_name(const char *package)
{
    static const char plain[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    struct path name = {""};
    size_t len = 0;
    for (const char *at = package; *at && len + 3 < PATH_MAX; at++) {
        if (strchr(plain, *at) || (at != package && (*at == '.' || *at == '-')))
            name.s[len++] = *at;
        else
            len += (size_t)sprintf(name.s + len, "_%02X", (unsigned char)*at);
    }
    return path_of("%s.bundle", name.s);
}

bool digest_file(const char *path, struct digest *digest, prof_error *err)
{
    struct buf out = {0};
    bool ok = proc_output((char *[]){"sha256sum", "-z", "--", (char *)path, NULL}, &out, err);
    if (ok && !parse_digest(buf_str(&out), digest))
        ok = fail(err, "%s: sha256sum gave no digest", path);
    buf_free(&out);
    return ok;
}
