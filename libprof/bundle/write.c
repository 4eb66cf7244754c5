/* Writing bundles. No entry has an owner or a time, so that only the contents decide the bytes. */
#include <archive.h>
#include <archive_entry.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/rows.h"
#include "bundle/bundle.h"
#include "profile/file.h"
#include "profile/scale.h"

static void list_run_file(const struct bundle_run *run, struct buf *out)
{
    row_begin(out, "run-file");
    row_hex(out, run->origin.id);
    row_u64(out, count_scale((uint64_t)BUNDLE_WEIGHT_UNIT, run->weight));
    row_end(out);
    vec_each (member, &run->members.origins) {
        row_begin(out, "member");
        row_hex(out, member->id);
        row_u64(out, member->sequence);
        row_u64(out, member->runs);
        row_end(out);
    }
}

static bool write_manifest(const struct bundle *bundle, struct buf *out, prof_error *err)
{
    struct profile head = {0};
    uint64_t total = 0;
    const bool ok = profile_survey(bundle->profile.data, bundle->profile.len, &head, &total, err);
    uint64_t runs = profile_runs(&head), origins = head.origins.len;
    bool has_sums = false;
    vec_each (run, &bundle->runs) {
        const size_t members = run->members.origins.len;
        runs = saturating_add(runs, members ? profile_runs(&run->members) : run->origin.runs);
        origins += members ? members : 1;
        has_sums |= members > 0;
    }
    row_put_str(out, BUNDLE_SIGNATURE, has_sums ? BUNDLE_VERSION_WITH_SUMS : BUNDLE_VERSION);
    row_put_str(out, "package", bundle->package);
    row_put_u64(out, "runs", runs);
    row_put_u64(out, "origins", origins);
    row_put_u64(out, "counts", total);
    vec_each (target, &head.targets)
        row_put_str(out, "target", target->name);
    vec_each (run, &bundle->runs)
        list_run_file(run, out);
    const uint64_t checksum = hash_bytes(buf_str(out), out->len);
    row_begin(out, "checksum");
    row_hex(out, checksum);
    row_end(out);
    profile_clear(&head);
    if (ok && out->len > BUNDLE_MANIFEST_MAX_BYTES)
        return fail_invalid(err, "its manifest would pass the limit of %d bytes",
                            BUNDLE_MANIFEST_MAX_BYTES);
    return ok && (!out->failed || fail_memory(err));
}

static la_ssize_t collect_output(struct archive *archive, void *out, const void *data, size_t len)
{
    (void)archive;
    buf_add(out, data, len);
    return (la_ssize_t)len;
}

static bool add_entry(struct archive *archive, const char *name, const struct buf *content)
{
    struct archive_entry *entry = archive_entry_new();
    if (!entry)
        return false;
    archive_entry_copy_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)content->len);
    const bool begun = archive_write_header(archive, entry) == ARCHIVE_OK;
    archive_entry_free(entry);
    return begun &&
           archive_write_data(archive, content->data, content->len) == (la_ssize_t)content->len;
}

static bool pack(struct archive *archive, const struct bundle *bundle, const struct buf *manifest,
                 struct buf *out)
{
    /* libarchive's failures are negative, and none of these calls minds an earlier one. */
    int status = archive_write_set_format_ustar(archive);
    status |= archive_write_add_filter_gzip(archive);
    status |= archive_write_set_options(archive, "gzip:!timestamp,gzip:compression-level=6");
    status |= archive_write_set_bytes_per_block(archive, 0);
    status |= archive_write_open(archive, out, NULL, collect_output, NULL);
    bool ok = status == ARCHIVE_OK;
    ok &= add_entry(archive, BUNDLE_MANIFEST, manifest);
    ok &= add_entry(archive, BUNDLE_PROFILE, &bundle->profile);
    vec_each (run, &bundle->runs)
        ok &= add_entry(archive, path_of(BUNDLE_RUN, run->origin.id).s, &run->data);
    ok &= archive_write_close(archive) == ARCHIVE_OK;
    return ok && !out->failed;
}

bool bundle_encode(const struct bundle *bundle, struct buf *out, prof_error *err)
{
    struct buf manifest = {0};
    struct archive *archive = archive_write_new();
    bool ok = write_manifest(bundle, &manifest, err);
    if (ok && (!archive || !pack(archive, bundle, &manifest, out)))
        ok = fail_memory(err);
    if (ok && archive_filter_bytes(archive, 0) > BUNDLE_MAX_BYTES)
        ok = fail_invalid(err, "a bundle is limited to %d bytes", BUNDLE_MAX_BYTES);
    archive_write_free(archive);
    buf_free(&manifest);
    return ok;
}

bool bundle_write(const struct bundle *bundle, const char *path, prof_error *err)
{
    struct buf content = {0};
    const bool ok = bundle_encode(bundle, &content, err) ? fs_write(path, &content, FS_DURABLE, err)
                                                         : fail_in(err, path);
    buf_free(&content);
    return ok;
}
